"""Gates as a stream of instructions, and the one kernel that runs any such stream.

    RUN count plain negated (output input...)...    `count` gates that each have this many inputs of the two kinds
    LOOP count latch...                             clears these latches, and begins a loop
    LATCH latch wire                                sets the latch where the wire is true
    REPEAT                                          goes back to the loop's beginning if that changed any latch

Outputs, inputs and latches are rows of the sheet. Gates of one shape run in a tight loop with no branch to mispredict.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from engines.circuit.lanes import Sheet, any_lane, load, load_wire, no_lanes, store
from engines.circuit.machine import Integers, Machine
from engines.interface import take_segments
from engines.jit import helper_kernel, inline_kernel, inner_kernel

Code = NDArray[np.uint32]
Cone = NDArray[np.bool_]  # [nodes]

RUN, LOOP, LATCH, REPEAT = range(4)


def cone_of(machine: Machine, wires: Integers) -> Cone:
    """The nodes that these wires depend on."""
    cone = np.zeros(machine.nodes, bool)
    cone[wires >> 1] = True
    _mark_inputs(cone, machine.gate_offsets, machine.gate_inputs, np.empty(machine.nodes, np.int32))
    return cone


@inner_kernel
def _mark_inputs(cone: Cone, offsets: Integers, inputs: Integers, stack: Integers) -> None:
    first_gate, size = len(cone) - (len(offsets) - 1), 0
    for node in range(first_gate, len(cone)):
        stack[size] = node
        size += cone[node]
    while size:
        size -= 1
        gate = stack[size] - first_gate
        for index in range(offsets[gate], offsets[gate + 1]):
            node = inputs[index] >> 1
            if node >= first_gate and not cone[node]:
                cone[node] = True
                stack[size] = node
                size += 1


def encode(machine: Machine, cone: Cone) -> Code:
    """The instructions for the gates in a cone."""
    gates = np.flatnonzero(cone[machine.first_gate :])
    offsets, inputs = take_segments(machine.gate_offsets.astype(np.int64), gates)
    wires, sizes = machine.gate_inputs[inputs], np.diff(offsets)
    loops, latches, nodes = machine.gate_loops[gates], machine.gate_latches[gates], machine.first_gate + gates
    negated = np.diff(np.concatenate([[0], np.cumsum(wires & 1)])[offsets])
    operands = np.where(np.repeat(latches, sizes), wires, wires >> 1)

    # Each of these is inserted before the operands of a gate; at the same gate, in this order.
    loop_starts, loop_ends = _stretches(loops)
    run_starts, run_ends = _stretches(loops, latches, sizes, negated)
    is_run = ~latches[run_starts]
    run_starts, run_ends = run_starts[is_run], run_ends[is_run]
    headers = [np.full(len(run_starts), RUN), run_ends - run_starts, (sizes - negated)[run_starts], negated[run_starts]]
    insertions = [
        *_loop_marks(nodes, latches, [(a, b) for a, b in zip(loop_starts, loop_ends, strict=True) if loops[a]]),
        (np.repeat(run_starts, 4), np.stack(headers, axis=1).ravel()),
        (np.flatnonzero(latches), np.full(latches.sum(), LATCH)),
        (np.arange(len(gates)), nodes),
    ]
    places, words = map(np.concatenate, zip(*insertions, strict=True))
    return np.insert(operands.astype(np.uint32), offsets[places], words)


def _stretches(*columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each stretch starts and ends over which no column changes."""
    changes = np.any([np.diff(column, prepend=-1, append=-1) for column in columns], axis=0)
    bounds = np.flatnonzero(changes)
    return bounds[:-1], bounds[1:]


def _loop_marks(
    nodes: np.ndarray, latches: np.ndarray, loops: list[tuple[int, int]]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for start, end in loops:
        cleared = nodes[start:end][latches[start:end]]
        yield np.full(2 + len(cleared), start), np.concatenate([[LOOP, len(cleared)], cleared])
        yield np.array([end]), np.array([REPEAT])


@helper_kernel
def evaluate(code: Code, sheet: Sheet) -> None:
    at, loop_start, changed = 0, 0, no_lanes(sheet)
    while at < len(code):
        instruction = _word(code, at)
        if instruction == RUN:
            at = _run(code, at + 4, _word(code, at + 1), _word(code, at + 2), _word(code, at + 3), sheet)
        elif instruction == LATCH:
            before = load(sheet, _word(code, at + 1))
            after = before | load_wire(sheet, _word(code, at + 2))
            store(sheet, _word(code, at + 1), after)
            changed |= before ^ after
            at += 3
        elif instruction == LOOP:
            loop_start = at + 2 + _word(code, at + 1)
            for index in range(at + 2, loop_start):
                store(sheet, _word(code, index), no_lanes(sheet))
            at = loop_start
        else:
            at = loop_start if any_lane(changed) else at + 1
            changed = no_lanes(sheet)


@inline_kernel
def _run(code: Code, at: int, count: int, plain: int, negated: int, sheet: Sheet) -> int:
    """Most gates have two inputs. Given constants, LLVM unrolls the loops over them."""
    if plain + negated == 2:
        if plain == 2:
            return _gates(code, at, count, 2, 0, sheet)
        if plain == 1:
            return _gates(code, at, count, 1, 1, sheet)
        return _gates(code, at, count, 0, 2, sheet)
    return _gates(code, at, count, plain, negated, sheet)


@inline_kernel
def _gates(code: Code, at: int, count: int, plain: int, negated: int, sheet: Sheet) -> int:
    for _ in range(count):
        value = ~no_lanes(sheet)
        for index in range(at + 1, at + 1 + plain):
            value &= load(sheet, _word(code, index))
        for index in range(at + 1 + plain, at + 1 + plain + negated):
            value &= ~load(sheet, _word(code, index))
        store(sheet, _word(code, at), value)
        at += 1 + plain + negated
    return at


@inline_kernel
def _word(code: Code, at: int) -> int:
    """An unsigned index spares numba's test for a negative one."""
    return np.int64(code[np.uint64(at)])  # type: ignore[return-value]
