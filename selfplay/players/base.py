"""What every player does, and the simplest one."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from engines.interface import Engine, States


class Player(ABC):
    """Chooses from the state alone, so one player may serve several seats and many games at once."""

    @abstractmethod
    def choose(self, states: States, role: int) -> NDArray[np.int32]:
        """[n]: a legal move for `role` in each state. None of them is over."""


class RandomPlayer(Player):
    def __init__(self, engine: Engine, rng: np.random.Generator) -> None:
        self._engine = engine
        self._rng = rng

    def choose(self, states: States, role: int) -> NDArray[np.int32]:
        return self._engine.expand(states).random_moves(self._rng)[:, role]
