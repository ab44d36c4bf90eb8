"""Finding plays that agree with a view once a particle filter has lost them all, by varying the nearest ones."""

import numpy as np
from numpy.typing import NDArray

from engines.interface import Engine, States, any_role, percepts_key
from engines.views import RoleView

Plays = NDArray[np.int32]  # [n, plies, roles]
SURVIVING_SHARE = 1 / 8
CHANGES = 0.5, 1, 2, 4, 8  # plies of a play that are redrawn, on average


def repaired(
    engine: Engine, view: RoleView, plays: Plays, size: int, plies: int, rng: np.random.Generator
) -> tuple[States, Plays, bool]:
    """The plays that miss the view at the fewest plies, with the distinct states that they reach; and whether they
    miss it at none. In each round, the best plays are copied up to `size`, and some hidden moves are redrawn."""
    keys, survivors = [percepts_key(step.percepts) for step in view.steps()], max(1, int(SURVIVING_SHARE * size))
    plays = rng.permutation(plays)[: size // 2]
    for _ in range(max(1, plies // view.plies)):
        varied = plays[np.arange(size) % len(plays)]
        redrawn = rng.random(varied.shape[:2]) < rng.choice(CHANGES, (size, 1)) / view.plies
        redrawn[: len(plays)] = False
        states, misses = _replay(engine, view.role, keys, varied, redrawn, rng)
        order = np.lexsort((rng.random(size), misses))
        order = order[np.sort(np.unique(states.rows[order], axis=0, return_index=True)[1])]
        best = order[misses[order] == misses.min()]
        plays = varied[order[: max(survivors, min(len(best), size // 2))]]
        if not misses.min() and len(best) >= survivors:
            break
    return states[best], varied[best], not misses.min()


def _replay(
    engine: Engine, role: int, keys: list[int], plays: Plays, redrawn: NDArray[np.bool_], rng: np.random.Generator
) -> tuple[States, NDArray[np.int64]]:
    """Where the plays end, and at how many plies each misses the view.

    At a ply that misses or is to be redrawn, other moves are tried, and go into `plays` if they do not miss.
    """
    states, misses = engine.initial(len(plays)), np.zeros(len(plays), np.int64)
    for joint, key, redraw in zip(plays.transpose(1, 0, 2), keys, redrawn.T, strict=True):
        expansion = engine.expand(states)
        legal = expansion.is_legal(joint)
        missed = any_role(~legal) | (engine.percept_keys(states, joint, role) != key)
        if len(rows := np.flatnonzero((missed | redraw) & legal[:, role] & ~expansion.over)):
            kept = legal[rows] & (rng.random(legal[rows].shape) < 0.25)
            kept[:, role] = True
            tried = np.where(kept, joint[rows], expansion[rows].random_moves(rng))
            fitting = engine.percept_keys(states[rows], tried, role) == key
            joint[rows[fitting]], missed[rows[fitting]] = tried[fitting], False
        misses += missed
        states = engine.advance(states, joint)
    return states, misses
