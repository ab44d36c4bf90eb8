"""Playing games out by a policy, with no search."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from engines.interface import NOBODY, Engine, Expansion, States
from selfplay.experience.episodes import Results
from selfplay.search.picking import draw_moves

Policy = Callable[[States, Expansion], NDArray[np.float32]]  # a share for each legal move


def roll_out(
    engine: Engine, rng: np.random.Generator, longest: int, starts: States, policy: Policy, temperature: float
) -> tuple[Results, States]:
    """The results; and of each game one state with a choice, drawn evenly, or its start if it had none."""
    states, playing = starts, np.arange(len(starts))
    samples, choices = starts[playing], np.zeros(len(starts), np.int64)
    endings, order = [], []
    for ply in range(longest + 1):
        expansion = engine.expand(states)
        over = expansion.over | (ply == longest)
        if over.any():
            endings.append(Results.of(expansion[over], ply))
            order.append(playing[over])
            playing, states, expansion = playing[~over], states[~over], expansion[~over]
        if not len(playing):
            break
        choosing = expansion.chooser != NOBODY
        choices[playing] += choosing
        replacing = choosing & (rng.random(len(playing)) * choices[playing] < 1)
        samples[playing[replacing]] = states[replacing]
        states = engine.advance(states, draw_moves(expansion, policy(states, expansion), temperature, rng))
    return Results.concatenate(endings)[np.concatenate(order).argsort()], samples
