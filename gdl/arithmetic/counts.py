"""`(count ?n condition ...)`: which of its variables it counts over, and which it shares with its rule."""

from collections.abc import Iterable, Set
from dataclasses import dataclass, replace

from gdl.syntax.literals import COUNT, conditions_in
from gdl.syntax.terms import FreshNames, Rule, Term, arguments_of, name_of, rename, variables_of


@dataclass(frozen=True)
class Count:
    """For each *group*, which is a row of values for `shared`, the number of *items*: rows of values for `counted`."""

    shared: tuple[str, ...]
    counted: tuple[str, ...]
    conditions: tuple[Term, ...]


def outside_counts(literals: Iterable[Term]) -> list[str]:
    """The variables of these literals, but for those that stand only in the conditions of counts."""
    parts = (atom[1] if name_of(atom) == COUNT else atom for atom, _ in conditions_in(literals))
    return list(dict.fromkeys(variable for part in parts for variable in variables_of(part)))


def count_of(literal: Term, scope: Set[str]) -> Count:
    """`scope` has the variables that stand outside counts, in the rule and in any count around this one."""
    conditions = arguments_of(literal)[1:]
    shared = dict.fromkeys(name for condition in conditions for name in variables_of(condition) if name in scope)
    return Count(tuple(shared), tuple(name for name in outside_counts(conditions) if name not in scope), conditions)


class NamedCounts:
    """Replaces each count by an atom `(count_1 shared... ?n)`. Counts that differ only in their variables share one."""

    def __init__(self, names: FreshNames) -> None:
        self.counts: dict[str, Count] = {}
        self._fresh = names
        self._names: dict[Count, str] = {}

    def replaced_in(self, rule: Rule) -> Rule:
        scope = {*variables_of(rule.head), *outside_counts(rule.body)}
        return replace(rule, body=tuple(self._replaced(literal, scope) for literal in rule.body))

    def _replaced(self, literal: Term, scope: Set[str]) -> Term:
        if name_of(literal) in ("not", "or"):
            return (literal[0], *(self._replaced(part, scope) for part in arguments_of(literal)))
        if name_of(literal) != COUNT:
            return literal
        count = count_of(literal, scope)
        conditions = tuple(self._replaced(part, {*scope, *count.counted}) for part in count.conditions)
        shared = {name: f"?g{number}" for number, name in enumerate(count.shared, 1)}
        counted = {name: f"?i{number}" for number, name in enumerate(count.counted, 1)}
        renamed = tuple(rename(condition, {**shared, **counted}) for condition in conditions)
        standard = Count(tuple(shared.values()), tuple(counted.values()), renamed)
        if standard not in self._names:
            name = self._names[standard] = self._fresh.like(f"count_{len(self.counts) + 1}")
            self.counts[name] = standard
        return (self._names[standard], *count.shared, literal[1])
