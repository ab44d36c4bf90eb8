"""The atoms that clauses derive. A body is joined a set of rows at a time, and again only where atoms are new."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from gdl.arithmetic.counts import Count
from gdl.arithmetic.operators import instances, is_operator, missing_inputs
from gdl.evaluation.clauses import Clause
from gdl.evaluation.relations import Relation, Row, columns_of, picker
from gdl.syntax.literals import Condition, alternatives, conditions_in
from gdl.syntax.matching import Signature, signature_of
from gdl.syntax.terms import Term, is_variable, name_of, rename

MAX_VALUES = 10_000  # that one operator may give

_STEPS_TO_PLAN = 5  # choosing a condition takes about as long as joining this many rows
_STEPS_TO_ADD = 3
_ONE_ROW: list[Row] = [()]


class OverworkedError(Exception):
    """The steps have run out, or an operator has given too many values."""


@dataclass
class Evaluation:
    """What a model and its forks share: the meaning of built-in atoms, a budget, and what has been worked out."""

    steps_left: int
    arithmetic: bool = False
    counts: Mapping[str, Count] = field(default_factory=dict)
    operator_atoms: dict[Term, None] = field(default_factory=dict)  # those that were found to hold
    values: dict[tuple[Clause, Term], set[Row]] = field(default_factory=lambda: defaultdict(set))  # given by operators
    items: dict[str, dict[Row, dict[Row, None]]] = field(default_factory=lambda: defaultdict(dict))  # of each group
    at_work: Clause | None = None
    _reads: dict[Clause, tuple[list[Condition], set[Signature]]] = field(default_factory=dict)

    def reads(self, clause: Clause) -> tuple[list[Condition], set[Signature]]:
        """The conditions that are looked up, and the relations that can give the clause more to derive."""
        if clause not in self._reads:
            stored = [one for one in clause.body if not one.negated and self.is_stored(one.atom)]
            atoms = [atom for atom, _ in stored] + self.counted_in(clause.body)
            self._reads[clause] = stored, set(map(signature_of, atoms))
        return self._reads[clause]

    def counted_in(self, conditions: Iterable[Condition]) -> list[Term]:
        """The atoms that the counts among these conditions read."""
        counts = filter(None, (self.counts.get(name_of(atom)) for atom, _ in conditions))
        inner = [one for count in counts for one in conditions_in(count.conditions)]
        return [atom for atom, _ in inner] + self.counted_in(inner) if inner else []

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise OverworkedError

    def is_operator(self, atom: Term) -> bool:
        return self.arithmetic and is_operator(atom)

    def is_stored(self, atom: Term) -> bool:
        return not (self.is_operator(atom) or name_of(atom) in self.counts or name_of(atom) == "distinct")


class _Table(NamedTuple):
    columns: tuple[str, ...]
    rows: Collection[Row]


class Model:
    """`doubted` says which atoms are only known to be possible. The negation of such an atom is taken to hold, and
    such a count gives every number up to its total."""

    def __init__(self, evaluation: Evaluation, doubted: Callable[[Term], bool] = lambda _: False) -> None:
        self._evaluation, self._doubted = evaluation, doubted
        self._relations: dict[Signature, Relation] = defaultdict(Relation)
        self._own: set[Signature] = set()  # the others are shared with the model that this was forked from
        self._read: dict[Clause, int] = {}  # how many atoms its relations had, when it was last applied
        self._seen: dict[Clause, tuple[list[int], list[int]]] = {}
        self._totals: dict[str, tuple[list[int], dict[Row, int]]] = {}

    def fork(self, doubted: Callable[[Term], bool] = lambda _: False) -> "Model":
        """A model that starts with these atoms. This one must not grow while that one is in use."""
        fork = Model(self._evaluation, doubted)
        fork._relations.update(self._relations)
        return fork

    def atoms(self, relation: Signature) -> list[Term]:
        """In the order in which they were derived."""
        return self._relations[relation].atoms

    def add(self, atom: Term) -> bool:
        """Says whether it is new."""
        relation = signature_of(atom)
        if atom in self._relations[relation].known:
            return False
        if relation not in self._own:
            self._own.add(relation)
            self._relations[relation] = Relation(self._relations[relation].atoms)
        self._relations[relation].add(atom)
        return True

    def saturate(self, strata: Iterable[Sequence[Clause]]) -> None:
        for stratum in strata:
            while sum(map(self._apply, stratum)):
                pass

    def _apply(self, clause: Clause) -> int:
        """Says how many atoms are new."""
        evaluation = self._evaluation
        stored, relations = evaluation.reads(clause)
        if (atoms := sum([len(self._relations[relation].atoms) for relation in relations])) == self._read.get(clause):
            evaluation.spend(1)
            return 0
        evaluation.at_work, self._read[clause] = clause, atoms
        evaluation.spend(_STEPS_TO_PLAN * len(clause.body))
        sizes = [len(self._rows(atom)) for atom, _ in stored]
        if not all(sizes):
            return 0
        counted, before = self._counted_sizes(clause.body), self._seen.get(clause)
        self._seen[clause] = sizes, counted
        starts = [(_Table((), _ONE_ROW), clause.body)]
        if before and before[1] == counted:
            starts = [
                (_Table(columns_of(one.atom), self._rows(one.atom)[old:]), tuple(c for c in clause.body if c != one))
                for one, old, size in zip(stored, before[0], sizes, strict=True)
                if size > old
            ]
        columns = columns_of(clause.head)
        rows = [row for table, rest in starts for row in self._join(table, rest, columns)]
        evaluation.spend(_STEPS_TO_ADD * len(rows))
        return sum(self.add(rename(clause.head, dict(zip(columns, row, strict=True)))) for row in rows)

    def _rows(self, atom: Term) -> list[Row]:
        return self._relations[signature_of(atom)].rows(atom)

    def _counted_sizes(self, conditions: Iterable[Condition]) -> list[int]:
        """These change whenever a count among the conditions may."""
        return [len(self._rows(atom)) for atom in self._evaluation.counted_in(conditions)]

    def _join(self, table: _Table, conditions: Iterable[Condition], wanted: tuple[str, ...]) -> list[Row]:
        waiting = list(conditions)
        while waiting and table.rows:
            self._evaluation.spend(_STEPS_TO_PLAN * (2 + len(waiting)))
            bound = set(table.columns)
            waiting.remove(cheapest := min(waiting, key=lambda condition: self._cost(condition, bound)))
            needed = {name for atom, _ in waiting for name in columns_of(atom)}
            table = self._extend(table, cheapest, needed.union(wanted))
        return [*map(picker(table.columns, wanted), table.rows)] if table.rows else []

    def _cost(self, condition: Condition, bound: Set[str]) -> float:
        """Roughly, how many rows each row becomes."""
        atom, evaluation = condition.atom, self._evaluation
        known = tuple(name for name in columns_of(atom) if name in bound)
        if name_of(atom) in evaluation.counts:
            needed = columns_of(atom if condition.negated else atom[:-1])
            return MAX_VALUES if bound >= set(needed) else math.inf
        if len(known) == len(columns_of(atom)):
            return 0
        if not condition.binds:
            return math.inf
        if evaluation.is_operator(atom):
            return math.inf if missing_inputs(atom, bound) else MAX_VALUES if name_of(atom) == "between" else 1
        return len(self._rows(atom)) / max(1, len(self._relations[signature_of(atom)].index(atom, known)))

    def _extend(self, table: _Table, condition: Condition, needed: Set[str]) -> _Table:
        pattern = condition.atom
        known = tuple(name for name in columns_of(pattern) if name in table.columns)
        keys = [*map(picker(table.columns, known), table.rows)]
        matches = self._matches(pattern, known, dict.fromkeys(keys))
        if condition.negated:
            doubted = self._doubted(pattern)
            matches = {key: _ONE_ROW for key in keys if doubted or not matches.get(key)}
        found = [matches.get(key, ()) for key in keys]
        self._evaluation.spend(len(keys) + sum(map(len, found)))
        columns = (*table.columns, *(name for name in columns_of(pattern) if name not in known))
        pick = picker(columns, kept := tuple(name for name in columns if name in needed))
        return _Table(
            kept, {pick(row + more): None for row, some in zip(table.rows, found, strict=True) for more in some}
        )

    def _matches(self, pattern: Term, known: tuple[str, ...], keys: Collection[Row]) -> Mapping[Row, list[Row]]:
        """From these values of the `known` variables to those of the pattern's others."""
        if self._evaluation.is_stored(pattern):
            return self._relations[signature_of(pattern)].index(pattern, known)
        self._evaluation.spend(len(keys))
        if name_of(pattern) == "distinct":
            atoms = (rename(pattern, dict(zip(known, key, strict=True))) for key in keys)
            return {key: _ONE_ROW for key, atom in zip(keys, atoms, strict=True) if atom[1] != atom[2]}
        # Arithmetic has no compound terms, so each part of an atom is either in the key or in the pattern.
        fill = picker((*known, *pattern), pattern)
        filled = {key: fill((*key, *pattern)) for key in keys}
        return self._work_out(pattern, filled) if self._evaluation.is_operator(pattern) else self._count(filled)

    def _work_out(self, pattern: Term, atoms: Mapping[Row, Row]) -> dict[Row, list[Row]]:
        evaluation, matches = self._evaluation, defaultdict[Row, list[Row]](list)
        assert evaluation.at_work is not None
        values = evaluation.values[evaluation.at_work, pattern]
        unknown = [place for place, part in enumerate(next(iter(atoms.values()))) if is_variable(part)]
        for key, atom in atoms.items():
            for instance in instances(atom):
                evaluation.operator_atoms[instance] = None
                matches[key].append(row := (instance[unknown[0]],) if unknown else ())
                values.add(row)
                if len(values) > MAX_VALUES:
                    raise OverworkedError
            evaluation.spend(len(matches[key]))
        return matches

    def _count(self, atoms: Mapping[Row, Row]) -> dict[Row, list[Row]]:
        name = name_of(next(iter(atoms.values())))
        sizes = self._counted_sizes([Condition(name, False)])
        if name not in self._totals or self._totals[name][0] != sizes:
            self._totals[name] = sizes, {}
        totals, doubted = self._totals[name][1], self._doubted(name)
        totals |= self._totals_of(name, {atom[1:-1]: None for atom in atoms.values() if atom[1:-1] not in totals})
        matches = {}
        for key, atom in atoms.items():
            total = totals[atom[1:-1]]
            numbers: list[Row] = [(str(number),) for number in range(0 if doubted else total, total + 1)]
            self._evaluation.spend(len(numbers))
            matches[key] = numbers if is_variable(atom[-1]) else _ONE_ROW * (atom[-1:] in numbers)
        return matches

    def _totals_of(self, name: str, groups: Collection[Row]) -> dict[Row, int]:
        count, width = self._evaluation.counts[name], len(self._evaluation.counts[name].shared)
        items: dict[Row, dict[Row, None]] = {group: {} for group in groups}
        for body in alternatives(count.conditions):
            for row in self._join(_Table(count.shared, groups), body, count.shared + count.counted):
                items[row[:width]][row[width:]] = None
        for group, some in items.items():
            self._evaluation.items[name].setdefault(group, {}).update(some)
        return {group: len(some) for group, some in items.items()}
