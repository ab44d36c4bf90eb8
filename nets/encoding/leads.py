"""The running score, as nets see and predict it."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from engines.interface import Expansion


def score_leads(expansion: Expansion) -> NDArray[np.float32]:
    """[n, roles]: each role's score less the mean of the others'; 0 in a game without `score`."""
    if expansion.score is None:
        return np.zeros(expansion.goals.shape, np.float32)
    return over_the_others(expansion.score, expansion.players)


def over_the_others(figures: NDArray[np.float32], players: list[int]) -> NDArray[np.float32]:
    """Chance has no lead, and takes nothing from anyone's."""
    return figures @ _comparison(figures.shape[1], *players)


@cache
def _comparison(roles: int, *players: int) -> NDArray[np.float32]:
    matrix, count = np.zeros((roles, roles), np.float32), len(players)
    matrix[np.ix_(players, players)] = (count * np.eye(count) - 1) / (count - 1) if count > 1 else 1
    return matrix
