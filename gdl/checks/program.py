"""The rules under examination, with the views of them that several checks share."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from gdl.arithmetic.operators import is_operator
from gdl.errors import did_you_mean
from gdl.graphs import behind, components
from gdl.syntax.infix import to_infix
from gdl.syntax.literals import COUNT, Condition, conditions_in
from gdl.syntax.matching import Signature, signature_of
from gdl.syntax.problems import Problem, Severity, quote
from gdl.syntax.source import Source
from gdl.syntax.terms import Rule, Term, name_of, rename, to_kif, words_of
from gdl.uses import ARITHMETIC, uses_of

# Finding the nearest word is slow for very long words, or among very many.
_MAX_SUGGESTION_LENGTH = 60
_MAX_SUGGESTION_CANDIDATES = 1000


@dataclass(frozen=True)
class ParsedRules:
    source: Source
    rules: tuple[Rule, ...]
    spelling: dict[str, str]
    unread: frozenset[str]  # the words of broken rules; what these might have defined is not reported as missing

    def without(self, broken: Iterable[Rule]) -> "ParsedRules":
        left_out = {rule.position: rule for rule in broken}
        words = {word for rule in left_out.values() for word in words_of((rule.head, *rule.body))}
        rules = tuple(rule for rule in self.rules if rule.position not in left_out)
        return replace(self, rules=rules, unread=self.unread | words)

    @cached_property
    def uses(self) -> frozenset[str]:
        return uses_of(self.rules)

    @property
    def arithmetic(self) -> bool:
        return ARITHMETIC in self.uses

    def is_built_in(self, atom: Term) -> bool:
        return name_of(atom) == "distinct" or (self.arithmetic and (is_operator(atom) or name_of(atom) == COUNT))

    def conditions_of(self, rule: Rule) -> Iterator[Condition]:
        return conditions_in(rule.body, counts=self.arithmetic)

    @cached_property
    def definitions(self) -> dict[Signature, list[Rule]]:
        definitions = defaultdict(list)
        for rule in self.rules:
            definitions[signature_of(rule.head)].append(rule)
        return dict(definitions)

    @cached_property
    def conditions(self) -> list[tuple[Rule, Condition]]:
        return [(rule, condition) for rule in self.rules for condition in self.conditions_of(rule)]

    @cached_property
    def dependencies(self) -> dict[Signature, list[Signature]]:
        """The relations that each relation's rules read."""
        dependencies: dict[Signature, list[Signature]] = {relation: [] for relation in self.definitions}
        for rule, condition in self.conditions:
            dependencies[signature_of(rule.head)].append(signature_of(condition.atom))
        return dependencies

    @cached_property
    def used(self) -> frozenset[Signature]:
        return frozenset(relation for relations in self.dependencies.values() for relation in relations)

    @cached_property
    def layers(self) -> dict[Signature, int]:
        """Relations that depend on each other share a layer, and none reads a higher layer than its own."""
        return components(self.dependencies)

    def behind(self, relations: Iterable[Signature]) -> set[Signature]:
        """These relations, and all that they read, however indirectly."""
        return behind(relations, self.dependencies)

    def layer(self, atom: Term) -> int:
        return self.layers[signature_of(atom)]

    def rules_for(self, name: str, arity: int) -> list[Rule]:
        return self.definitions.get((name, arity), [])

    def atoms(self) -> Iterator[tuple[Rule, Term]]:
        """Every head and condition, in file order."""
        for rule in self.rules:
            yield rule, rule.head
            for condition in self.conditions_of(rule):
                yield rule, condition.atom

    def spell(self, term: Term) -> str:
        """In the file's syntax and spelling."""
        return (to_kif if self.source.syntax == "prefix" else to_infix)(rename(term, self.spelling))

    def quote(self, term: Term) -> str:
        return quote(self.spell(term))

    def show(self, rule: Rule) -> str:
        return self.spell(rule.as_term())

    def suggest(self, word: str, known: Iterable[str]) -> str:
        others = (other for other in known if other != word and len(other) <= _MAX_SUGGESTION_LENGTH)
        spelled = [self.spell(other) for other in islice(others, _MAX_SUGGESTION_CANDIDATES)]
        return did_you_mean(self.spell(word)[:_MAX_SUGGESTION_LENGTH], spelled)

    def problem(self, severity: Severity, message: str, rule: Rule, *place: Term) -> Problem:
        """A problem at the last term of `place`, each being inside the one before; with none, at the rule."""
        return self.source.problem(severity, self.source.locate(rule, *place), message)

    def error(self, message: str, rule: Rule, *place: Term) -> Problem:
        return self.problem("error", message, rule, *place)

    def warning(self, message: str, rule: Rule, *place: Term) -> Problem:
        return self.problem("warning", message, rule, *place)
