"""A hash table that numbers rows of words in the order in which they are met."""

import numpy as np
from numpy.typing import NDArray

from engines.jit import inline_kernel, inner_kernel
from selfplay.search.forest import lengthened

ABSENT = -1

Rows = NDArray[np.uint64]


class RowIndex:
    def __init__(self, width: int) -> None:
        self._rows = np.empty((0, width), np.uint64)
        self._slots = np.full(1, ABSENT, np.int32)  # open addressing; a power of two, and at most half full
        self._count = 0

    def __len__(self) -> int:
        return self._count

    @property
    def rows(self) -> Rows:
        return self._rows[: self._count]

    def find(self, rows: Rows) -> NDArray[np.int32]:
        """The number of each row, or ABSENT."""
        numbers = np.empty(len(rows), np.int32)
        _look_up(self._slots, self._rows, self._count, np.ascontiguousarray(rows), numbers, False)
        return numbers

    def add(self, rows: Rows) -> NDArray[np.int32]:
        """The number of each row; new ones are given the next numbers."""
        if (needed := self._count + len(rows)) > len(self._rows):
            known, capacity = self.rows, 1 << needed.bit_length()
            self._rows, self._slots = lengthened(known, capacity), np.full(2 * capacity, ABSENT, np.int32)
            _look_up(self._slots, self._rows, 0, known, np.empty(len(known), np.int32), True)
        numbers = np.empty(len(rows), np.int32)
        self._count = _look_up(self._slots, self._rows, self._count, np.ascontiguousarray(rows), numbers, True)
        return numbers


@inner_kernel
def _look_up(
    slots: NDArray[np.int32], known: Rows, count: int, rows: Rows, numbers: NDArray[np.int32], add: bool
) -> int:
    for row in range(len(rows)):
        slot = _hash(rows, row) & (len(slots) - 1)
        while slots[slot] != ABSENT and not _same(known, slots[slot], rows, row):
            slot = (slot + 1) & (len(slots) - 1)
        if add and slots[slot] == ABSENT:
            for word in range(rows.shape[1]):
                known[count, word] = rows[row, word]
            slots[slot] = count
            count += 1
        numbers[row] = slots[slot]
    return count


@inline_kernel
def _hash(rows: Rows, row: int) -> int:
    mixed = np.uint64(0)
    for word in range(rows.shape[1]):
        mixed = (mixed ^ rows[row, word]) * np.uint64(0x9E3779B97F4A7C15)
        mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    return int(np.int64(mixed >> np.uint64(32)))


@inline_kernel
def _same(known: Rows, number: int, rows: Rows, row: int) -> bool:
    same = True
    for word in range(rows.shape[1]):
        same &= known[number, word] == rows[row, word]
    return same
