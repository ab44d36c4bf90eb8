"""How much of a game's result was luck. Taking that out leaves the mean of value targets alone, but not their noise.

The luck of a move is the value of the next position at which someone chooses, less the mean of that value over other
rolls of the dice. Its mean is 0 however poor the values are, as long as one net gives them all.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from engines.interface import NOBODY, Engine, Expansion, States
from selfplay.experience.episodes import Episodes

Values = Callable[[States, Expansion], NDArray[np.float32]]  # [n, roles]

ROLLS = 12  # for each move; dice of 2, 3, 4 and 6 faces divide it
MOST_PLIES = 32  # between two choices


def luck_of_moves(
    engine: Engine, evaluate: Values, episodes: Episodes, moves: NDArray[np.int32], rng: np.random.Generator
) -> NDArray[np.float32]:
    """[positions, roles], given the joint move of each. The episodes have every position that offered a choice."""
    states, at_once = episodes.positions.states, max(1, engine.largest_batch // ROLLS)
    own, expected = np.empty((2, *moves.shape), np.float32)
    for batch in (slice(first, first + at_once) for first in range(0, len(moves), at_once)):
        own[batch] = evaluate(states[batch], engine.expand(states[batch]))
        expected[batch] = _expected_values(engine, evaluate, states[batch], moves[batch], rng)
    reached = (episodes.results.goals[episodes.games] / 100).astype(np.float32)
    order = np.argsort(episodes.games, kind="stable")
    followed = np.diff(episodes.games[order]) == 0
    reached[order[:-1][followed]] = own[order[1:][followed]]
    return reached - expected


def _expected_values(
    engine: Engine, evaluate: Values, states: States, moves: NDArray[np.int32], rng: np.random.Generator
) -> NDArray[np.float32]:
    """[n, roles]. At each ply, a move's rolls are spread evenly over the moves of chance."""
    rolls, chance = np.arange(len(moves) * ROLLS), engine.chance_role
    values = np.empty((len(rolls), moves.shape[1]), np.float32)
    expansion, states, joint = engine.expand(states)[rolls // ROLLS], states[rolls // ROLLS], moves[rolls // ROLLS]
    for plies_left in reversed(range(MOST_PLIES)):
        places = rng.permuted(np.tile(np.arange(ROLLS), (len(moves), 1)), axis=1) + rng.random((len(moves), 1))
        drawn = (places.ravel()[rolls] / ROLLS * expansion.chances).astype(np.int64)
        joint[:, chance] = expansion.moves[expansion.first_items[:, chance] + drawn]
        expansion = engine.expand(states := engine.advance(states, joint))
        values[rolls] = expansion.outcomes / 100
        if (asked := ~expansion.over & ((expansion.chooser != NOBODY) | (not plies_left))).any():
            values[rolls[asked]] = evaluate(states[asked], expansion[asked])
        if not (going := ~expansion.over & ~asked).any():
            break
        rolls, states, expansion = rolls[going], states[going], expansion[going]
        joint = expansion.forced_moves
    return values.reshape(len(moves), ROLLS, -1).mean(axis=1)
