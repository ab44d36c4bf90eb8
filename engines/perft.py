"""Counting move sequences, to check an engine against known figures."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from engines.interface import Engine, Expansion, States, numbered_moves

# No more states than this are held for each ply of depth.
BATCH = 4096


def perft(engine: Engine, depth: int, progress: Callable[[int], None] = lambda counted: None) -> list[int]:
    """How many sequences of exactly 1, 2... `depth` joint moves there are. `progress` is told the last count so far."""
    totals = [0] * depth
    pending = [iter([engine.initial(1)])] if depth else []  # for each ply, the batches still to visit
    while pending:
        states = next(pending[-1], None)
        if states is None:
            pending.pop()
            continue
        expansion = engine.expand(states)
        joint_moves = [math.prod(counts) for counts in expansion.counts.tolist()]  # may exceed 64 bits
        totals[len(pending) - 1] += sum(joint_moves)
        progress(totals[-1])
        if len(pending) < depth:
            pending.append(_successors(engine, states, expansion, joint_moves))
    return totals


def _successors(engine: Engine, states: States, expansion: Expansion, joint_moves: list[int]) -> Iterator[States]:
    firsts, batch = np.cumsum([0, *joint_moves]), min(BATCH, engine.largest_batch)
    for first in range(0, firsts[-1], batch):
        numbers = np.arange(first, min(first + batch, firsts[-1]))
        parents = np.searchsorted(firsts, numbers, side="right") - 1
        yield engine.advance(states[parents], numbered_moves(expansion, parents, numbers - firsts[parents]))
