"""Discounted counterfactual regret minimisation (Brown and Sandholm, 2019)."""

import numpy as np

from engines.budget import raise_if_stopped
from selfplay.hidden.tree import Figures, GameTree

TOLERANCE = 0.002  # goal points of exploitability
MOST_WORK = 2e9  # plays, over all iterations
MOST_ITERATIONS = 5000
CHECKED_EVERY = 50  # iterations


def equilibrium(tree: GameTree) -> list[Figures]:
    """A strategy for each player, of whom there is one, or two whose goals have a fixed sum."""
    regrets, totals = ([np.zeros(player.sequences) for player in tree.players] for _ in range(2))
    current = average = [player.normalised(own) for player, own in zip(tree.players, regrets, strict=True)]
    if len(tree.players) == 1:
        shortfalls = tree.players[0].backed_up(tree.payoffs(0, current))[1]
        return [tree.players[0].normalised(np.where(shortfalls > -1e-12, 1.0, 0.0))]
    for iteration in range(1, 1 + min(MOST_ITERATIONS, int(MOST_WORK / tree.size))):
        raise_if_stopped()
        for number, player in enumerate(tree.players):
            own = regrets[number] + player.backed_up(tree.payoffs(number, current), current[number])[1]
            regrets[number] = own * np.where(own > 0, 1 / (1 + iteration**-1.5), 0.5)
            totals[number] += iteration**2 * player.reach(current[number])
            current[number] = player.normalised(np.maximum(regrets[number], 0))
        if iteration % CHECKED_EVERY == 0:
            average = [player.normalised(own) for player, own in zip(tree.players, totals, strict=True)]
            if tree.exploitability(average) < TOLERANCE:
                break
    return average
