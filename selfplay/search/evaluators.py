"""What a search asks about its leaves."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from engines.interface import Engine, Expansion, States


class Evaluator(Protocol):
    def __call__(self, states: States, expansion: Expansion) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """A prior for each of `expansion.moves`, and values [n, roles] from 0 to 1. No state is over."""


class PlayoutEvaluator:
    """Even priors, and the result of one random playout."""

    def __init__(self, engine: Engine, rng: np.random.Generator) -> None:
        self._engine = engine
        self._rng = rng

    def __call__(self, states: States, expansion: Expansion) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        counts = np.diff(expansion.offsets)
        goals = self._engine.playouts(states, int(self._rng.integers(2**63))).goals
        return np.repeat((1 / counts).astype(np.float32), counts), goals.astype(np.float32) / np.float32(100)
