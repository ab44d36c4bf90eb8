"""Drawing a uniformly random legal move in every lane at once, with no work for any one lane.

Numbers are bit-sliced too: a number takes one row for each of its bits, lowest first. A role's moves stand in groups
of 15, so that a group's legal moves are counted in four bits, without leaving the registers. A random rank is drawn
below the total. Taking each group's count from it in turn, the group that makes it negative is chosen. Then the same
is done with that group's moves.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.circuit.lanes import Lanes, Sheet, any_lane, load, new_sheet, no_lanes, random_lanes, store
from engines.jit import helper_kernel, inline_kernel

GROUP, _COUNT_BITS, _MOST_BITS = 15, 4, 32

# The first row of each thing on the scratch sheet. `_COUNTS` has those of all the open groups.
_TOTAL, _MASKS, _RANK, _PLACE, _OFFERED, _COUNTS = np.cumsum([0, *[_MOST_BITS] * 3, _COUNT_BITS, GROUP]).tolist()


class Sampler(NamedTuple):
    """The arrays that drawing a move needs."""

    scratch: Sheet
    open_groups: NDArray[np.int64]  # the first row of each group that holds a legal move in some lane
    counter: NDArray[np.int64]  # [1]: the random state


def new_sampler(moves: int, lanes: int) -> Sampler:
    groups = moves // GROUP + 1
    return Sampler(new_sheet(_COUNTS + _COUNT_BITS * groups, lanes), np.empty(groups, np.int64), np.zeros(1, np.int64))


@helper_kernel
def choose(moves: Sheet, moving: Lanes, sampler: Sampler) -> tuple[Lanes, Lanes]:
    """Leave just one of the true rows true in each moving lane. Returns those that had any, and those with several."""
    scratch, opened, able = sampler.scratch, 0, no_lanes(moves)
    for first in range(0, len(moves), GROUP):
        ones, twos, fours, eights = _count_fifteen(moves, first)
        offering = (ones | twos | fours | eights) & moving
        if any_lane(offering):
            for bit, lanes in enumerate((ones, twos, fours, eights)):
                store(scratch, _COUNTS + _COUNT_BITS * opened + bit, lanes & moving)
            sampler.open_groups[opened] = first
            opened += 1
            able |= offering
    bits = _add_counts(scratch, opened)
    several = _draw_rank(scratch, bits, sampler.counter)
    if any_lane(several):
        _choose_group(moves, sampler.open_groups[:opened], scratch, bits)
        _choose_place(scratch)
        for index, first in enumerate(sampler.open_groups[:opened]):
            chosen = load(scratch, _COUNTS + _COUNT_BITS * index)
            for place in range(GROUP):
                if first + place < len(moves):
                    store(moves, first + place, chosen & load(scratch, _OFFERED + place))
    return able, several


@inline_kernel
def _count_fifteen(moves: Sheet, at: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    first, second = _count_seven(moves, at), _count_seven(moves, at + 7)
    ones, carry = _add(first[0], second[0], _offer(moves, at + 14))
    twos, carry = _add(first[1], second[1], carry)
    fours, eights = _add(first[2], second[2], carry)
    return ones, twos, fours, eights


@inline_kernel
def _count_seven(moves: Sheet, at: int) -> tuple[Lanes, Lanes, Lanes]:
    first = _add(_offer(moves, at), _offer(moves, at + 1), _offer(moves, at + 2))
    second = _add(_offer(moves, at + 3), _offer(moves, at + 4), _offer(moves, at + 5))
    ones, carry = _add(first[0], second[0], _offer(moves, at + 6))
    twos, fours = _add(first[1], second[1], carry)
    return ones, twos, fours


@inline_kernel
def _offer(moves: Sheet, move: int) -> Lanes:
    """The last group may be short."""
    return load(moves, move) if move < len(moves) else no_lanes(moves)


@inline_kernel
def _add_counts(scratch: Sheet, opened: int) -> int:
    """Find the total, and return how many bits of it count: those that are in use, and at least a count's."""
    bits = _COUNT_BITS
    for bit in range(bits):
        store(scratch, _TOTAL + bit, no_lanes(scratch))
    for index in range(opened):
        carry = no_lanes(scratch)
        for bit in range(bits):
            total, carry = _add(load(scratch, _TOTAL + bit), _count_bit(scratch, index, bit), carry)
            store(scratch, _TOTAL + bit, total)
        if any_lane(carry):
            store(scratch, _TOTAL + bits, carry)
            bits += 1
    return bits


@inline_kernel
def _draw_rank(scratch: Sheet, bits: int, counter: NDArray[np.int64]) -> Lanes:
    """Draw as many bits as the total has, until the number is smaller. Returns the lanes whose total is over 1."""
    occupied = no_lanes(scratch)
    for bit in range(bits - 1, -1, -1):
        occupied |= load(scratch, _TOTAL + bit)
        store(scratch, _MASKS + bit, occupied)
        store(scratch, _RANK + bit, no_lanes(scratch))
    several = waiting = load(scratch, _MASKS + 1)
    while any_lane(waiting):
        smaller = no_lanes(scratch)
        for bit in range(bits):
            counter[0] += 1
            drawn = random_lanes(scratch, counter[0]) & load(scratch, _MASKS + bit)
            _, smaller = _subtract(drawn, load(scratch, _TOTAL + bit), smaller)
            store(scratch, _RANK + bit, (drawn & waiting) | (load(scratch, _RANK + bit) & ~waiting))
        waiting &= ~smaller
    return several


@inline_kernel
def _choose_group(moves: Sheet, groups: NDArray[np.int64], scratch: Sheet, bits: int) -> None:
    """Gather each lane's chosen group's legal moves, and its place among them, which is what was left of its rank.

    A group's first row of counts gives way to the lanes that chose it. A rank that has wrapped around stays above
    what is left of the total, so no lane chooses twice.
    """
    for row in range(_PLACE, _COUNTS):
        store(scratch, row, no_lanes(scratch))
    for index, first in enumerate(groups):
        before = load(scratch, _RANK), load(scratch, _RANK + 1), load(scratch, _RANK + 2), load(scratch, _RANK + 3)
        chosen = no_lanes(scratch)
        for bit in range(bits):
            rank, chosen = _subtract(load(scratch, _RANK + bit), _count_bit(scratch, index, bit), chosen)
            store(scratch, _RANK + bit, rank)
        store(scratch, _COUNTS + _COUNT_BITS * index, chosen)
        for bit in range(_COUNT_BITS):
            _include(scratch, _PLACE + bit, before[bit] & chosen)
        for place in range(GROUP):
            _include(scratch, _OFFERED + place, _offer(moves, first + place) & chosen)


@inline_kernel
def _choose_place(scratch: Sheet) -> None:
    """Leave one offered move in each lane: the one that counts the place down past zero."""
    for place in range(GROUP):
        borrow = load(scratch, _OFFERED + place)
        for bit in range(_COUNT_BITS):
            difference, borrow = _subtract(load(scratch, _PLACE + bit), no_lanes(scratch), borrow)
            store(scratch, _PLACE + bit, difference)
        store(scratch, _OFFERED + place, borrow)


@inline_kernel
def _count_bit(scratch: Sheet, index: int, bit: int) -> Lanes:
    return load(scratch, _COUNTS + _COUNT_BITS * index + bit) if bit < _COUNT_BITS else no_lanes(scratch)


@inline_kernel
def _include(sheet: Sheet, row: int, lanes: Lanes) -> None:
    store(sheet, row, load(sheet, row) | lanes)


@inline_kernel
def _add(first: Lanes, second: Lanes, carry: Lanes) -> tuple[Lanes, Lanes]:
    """One bit of a sum, and its carry."""
    return first ^ second ^ carry, (first & second) | (carry & (first ^ second))


@inline_kernel
def _subtract(first: Lanes, second: Lanes, borrow: Lanes) -> tuple[Lanes, Lanes]:
    """One bit of `first - second`, and its borrow. After the last bit, the borrow says that first < second."""
    return first ^ second ^ borrow, (~first & second) | (borrow & ~(first ^ second))
