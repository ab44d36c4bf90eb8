"""The newest positions, to be sampled for training."""

import numpy as np
from numpy.typing import NDArray

from selfplay.experience.episodes import Positions

# Early games are soon outgrown, so the window starts small and takes in this share of all that was played since.
GROWTH = 0.35


class ReplayWindow:
    def __init__(self, smallest: int, largest: int) -> None:
        self.seen = 0  # positions, in the whole run
        self._smallest, self._largest = smallest, largest
        self._positions: Positions | None = None
        self._offsets = np.zeros(1, np.int64)

    def __len__(self) -> int:
        return len(self._offsets) - 1

    @property
    def capacity(self) -> int:
        return min(self._largest, self._smallest + int(GROWTH * self.seen))

    def add(self, positions: Positions) -> None:
        self.seen += len(positions)
        self.hold(positions if self._positions is None else Positions.concatenate([self._positions, positions]))

    def hold(self, positions: Positions) -> None:
        """Replace the contents with the newest of `positions`."""
        self._positions = positions.take(np.arange(max(0, len(positions) - self.capacity), len(positions)))
        self._offsets = self._positions.offsets()

    def __getitem__(self, indices: NDArray[np.int64]) -> Positions:
        assert self._positions is not None
        return self._positions.take(indices, self._offsets)
