"""The solutions of a rule's conditions in one state.

Prolog knows only the rules that ggp made of the author's, so it is asked about single atoms, which are joined here.
Arithmetic is worked out here too, since its tables hold only the numbers that play needs.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice
from typing import TypeVar

from gdl.arithmetic import operators
from gdl.errors import GGPError
from gdl.prolog.interpreter import Interpreter
from gdl.rulesheet import Rulesheet
from gdl.syntax.literals import COUNT
from gdl.syntax.matching import Bindings, Signature, match, signature_of, unifier
from gdl.syntax.parser import parse_term
from gdl.syntax.problems import quote
from gdl.syntax.terms import Rule, Term, arguments_of, name_of, rename, variables_of
from gdl.uses import ARITHMETIC

MOST_ANSWERS = 100_000
MOST_NESTED = 40  # guarded relations, beyond which Prolog's tables must do
SECONDS = 30.0

Item = TypeVar("Item")


class Solver:
    """`facts` are KIF, and so are `moves`, which has one for each role, or none."""

    def __init__(self, rules: Rulesheet, facts: Iterable[str], moves: Sequence[str] = ()) -> None:
        self.rules, self.moving = rules, bool(moves)
        self.definitions: dict[Signature, list[Rule]] = defaultdict(list)
        for rule in rules.written:
            self.definitions[signature_of(rule.head)].append(rule)
        guarded = (rule for rule in rules.written if not rules.origins.guards.isdisjoint(map(name_of, rule.body)))
        self._guarded, self._expanding = {signature_of(rule.head) for rule in guarded}, list[Term]()
        self._position = tuple(facts), moves
        self._aside = {name_of(rule.head) for rule in rules.annotations}
        self._askers: dict[Rulesheet, Callable[[Term, int], list[str]]] = {}
        self._known: dict[Term, list[Term]] = {}
        self.repeating: set[Term] = set()  # instances of `legal` that `no_repeat` forbids, which the rules cannot tell
        self._deadline = time.monotonic() + SECONDS

    def answers(self, literal: Term) -> list[Term]:
        """Its instances that hold."""
        found = list(islice(self.solutions([literal]), MOST_ANSWERS + 1))
        return list(dict.fromkeys(rename(literal, bindings) for bindings in self._limited(found, literal)))

    def counted(self, count: Term) -> list[tuple[Term, ...]]:
        """The conditions of a count, in each way that they hold."""
        conditions = arguments_of(count)[1:]
        found = self._limited(list(islice(self.solutions(self.in_order(conditions)), MOST_ANSWERS + 1)), count)
        return list(dict.fromkeys(tuple(rename(one, bindings) for one in conditions) for bindings in found))

    def holds(self, literal: Term) -> bool:
        return next(self.solutions([literal]), None) is not None

    def solutions(self, literals: Sequence[Term], given: Bindings | None = None) -> Iterator[Bindings]:
        """Depth first, from left to right: see `in_order`."""
        pending: list[Iterator[Bindings]] = [iter([given or {}])]
        while pending:
            if time.monotonic() > self._deadline:
                raise GGPError(f"Working this out takes over {SECONDS:g} seconds. Ask about something narrower.")
            if (bindings := next(pending[-1], None)) is None:
                pending.pop()
            elif len(pending) > len(literals):
                yield bindings
            else:
                pending.append(self._extensions(rename(literals[len(pending) - 1], bindings), bindings))

    def candidates(self, atom: Term) -> Iterator[tuple[Rule, Bindings]]:
        """The rules whose heads fit. If one shares a variable with the atom, the atom's are marked with a space."""
        variables = set(variables_of(atom))
        for rule in self.definitions.get(signature_of(atom), ()):
            clash = variables and not variables.isdisjoint(variables_of(rule.as_term()))
            apart = rename(atom, {variable: f"{variable} " for variable in variables}) if clash else atom
            if (given := unifier(apart, rule.head)) is not None:
                yield rule, given

    def in_order(self, body: Sequence[Term]) -> list[Term]:
        """As written, but a condition that needs values waits for the conditions that give them."""
        waiting, ordered = list(body), []
        unbound = {variable for literal in body for variable in self.bound_by(literal)}
        while waiting:
            ordered.append(literal := next((one for one in waiting if self._is_ready(one, unbound)), waiting[0]))
            waiting.remove(literal)
            unbound -= self.bound_by(literal)
        return ordered

    def bound_by(self, literal: Term) -> set[str]:
        name, parts = name_of(literal), arguments_of(literal)
        if name == "or":
            return set.intersection(*map(self.bound_by, parts))
        if name in ("not", "distinct"):
            return set()
        return set(variables_of(parts[0] if self.is_count(literal) else literal))

    def is_count(self, literal: Term) -> bool:
        return ARITHMETIC in self.rules.uses and name_of(literal) == COUNT

    def is_operator(self, literal: Term) -> bool:
        return ARITHMETIC in self.rules.uses and operators.is_operator(literal)

    def _is_ready(self, literal: Term, unbound: set[str]) -> bool:
        name, parts = name_of(literal), arguments_of(literal)
        if name == "or":
            return all(self._is_ready(part, unbound) for part in parts)
        if self.is_count(literal):
            return unbound.isdisjoint(variables_of((COUNT, *parts[1:])))
        if self.is_operator(literal):
            return not operators.missing_inputs(literal, set(variables_of(literal)) - unbound)
        return name not in ("not", "distinct") or unbound.isdisjoint(variables_of(literal))

    def _extensions(self, literal: Term, bindings: Bindings) -> Iterator[Bindings]:
        name, parts = name_of(literal), arguments_of(literal)
        if name == "or":
            for part in parts:
                yield from self._extensions(part, bindings)
        elif name == "not":
            yield from [bindings] * (not self.holds(parts[0]))
        else:
            for instance in self._instances(literal):
                if match(parts[0] if self.is_count(literal) else literal, instance, extended := dict(bindings)):
                    yield extended

    def _instances(self, atom: Term) -> Iterable[Term]:
        """Of a `count`, the number."""
        if self.is_count(atom):
            return [str(len(self.counted(atom)))]
        if name_of(atom) == "distinct":
            _require_values(atom, variables_of(atom))
            return [atom] * (atom[1] != atom[2])
        if self.is_operator(atom):
            return _results(atom)
        if name_of(atom) in self.rules.origins.guards and not variables_of(atom):
            return [atom]
        if atom not in self._known and signature_of(atom) in self._guarded and self._may_expand(atom):
            self._known[atom] = self._derived(atom)
        if atom not in self._known:
            found = self._asker_for(atom)(atom, MOST_ANSWERS + 1)
            self._known[atom] = [*map(parse_term, self._limited(found, atom))]
        return (instance for instance in self._known[atom] if instance not in self.repeating)

    def _may_expand(self, atom: Term) -> bool:
        return atom not in self._expanding and len(self._expanding) < MOST_NESTED

    def _derived(self, atom: Term) -> list[Term]:
        """Prolog knows a guarded relation only for the values that play gives it, and a user may give others."""
        self._expanding.append(atom)
        found = [
            rename(rename(rule.head, given), bindings)
            for rule, given in self.candidates(atom)
            for bindings in self.solutions(self.in_order([rename(literal, given) for literal in rule.body]))
        ]
        self._expanding.pop()
        return self._limited(list(dict.fromkeys(found)), atom)

    def _asker_for(self, atom: Term) -> Callable[[Term, int], list[str]]:
        rules = self.rules.annotated if name_of(atom) in self._aside else self.rules
        if rules not in self._askers:
            interpreter = _interpreter_for(rules)
            facts, moves = ([*map(interpreter.from_kif, terms)] for terms in self._position)
            self._askers[rules] = partial(interpreter.instances, tuple(sorted(facts)), moves)
        return self._askers[rules]

    def _limited(self, answers: list[Item], asked: Term) -> list[Item]:
        if len(answers) > MOST_ANSWERS:
            raise GGPError(f"{quote(asked)} has over {MOST_ANSWERS:,} answers. Ask about something narrower.")
        return answers


def _results(atom: Term) -> Iterator[Term]:
    _require_values(atom, operators.missing_inputs(atom, set()))
    try:
        yield from operators.instances(atom)
    except operators.NumberTooLargeError:
        raise GGPError(f"The result of {quote(atom)} passes the limit of {operators.MAX_DIGITS} digits.") from None


def _require_values(atom: Term, unbound: Sequence[str]) -> None:
    if unbound:
        raise GGPError(f"{quote(atom)} cannot list the values of {unbound[0]}. Put a value in its place.")


@lru_cache(4)  # each keeps a process
def _interpreter_for(rules: Rulesheet) -> Interpreter:
    return Interpreter(rules, with_score=False, every_relation=True)
