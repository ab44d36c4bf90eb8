"""What the text of the rules says about places: their unchanging relations, and which arguments they equate."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import combinations

from gdl.evaluation.clauses import Dependencies, clauses_of
from gdl.evaluation.model import Evaluation, Model, OverworkedError
from gdl.graphs import behind, components
from gdl.rulesheet import Rulesheet
from gdl.syntax.literals import conditions_in
from gdl.syntax.matching import Signature, TooManyComparisonsError, signature_of
from gdl.syntax.terms import Rule, Term, is_variable, name_of, words_of
from gdl.uses import KEYWORDS
from nets.encoding.board import Argument
from nets.encoding.families import arguments_of

Table = list[tuple[str, ...]]  # the flattened arguments of a relation's facts

MOST_STEPS = 160_000  # of working out relations, which take about a microsecond each

_ABOUT_TERMS = ("init", "true", "next", "legal", "does")  # the last argument of each is a fact or a move


class Statics:
    def __init__(self, rules: Rulesheet) -> None:
        self._rules = rules.rules
        self._tables: dict[Signature, Table] = {}
        self._steps_left = MOST_STEPS

    def tables(self, arities: Collection[int]) -> Iterator[Table]:
        """Of the relations that no state changes. One that would take long to work out is left empty."""
        for relation in self._reads:
            if relation[1] in arities and relation[0] not in KEYWORDS and relation not in self._changing:
                if relation not in self._tables:
                    self._tables[relation] = list(map(arguments_of, self._derive(relation)))
                yield self._tables[relation]

    def apart_from(self, argument: Argument) -> frozenset[Argument]:
        """The arguments that hold variables, but never one that also stands at `argument`, however indirectly."""
        equated: dict[Argument, list[Argument]] = defaultdict(list)
        for rule in self._rules:
            uses: dict[str, list[Argument]] = defaultdict(list)
            for atom in atoms_of(rule):
                if signature_of(atom) in self._changing or name_of(atom) in _ABOUT_TERMS:
                    for column, symbol in enumerate(arguments_of(term := subject_of(atom))):
                        uses[symbol] += [(name_of(term), column)] * is_variable(symbol)
            for alike in uses.values():
                for one in alike:
                    equated[one] += alike
        groups = components(equated)
        return (
            frozenset(one for one in groups if groups[one] != groups[argument]) if argument in groups else frozenset()
        )

    def paired_columns(self, skeleton: Term, columns: Collection[int]) -> set[tuple[int, int]]:
        """The pairs of these columns whose variables some rule passes on together, and without the others."""
        pairs: set[tuple[int, int]] = set()
        for rule in self._rules:
            atoms = [subject_of(atom) for atom in atoms_of(rule)]
            for own in (arguments_of(atom) for atom in atoms if name_of(atom) == name_of(skeleton)):
                variables = {own[c]: c for c in columns if c < len(own) and is_variable(own[c])}
                for atom in atoms:
                    shared = sorted({variables[symbol] for symbol in arguments_of(atom) if symbol in variables})
                    pairs.update(combinations(shared, 2) if len(shared) == 2 else ())
        return pairs

    @cached_property
    def mentions(self) -> list[str]:
        """The symbols of the rules, in the order of their first mention, beginning with the initial state's."""
        rules = sorted(self._rules, key=lambda rule: name_of(rule.head) != "init")
        return list(dict.fromkeys(word for rule in rules for word in words_of((rule.head, *rule.body))))

    def _derive(self, relation: Signature) -> list[Term]:
        rules = [rule for needed in sorted(behind([relation], self._reads)) for rule in self._definitions[needed]]
        evaluation = Evaluation(allowed := min(self._steps_left, MOST_STEPS // 4))
        model = Model(evaluation)
        for fact in (rule.head for rule in rules if not rule.body):
            model.add(fact)
        try:
            dependencies = Dependencies(clauses_of(rule for rule in rules if rule.body), {})
            model.saturate(dependencies.strata(dependencies.clauses))
        except (OverworkedError, TooManyComparisonsError):
            return []
        finally:
            self._steps_left -= allowed - evaluation.steps_left
        return model.atoms(relation)

    @cached_property
    def _definitions(self) -> dict[Signature, list[Rule]]:
        definitions = defaultdict(list)
        for rule in self._rules:
            definitions[signature_of(rule.head)].append(rule)
        return definitions

    @cached_property
    def _reads(self) -> dict[Signature, set[Signature]]:
        return {
            relation: {signature_of(atom) for rule in rules for atom, _ in conditions_in(rule.body)}
            for relation, rules in self._definitions.items()
        }

    @cached_property
    def _changing(self) -> set[Signature]:
        readers = defaultdict(list)
        for relation, read in self._reads.items():
            for other in read:
                readers[other].append(relation)
        return behind([("true", 1), ("does", 2)], readers)


def atoms_of(rule: Rule) -> list[Term]:
    return [rule.head, *(condition.atom for condition in conditions_in(rule.body))]


def subject_of(atom: Term) -> Term:
    """The fact or the move that the atom is about, or else the atom itself."""
    return atom[-1] if isinstance(atom, tuple) and atom[0] in _ABOUT_TERMS else atom
