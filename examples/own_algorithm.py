"""An algorithm of your own, on the batched engine: flat Monte Carlo, in many games at once.

python own_algorithm.py reversi:size=6
"""

import sys

import numpy as np

import ggp

GAMES = 40
PLAYOUTS = 16  # after each move


def best_moves(engine: ggp.Engine, states: ggp.States, expansion: ggp.Expansion, rng: np.random.Generator) -> list[int]:
    """In each state, the first role's move that does best in random games. They are all played in one batch."""
    legal = [expansion.legal(state, 0) for state in range(len(states))]
    parents = np.arange(len(states)).repeat(expansion.counts[:, 0] * PLAYOUTS)
    joint = expansion[parents].random_moves(rng)  # stands in for the other roles, where they choose too
    joint[:, 0] = np.concatenate(legal).repeat(PLAYOUTS)
    goals = engine.playouts(engine.advance(states[parents], joint), seed=int(rng.integers(2**63))).goals[:, 0]
    means = np.split(goals.reshape(-1, PLAYOUTS).mean(axis=1), expansion.counts[:, 0].cumsum()[:-1])
    return [moves[mean.argmax()] for moves, mean in zip(legal, means, strict=True)]


def mean_goal(engine: ggp.Engine, rng: np.random.Generator) -> float:
    """Of the first role, when the others play at random."""
    states, goals = engine.initial(GAMES), []
    while True:
        expansion = engine.expand(states)
        goals += expansion.outcomes[expansion.over, 0].tolist()
        states, expansion = states[~expansion.over], expansion[~expansion.over]
        if not len(states):
            return float(np.mean(goals))
        joint = expansion.random_moves(rng)
        joint[:, 0] = best_moves(engine, states, expansion, rng)
        states = engine.advance(states, joint)


if __name__ == "__main__":
    game = ggp.load(sys.argv[1] if len(sys.argv) > 1 else "reversi:size=6")
    print(f"Mean goal of {game.roles[0]}, at random: {game.playouts(10_000, seed=0).goals[:, 0].mean():.0f}")
    print(f"With flat Monte Carlo: {mean_goal(game.batched, np.random.default_rng(0)):.0f}")
