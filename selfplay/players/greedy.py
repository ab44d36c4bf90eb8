"""The player of a Q-learning table."""

import numpy as np
from numpy.typing import NDArray

from engines.budget import Budget
from engines.interface import Engine
from nets.checkpoint import Snapshot
from selfplay.lookup.q_table import QTable, QTableReader
from selfplay.players.session import Session, Turn
from selfplay.search.picking import pick_best


class QTablePlayer(Session):
    """Plays the move with the highest value, and so at random in a state that it has never seen."""

    def __init__(self, engine: Engine, snapshot: Snapshot, rng: np.random.Generator) -> None:
        self._engine, self._rng = engine, rng
        self._read = QTableReader(QTable.from_snapshot(snapshot), engine)

    def choose(self, turn: Turn, budget: Budget) -> NDArray[np.int32]:
        _, states, role = turn
        expansion = self._engine.expand(states)
        best = pick_best(self._read(states, expansion), expansion.offsets, self._rng)
        return expansion.moves[best].reshape(expansion.goals.shape)[:, role]
