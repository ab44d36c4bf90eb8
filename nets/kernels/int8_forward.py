"""The forward pass of a board net, eight positions at a time, so that their features stay in the CPU's cache.

Features are rows of 16 channels, in the order [cell, row, position]. Only the convolutions of the residual blocks
are rounded: each position's features are scaled so that their largest is 127. So nothing needs calibrating, and a
position's answer does not depend on the others in its batch.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.jit import helper_kernel, inner_kernel
from nets.kernels.int8_packing import PackedNet
from nets.kernels.int8_products import LARGEST, POSITIONS, sum_products
from nets.kernels.vectors import WIDTH, Rows, aligned_zeros, larger, largest, load, spread, store, store_bytes, total


class Activations(NamedTuple):
    pooled: Rows  # the features' means and maxima, each laid out as a cell, and then the features themselves
    features: Rows
    branch: Rows  # between the two convolutions of a block
    octets: NDArray[np.uint8]  # the input of a convolution, rounded
    units: NDArray[np.float32]  # [position]: what 1 stands for in `octets`
    peaks: Rows  # [position]: the largest features of the last layer
    biases: Rows  # laid out as a cell, and added to each
    sums: Rows  # laid out as a cell
    summary: Rows

    @staticmethod
    def fitting(net: PackedNet) -> "Activations":
        cell = net.bearings.shape[1] * POSITIONS
        board = len(net.on_board) * cell
        pooled = aligned_zeros((2 * cell + board, WIDTH))
        return Activations(
            pooled=pooled,
            features=pooled[2 * cell :],
            branch=aligned_zeros((board, WIDTH)),
            octets=aligned_zeros((board, WIDTH), np.uint8),
            units=np.zeros(POSITIONS, np.float32),
            peaks=aligned_zeros((POSITIONS, WIDTH)),
            biases=aligned_zeros((cell, WIDTH)),
            sums=aligned_zeros((cell, WIDTH)),
            summary=aligned_zeros((len(net.summary_bias) * POSITIONS, WIDTH)),
        )


@inner_kernel
def forward(
    net: PackedNet,
    work: Activations,
    inputs: NDArray[np.float32],
    starts: NDArray[np.int64],
    slots: NDArray[np.int32],
    logits: NDArray[np.float32],
    outlooks: NDArray[np.float32],
) -> None:
    """Fill in the `logits` of the slots, of which a position's begin at its start, and `outlooks` [n, 2 * roles]."""
    for first in range(0, len(inputs), POSITIONS):
        batch = inputs[first : first + POSITIONS]
        _stem(net, work, batch)
        for layer in range(0, len(net.weights), 2):
            _convolve(net, work, layer, work.features, work.branch, False)
            _convolve(net, work, layer + 1, work.branch, work.features, True)
        _summarise(net, work, batch)
        for position in range(len(batch)):
            for answer in range(outlooks.shape[1]):
                outlooks[first + position, answer] = _answer(net, work, position, answer)
            for move in range(starts[first + position], starts[first + position + 1]):
                logits[move] = _logit(net, work, position, slots[move], outlooks.shape[1])


@helper_kernel
def _stem(net: PackedNet, work: Activations, batch: NDArray[np.float32]) -> None:
    """Few inputs are not 0, so each of those is spread to its neighbours."""
    (cells, taps), planes, rows = net.neighbours.shape, len(net.stem), net.bearings.shape[1]
    features, zero = work.features, spread(0)
    _clear(work.biases)
    _add_globals(work.biases, net.globals, batch)
    for cell in range(cells):
        for row in range(rows):
            bearing, at = load(net.bearings, cell * rows + row), (cell * rows + row) * POSITIONS
            for position in range(POSITIONS):
                store(features, at + position, bearing + load(work.biases, row * POSITIONS + position))
    for position in range(len(batch)):
        for cell in range(cells):
            for plane in range(planes):
                value = batch[position, cell * planes + plane]
                for tap in range(taps if value else 0):
                    reader = net.neighbours[cell, taps - 1 - tap]  # the cell that sees this one through that tap
                    for row in range(rows if reader >= 0 else 0):
                        at = (reader * rows + row) * POSITIONS + position
                        weights = load(net.stem, (plane * taps + tap) * rows + row)
                        store(features, at, load(features, at) + weights * spread(value))
    _clear(work.peaks)
    for cell in range(cells):
        kept = spread(net.on_board[cell])
        for row in range(cell * rows, (cell + 1) * rows):
            for position in range(POSITIONS):
                feature = larger(load(features, row * POSITIONS + position), zero) * kept
                store(features, row * POSITIONS + position, feature)
                store(work.peaks, position, larger(load(work.peaks, position), feature))


@helper_kernel
def _convolve(net: PackedNet, work: Activations, layer: int, source: Rows, target: Rows, residual: bool) -> None:
    """And rectify. A residual layer adds to its target, and leaves the cells that are off the board at 0."""
    rows, zero, weights = net.bearings.shape[1], spread(0), net.weights[layer]
    _round(work, source)
    _repeat(work.biases, net.biases[layer])
    if net.pooling[layer]:
        _pool(work)
        _add_linear(work.biases, net.overviews[layer], work.pooled)
    _clear(work.peaks)
    for cell in range(len(net.on_board)):
        if residual and not net.on_board[cell]:
            continue
        sum_products(work.sums, work.octets, weights, net.steps[net.step_starts[cell] : net.step_starts[cell + 1]])
        for row in range(rows):
            unit, at = load(net.units, layer * rows + row), (cell * rows + row) * POSITIONS
            for position in range(POSITIONS):
                own = row * POSITIONS + position
                feature = load(work.sums, own) * (unit * spread(work.units[position])) + load(work.biases, own)
                feature = larger(feature + load(target, at + position) if residual else feature, zero)
                store(target, at + position, feature)
                store(work.peaks, position, larger(load(work.peaks, position), feature))


@helper_kernel
def _round(work: Activations, source: Rows) -> None:
    for position in range(POSITIONS):
        peak = max(largest(load(work.peaks, position)), 1e-20)
        work.units[position] = peak / LARGEST
        store(work.peaks, position, spread(LARGEST / peak))
    for first in range(0, len(source), POSITIONS):
        for position in range(POSITIONS):
            scaled = load(source, first + position) * load(work.peaks, position) + spread(0.5)
            store_bytes(work.octets, first + position, scaled)


@helper_kernel
def _pool(work: Activations) -> None:
    cell, features = len(work.sums), work.features
    for own in range(cell):
        mean = peak = spread(0)
        for at in range(own, len(features), cell):
            mean, peak = mean + load(features, at), larger(peak, load(features, at))
        store(work.pooled, own, mean * spread(cell / len(features)))
        store(work.pooled, cell + own, peak)


@helper_kernel
def _summarise(net: PackedNet, work: Activations, batch: NDArray[np.float32]) -> None:
    _pool(work)
    _repeat(work.summary, net.summary_bias)
    _add_globals(work.summary, net.summary_globals, batch)
    _add_linear(work.summary, net.summary, work.pooled)
    for row in range(len(work.summary)):
        store(work.summary, row, larger(load(work.summary, row), spread(0)))


@helper_kernel
def _logit(net: PackedNet, work: Activations, position: int, slot: int, first_loose: int) -> float:
    planes = len(net.moves)
    if slot >= planes * len(net.on_board):
        return _answer(net, work, position, first_loose + slot - planes * len(net.on_board))
    cell, plane = divmod(slot, planes)
    return net.move_biases[plane] + _dot(net.moves[plane], work.features, cell * len(work.sums) + position)


@helper_kernel
def _answer(net: PackedNet, work: Activations, position: int, answer: int) -> float:
    return net.answer_biases[answer] + _dot(net.answers[answer], work.summary, position)


@helper_kernel
def _dot(weights: Rows, source: Rows, first: int) -> float:
    sums = spread(0)
    for row in range(len(weights)):
        sums += load(weights, row) * load(source, first + row * POSITIONS)
    return total(sums)


@helper_kernel
def _add_linear(target: Rows, matrix: Rows, source: Rows) -> None:
    inputs, rows, _ = matrix.shape
    for row in range(rows):
        for position in range(POSITIONS):
            sums = load(target, row * POSITIONS + position)
            for first in range(0, inputs, WIDTH):
                part, values = spread(0), source[first // WIDTH * POSITIONS + position]
                for channel in range(WIDTH):
                    part += load(matrix, (first + channel) * rows + row) * spread(values[channel])
                sums += part
            store(target, row * POSITIONS + position, sums)


@helper_kernel
def _add_globals(target: Rows, matrix: Rows, batch: NDArray[np.float32]) -> None:
    inputs, rows, _ = matrix.shape
    for position in range(len(batch)):
        for number in range(inputs):
            value = batch[position, batch.shape[1] - inputs + number]
            for row in range(rows if value else 0):
                at = row * POSITIONS + position
                store(target, at, load(target, at) + load(matrix, number * rows + row) * spread(value))


@helper_kernel
def _repeat(target: Rows, rows: Rows) -> None:
    """For each position."""
    for at in range(len(target)):
        store(target, at, load(rows, at // POSITIONS))


@helper_kernel
def _clear(target: Rows) -> None:
    for row in range(len(target)):
        store(target, row, spread(0))
