"""A table of the values of moves in states."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engines.interface import Engine, Expansion, States
from engines.jit import kernel
from engines.storage import Arrays
from engines.vocabulary import unpack
from nets.checkpoint import Snapshot
from nets.encoding.numbering import Numbering
from selfplay.lookup.index import ABSENT, RowIndex


class QTable:
    """An entry's key is a state's row followed by a move id. Moves that it lacks are worth 0."""

    def __init__(self, facts: list[str], moves: list[str], width: int) -> None:
        self.facts, self.moves = facts, moves  # their names, so that the table outlives the numbering
        self.index = RowIndex(width + 1)
        self.values = np.zeros(0, np.float32)

    @staticmethod
    def empty(engine: Engine) -> "QTable":
        return QTable(engine.vocabulary.fact_names, engine.vocabulary.move_names, engine.initial(0).rows.shape[1])

    @staticmethod
    def from_snapshot(snapshot: Snapshot) -> "QTable":
        keys = snapshot.arrays["keys"]
        table = QTable(snapshot.description["facts"], snapshot.description["moves"], keys.shape[1] - 1)
        table.index.add(keys)
        table.values = snapshot.arrays["values"].copy()
        return table

    def snapshot(self) -> Snapshot:
        arrays: Arrays = {"keys": self.index.rows.copy(), "values": self.values.copy()}
        return Snapshot("table", {"facts": self.facts, "moves": self.moves}, arrays)

    def listed(self) -> Iterator[dict[str, Any]]:
        """Each state's facts, and its values by role and move."""
        keys = self.index.rows
        order = np.lexsort(keys.T[::-1])
        for entries in np.split(order, 1 + np.flatnonzero(np.diff(keys[order, :-1], axis=0).any(axis=1))):
            values: dict[str, dict[str, float]] = {}
            for entry in entries:
                role, _, move = self.moves[keys[entry, -1]].partition(" ")
                values.setdefault(role, {})[move] = round(float(self.values[entry]), 4)
            if values:
                true = np.flatnonzero(unpack(keys[entries[:1], :-1], len(self.facts)))
                yield {"facts": sorted(self.facts[fact] for fact in true), "values": values}

    def entries(
        self, rows: NDArray[np.uint64], offsets: NDArray[np.int64], moves: NDArray[np.integer], add: bool = False
    ) -> NDArray[np.int32]:
        """The entry of each move, or ABSENT. Those from offsets[i] to offsets[i + 1] are moves in rows[i]."""
        keys = _keys(np.ascontiguousarray(rows), np.ascontiguousarray(offsets), moves.astype(np.uint64))
        entries = self.index.add(keys) if add else self.index.find(keys)
        if len(self.index) > len(self.values):
            self.values = np.pad(self.values, (0, len(self.index) - len(self.values)))
        return entries


class QTableReader:
    """Reads a table with any engine's states and moves."""

    def __init__(self, table: QTable, engine: Engine) -> None:
        self.table = table
        self._numbering = Numbering(table.facts, table.moves, engine)

    def __call__(self, states: States, expansion: Expansion) -> NDArray[np.float32]:
        """The value of each of `expansion.moves`."""
        moves = self._numbering.moves(expansion.counts, expansion.moves)
        offsets = expansion.offsets[:: expansion.goals.shape[1]]
        entries = self.table.entries(self._numbering.rows(states), offsets, moves)
        if not len(self.table.values):
            return np.zeros(len(entries), np.float32)
        return np.where(entries == ABSENT, np.float32(0), self.table.values.take(entries))


@kernel
def _keys(rows: NDArray[np.uint64], offsets: NDArray[np.int64], moves: NDArray[np.uint64]) -> NDArray[np.uint64]:
    width = rows.shape[1]
    keys = np.empty((len(moves), width + 1), np.uint64)
    for row in range(len(rows)):
        for item in range(offsets[row], offsets[row + 1]):
            for word in range(width):
                keys[item, word] = rows[row, word]
            keys[item, width] = moves[item]
    return keys
