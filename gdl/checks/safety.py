"""Safety: every variable must get its values from a positive condition."""

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from gdl.arithmetic.counts import count_of, outside_counts
from gdl.arithmetic.operators import is_operator, missing_inputs
from gdl.checks.program import ParsedRules
from gdl.checks.repairs import Repairs
from gdl.syntax.literals import COUNT, conditions_in
from gdl.syntax.problems import Problem
from gdl.syntax.terms import Rule, Term, arguments_of, name_of, variables_of


class Unsafe(NamedTuple):
    variable: str
    atom: Term
    where: str


def unsafe_variables(program: ParsedRules) -> Iterator[Problem]:
    repairs = Repairs(program)
    for rule in program.rules:
        if not (found := unsafe_in(program, rule)):
            continue
        unsafe = [one.variable for one in found]
        bound = sorted(set(variables_of(("<=", *rule.body))) - set(unsafe))
        repair = repairs.of(rule, unsafe, bound)
        for variable, atom, where in found:
            message = f"Unsafe variable {program.quote(variable)} {where}: {_advice(rule, variable, where)}"
            yield program.error(message + program.suggest(variable, bound) + repair, rule, atom, variable)


def unsafe_in(program: ParsedRules, rule: Rule) -> list[Unsafe]:
    """Each unsafe variable once. The result of arithmetic on one is not blamed as well."""
    scope = {*variables_of(rule.head), *(outside_counts(rule.body) if program.arithmetic else ())}
    return _Safety(program.arithmetic).unsafe(rule.head, "in the head" if rule.body else "in a fact", rule.body, scope)


class _Safety:
    def __init__(self, arithmetic: bool) -> None:
        self._arithmetic = arithmetic

    def unsafe(
        self, head: Term, where: str, body: Sequence[Term], scope: Set[str], given: Set[str] = frozenset()
    ) -> list[Unsafe]:
        found: dict[str, Unsafe] = {}
        conditions = list(conditions_in(body))
        bound = self._bound_by_all(body, given, scope)
        for atom, negated in conditions:
            while not negated and (missing := self._missing(atom, bound, scope)):
                found[missing[0]] = Unsafe(missing[0], atom, f"in '{name_of(atom)}'")
                bound = self._bound_by_all(body, bound | {missing[0]}, scope)
        needs = [(head, variables_of(head), where)]
        for atom, negated in conditions:
            if negated or name_of(atom) == "distinct":
                tested = [name for name in variables_of(atom) if not self._is_count(atom) or name in scope]
                needs.append((atom, tested, "under 'not'" if negated else "in 'distinct'"))
        for atom, variables, place in needs:
            for variable in variables:
                if variable not in bound:
                    found.setdefault(variable, Unsafe(variable, atom, place))
        for atom in (atom for atom, _ in conditions if self._is_count(atom)):
            count = count_of(atom, scope)
            counted = (COUNT, *count.counted)
            for one in self.unsafe(counted, "in 'count'", count.conditions, {*scope, *count.counted}, scope):
                found.setdefault(one.variable, one._replace(atom=atom))
        return list(found.values())

    def _is_count(self, atom: Term) -> bool:
        return self._arithmetic and name_of(atom) == COUNT

    def _missing(self, atom: Term, bound: Set[str], scope: Set[str]) -> list[str]:
        if self._is_count(atom):
            return [name for name in count_of(atom, scope).shared if name not in bound]
        return missing_inputs(atom, bound) if self._arithmetic and is_operator(atom) else []

    def _bound_by_all(self, body: Sequence[Term], given: Set[str], scope: Set[str]) -> set[str]:
        bound, before = set(given), -1
        while len(bound) > before:
            before = len(bound)
            for literal in body:
                bound |= self._bound_by(literal, bound, scope)
        return bound

    def _bound_by(self, literal: Term, bound: Set[str], scope: Set[str]) -> set[str]:
        name, parts = name_of(literal), arguments_of(literal)
        if name == "or" and parts:
            return set.intersection(*(self._bound_by(part, bound, scope) for part in parts))
        if name in ("not", "distinct") or self._missing(literal, bound, scope):
            return set()
        return set(variables_of(parts[0] if self._is_count(literal) else literal))


def _advice(rule: Rule, variable: str, where: str) -> str:
    if not rule.body:
        return "nothing gives it a value. Write a constant, or a rule that binds it."
    if where.startswith("in '") and where != "in 'distinct'":
        return "it needs a value before this can be worked out, and no positive condition gives it one."
    if any(condition.binds and variable in variables_of(condition.atom) for condition in conditions_in(rule.body)):
        return "only some branches of an 'or' give it a value. Bind it in every branch, or outside the 'or'."
    return "no positive condition gives it a value; 'not' and 'distinct' only test."
