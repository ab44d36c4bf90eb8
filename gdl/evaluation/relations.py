"""The atoms of one relation, which only ever grow, and indexes on them that catch up when they are asked for."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import TypeAlias

from gdl.syntax.matching import Bindings, match
from gdl.syntax.terms import Term, variables_of

Row: TypeAlias = tuple[Term, ...]


@lru_cache(1 << 12)
def columns_of(atom: Term) -> tuple[str, ...]:
    """Its variables, each once."""
    return tuple(dict.fromkeys(variables_of(atom)))


def picker(columns: Sequence[Term], wanted: Iterable[Term]) -> Callable[[Row], Row]:
    """From a row with these columns to one with the wanted ones."""
    places = [*map(columns.index, wanted)]
    if len(places) > 1:
        return itemgetter(*places)
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


class Relation:
    def __init__(self, atoms: Iterable[Term] = ()) -> None:
        self.atoms = list(atoms)
        self.known = set(self.atoms)
        self._rows: dict[Term, tuple[int, list[Row]]] = {}
        self._indexes: dict[tuple[Term, tuple[str, ...]], tuple[int, dict[Row, list[Row]]]] = {}

    def add(self, atom: Term) -> None:
        self.atoms.append(atom)
        self.known.add(atom)

    def rows(self, pattern: Term) -> list[Row]:
        """The values of the pattern's variables, for each atom that fits it."""
        read, rows = self._rows.get(pattern) or (0, [])
        if read < len(self.atoms):
            for atom in self.atoms[read:]:
                bindings: Bindings = {}
                if match(pattern, atom, bindings):
                    rows.append(tuple(bindings.values()))
            self._rows[pattern] = len(self.atoms), rows
        return rows

    def index(self, pattern: Term, known: tuple[str, ...]) -> dict[Row, list[Row]]:
        """From values of the `known` variables to those of the pattern's others."""
        read, index = self._indexes.get((pattern, known)) or (0, {})
        if read < len(rows := self.rows(pattern)):
            columns = columns_of(pattern)
            key, others = picker(columns, known), picker(columns, (name for name in columns if name not in known))
            for row in rows[read:]:
                index.setdefault(key(row), []).append(others(row))
            self._indexes[pattern, known] = len(rows), index
        return index
