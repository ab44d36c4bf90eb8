"""Carrying results back through the positions of finished games."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.jit import kernel
from selfplay.experience.episodes import Episodes

END = -1


class Transitions(NamedTuple):
    """The learner's moves. Each leads, past the other roles' replies, to the next position where its role chooses."""

    positions: NDArray[np.int64]
    roles: NDArray[np.int64]
    items: NDArray[np.int64]  # the move, as an index into the positions' legal moves
    rewards: NDArray[np.float32]  # on the way
    following: NDArray[np.int64]  # the role's next transition in that game, which is always a later one, or END


def transitions_of(episodes: Episodes) -> Transitions:
    positions = episodes.positions
    return Transitions(
        *_link(positions.counts, positions.policy > 0, positions.gains, episodes.games, len(episodes.results))
    )


@kernel
def _link(
    counts: NDArray[np.int32],
    played: NDArray[np.bool_],
    to_come: NDArray[np.float32],
    games: NDArray[np.int64],
    total: int,
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64], NDArray[np.float32], NDArray[np.int64]]:
    items = np.flatnonzero(played)
    positions, roles, following = np.empty_like(items), np.empty_like(items), np.full_like(items, END)
    rewards, latest = np.empty(len(items), np.float32), np.full((total, counts.shape[1]), END)
    step = end = 0
    for position in range(len(counts)):
        for role in range(counts.shape[1]):
            end += counts[position, role]
            if step < len(items) and items[step] < end:
                positions[step], roles[step], rewards[step] = position, role, to_come[position, role]
                earlier = latest[games[position], role]
                if earlier != END:
                    following[earlier] = step
                    rewards[earlier] -= to_come[position, role]
                latest[games[position], role] = step
                step += 1
    return positions, roles, items, rewards, following


@kernel
def discounted(rewards: NDArray[np.float32], following: NDArray[np.int64], discount: float) -> NDArray[np.float32]:
    returns = rewards.copy()
    for step in range(len(returns) - 1, -1, -1):
        if following[step] != END:
            returns[step] += discount * returns[following[step]]
    return returns


@kernel
def lambda_returns(
    estimates: NDArray[np.float32],
    games: NDArray[np.int64],
    strayed: NDArray[np.bool_],
    finals: NDArray[np.float32],
    weight: float,
    luck: NDArray[np.float32] | None = None,
) -> NDArray[np.float32]:
    """Mix each position's estimate with the target of the next one in its game, and the last with `finals[game]`.

    What follows a random move says nothing about the position before it, whose target is then its estimate alone.
    The `luck` that followed each position is taken out of what it learns from the next.
    """
    following = finals.copy()
    targets = np.empty_like(estimates)
    for position in range(len(estimates) - 1, -1, -1):
        share = 0.0 if strayed[position] and weight < 1 else weight
        for role in range(estimates.shape[1]):
            later = following[games[position], role] - (0.0 if luck is None else luck[position, role])
            target = (1 - share) * estimates[position, role] + share * later
            targets[position, role] = following[games[position], role] = target
    return targets
