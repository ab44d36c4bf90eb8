"""Finding the moves that win at once. A net may give one next to no prior, and a search would then be blind to it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.interface import Engine, Expansion, States


class Wins(NamedTuple):
    states: NDArray[np.int64]
    items: NDArray[np.int64]  # the moves, as indices into the expansion's
    goals: NDArray[np.int32]  # [wins, roles]


def immediate_wins(engine: Engine, states: States, expansion: Expansion, most_moves: int) -> Wins:
    """The moves by which the one role with a choice ends the game, with a goal of 100; where it has few enough."""
    eligible = (expansion.chooser >= 0) & (expansion.chances == 1) & (expansion.counts.max(axis=1) <= most_moves)
    if not eligible.any():
        return Wins(np.empty(0, np.int64), np.empty(0, np.int64), expansion.goals[:0])
    _, owners, items, joint = expansion.moves_of(expansion.mover, expansion.forced_moves)
    tried = eligible[owners]
    owners, items, joint = owners[tried], items[tried], joint[tried]
    goals = engine.expand(engine.advance(states.without_history()[owners], joint)).goals
    won = np.flatnonzero(goals[np.arange(len(goals)), expansion.chooser[owners]] == 100)
    if len(won) and states.history is not None:
        won = won[~engine.repeats(engine.advance(states[owners[won]], joint[won]))]
    return Wins(owners[won], items[won], goals[won])
