"""Ending self-play games whose result is no longer in doubt, with a check that it really is not."""

import numpy as np
from numpy.typing import NDArray

from engines.interface import NOBODY

PLAYED_OUT = 0.15  # the share of games in which nobody resigns, so that false resignations can be counted
MOST_FALSE = 0.05
CHECKED_GAMES = 100  # the latest that were played out after a role would have resigned
FEWEST_CHECKED = 20
PATIENCE = 3  # searches in a row


class Resignation:
    """In a game of two roles, the one whose value stays under the threshold while the other's is as near to 1."""

    def __init__(self, threshold: float, rng: np.random.Generator) -> None:
        self._threshold, self._rng = threshold, rng
        self._streaks = np.zeros((0, 2), np.int64)
        self._hopeless = np.full(0, NOBODY)  # the role that would have resigned, in a game that is played out
        self._false: list[bool] = []

    @property
    def trusted(self) -> bool:
        return len(self._false) >= FEWEST_CHECKED and sum(self._false) <= MOST_FALSE * len(self._false)

    def losers(self, values: NDArray[np.float32], searched: NDArray[np.bool_]) -> NDArray[np.int64]:
        """[slots]: the role that resigns after these searches, or NOBODY."""
        if added := len(values) - len(self._hopeless):
            self._streaks = np.pad(self._streaks, ((0, added), (0, 0)))
            self._hopeless = np.pad(self._hopeless, (0, added), constant_values=NOBODY)
        lost = (values < self._threshold) & (values[:, ::-1] > 1 - self._threshold)
        self._streaks[searched] = ((self._streaks + 1) * lost)[searched]
        due = (self._streaks.max(axis=1) >= PATIENCE) & (self._hopeless == NOBODY)
        self._hopeless[due] = self._streaks[due].argmax(axis=1)
        resigning = due & self.trusted & (self._rng.random(len(due)) >= PLAYED_OUT)
        return np.where(resigning, self._hopeless, NOBODY)

    def note_endings(self, slots: NDArray[np.int64], goals: NDArray[np.int32], resigned: NDArray[np.bool_]) -> None:
        """Of the games that have just ended in these slots."""
        for role, final in zip(self._hopeless[slots[~resigned]], goals[~resigned], strict=True):
            if role != NOBODY:
                self._false = [*self._false, bool(final[role] >= final[1 - role])][-CHECKED_GAMES:]
        self._streaks[slots], self._hopeless[slots] = 0, NOBODY
