"""A net of a hidden game, asked about views."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engines.interface import NO_GOAL, Engine, Expansion, States
from engines.views import ByView, RoleView
from engines.vocabulary import pack
from nets.encoding.recall import Bits, Recall
from nets.inference.evaluator import NetEvaluator

KEPT_MEMORIES = 4096


def as_positions(inputs: Bits, counts: NDArray[np.int64], moves: NDArray[np.int32]) -> tuple[States, Expansion]:
    """Views in the shape of states, in which only the viewer has legal moves. `counts` [n, roles] says how many."""
    offsets, goals = np.append(0, counts.cumsum()), np.full(counts.shape, NO_GOAL, np.int32)
    return States(pack(inputs)), Expansion(np.zeros(len(inputs), bool), goals, None, offsets, moves)


class ViewPositions:
    """Gives views that shape."""

    def __init__(self, recall: Recall, engine: Engine) -> None:
        self._recall, self._engine = recall, engine
        self._memory_of = ByView(recall.start, recall.after_view, KEPT_MEMORIES)

    def __call__(self, views: Sequence[RoleView]) -> tuple[States, Expansion]:
        moves = np.concatenate([np.zeros(0, np.int32), *(view.moves for view in views)])
        numbers = np.array(self._recall.numbers("does", map(self._engine.move_text, moves.tolist())), np.int64)
        counts = np.zeros((len(views), len(self._engine.roles)), np.int64)
        counts[np.arange(len(views)), [view.role for view in views]] = [len(view.moves) for view in views]
        memories = np.concatenate([self._recall.start(0, n=0), *map(self._memory_of, views)])
        owners = np.arange(len(views)).repeat(counts.sum(axis=1))
        return as_positions(self._recall.with_legal(memories, owners, numbers), counts, moves)


class ViewEvaluator:
    def __init__(self, evaluator: NetEvaluator, recall: Recall, engine: Engine) -> None:
        self._evaluator, self._positions_of = evaluator, ViewPositions(recall, engine)

    def __call__(self, views: Sequence[RoleView]) -> tuple[list[NDArray[np.float32]], NDArray[np.float32]]:
        """Each view's policy, along its legal moves; and the values [n, roles]."""
        policy, values = self._evaluator(*self._positions_of(views))
        return np.split(policy, np.cumsum([len(view.moves) for view in views])[:-1]), values
