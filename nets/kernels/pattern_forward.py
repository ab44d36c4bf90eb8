"""The forward pass of a pattern net, one position at a time. `PatternNet` says what it computes, in plain torch.

Every array of weights or activations is in rows of `channels` floats. A matrix has a row, or several, for each input.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.jit import helper_kernel, inline_kernel, inner_kernel
from nets.kernels.vectors import Vector, Vectors, larger, load, load_float, store, total, width_of, zeros_for
from nets.patterns.wiring import Links, Wiring

Integers = NDArray[np.int32]
Floats = NDArray[np.float32]

ROWS_AT_ONCE = 4  # in a product of matrices; the cells are padded to a multiple of this


class Weights(NamedTuple):
    """`PatternNet`'s parameters of these names, or their gradients."""

    embeddings: Vectors
    cell_biases: Vectors
    tables: Vectors
    legal_marks: Vectors
    neighbour_scales: Vectors
    mixers: Vectors
    pool_scales: Vectors
    summary_inputs: Vectors
    summary: Vectors
    hidden: Vectors
    answers: Vectors
    move_scales: Vectors
    move_biases: Vectors
    move_weights: Vectors


class Features(NamedTuple):
    """A position's activations, or their gradients."""

    cells: Vectors  # [blocks + 1, padded cells]
    gathered: Vectors  # [blocks, padded cells]: each cell's weighted sum of its neighbours
    pooled: Vectors  # [2]: the cells' weighted sum, and their maximum
    summary: Vectors
    hidden: Vectors
    answers: Vectors  # a row that is added to every move's features, and then the values and gains


class Scratch(NamedTuple):
    active: Integers  # the inputs that are not 0
    codes: Integers  # [cells + 1]
    entries: Integers  # [patterns]
    table_rows: Integers  # [lookups]: the rows that were read


class Batch(NamedTuple):
    inputs: Floats  # [n, inputs]
    starts: NDArray[np.int64]  # [n + 1]: where each position's legal moves begin
    moves: Integers


@inner_kernel
def forward(
    wiring: Wiring, net: Weights, seen: Features, scratch: Scratch, batch: Batch, logits: Floats, outlooks: Floats
) -> None:
    """Fill in the `logits` of the legal moves, and `outlooks` [n, 2 * roles]: the values, and then the gains."""
    for position in range(len(batch.inputs)):
        first, end = batch.starts[position], batch.starts[position + 1]
        see_position(wiring, net, seen, scratch, batch.inputs[position], batch.moves[first:end])
        for answer in range(outlooks.shape[1]):
            outlooks[position, answer] = load_float(seen.answers, width_of(seen.answers) + answer)
        for item in range(first, end):
            move = batch.moves[item]
            logits[item] = total(
                move_features(wiring, net, seen, move) * load(net.move_weights, wiring.move_kinds[move])
            )


@helper_kernel
def see_position(
    wiring: Wiring, net: Weights, seen: Features, scratch: Scratch, inputs: Floats, moves: Integers
) -> int:
    """Fill in the features. Returns how many inputs are active."""
    count, padded = 0, len(net.cell_biases)
    for slot in range(len(inputs)):
        scratch.active[count] = slot
        count += inputs[slot] != 0
    everywhere = _embed(wiring, net, seen, scratch, inputs, scratch.active[:count])
    for move in moves:
        for link in links_of(wiring.move_cells, move):
            add(seen.cells, wiring.move_cells.targets[link], load(net.legal_marks, wiring.move_cells.rows[link]))
    _look_up(wiring, net.tables, seen.cells, scratch, _mover_tables(wiring, moves), everywhere)
    for block in range(blocks_of(net)):
        _mix(wiring.neighbours, net, seen, block)
    last, pooled = seen.cells[blocks_of(net) * padded :], zeros_for(seen.cells)
    peak = pooled
    for cell in range(len(scratch.codes) - 1):
        pooled, peak = pooled + load(last, cell) * load(net.pool_scales, cell), larger(peak, load(last, cell))
    store(seen.pooled, 0, pooled)
    store(seen.pooled, 1, peak)
    _add_linear(seen.summary, net.summary, seen.pooled)
    for row in range(len(seen.summary)):
        store(seen.summary, row, rectified(seen.summary, load(seen.summary, row)))
        store(seen.hidden, row, load(seen.summary, row))
    _add_linear(seen.hidden, net.hidden, seen.summary)
    for row in range(len(seen.hidden)):
        store(seen.hidden, row, rectified(seen.hidden, load(seen.hidden, row)))
    clear(seen.answers)
    _add_linear(seen.answers, net.answers, seen.hidden)
    return count


@inline_kernel
def move_features(wiring: Wiring, net: Weights, seen: Features, move: int) -> Vector:
    features, last = load(seen.answers, 0) + load(net.move_biases, wiring.move_rows[move]), last_cells(net)
    for link in links_of(wiring.move_cells, move):
        cell = load(seen.cells, last + wiring.move_cells.targets[link])
        features += cell * load(net.move_scales, wiring.move_cells.rows[link])
    return rectified(seen.cells, features)


@inline_kernel
def _embed(wiring: Wiring, net: Weights, seen: Features, scratch: Scratch, inputs: Floats, active: Integers) -> Vector:
    """Begin the cells' features and the summary, and find the cells' codes. Returns what is added to every cell."""
    cells, parts, everywhere = len(scratch.codes) - 1, len(seen.summary), zeros_for(seen.cells)
    for cell in range(cells):
        store(seen.cells, cell, load(net.cell_biases, cell))
        scratch.codes[cell] = 0
    for slot in active:
        cell, embedding = wiring.input_cells[slot], load(net.embeddings, slot) * inputs[slot]
        if cell == cells:
            everywhere += embedding
        else:
            add(seen.cells, cell, embedding)
            scratch.codes[cell] = max(scratch.codes[cell], wiring.input_codes[slot])
    for part in range(parts):
        sums = zeros_for(seen.summary)
        for slot in active:
            sums += load(net.summary_inputs, slot * parts + part) * inputs[slot]
        store(seen.summary, part, sums)
    return everywhere


@inline_kernel
def _mover_tables(wiring: Wiring, moves: Integers) -> int:
    """Those of the first role in the net's order that has a choice. A role's moves stand together."""
    chooser, first = len(wiring.role_tables), 0
    for item in range(1, len(moves)):
        role = wiring.move_roles[moves[item]]
        if role == wiring.move_roles[moves[item - 1]] and role < chooser:
            chooser, first = role, wiring.role_tables[role]
    return first


@helper_kernel
def _look_up(wiring: Wiring, tables: Vectors, cells: Vectors, scratch: Scratch, first_row: int, extra: Vector) -> None:
    entries, digits, lookups = scratch.entries, wiring.digits, wiring.lookups
    for pattern in range(len(entries)):
        entries[pattern] = first_row
    for cell in range(len(scratch.codes) - 1):
        code = scratch.codes[cell]
        if code:
            for link in links_of(digits, cell):
                entries[np.uint32(digits.targets[link])] += code * digits.rows[link]
    for cell in range(len(scratch.codes) - 1):
        features = load(cells, cell) + extra
        for link in links_of(lookups, cell):
            row = scratch.table_rows[link] = lookups.rows[link] + entries[np.uint32(lookups.targets[link])]
            features += load(tables, row)
        store(cells, cell, rectified(cells, features))


@helper_kernel
def _mix(neighbours: Links, net: Weights, seen: Features, block: int) -> None:
    padded, width = len(net.cell_biases), width_of(seen.cells)
    before, after, gathered = (
        seen.cells[block * padded :],
        seen.cells[(block + 1) * padded :],
        seen.gathered[block * padded :],
    )
    scales = net.neighbour_scales[block * len(net.neighbour_scales) // blocks_of(net) :]
    for cell in range(len(neighbours.starts) - 1):
        sums = zeros_for(before)
        for link in links_of(neighbours, cell):
            sums += load(before, neighbours.targets[link]) * load(scales, neighbours.rows[link])
        store(gathered, cell, sums)
        store(after, cell, load(before, cell) + load(net.mixers, block * (width + 1) + width))
    add_product(after[:padded], gathered, width, 1, net.mixers[block * (width + 1) :][:width])
    for cell in range(padded):
        store(after, cell, rectified(after, load(after, cell)))


@inline_kernel
def add_product(target: Vectors, numbers: Vectors, row_step: int, term_step: int, matrix: Vectors) -> None:
    """target[row] += the sum of numbers[row * row_step + term * term_step] * matrix[term].

    Four rows share each load of the matrix, and their sums do not wait for each other.
    """
    for row in range(0, len(target), ROWS_AT_ONCE):
        first, second = load(target, row), load(target, row + 1)
        third, fourth = load(target, row + 2), load(target, row + 3)
        for term in range(len(matrix)):
            weights, at = load(matrix, term), row * row_step + term * term_step
            first += weights * load_float(numbers, at)
            second += weights * load_float(numbers, at + row_step)
            third += weights * load_float(numbers, at + 2 * row_step)
            fourth += weights * load_float(numbers, at + 3 * row_step)
        store(target, row, first)
        store(target, row + 1, second)
        store(target, row + 2, third)
        store(target, row + 3, fourth)


@helper_kernel
def _add_linear(target: Vectors, matrix: Vectors, source: Vectors) -> None:
    """The matrix's last input is the bias."""
    parts, inputs = len(target), len(source) * width_of(source)
    for part in range(parts):
        even, odd = load(target, part), load(matrix, inputs * parts + part)
        for number in range(0, inputs, 2):
            even += load(matrix, number * parts + part) * load_float(source, number)
            odd += load(matrix, (number + 1) * parts + part) * load_float(source, number + 1)
        store(target, part, even + odd)


@inline_kernel
def blocks_of(net: Weights) -> int:
    return len(net.mixers) // (width_of(net.mixers) + 1)


@inline_kernel
def last_cells(net: Weights) -> int:
    """Where the cells' features after the last block begin."""
    return blocks_of(net) * len(net.cell_biases)


@inline_kernel
def links_of(links: Links, owner: int) -> range:
    """Knowing that none is negative, LLVM drops numba's test of each index."""
    return range(max(0, links.starts[owner]), links.starts[owner + 1])


@inline_kernel
def rectified(like: Vectors, features: Vector) -> Vector:
    return larger(features, zeros_for(like))


@inline_kernel
def add(rows: Vectors, row: int, value: Vector) -> None:
    store(rows, row, load(rows, row) + value)


@inline_kernel
def clear(rows: Vectors) -> None:
    for row in range(len(rows)):
        store(rows, row, zeros_for(rows))
