"""Comparing moves: leads over the other roles, and the best of each state's values."""

from functools import reduce

import numpy as np
from numpy.typing import NDArray

from engines.interface import Expansion
from engines.jit import kernel
from gdl.percepts import NO_ROLE


def leads(figures: NDArray[np.number], role: int, chance_role: int = NO_ROLE) -> NDArray[np.float32]:
    """[n]: how far the role is ahead of the best of the other players, in figures [n, roles]."""
    others = [figures[:, other] for other in range(figures.shape[1]) if other not in (role, chance_role)]
    return (figures[:, role] - (reduce(np.maximum, others) if others else 0)).astype(np.float32)


def segment_tops(values: NDArray[np.floating], offsets: NDArray[np.int64]) -> NDArray[np.floating]:
    """Along `values`: the highest value of the segment that each is in. No segment may be empty."""
    return np.repeat(np.maximum.reduceat(values, offsets[:-1]), np.diff(offsets))


def segment_sums(values: NDArray[np.floating], offsets: NDArray[np.int64]) -> NDArray[np.floating]:
    """Likewise, the sum."""
    return np.repeat(np.add.reduceat(values, offsets[:-1]), np.diff(offsets))


def pick_best(
    values: NDArray[np.floating], offsets: NDArray[np.int64], rng: np.random.Generator | None = None
) -> NDArray[np.int64]:
    """The index of each segment's highest value: a random one among equals with an `rng`, and else the first."""
    draws = rng.random(len(offsets) - 1) if rng else np.zeros(len(offsets) - 1)
    return _pick(np.asarray(values, np.float64), offsets, draws)


def draw_moves(
    expansion: Expansion,
    shares: NDArray[np.floating],
    temperatures: NDArray[np.float64] | float,
    rng: np.random.Generator,
) -> NDArray[np.int32]:
    """[n, roles]: moves drawn by their shares raised to 1 / temperature, for each state or for all."""
    heat = np.repeat(temperatures, expansion.counts.sum(axis=1)) if np.ndim(temperatures) else temperatures
    with np.errstate(divide="ignore"):
        scores = np.log(shares) + heat * rng.gumbel(size=len(shares))
    joint = expansion.moves[pick_best(scores, expansion.offsets)].reshape(expansion.goals.shape)
    return expansion.draw_chance(joint, rng)


@kernel
def _pick(values: NDArray[np.float64], offsets: NDArray[np.int64], draws: NDArray[np.float64]) -> NDArray[np.int64]:
    picks = offsets[:-1].copy()
    for segment in range(len(picks)):
        equals = 0
        for item in range(offsets[segment], offsets[segment + 1]):
            if values[item] > values[picks[segment]]:
                picks[segment], equals = item, 0
            equals += values[item] == values[picks[segment]]
        top, skips = values[picks[segment]], int(draws[segment] * equals)
        while skips:
            picks[segment] += 1
            skips -= values[picks[segment]] == top
    return picks
