"""The `no_repeat` rule, which both engines apply on top of GDL.

A position is the set of facts that the rule watches, held as the XOR of a 64-bit key for each of them.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engines.interface import Expansion, States, take_segments
from gdl.errors import GGPError

History = NDArray[np.object_]  # [n]: a Link for each state
Positions = NDArray[np.uint64]


class SimultaneousRepeatError(GGPError):
    def __str__(self) -> str:
        return (
            "no_repeat cannot be used with simultaneous moves, as no one role is to blame for a repetition. "
            "Give only one role a choice in each state, or remove no_repeat."
        )


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Link:
    """A state's position and all before it. Chains are long, so nothing here recurses."""

    position: int
    parent: Link | None

    def __iter__(self) -> Iterator[int]:
        """The positions, latest first."""
        link: Link | None = self
        while link is not None:
            yield link.position
            link = link.parent

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Link) and tuple(self) == tuple(other))

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return _chain, (tuple(self),)

    @property
    def repeats(self) -> bool:
        return self.parent is not None and self.position != self.parent.position and self.position in self.parent

    @property
    def forbidden(self) -> set[int]:
        """The positions that the next move may not lead to. It may leave the position as it is."""
        return set(self) - {self.position}


def _chain(positions: Sequence[int]) -> Link | None:
    link = None
    for position in reversed(positions):
        link = Link(position, link)
    return link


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


def strike_repeats(
    expansion: Expansion, states: States, positions_after: Callable[[States, NDArray[np.int32]], Positions]
) -> Expansion:
    """Leave out the moves that repeat a position. Where nobody has a choice, every role loses its only move."""
    assert states.history is not None
    counts, starts = expansion.counts, expansion.offsets[:-1].reshape(expansion.goals.shape)
    playing = np.flatnonzero(~expansion.over)
    if ((counts[playing] > 1).sum(axis=1) > 1).any():
        raise SimultaneousRepeatError
    forbidden = {state: past for state in playing.tolist() if (past := states.history[state].forbidden)}
    if not forbidden:
        return expansion

    # One trial for each move of the role with a choice. `slots` holds its joint move, as indices into the moves.
    at_risk = np.array(list(forbidden))
    choosers = counts[at_risk].argmax(axis=1)
    offsets, trials = take_segments(expansion.offsets, at_risk * counts.shape[1] + choosers)
    owners = np.repeat(at_risk, np.diff(offsets))
    slots = starts[owners]
    slots[np.arange(len(trials)), np.repeat(choosers, np.diff(offsets))] = trials
    positions = positions_after(States(states.rows[owners]), expansion.moves[slots])
    repeated = np.array([p in forbidden[owner] for owner, p in zip(owners.tolist(), positions.tolist(), strict=True)])

    keep = np.ones(len(expansion.moves), bool)
    keep[trials[repeated]] = False
    keep[slots[repeated & (counts.max(axis=1)[owners] == 1)]] = False
    kept_before = np.concatenate([[0], np.cumsum(keep)])
    return replace(expansion, offsets=kept_before[expansion.offsets], moves=expansion.moves[keep])
