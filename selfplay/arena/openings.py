"""Random openings, so that two greedy players do not play the same game over and over."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engines.interface import Engine, States
from gdl.errors import GGPError

USUAL_PLIES = range(2, 9)
DRAWS_PER_OPENING = 4
GAME_PER_OPENING = 6  # a usual opening is at most one such part of a game
TRIAL_GAMES = 9


@dataclass(frozen=True)
class Openings:
    states: States
    moves: NDArray[np.int32]  # [openings, plies, roles]

    def __len__(self) -> int:
        return len(self.moves)

    def cycled(self, n: int) -> "Openings":
        chosen = np.arange(n) % len(self)
        return Openings(self.states[chosen], self.moves[chosen])


def draw_openings(engine: Engine, n: int, plies: int | None, rng: np.random.Generator) -> Openings:
    """`n` openings that leave the game undecided, as distinct as it allows.

    Without `plies`, they are as short as gives that many, and never much of a game. A puzzle gets none: a random move
    may make it unsolvable. Nor does a game with chance or secrets, whose play varies by itself.
    """
    draws = min(DRAWS_PER_OPENING * n + 16, engine.largest_batch)
    drawn = best = Openings(engine.initial(1), np.zeros((1, 0, len(engine.roles)), np.int32))
    needed = len(engine.roles) > 1 and not (engine.chance or engine.hidden)
    longest = plies if plies is not None else _longest_harmless(engine) if needed else 0
    for ply in range(1, longest + 1):
        drawn = _extended(engine, drawn.cycled(draws), rng)
        if not len(drawn) and plies is not None:
            raise GGPError(f"Random games are over after {ply} plies, so an opening cannot have {plies}.")
        if not len(drawn) or (plies is None and len(best) >= min(n, draws // 2) and ply > USUAL_PLIES[0]):
            break
        if plies is not None or len(drawn) > len(best):
            best = drawn
    return best.cycled(n)


def _longest_harmless(engine: Engine) -> int:
    """In a short game, a few random plies would decide the result."""
    states, rng = engine.initial(TRIAL_GAMES), np.random.default_rng(0)
    for ply in range(GAME_PER_OPENING * USUAL_PLIES[-1]):
        going = ~(expansion := engine.expand(states)).over
        if 2 * going.sum() < TRIAL_GAMES:
            return ply // GAME_PER_OPENING
        states = engine.advance(states[going], expansion[going].random_moves(rng))
    return USUAL_PLIES[-1]


def _extended(engine: Engine, openings: Openings, rng: np.random.Generator) -> Openings:
    """One random ply longer, less those that are over or that transpose into another."""
    moves = engine.expand(openings.states).random_moves(rng)
    states = engine.advance(openings.states, moves)
    firsts = np.unique(states.rows, axis=0, return_index=True)[1]
    kept = rng.permutation(np.sort(firsts[~engine.expand(states[firsts]).over]))
    return Openings(states[kept], np.concatenate([openings.moves, moves[:, None]], axis=1)[kept])
