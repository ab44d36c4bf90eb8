"""The clauses of a game, sorted by what they depend on, and cut down to what bears on its numbers."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from functools import cache

from gdl.arithmetic.counts import Count
from gdl.arithmetic.operators import is_operator
from gdl.evaluation.clauses import Clause, Dependencies, clauses_of
from gdl.evaluation.relations import columns_of
from gdl.graphs import behind
from gdl.syntax.literals import Condition, conditions_in
from gdl.syntax.matching import Signature, signature_of
from gdl.syntax.terms import Rule, Term, name_of

_NO_HEAD = "worked out"  # of a part that is run only for its arithmetic


class Slices:
    """The relations `guards` say only which atoms of others are needed. Here a relation therefore varies if its guard
    does, and yet it may be needed in the first state, or before a move."""

    def __init__(self, rules: Sequence[Rule], counts: Mapping[str, Count], guards: Set[Signature]) -> None:
        self.counts = counts
        self.facts = [rule.head for rule in rules if not rule.body]
        self.whole = whole = Dependencies(clauses_of(rule for rule in rules if rule.body), counts)
        self.tangled = set(filter(whole.negates_itself, whole.clauses))  # these cannot be evaluated exactly
        self.varying = whole.depending_on([*whole.reading("true", "does"), *self.tangled])
        on_moves = [*whole.reading("does"), *whole.giving(("next", "?fact"))]
        self.touched_by_moves = whole.depending_on(on_moves)
        self.moving = whole.depending_on(on_moves, but_through=lambda clause: signature_of(clause.head) in guards)
        self.varies = cache(self._varies)
        self.origins = {part: clause for clause in whole.clauses for part in self._parts(clause)}
        self.parts = Dependencies(self.origins, counts, across_plies=True)

    def has_arithmetic(self, clause: Clause) -> bool:
        return any(self._is_arithmetic(atom) for atom, _ in clause.body)

    def is_counter(self, part: Clause) -> bool:
        """Whether what it works out can come round to it again."""
        return part in self.origins and self.has_arithmetic(part) and self.parts.is_recursive(part)

    def sure(self, atom: Term) -> set[Clause]:
        """The clauses that can prove the atom from some of a state's facts and moves, whatever the others are."""
        whole = self.whole

        def is_doubtful(clause: Clause) -> bool:
            tests = (one.atom for one in whole.atoms_in(clause.body) if not one.binds)
            return any(clause in self.touched_by_moves or self.varies(test) for test in tests)

        return {clause for clause in whole.behind(whole.giving(atom)) if not is_doubtful(clause)}

    def _is_arithmetic(self, atom: Term) -> bool:
        return is_operator(atom) or name_of(atom) in self.counts

    def _varies(self, atom: Term) -> bool:
        if count := self.counts.get(name_of(atom)):
            return any(self.varies(inner) for inner, _ in conditions_in(count.conditions))
        return name_of(atom) in ("true", "does") or not self.varying.isdisjoint(self.whole.giving(atom))

    def _parts(self, clause: Clause) -> Iterator[Clause]:
        """Without the varying conditions that share no variable with the head, as a move's do not with a counter of
        plies. Most of the game then has no bearing on that counter, and is not evaluated."""
        if clause not in self.varying:
            yield clause
            return
        joined = [one for one in clause.body if one.binds or self._is_arithmetic(one.atom)]
        tests = [one for one in clause.body if one not in joined and not self.varies(one.atom)]
        groups = _connected(joined)
        static = [one for group in groups if not any(self.varies(atom) for atom, _ in group) for one in group]

        def part(head: Term, conditions: list[Condition]) -> Clause:
            bound = {name for atom, _ in conditions + static for name in columns_of(atom)}
            ready = [one for one in tests if bound.issuperset(columns_of(one.atom))]
            return replace(clause, head=head, body=tuple(dict.fromkeys(conditions + static + ready)))

        keeps_a_fact = name_of(clause.head) == "next" and Condition(("true", clause.head[1]), False) in clause.body
        needed = set() if keeps_a_fact else set(columns_of(clause.head))
        giving = [group for group in groups if any(needed.intersection(columns_of(atom)) for atom, _ in group)]
        if not keeps_a_fact:
            yield part(clause.head, [one for group in giving for one in group])
        for group in groups:
            if group not in giving and any(self._is_arithmetic(atom) for atom, _ in group):
                yield part(_NO_HEAD, group)


def _connected(conditions: list[Condition]) -> list[list[Condition]]:
    """In groups that share no variable."""
    links: dict[Condition | str, list[Condition | str]] = {one: [*columns_of(one.atom)] for one in conditions}
    for one in conditions:
        for name in columns_of(one.atom):
            links.setdefault(name, []).append(one)
    groups: list[list[Condition]] = []
    grouped: set[Condition | str] = set()
    for one in conditions:
        if one not in grouped:
            grouped |= (reached := behind([one], links))
            groups.append([other for other in conditions if other in reached])
    return groups
