"""Cells as a list of steps, and the one kernel that runs any such list.

A step is a run of cells of one kind and shape, which take a tight loop with no branch to mispredict. Each cell's
words are its own row of the sheet, and then its operands' rows. A LOOP step repeats the steps that follow it.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.circuit.lanes import Lanes, Sheet, any_lane, load, no_lanes, store
from engines.circuit.layout import LATCH, PRODUCT, Flags, Layout
from engines.interface import take_segments
from engines.jit import helper_kernel, inline_kernel

Step = Any  # a record of _STEP
Steps = NDArray[np.void]
Words = NDArray[np.uint32]

LOOP = LATCH + 1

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


def encode(layout: Layout, cone: Flags) -> Code:
    """The code for the cells in a cone."""
    rows = np.flatnonzero(cone & (np.diff(layout.offsets) > 0))
    offsets, operands = take_segments(layout.offsets, rows)
    words = np.insert(layout.operands[operands], offsets[:-1], rows).astype(np.uint32)
    kinds, loops, shapes = layout.kinds[rows], layout.loops[rows], layout.shapes[rows]
    starts, ends = _stretches(loops, kinds, np.where(kinds == LATCH, rows, 0), *shapes.T)  # a latch is a step by itself
    steps = np.column_stack([kinds[starts], ends - starts, offsets[starts] + starts, shapes[starts]])

    firsts, lasts = _stretches(loops[starts])
    looping = loops[starts[firsts]] > 0
    marks = np.zeros_like(steps[: looping.sum()])
    marks[:, 0], marks[:, 1] = LOOP, (lasts - firsts)[looping]
    steps = np.insert(steps, firsts[looping], marks, axis=0)
    return Code(steps.astype(np.uint32).ravel().view(_STEP), words)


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
                after = before | _sum(words, step.start + 1, step.plain, step.negating, step.negating_both, sheet)
                store(sheet, latch, after)
                changed |= before ^ after
            else:
                _run(step, words, sheet)
        backwards, changing = backwards ^ turning, any_lane(changed)


@helper_kernel
def _run(step: Step, words: Words, sheet: Sheet) -> None:
    """Most cells have one of a few small shapes. Given constants, LLVM unrolls the loops over their terms."""
    shape = step.plain, step.negating, step.negating_both
    if step.kind == PRODUCT:
        if shape == (2, 0, 0):
            _products(step, words, 2, 0, sheet)
        elif shape == (1, 1, 0):
            _products(step, words, 1, 1, sheet)
        elif shape == (0, 2, 0):
            _products(step, words, 0, 2, sheet)
        elif shape == (3, 0, 0):
            _products(step, words, 3, 0, sheet)
        elif shape == (2, 1, 0):
            _products(step, words, 2, 1, sheet)
        elif shape == (1, 2, 0):
            _products(step, words, 1, 2, sheet)
        else:
            _products(step, words, step.plain, step.negating, sheet)
    elif shape == (2, 0, 0):
        _sums(step, words, 2, 0, 0, sheet)
    elif shape == (1, 1, 0):
        _sums(step, words, 1, 1, 0, sheet)
    else:
        _sums(step, words, step.plain, step.negating, step.negating_both, sheet)


@inline_kernel
def _products(step: Step, words: Words, plain: int, negating: int, sheet: Sheet) -> None:
    at: Any = np.int64(step.start)
    for _ in range(step.count):
        value = ~no_lanes(sheet)
        for index in range(plain):
            value &= load(sheet, _word(words, at + 1 + index))
        for index in range(negating):
            value &= ~load(sheet, _word(words, at + 1 + plain + index))
        store(sheet, _word(words, at), value)
        at += 1 + plain + negating


@inline_kernel
def _sums(step: Step, words: Words, plain: int, negating: int, negating_both: int, sheet: Sheet) -> None:
    at: Any = np.int64(step.start)
    for _ in range(step.count):
        store(sheet, _word(words, at), _sum(words, at + 1, plain, negating, negating_both, sheet))
        at += 1 + 2 * (plain + negating + negating_both)


@inline_kernel
def _sum(words: Words, at: int, plain: int, negating: int, negating_both: int, sheet: Sheet) -> Lanes:
    value = no_lanes(sheet)
    for _ in range(plain):
        value |= load(sheet, _word(words, at)) & load(sheet, _word(words, at + 1))
        at += 2
    for _ in range(negating):
        value |= load(sheet, _word(words, at)) & ~load(sheet, _word(words, at + 1))
        at += 2
    for _ in range(negating_both):
        value |= ~load(sheet, _word(words, at)) & ~load(sheet, _word(words, at + 1))
        at += 2
    return value


@inline_kernel
def _word(words: Words, at: int) -> int:
    """An unsigned index spares numba's test for a negative one."""
    return np.int64(words[np.uint64(at)])  # type: ignore[return-value]
