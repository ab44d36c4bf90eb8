"""The player of a Q-learning table."""

import numpy as np
from numpy.typing import NDArray

from engines.interface import Engine, States
from nets.checkpoint import Snapshot
from selfplay.lookup.table import MoveTable, TableReader
from selfplay.players.base import Player
from selfplay.search.picking import pick_best


class TablePlayer(Player):
    """Plays the move with the highest value, and so at random in a state that it has never seen."""

    def __init__(self, engine: Engine, snapshot: Snapshot, rng: np.random.Generator) -> None:
        self._engine, self._rng = engine, rng
        self._read = TableReader(MoveTable.from_snapshot(snapshot), engine)

    def choose(self, states: States, role: int) -> NDArray[np.int32]:
        expansion = self._engine.expand(states)
        best = pick_best(self._read(states, expansion), expansion.offsets, self._rng)
        return expansion.moves[best].reshape(expansion.goals.shape)[:, role]
