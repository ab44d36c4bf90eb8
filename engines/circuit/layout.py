"""A circuit's gates, rearranged to be quick to evaluate. This is derived on loading, and never stored.

Most rules are an OR of ANDs of two things. Such a sum becomes one cell, which spares storing each of its products.
Every other gate is a cell as it is.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.circuit.circuit import Circuit, Integers
from engines.jit import inner_kernel

Flags = NDArray[np.bool_]
Longs = NDArray[np.int64]

# The AND of its terms; the OR of its terms; and a sum that stays true once it has been.
PRODUCT, SUM, LATCH = range(3)


class Layout(NamedTuple):
    """Each cell writes one row of the sheet, in an order to evaluate them in. Facts and moves have no operands.

    A product's term is one operand, and a sum's is the AND of two. A cell lists first the terms that negate none of
    their operands, then those that negate the last, then those that negate both.
    """

    kinds: Longs  # [rows]
    shapes: Longs  # [rows, 3]: how many terms of each sort there are
    loops: Longs  # [rows]: the number of the cell's loop, or 0
    offsets: Longs  # [rows + 1]
    operands: Longs  # rows
    node_wires: Longs  # [the circuit's nodes]: 2 * the node's row, plus 1 if the row holds its negation

    @property
    def rows(self) -> int:
        return len(self.kinds)

    def wires(self, circuit_wires: Integers) -> Integers:
        return (self.node_wires[circuit_wires >> 1] ^ (circuit_wires & 1)).astype(np.int32)

    def operands_of(self, row: int) -> list[int]:
        return list(self.operands[self.offsets[row] : self.offsets[row + 1]].tolist())

    def cells_in(self, cone: Flags) -> Longs:
        return np.flatnonzero(cone & (np.diff(self.offsets) > 0))

    def read_by(self, cone: Flags, wires: Integers) -> Longs:
        """The rows outside the cone that its cells or these wires read."""
        rows = np.union1d(self.operands[cone.repeat(np.diff(self.offsets))], wires >> 1)
        return rows[~cone[rows]]

    def cone_of(self, wires: Integers) -> Flags:
        """The rows that these wires depend on."""
        return _reached(wires >> 1, self.offsets, self.operands)

    def affected_by(self, rows: Longs) -> Flags:
        """The rows that depend on these."""
        readers = np.repeat(np.arange(self.rows), np.diff(self.offsets))[np.argsort(self.operands)]
        return _reached(rows, _offsets(np.bincount(self.operands, minlength=self.rows)), readers)


class _Terms(NamedTuple):
    cells: Longs  # the node that each belongs to
    wires: Longs  # [terms, 2]: the same wire twice, where it has only one


def lay_out(circuit: Circuit) -> Layout:
    kinds, terms = _fuse(circuit)
    loops = _by_node(circuit, circuit.gate_loops)
    # A gate is the negation of the sum that stands for it.
    negated = (kinds == SUM).astype(np.int64)
    wires = terms.wires ^ negated[terms.wires >> 1]
    wires = np.where(wires[:, :1] & 1, wires[:, ::-1], wires)
    paired = kinds[terms.cells] != PRODUCT
    sorts = (wires[:, 0] & 1) + (wires[:, 1] & paired)
    shapes = np.bincount(3 * terms.cells + sorts, minlength=3 * circuit.nodes).reshape(-1, 3)

    # Level by level, so that cells of one shape stand together. A loop stays whole, and in its own order.
    levels, sizes = np.zeros(circuit.nodes, np.int64), shapes.sum(axis=1)
    _find_levels(_offsets(2 * sizes), wires[np.argsort(terms.cells, kind="stable")].ravel() >> 1, loops, levels)
    nodes = np.flatnonzero((sizes > 0) | (np.arange(circuit.nodes) < circuit.first_gate))
    looks = np.column_stack([shapes, kinds])[nodes].T * (loops[nodes] == 0)
    nodes = nodes[np.lexsort([*looks, loops[nodes], levels[nodes]])]
    rows = np.zeros(circuit.nodes, np.int64)
    rows[nodes] = np.arange(len(nodes))

    order = np.argsort(3 * rows[terms.cells] + sorts, kind="stable")
    operands = rows[wires[order] >> 1][np.column_stack([np.ones_like(paired), paired[order]])]
    offsets = _offsets((sizes * np.where(kinds == PRODUCT, 1, 2))[nodes])
    return Layout(kinds[nodes], shapes[nodes], loops[nodes], offsets, operands, 2 * rows + negated)


def _fuse(circuit: Circuit) -> tuple[Longs, _Terms]:
    """The kind of each node, and the terms of all. A gate that has become part of another has no terms."""
    nodes, wires = circuit.nodes, circuit.gate_inputs.astype(np.int64)
    sizes, loops = _by_node(circuit, np.diff(circuit.gate_offsets)), _by_node(circuit, circuit.gate_loops)
    latches = _by_node(circuit, circuit.gate_latches) > 0
    cells, read = np.repeat(np.arange(nodes), sizes), wires >> 1
    outputs = np.concatenate([[circuit.terminal], circuit.legal, circuit.next, circuit.goal_wires, circuit.score_wires])
    readers = np.bincount(np.concatenate([read, outputs >> 1]), minlength=nodes)
    private = (readers[read] == 1) & (sizes[read] > 0) & ~latches[read] & (loops[read] == loops[cells])
    summands = np.where(latches[cells], wires, wires ^ 1)

    # A latch takes over the terms of an OR that only it reads.
    taken_over, heirs = private & latches[cells] & (wires & 1 == 1), np.arange(nodes)
    heirs[read[taken_over]] = cells[taken_over]
    cells = heirs[cells]

    # An AND of two becomes a term of its only reader, unless it has such terms itself, or they are that reader's few.
    pairs = private & (summands & 1 == 0) & (sizes[read] == 2)
    pairs &= np.bincount(cells[pairs], minlength=nodes)[read] == 0
    sums = 2 * np.bincount(cells[pairs], minlength=nodes) >= np.maximum(sizes, 1)
    kinds = np.where(latches, LATCH, np.where(sums, SUM, PRODUCT))
    pairs &= kinds[cells] != PRODUCT

    operands = np.where(kinds[cells] == PRODUCT, wires, summands)[:, None].repeat(2, axis=1)
    operands[pairs] = wires[_offsets(sizes)[read[pairs], None] + np.arange(2)]
    kept = ~taken_over & (np.bincount(read[pairs], minlength=nodes) == 0)[cells]
    return kinds, _Terms(cells[kept], operands[kept])


def _by_node(circuit: Circuit, by_gate: np.ndarray) -> Longs:
    return np.concatenate([np.zeros(circuit.first_gate, np.int64), by_gate])


def _offsets(sizes: Longs) -> Longs:
    return np.concatenate([[0], np.cumsum(sizes)])


@inner_kernel
def _find_levels(offsets: Longs, operands: Longs, loops: Longs, levels: Longs) -> None:
    """A cell is one level above its operands. The cells of a loop share the level above all that came before."""
    highest = 0
    for node in range(1, len(levels)):
        if loops[node]:
            levels[node] = highest + (loops[node] != loops[node - 1])
        else:
            for index in range(offsets[node], offsets[node + 1]):
                levels[node] = max(levels[node], levels[operands[index]] + 1)
        highest = max(highest, levels[node])


def _reached(starts: np.ndarray, offsets: Longs, targets: Longs) -> Flags:
    reached = np.zeros(len(offsets) - 1, bool)
    reached[starts] = True
    _spread(reached, offsets, targets, np.empty(len(reached) + 1, np.int64))
    return reached


@inner_kernel
def _spread(reached: Flags, offsets: Longs, targets: Longs, stack: Longs) -> None:
    size = 0
    for row in range(len(reached)):
        stack[size] = row
        size += reached[row]
    while size:
        size -= 1
        row = stack[size]
        for index in range(offsets[row], offsets[row + 1]):
            if not reached[targets[index]]:
                reached[targets[index]] = True
                stack[size] = targets[index]
                size += 1
