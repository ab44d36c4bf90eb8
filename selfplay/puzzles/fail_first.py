"""Constraint search, for puzzles such as sudoku, whose goal has many conditions that may be met in any order.

Only the moves are tried that meet one condition: the one with the fewest ways left to meet it.
"""

import numpy as np
from numpy.typing import NDArray

from engines.interface import States
from selfplay.puzzles.puzzle import Puzzle


class FailFirst:
    def __init__(self, puzzle: Puzzle) -> None:
        self._distances = puzzle.to_conditions
        self._one_move: NDArray[np.bool_] | None = None  # the conditions that one move could meet at the start

    def __call__(self, states: States, offsets: NDArray[np.int64], children: States) -> NDArray[np.bool_]:
        """Which children to keep; `offsets` says whose they are. The first call is for the start alone."""
        open_conditions, owners = self._distances(states.rows) > 0, np.arange(len(states)).repeat(np.diff(offsets))
        met = (self._distances(children.rows) == 0) & open_conditions[owners]
        ways = np.add.reduceat(met, offsets[:-1], dtype=np.int32)
        if not met.shape[1]:
            return np.ones(len(children), bool)
        if self._one_move is None:
            self._one_move = np.asarray(ways[0] > 0)
        ways = np.where(open_conditions & (self._one_move | (ways > 0)), ways, np.inf)
        free = np.asarray(np.isinf(ways).all(axis=1))
        return np.asarray(met[np.arange(len(met)), ways.argmin(axis=1)[owners]] | free[owners])
