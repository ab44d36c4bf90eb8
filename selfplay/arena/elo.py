"""Fitting Elo ratings to the results of a tournament."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from selfplay.arena.report import Z_95

ELO_PER_LOGIT = 400 / math.log(10)
# Each pair that has met is given this much of a drawn game, so that a clean sweep is a finite difference.
VIRTUAL_GAMES = 0.5


@dataclass(frozen=True)
class Rating:
    player: str
    elo: float  # `random` has 0
    low: float  # of the 95% interval
    high: float
    games: int


class PairResult(NamedTuple):
    one: int
    other: int
    games: float
    points: float  # of the first


def fit_elo(players: int, pairs: Sequence[PairResult]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The most likely Bradley-Terry ratings, and half the width of their 95% intervals. Player 0 is the anchor, at 0.

    Every player must be linked to it by some chain of pairs.
    """
    ones, others, games, points = (np.array(column) for column in zip(*pairs, strict=True))
    games, points = games + VIRTUAL_GAMES, points + VIRTUAL_GAMES / 2
    signs = (np.eye(players)[ones] - np.eye(players)[others])[:, 1:]
    ratings = np.zeros(players - 1)
    for _ in range(500):  # Newton's method, in steps short enough never to overshoot far
        expected = 1 / (1 + np.exp(-signs @ ratings))
        information = signs.T @ (signs * (games * expected * (1 - expected))[:, None])
        step = np.linalg.solve(information, signs.T @ (points - games * expected))
        ratings += step / max(1, np.abs(signs @ step).max())
        if np.abs(step).max() < 1e-9:
            break
    errors = np.sqrt(np.diag(np.linalg.inv(information)))
    return ELO_PER_LOGIT * np.append(0, ratings), Z_95 * ELO_PER_LOGIT * np.append(0, errors)
