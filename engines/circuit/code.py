"""Cells as a list of steps, and the one kernel that runs any such list.

A step is a run of cells of one kind and shape, which take a tight loop with no branch to mispredict. Each cell's
words are its own row of the sheet, and then its operands' rows. Besides those:

    LOOP    repeats the steps that follow it
    COPY    has a row and a wire to write to it, for each of its count
    CALL    runs machine code, whose address is its two words
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.circuit.circuit import Integers
from engines.circuit.lanes import Lanes, Sheet, any_lane, call_on, load, load_wire, no_lanes, opaque, store
from engines.circuit.layout import LATCH, PRODUCT, SUM, Flags, Layout, Longs
from engines.interface import take_segments
from engines.jit import helper_kernel, inline_kernel

Step = Any  # a record of _STEP
Steps = NDArray[np.void]
Words = NDArray[np.uint32]

LOOP, COPY, CALL = range(LATCH + 1, LATCH + 4)

_STEP = np.dtype(
    [
        ("kind", "u4"),
        ("count", "u4"),  # of cells; in a loop, of steps
        ("start", "u4"),  # of its words
        ("plain", "u4"),  # the terms that negate nothing,
        ("negating", "u4"),  # one operand,
        ("negating_both", "u4"),  # or both
    ]
)


class Code(NamedTuple):
    steps: Steps
    words: Words


class Routine(NamedTuple):
    """Cells to evaluate, and wires to copy afterwards, to rows that none of them reads."""

    cone: Flags
    sources: Integers = np.empty(0, np.int32)
    targets: Longs = np.empty(0, np.int64)
    kept: Longs = np.empty(0, np.int64)  # rows that later code reads


def encode(layout: Layout, routine: Routine) -> Code:
    rows = layout.cells_in(routine.cone)
    offsets, operands = take_segments(layout.offsets, rows)
    words = np.insert(layout.operands[operands], offsets[:-1], rows)
    kinds, loops, shapes = layout.kinds[rows], layout.loops[rows], layout.shapes[rows]
    starts, ends = _stretches(loops, kinds, np.where(kinds == LATCH, rows, 0), *shapes.T)  # a latch is a step by itself
    steps = np.column_stack([kinds[starts], ends - starts, offsets[starts] + starts, shapes[starts]])

    firsts, lasts = _stretches(loops[starts])
    looping = loops[starts[firsts]] > 0
    marks = np.zeros_like(steps[: looping.sum()])
    marks[:, 0], marks[:, 1] = LOOP, (lasts - firsts)[looping]
    steps = np.insert(steps, firsts[looping], marks, axis=0)
    copying, copies = (
        [COPY, len(routine.sources), len(words), 0, 0, 0],
        np.column_stack([routine.targets, routine.sources]),
    )
    return _code(np.vstack([steps, copying]), np.append(words, copies))


def call_code(addresses: list[int]) -> Code:
    steps = [[CALL, 1, 2 * index, 0, 0, 0] for index in range(len(addresses))]
    return _code(np.array(steps), np.array([divmod(address, 2**32) for address in addresses]))


def _code(steps: np.ndarray, words: np.ndarray) -> Code:
    return Code(steps.astype(np.uint32).ravel().view(_STEP), words.astype(np.uint32).ravel())


def _stretches(*columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each stretch starts and ends over which no column changes."""
    changes = np.any([np.diff(column, prepend=-1, append=-1) for column in columns], axis=0)
    bounds = np.flatnonzero(changes)
    return bounds[:-1], bounds[1:]


@helper_kernel
def evaluate(steps: Steps, words: Words, sheet: Sheet) -> None:
    at = 0
    while at < len(steps):
        step = steps[at]
        at += 1
        if step.kind == LOOP:
            _settle(steps[at : at + step.count], words, sheet)
            at += step.count
        elif step.kind == COPY:
            for index in range(step.start, step.start + 2 * step.count, 2):
                store(sheet, _word(words, index), load_wire(sheet, _word(words, index + 1)))
        elif step.kind == CALL:
            call_on(sheet, _word(words, step.start) << 32 | _word(words, step.start + 1))
        else:
            _run(step, words, sheet)


@inline_kernel
def _settle(steps: Steps, words: Words, sheet: Sheet) -> None:
    """Clear a loop's latches, and sweep over it until none changes.

    Truth spreads any distance in the direction of a sweep, but only one latch against it. So sweeps go back and
    forth, unless there are other cells in the loop, which must come before their readers.
    """
    turning, backwards, changing = True, False, True
    for step in steps:
        store(sheet, _word(words, step.start), no_lanes(sheet))
        turning &= step.kind == LATCH
    while changing:
        changed = no_lanes(sheet)
        for index in range(len(steps)):
            step = steps[np.uint64(len(steps) - 1 - index if backwards else index)]
            if step.kind == LATCH:
                latch = _word(words, step.start)
                before = load(sheet, latch)
                after = before | _sum(step, words, step.start, sheet)[0]
                store(sheet, latch, after)
                changed |= before ^ after
            else:
                _run(step, words, sheet)
        backwards, changing = backwards ^ turning, any_lane(changed)


@helper_kernel
def _run(step: Step, words: Words, sheet: Sheet) -> None:
    """Most cells have one of a few small shapes. Given constants, LLVM unrolls the loops over their terms."""
    form = step.kind, step.plain, step.negating, step.negating_both
    if form == (PRODUCT, 2, 0, 0):
        _small_products(step, words, 2, 0, sheet)
    elif form == (PRODUCT, 1, 1, 0):
        _small_products(step, words, 1, 1, sheet)
    elif form == (PRODUCT, 0, 2, 0):
        _small_products(step, words, 0, 2, sheet)
    elif form == (PRODUCT, 3, 0, 0):
        _small_products(step, words, 3, 0, sheet)
    elif form == (PRODUCT, 2, 1, 0):
        _small_products(step, words, 2, 1, sheet)
    elif form == (PRODUCT, 0, 3, 0):
        _small_products(step, words, 0, 3, sheet)
    elif form == (PRODUCT, 0, 4, 0):
        _small_products(step, words, 0, 4, sheet)
    elif form == (SUM, 2, 0, 0):
        _small_sums(step, words, 2, 0, sheet)
    elif form == (SUM, 1, 1, 0):
        _small_sums(step, words, 1, 1, sheet)
    else:
        at: Any = np.int64(step.start)
        for _ in range(step.count):
            value, end = _product(step, words, at, sheet) if step.kind == PRODUCT else _sum(step, words, at, sheet)
            store(sheet, _word(words, at), value)
            at = end


@inline_kernel
def _small_products(step: Step, words: Words, plain: int, negating: int, sheet: Sheet) -> None:
    for cell in range(step.count):
        at, value = step.start + cell * (1 + plain + negating), ~no_lanes(sheet)
        for term in range(plain + negating):
            operand = _operand(words, at + 1 + term, sheet)
            value &= operand if term < plain else ~operand
        store(sheet, _word(words, at), value)


@inline_kernel
def _small_sums(step: Step, words: Words, plain: int, negating: int, sheet: Sheet) -> None:
    for cell in range(step.count):
        at, value = step.start + cell * (1 + 2 * (plain + negating)), no_lanes(sheet)
        for term in range(plain + negating):
            first, second = _operand(words, at + 1 + 2 * term, sheet), _operand(words, at + 2 + 2 * term, sheet)
            value |= first & (second if term < plain else ~second)
        store(sheet, _word(words, at), value)


@inline_kernel
def _product(step: Step, words: Words, start: int, sheet: Sheet) -> tuple[Lanes, int]:
    """The value of the cell whose words start here, and where they end."""
    value, at, end = ~no_lanes(sheet), start + 1, start + 1 + step.plain
    while at < end:
        value &= _operand(words, at, sheet)
        at = opaque(at + 1)
    end += step.negating
    while at < end:
        value &= ~_operand(words, at, sheet)
        at = opaque(at + 1)
    return value, end


@inline_kernel
def _sum(step: Step, words: Words, start: int, sheet: Sheet) -> tuple[Lanes, int]:
    value, at, end = no_lanes(sheet), start + 1, start + 1 + 2 * step.plain
    while at < end:
        value |= _operand(words, at, sheet) & _operand(words, at + 1, sheet)
        at = opaque(at + 2)
    end += 2 * step.negating
    while at < end:
        value |= _operand(words, at, sheet) & ~_operand(words, at + 1, sheet)
        at = opaque(at + 2)
    end += 2 * step.negating_both
    while at < end:
        value |= ~_operand(words, at, sheet) & ~_operand(words, at + 1, sheet)
        at = opaque(at + 2)
    return value, end


@inline_kernel
def _operand(words: Words, at: int, sheet: Sheet) -> Lanes:
    return load(sheet, _word(words, at))


@inline_kernel
def _word(words: Words, at: int) -> int:
    """An unsigned index spares numba's test for a negative one."""
    return np.int64(words[np.uint64(at)])  # type: ignore[return-value]
