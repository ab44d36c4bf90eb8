"""How far random playouts are trusted beside the net: as far as they have lately helped to predict results."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

MEMORY = 0.75  # the weight that earlier rounds keep, after each round
LEAST_SHARE = 0.2  # below this, playouts are not worth their time


@dataclass
class PlayoutShare:
    """The least-squares slope of the net's error, over the playouts' difference from the net."""

    products: float = 0.0
    squares: float = 0.0

    @property
    def value(self) -> float:
        slope = self.products / self.squares if self.squares else 1.0
        return round(min(1.0, slope), 3) if slope >= LEAST_SHARE else 0.0

    def add(self, net: NDArray[np.floating], playouts: NDArray[np.floating], results: NDArray[np.floating]) -> None:
        """Values [n, roles] of positions that the net has not yet been trained on."""
        self.products = MEMORY * self.products + float(((playouts - net) * (results - net)).sum())
        self.squares = MEMORY * self.squares + float(np.square(playouts - net).sum())
