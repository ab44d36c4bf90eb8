"""The `no_repeat` rule, which both engines apply on top of GDL.

A position is the set of facts that the rule watches, held as the XOR of a 64-bit key for each of them.
"""

import hashlib
import itertools
from collections.abc import Callable, Collection

import numpy as np
from numpy.typing import NDArray

from engines.interface import NOBODY, SEVERAL, Expansion, States, take_segments
from engines.jit import inner_kernel
from gdl.errors import GGPError

# A state's position and all before it, as 8 bytes each, which Python searches far faster than it walks a chain. The
# older ones are shared with its parent, so that a tree of states stays small; only the recent ones are copied.
Past = tuple[bytes, bytes]
History = NDArray[np.object_]  # [n]: a Past for each state
Positions = NDArray[np.uint64]
Indices = NDArray[np.int64]

# The positions after joint moves [m, roles], each made in the state that its index [m] names.
PositionsAfter = Callable[[States, Indices, NDArray[np.int32]], Positions]

_RECENT_BYTES = 16 * 8


class SimultaneousRepeatError(GGPError):
    def __str__(self) -> str:
        return (
            "no_repeat cannot be used with simultaneous moves, as no one role is to blame for a repetition. "
            "Give only one role a choice in each state, or remove no_repeat."
        )


def fact_key(fact: str, watched: Collection[str]) -> int:
    """0 for a fact that `no_repeat` does not watch."""
    folded = fact.casefold()
    if folded.strip("()").partition(" ")[0] not in watched:
        return 0
    return int.from_bytes(hashlib.blake2b(folded.encode(), digest_size=8).digest())


def begin(positions: Positions) -> History:
    return _history([(b"", latest) for latest in _as_bytes(positions)])


def extend(history: History, positions: Positions) -> History:
    return _history(
        [
            (older, recent + latest) if len(recent) < _RECENT_BYTES else (older + recent, latest)
            for (older, recent), latest in zip(history.tolist(), _as_bytes(positions), strict=True)
        ]
    )


def positions_in(past: Past) -> set[int]:
    return set(memoryview(b"".join(past)).cast("Q"))


def repeats(states: States) -> NDArray[np.bool_]:
    """A move that leaves the position as it is repeats nothing."""
    repeated = np.zeros(len(states), bool)
    if states.history is not None:
        offsets, past = pasts(states)
        _look_up(past[offsets[1:] - 1], offsets[:-1], offsets[1:] - 1, past, repeated)
    return repeated


def pasts(states: States) -> tuple[Indices, Positions]:
    """Offsets [n + 1] into the positions of every state's game, in order. Both are empty without a history."""
    if states.history is None:
        return np.empty(0, np.int64), np.empty(0, np.uint64)
    parts = [b"", *itertools.chain.from_iterable(states.history.tolist())]
    ends = np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()
    return ends[::2] // 8, np.frombuffer(bytearray().join(parts), np.uint64)


def strike_repeats(expansion: Expansion, states: States, positions_after: PositionsAfter) -> Expansion:
    """Leave out the moves that repeat a position. Where nobody has a choice, every role loses its only move."""
    playing = np.flatnonzero(~expansion.over)
    if (expansion.chooser[playing] == SEVERAL).any():
        raise SimultaneousRepeatError
    past_offsets, past = pasts(states)
    at_risk = playing[np.diff(past_offsets)[playing] > 1]
    if not len(at_risk):
        return expansion

    # One trial for each move of the role with a choice. `slots` holds its joint move, as indices into the moves.
    choosers = expansion.mover[at_risk]
    offsets, trials = take_segments(expansion.offsets, at_risk * expansion.goals.shape[1] + choosers)
    owners = np.repeat(at_risk, np.diff(offsets))
    slots = expansion.first_items.take(owners, axis=0)
    slots[np.arange(len(trials)), np.repeat(choosers, np.diff(offsets))] = trials
    repeated = np.empty(len(trials), bool)
    reached = positions_after(states, owners, expansion.moves[slots])
    _look_up(reached, past_offsets[owners], past_offsets[owners + 1], past, repeated)
    if not repeated.any():
        return expansion

    keep = np.ones(len(expansion.moves), bool)
    keep[trials[repeated]] = False
    keep[slots[repeated & (expansion.chooser[owners] == NOBODY)]] = False
    return expansion.only(keep)


def _history(items: list[Past]) -> History:
    return np.fromiter(items, object, len(items))


def _as_bytes(positions: Positions) -> list[bytes]:
    return list(positions.view("V8").tolist())


@inner_kernel
def _look_up(positions: Positions, starts: Indices, ends: Indices, past: Positions, found: NDArray[np.bool_]) -> None:
    """Whether each position is in its stretch of the past, and is not the last one there."""
    for trial, position in enumerate(positions):
        earlier, matches = past[starts[trial] : ends[trial]], 0
        for index in range(len(earlier)):  # no early exit, so that it is vectorised
            matches += earlier[index] == position
        found[trial] = matches > 0 and earlier[-1] != position
