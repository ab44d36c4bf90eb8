"""Solving one ply of simultaneous moves, given what each joint move is worth."""

import numpy as np
from numpy.typing import NDArray

from engines.jit import kernel

WORK, MOST_ITERATIONS, FEWEST_ITERATIONS = 2_000_000, 5000, 100  # work is in joint moves, over all iterations
TOLERANCE = 1e-6


def solve_matrix(values: NDArray[np.float32], counts: list[int], players: list[int]) -> list[NDArray[np.float64]]:
    """A policy for each role. `values` [joint moves, roles] is in the order of `Expansion.joint_moves`.

    Where players can agree on one move each, they take the best such agreement, and the first among equals. So two of
    them keep to one convention. Otherwise they mix their moves, by regret matching. Chance mixes evenly.
    """
    places = np.array(np.unravel_index(np.arange(len(values)), counts, order="F")).T.copy()
    table = values.reshape(*counts, -1, order="F")
    table = table.mean(axis=tuple(role for role in range(len(counts)) if role not in players), keepdims=True)
    stable = np.all([table[..., p] >= table[..., p].max(axis=p, keepdims=True) - TOLERANCE for p in players], axis=0)
    if stable.any():
        agreed = np.unravel_index(np.where(stable, table[..., players].sum(axis=-1), -1).argmax(), stable.shape)
        own = [np.equal(range(count), move) * 1.0 for count, move in zip(counts, agreed, strict=True)]
        return [policy if role in players else np.full(len(policy), 1 / len(policy)) for role, policy in enumerate(own)]
    iterations = int(np.clip(WORK // len(values), FEWEST_ITERATIONS, MOST_ITERATIONS))
    average = _match_regrets(np.ascontiguousarray(values), places, np.array(counts), np.array(players), iterations)
    return [own[:count] / own[:count].sum() for own, count in zip(average, counts, strict=True)]


@kernel
def _match_regrets(
    values: NDArray[np.float32],
    places: NDArray[np.int64],
    counts: NDArray[np.int64],
    players: NDArray[np.int64],
    iterations: int,
) -> NDArray[np.float64]:
    """[roles, moves]: regret matching+, in which the players take turns, and later iterations count for more."""
    shape = len(counts), counts.max()
    policies, regrets, average, gains = np.zeros(shape), np.zeros(shape), np.zeros(shape), np.zeros(shape[1])
    for role, count in enumerate(counts):
        policies[role, :count] = average[role, :count] = 1 / count
    for iteration in range(1, iterations + 1):
        for player in players:
            gains[:], expected, total = 0, 0.0, 0.0
            for joint in range(len(values)):
                gain = np.float64(values[joint, player])
                for role in range(len(counts)):
                    gain *= 1.0 if role == player else policies[role, places[joint, role]]
                gains[places[joint, player]] += gain
                expected += gain * policies[player, places[joint, player]]
            for move in range(counts[player]):
                regrets[player, move] = max(0.0, regrets[player, move] + gains[move] - expected)
                total += regrets[player, move]
            for move in range(counts[player] if total else 0):
                policies[player, move] = regrets[player, move] / total
            for move in range(counts[player]):
                average[player, move] += iteration**2 * policies[player, move]
    return average
