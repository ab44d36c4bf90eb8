"""What a search mixes into a net's values. A net plays best with the mixture that it was trained to search with."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.interface import Engine, States


class Valuation(NamedTuple):
    score_utility: float = 0.0  # the share that comes from the role's predicted lead in score
    playout_share: float = 0.0  # the share of the rest that comes from random playouts
    playouts: int = 0  # for each state

    @staticmethod
    def of(description: Mapping[str, Any], engine: Engine) -> "Valuation":
        """From a snapshot's description. Playouts are too slow on Prolog."""
        stored = Valuation(**{name: description[name] for name in Valuation._fields if name in description})
        stored = stored._replace(score_utility=stored.score_utility * engine.has_score)
        return stored if engine.kind == "compiled" else Valuation(stored.score_utility)

    def described(self) -> dict[str, float]:
        return {name: value for name, value in self._asdict().items() if value}


NET_ALONE = Valuation()


def playout_values(engine: Engine, states: States, playouts: int, seed: int) -> NDArray[np.float32]:
    """[n, roles]: the mean result of so many playouts from each state. They are spared the cost of `no_repeat`."""
    goals = engine.playouts(States(states.rows.repeat(playouts, axis=0)), seed).goals
    return (np.add.reduceat(goals, np.arange(0, len(goals), playouts)) / (100 * playouts)).astype(np.float32)
