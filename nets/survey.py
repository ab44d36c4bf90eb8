"""A look at a game through random play: sample states, and the figures that defaults are derived from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engines.interface import PLY_CAP, Engine, Expansion, States

GAMES = 64
MOST_STATES = 4096


@dataclass(frozen=True)
class Survey:
    states: States  # a sample of the states met, final ones included, in random order and without history
    expansion: Expansion  # of those states
    length: float  # mean plies of a game
    decisions: float  # mean plies of a game at which some role has a choice
    branching: float  # mean legal moves of a role that has a choice
    simultaneous: bool  # whether several roles ever had a choice at once

    @property
    def contest(self) -> bool:
        """Whether there are two roles whose goals always had the same sum."""
        goals = self.expansion.outcomes[self.expansion.over]
        return goals.shape[1] == 2 and len(np.unique(goals.sum(axis=1))) <= 1


def survey_game(engine: Engine, games: int = GAMES) -> Survey:
    """Play a few random games. The seed is fixed, so that whatever is inferred from them is the same every time."""
    rng = np.random.default_rng(0)
    states = engine.initial(games).without_history()
    met, counts = [], []
    for _ in range(PLY_CAP):
        expansion = engine.expand(states)
        going = ~expansion.over
        met.append(states)
        counts.append(expansion.counts[going])
        if not going.any():
            break
        states = engine.advance(states[going], expansion[going].random_moves(rng)).without_history()
    everything = States.concatenate(met)
    sample = everything[rng.permutation(len(everything))[:MOST_STATES]]
    legal = np.concatenate(counts)
    choosing = legal > 1
    return Survey(
        sample,
        engine.expand(sample),
        length=len(legal) / games,
        decisions=float(choosing.any(axis=1).sum() / games),
        branching=float(legal[choosing].mean()) if choosing.any() else 1.0,
        simultaneous=bool((choosing.sum(axis=1) > 1).any()),
    )


def unpack(rows: NDArray[np.uint64], facts: int) -> NDArray[np.bool_]:
    """[n, facts]: the rows of a compiled game, one bool a fact."""
    return np.unpackbits(np.ascontiguousarray(rows).view(np.uint8), axis=1, count=facts, bitorder="little").view(bool)


def pack(truth: NDArray[np.bool_], width: int) -> NDArray[np.uint64]:
    """[n, width]: the inverse of `unpack`."""
    rows = np.zeros((len(truth), 8 * width), np.uint8)
    rows[:, : (truth.shape[1] + 7) // 8] = np.packbits(truth, axis=1, bitorder="little")
    return rows.view(np.uint64)
