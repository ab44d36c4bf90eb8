"""Lays a board net's weights and its board out for the kernel."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nets.encoding.layout import Encoding
from nets.kernels.int8_products import POSITIONS, QUADS, units_of
from nets.kernels.vectors import WIDTH, Rows, aligned_zeros

if TYPE_CHECKING:
    from nets.models.board_net import BoardNet


class PackedNet(NamedTuple):
    """For numba. Channels are padded with zeros to whole rows of 16. A matrix is [input, row of outputs, 16]."""

    on_board: NDArray[np.bool_]  # [cells]
    neighbours: NDArray[np.int32]  # [cells, taps]: the cell that each tap of a convolution reads; -1 past the edge
    steps: NDArray[np.int32]  # for `sum_products`; taps past the edge take none
    step_starts: NDArray[np.int64]  # [cells + 1]
    stem: Rows  # a matrix for each input plane; its inputs are the taps
    bearings: Rows  # [cells, row, 16]: all that the first layer adds whatever the position
    globals: Rows  # matrix
    weights: NDArray[np.int8]  # [layer, tap and row of inputs, QUADS, output channel, 4]
    units: Rows  # [layer, row, 16]: what 1 stands for in each output channel's weights
    biases: Rows  # [layer, row, 16]
    pooling: NDArray[np.bool_]  # [layer]: whether it has an overview
    overviews: Rows  # a matrix for each layer
    summary: Rows  # a matrix; its inputs are the means, the maxima and, in a net with a glance, each cell's features
    summary_globals: Rows  # matrix
    summary_bias: Rows
    moves: Rows  # [move plane, row, 16]
    move_biases: NDArray[np.float32]
    answers: Rows  # [values, gains and then loose moves, row, 16]
    answer_biases: NDArray[np.float32]


def pack(net: BoardNet, encoding: Encoding) -> PackedNet:
    cells, channels = len(encoding.mask), len(_weights(net.stem))
    rows, neighbours = -(-channels // WIDTH), _neighbours(encoding.shape)
    taps, wide = neighbours.shape[1], rows * WIDTH
    steps = [
        [
            ((near * rows + row) * POSITIONS, tap * rows + row)
            for tap, near in enumerate(around)
            if near >= 0
            for row in range(rows)
        ]
        for around in neighbours.tolist()
    ]
    layers = [pair for block in net.blocks for pair in ((block.first, block.overview), (block.second, None))]
    weights = _padded([_weights(layer) for layer, _ in layers], (-1, channels, channels, taps), wide, 1, 2)
    weights = weights.transpose(0, 1, 3, 2).reshape(len(layers), wide, taps * rows, QUADS, 4)
    units = units_of(weights)
    overviews = [_weights(overview).T if overview else np.zeros((channels, channels)) for _, overview in layers]
    bearings = _numbers(net.bearings(net.landmarks)).reshape(channels, cells).T + _bias(net.stem) + _bias(net.globals)
    summary, summary_bias = _summary(net, cells, channels)
    heads = net.values, net.gains, net.loose
    return PackedNet(
        on_board=encoding.mask.copy(),
        neighbours=neighbours,
        steps=np.array(list(itertools.chain(*steps)), np.int32),
        step_starts=np.cumsum([0, *map(len, steps)]),
        stem=_in_rows(_weights(net.stem).reshape(channels, -1, taps).transpose(1, 2, 0)),
        bearings=_in_rows(bearings),
        globals=_in_rows(_weights(net.globals).T),
        weights=_aligned(np.rint(weights / units[..., None, None, None]).transpose(0, 2, 3, 1, 4), np.int8),
        units=_in_rows(units),
        biases=_in_rows(np.reshape([_bias(layer) + (_bias(o) if o else 0) for layer, o in layers], (-1, channels))),
        pooling=np.array([overview is not None for _, overview in layers], bool),
        overviews=_in_rows(_padded(overviews, (-1, channels, channels), wide, 1)),
        summary=_in_rows(_padded(summary, summary.shape, wide, 1).reshape(-1, len(summary_bias))),
        summary_globals=_in_rows(_weights(net.summary_globals).T),
        summary_bias=_in_rows(summary_bias),
        moves=_in_rows(_weights(net.moves)),
        move_biases=_bias(net.moves),
        answers=_in_rows(np.concatenate([_weights(head) for head in heads])),
        answer_biases=np.concatenate([_bias(head) for head in heads]),
    )


def _neighbours(shape: list[int]) -> NDArray[np.int32]:
    numbers = np.pad(np.arange(np.prod(shape), dtype=np.int32).reshape(shape), 1, constant_values=-1)
    windows = np.lib.stride_tricks.sliding_window_view(numbers, (3,) * len(shape))
    return windows.reshape(-1, 3 ** len(shape)).copy()


def _summary(net: BoardNet, cells: int, channels: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Weights [part, channel, output], and the bias. A glance is two linear layers in a row, and so folds into one."""
    weights, bias = _weights(net.summary).T.reshape(2, channels, -1), _bias(net.summary) + _bias(net.summary_globals)
    if net.glance is None:
        return weights, bias
    narrow, _, gather = net.glance
    by_cell = _weights(gather).reshape(len(bias), cells, -1)
    folded = np.einsum("ocg,gi->cio", by_cell, _weights(narrow))
    return np.concatenate([weights, folded]), bias + _bias(gather) + by_cell.sum(axis=1) @ _bias(narrow)


def _numbers(tensor: Any) -> NDArray[np.float32]:
    return np.asarray(tensor.detach().float().cpu().numpy())


def _weights(layer: Any) -> NDArray[np.float32]:
    return _numbers(layer.weight) if hasattr(layer, "weight") else np.zeros((layer.outputs, layer.inputs), np.float32)


def _bias(layer: Any) -> NDArray[np.float32]:
    return _numbers(layer.bias) if hasattr(layer, "bias") else np.zeros(layer.outputs, np.float32)


def _padded(values: Any, shape: tuple[int, ...], length: int, *axes: int) -> NDArray[np.float32]:
    """In this shape, and then lengthened along these axes."""
    array = np.reshape(values, shape).astype(np.float32)
    return np.pad(array, [(0, (length - size) * (axis in axes)) for axis, size in enumerate(array.shape)])


def _in_rows(array: NDArray[Any]) -> Rows:
    """With the last axis cut into rows."""
    rows = -(-array.shape[-1] // WIDTH)
    return _aligned(_padded(array, array.shape, rows * WIDTH, array.ndim - 1).reshape(*array.shape[:-1], rows, WIDTH))


def _aligned(array: NDArray[Any], dtype: type = np.float32) -> NDArray[Any]:
    copy = aligned_zeros(array.shape, dtype)
    copy[...] = array
    return copy
