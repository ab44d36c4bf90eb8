"""The result of a search, and drawing moves from it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engines.interface import SEVERAL, Expansion
from selfplay.search.picking import draw_moves
from selfplay.search.trees import Trees


@dataclass(frozen=True)
class SearchResult:
    """Of a batch of states. The first three arrays run along `expansion.moves`."""

    expansion: Expansion
    priors: NDArray[np.float32]
    visits: NDArray[np.int32]
    policy: NDArray[np.float32]  # improved by the search; sums to 1 for each state and role
    best: NDArray[np.int32]  # [n, roles]
    values: NDArray[np.float32]  # [n, roles], from 0 to 1
    trees: Trees

    def draw(self, temperatures: NDArray[np.float64], rng: np.random.Generator) -> NDArray[np.int32]:
        """[n, roles]: moves drawn by the policy raised to 1 / temperature; the best where the temperature is 0."""
        drawn = draw_moves(self.expansion, self.policy, temperatures, rng)
        return np.where(temperatures[:, None] > 0, drawn, self.best)

    @property
    def simultaneous(self) -> NDArray[np.bool_]:
        """[n]: where several roles choose. Always playing the best move would be easy to exploit there."""
        return self.expansion.chooser == SEVERAL
