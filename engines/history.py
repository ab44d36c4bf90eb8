"""The `no_repeat` rule, which both engines apply on top of GDL.

A position is the set of facts that the rule watches, held as the XOR of a 64-bit key for each of them.
"""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from engines.interface import Expansion, States, take_segments
from engines.jit import inner_kernel
from gdl.errors import GGPError

History = NDArray[np.object_]  # [n]: a Link for each state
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


class Link:
    """A state's position and all before it, as 8 bytes each, which Python searches far faster than it walks a chain.

    A link copies only its parent's recent positions. It shares the older ones, so that a tree of states stays small.
    """

    __slots__ = ("_older", "_recent")
    _older: bytes
    _recent: bytes

    def __init__(self, position: int, parent: Link | None) -> None:
        latest = position.to_bytes(8, sys.byteorder)
        if parent is None:
            self._older, self._recent = b"", latest
        elif len(parent._recent) < _RECENT_BYTES:
            self._older, self._recent = parent._older, parent._recent + latest
        else:
            self._older, self._recent = bytes(parent), latest

    def __bytes__(self) -> bytes:
        return self._older + self._recent

    def __iter__(self) -> Iterator[int]:
        """The positions, latest first."""
        return iter(memoryview(bytes(self)).cast("Q")[::-1])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Link) and self._recent == other._recent and self._older == other._older

    def __hash__(self) -> int:
        return hash((self._older, self._recent))

    @property
    def repeats(self) -> bool:
        """A move may leave the position as it is."""
        latest, before = self._recent[-8:], self._older + self._recent[:-8]
        return latest in before and not before.endswith(latest)


def fact_key(fact: str, watched: Collection[str]) -> int:
    """0 for a fact that `no_repeat` does not watch."""
    folded = fact.casefold()
    if folded.strip("()").partition(" ")[0] not in watched:
        return 0
    return int.from_bytes(hashlib.blake2b(folded.encode(), digest_size=8).digest())


def begin(positions: Positions) -> History:
    return extend(np.full(len(positions), None), positions)


def extend(history: History, positions: Positions) -> History:
    return np.fromiter(map(Link, positions.tolist(), history), object, len(history))


def repeats(states: States) -> NDArray[np.bool_]:
    if states.history is None:
        return np.zeros(len(states), bool)
    return np.fromiter((link.repeats for link in states.history), bool, len(states))


def pasts(states: States) -> tuple[Indices, Positions]:
    """Offsets [n + 1] into the positions of every state's game, in order. Both are empty without a history."""
    if states.history is None:
        return np.empty(0, np.int64), np.empty(0, np.uint64)
    chains = list(map(bytes, states.history))
    return np.cumsum([0, *map(len, chains)]) // 8, np.frombuffer(bytearray().join(chains), np.uint64)


def strike_repeats(expansion: Expansion, states: States, positions_after: PositionsAfter) -> Expansion:
    """Leave out the moves that repeat a position. Where nobody has a choice, every role loses its only move."""
    counts, starts = expansion.counts, expansion.offsets[:-1].reshape(expansion.goals.shape)
    playing = np.flatnonzero(~expansion.over)
    if ((counts[playing] > 1).sum(axis=1) > 1).any():
        raise SimultaneousRepeatError
    past_offsets, past = pasts(states)
    at_risk = playing[np.diff(past_offsets)[playing] > 1]
    if not len(at_risk):
        return expansion

    # One trial for each move of the role with a choice. `slots` holds its joint move, as indices into the moves.
    choosers = counts[at_risk].argmax(axis=1)
    offsets, trials = take_segments(expansion.offsets, at_risk * counts.shape[1] + choosers)
    owners = np.repeat(at_risk, np.diff(offsets))
    slots = starts.take(owners, axis=0)
    slots[np.arange(len(trials)), np.repeat(choosers, np.diff(offsets))] = trials
    repeated = np.empty(len(trials), bool)
    _look_up(positions_after(states, owners, expansion.moves[slots]), owners, past_offsets, past, repeated)
    if not repeated.any():
        return expansion

    keep = np.ones(len(expansion.moves), bool)
    keep[trials[repeated]] = False
    keep[slots[repeated & (counts.max(axis=1)[owners] == 1)]] = False
    kept_before = np.concatenate([[0], np.cumsum(keep)])
    return replace(expansion, offsets=kept_before[expansion.offsets], moves=expansion.moves[keep])


@inner_kernel
def _look_up(
    positions: Positions, owners: Indices, offsets: Indices, past: Positions, found: NDArray[np.bool_]
) -> None:
    """Whether each position is in its owner's past, and is not the one that the owner has now."""
    for trial, position in enumerate(positions):
        earlier, matches = past[offsets[owners[trial]] : offsets[owners[trial] + 1]], 0
        for index in range(len(earlier)):  # no early exit, so that it is vectorised
            matches += earlier[index] == position
        found[trial] = matches > 0 and earlier[-1] != position
