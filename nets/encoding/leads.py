"""The running score, as nets see and predict it."""

import numpy as np
from numpy.typing import NDArray

from engines.interface import Expansion


def score_leads(expansion: Expansion) -> NDArray[np.float32]:
    """[n, roles]: each role's score less the mean of the others'; 0 in a game without `score`."""
    return np.zeros(expansion.goals.shape, np.float32) if expansion.score is None else over_the_others(expansion.score)


def over_the_others(figures: NDArray[np.float32]) -> NDArray[np.float32]:
    roles = figures.shape[1]
    return figures @ ((roles * np.eye(roles, dtype=np.float32) - 1) / (roles - 1)) if roles > 1 else figures
