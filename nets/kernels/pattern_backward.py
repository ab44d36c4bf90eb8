"""The gradient of a pattern net: `pattern_forward`, step by step in reverse.

Each position is seen again just before its gradient is taken. That is quicker than keeping a batch's features.
"""

from engines.jit import helper_kernel, inline_kernel, inner_kernel
from nets.kernels.pattern_forward import (
    Batch,
    Features,
    Floats,
    Integers,
    Scratch,
    Weights,
    add,
    add_product,
    blocks_of,
    clear,
    last_cells,
    links_of,
    move_features,
    see_position,
)
from nets.kernels.vectors import Vectors, add_float, load, load_float, store, total, where_above, width_of, zeros_for
from nets.patterns.wiring import Links, Wiring


@inner_kernel
def backward(
    wiring: Wiring,
    net: Weights,
    seen: Features,
    scratch: Scratch,
    batch: Batch,
    logit_errors: Floats,
    outlook_errors: Floats,
    transposed_mixers: Vectors,
    errors: Features,
    gradient: Weights,
) -> None:
    """Add to `gradient`. An error is the gradient of the loss by an output or a feature."""
    for position in range(len(batch.inputs)):
        first, end = batch.starts[position], batch.starts[position + 1]
        inputs, moves = batch.inputs[position], batch.moves[first:end]
        active = scratch.active[: see_position(wiring, net, seen, scratch, inputs, moves)]
        clear(errors.cells)
        clear(errors.answers)
        for answer in range(outlook_errors.shape[1]):
            add_float(errors.answers, width_of(errors.answers) + answer, outlook_errors[position, answer])
        _through_moves(wiring, net, seen, errors, gradient, moves, logit_errors[first:end])
        _through_summary(net, seen, errors, gradient, len(scratch.codes) - 1)
        for block in range(blocks_of(net) - 1, -1, -1):
            _through_block(wiring.neighbours, net, seen, errors, gradient, transposed_mixers, block)
        _through_inputs(wiring, seen, errors, gradient, scratch, inputs, active, moves)


@helper_kernel
def _through_moves(
    wiring: Wiring, net: Weights, seen: Features, errors: Features, gradient: Weights, moves: Integers, logits: Floats
) -> None:
    links, last = wiring.move_cells, last_cells(net)
    for item, move in enumerate(moves):
        features, kind = move_features(wiring, net, seen, move), wiring.move_kinds[move]
        add(gradient.move_weights, kind, features * logits[item])
        error = where_above(features, zeros_for(seen.cells), load(net.move_weights, kind) * logits[item])
        add(errors.answers, 0, error)
        add(gradient.move_biases, wiring.move_rows[move], error)
        for link in links_of(links, move):
            add(gradient.move_scales, links.rows[link], error * load(seen.cells, last + links.targets[link]))
            add(errors.cells, last + links.targets[link], error * load(net.move_scales, links.rows[link]))


@helper_kernel
def _through_summary(net: Weights, seen: Features, errors: Features, gradient: Weights, cells: int) -> None:
    clear(errors.hidden)
    _through_linear(errors.answers, net.answers, seen.hidden, gradient.answers, errors.hidden)
    _through_rectifier(errors.hidden, seen.hidden)
    for row in range(len(errors.hidden)):
        store(errors.summary, row, load(errors.hidden, row))
    _through_linear(errors.hidden, net.hidden, seen.summary, gradient.hidden, errors.summary)
    _through_rectifier(errors.summary, seen.summary)
    clear(errors.pooled)
    _through_linear(errors.summary, net.summary, seen.pooled, gradient.summary, errors.pooled)
    last, peak, unclaimed = last_cells(net), load(seen.pooled, 1), load(errors.pooled, 1)
    for cell in range(cells):  # the first cell that has a channel's maximum takes that channel's error
        features = load(seen.cells, last + cell)
        passed_on = where_above(peak, features, unclaimed)
        claimed, unclaimed = unclaimed - passed_on, passed_on
        add(gradient.pool_scales, cell, load(errors.pooled, 0) * features)
        add(errors.cells, last + cell, load(errors.pooled, 0) * load(net.pool_scales, cell) + claimed)


@helper_kernel
def _through_block(
    neighbours: Links,
    net: Weights,
    seen: Features,
    errors: Features,
    gradient: Weights,
    transposed: Vectors,
    block: int,
) -> None:
    padded, width = len(net.cell_biases), width_of(seen.cells)
    before, after, mixers = block * padded, errors.cells[(block + 1) * padded :][:padded], block * (width + 1)
    first_scale = block * len(net.neighbour_scales) // blocks_of(net)
    _through_rectifier(after, seen.cells[before + padded :])
    add_product(gradient.mixers[mixers : mixers + width], seen.gathered[before:], 1, width, after)
    clear(errors.gathered[:padded])
    add_product(errors.gathered[:padded], after, width, 1, transposed[block * width : (block + 1) * width])
    for cell in range(len(neighbours.starts) - 1):
        add(gradient.mixers, mixers + width, load(after, cell))
        add(errors.cells, before + cell, load(after, cell))
        error = load(errors.gathered, cell)
        for link in links_of(neighbours, cell):
            neighbour, scale = before + neighbours.targets[link], first_scale + neighbours.rows[link]
            add(gradient.neighbour_scales, scale, error * load(seen.cells, neighbour))
            add(errors.cells, neighbour, error * load(net.neighbour_scales, scale))


@helper_kernel
def _through_inputs(
    wiring: Wiring,
    seen: Features,
    errors: Features,
    gradient: Weights,
    scratch: Scratch,
    inputs: Floats,
    active: Integers,
    moves: Integers,
) -> None:
    cells, parts, everywhere = len(scratch.codes) - 1, len(seen.summary), zeros_for(seen.cells)
    _through_rectifier(errors.cells[:cells], seen.cells)
    for cell in range(cells):
        error = load(errors.cells, cell)
        everywhere += error
        add(gradient.cell_biases, cell, error)
        for link in links_of(wiring.lookups, cell):
            add(gradient.tables, scratch.table_rows[link], error)
    for move in moves:
        for link in links_of(wiring.move_cells, move):
            add(gradient.legal_marks, wiring.move_cells.rows[link], load(errors.cells, wiring.move_cells.targets[link]))
    for slot in active:
        cell = wiring.input_cells[slot]
        add(gradient.embeddings, slot, (everywhere if cell == cells else load(errors.cells, cell)) * inputs[slot])
        for part in range(parts):
            add(gradient.summary_inputs, slot * parts + part, load(errors.summary, part) * inputs[slot])


@helper_kernel
def _through_linear(
    errors: Vectors, matrix: Vectors, source: Vectors, gradient: Vectors, source_errors: Vectors
) -> None:
    """An input of 0 has no gradient to give, and most come from a rectifier, which would stop their error."""
    parts, inputs = len(errors), len(source) * width_of(source)
    for part in range(parts):
        add(gradient, inputs * parts + part, load(errors, part))
    for number in range(inputs):
        value = load_float(source, number)
        if value:
            sums = zeros_for(errors)
            for part in range(parts):
                add(gradient, number * parts + part, load(errors, part) * value)
                sums += load(errors, part) * load(matrix, number * parts + part)
            add_float(source_errors, number, total(sums))


@inline_kernel
def _through_rectifier(errors: Vectors, outputs: Vectors) -> None:
    for row in range(len(errors)):
        store(errors, row, where_above(load(outputs, row), zeros_for(outputs), load(errors, row)))
