"""Runs a pattern net through its kernels, for play and for training."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from itertools import pairwise, starmap
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from engines.jit import KernelCall
from nets.inference.running import Outputs, Wanted
from nets.kernels.pattern_backward import backward
from nets.kernels.pattern_forward import Batch, Features, Scratch, Weights, forward
from nets.kernels.vectors import aligned_zeros, as_vectors
from nets.models.pattern_net import PatternNet

# Where a gradient starts. From 0, the optimiser's means for a rarely used row would decay into slow, denormal floats.
LEAST_GRADIENT = 1e-15


class _ThreadArrays(NamedTuple):
    seen: Features
    errors: Features
    scratch: Scratch

    @staticmethod
    def fitting(net: PatternNet) -> "_ThreadArrays":
        sizes = len(net.wiring.input_cells) + 1, net.cells + 1, net.patterns, len(net.wiring.lookups.rows)
        return _ThreadArrays(_features(net), _features(net), Scratch(*(np.zeros(size, np.int32) for size in sizes)))


class PatternRunner:
    """It reads the net's own weights, and so follows them as they change."""

    def __init__(self, net: PatternNet) -> None:
        self._net, self._parameters = net, [getattr(net, name) for name in Weights._fields]
        self._weights = _as_weights(self._parameters)
        self._threads = [_ThreadArrays.fitting(net)]

    def kernel_call(self) -> KernelCall:
        own, table = self._threads[0], np.empty((0, 0), np.float32)
        batch = Batch(table, *Wanted.nothing())
        return forward, self._net.wiring, self._weights, own.seen, own.scratch, batch, table.ravel(), table

    def __call__(self, inputs: NDArray[np.float32], wanted: Wanted) -> Outputs:
        logits, outlooks = self._forward(Batch(inputs, *wanted), threads=1)
        return Outputs(logits, outlooks[:, : self._net.roles], outlooks[:, self._net.roles :])

    def with_gradient(self, inputs: NDArray[np.float32], wanted: Wanted) -> tuple[Tensor, ...]:
        """The same outputs, as tensors through which torch can reach the net's weights. It uses torch's threads."""
        logits, outlooks = _Differentiable.apply(self, Batch(inputs, *wanted), *self._parameters)
        return logits, *outlooks.chunk(2, dim=1)

    def _forward(self, batch: Batch, threads: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        logits = np.empty(len(batch.moves), np.float32)
        outlooks = np.empty((len(batch.inputs), 2 * self._net.roles), np.float32)

        def run(own: _ThreadArrays, part: Batch, rows: slice) -> None:
            forward(self._net.wiring, self._weights, own.seen, own.scratch, part, logits, outlooks[rows])

        self._share_out(run, batch, threads)
        return logits, outlooks

    def _backward(self, batch: Batch, *output_errors: Tensor) -> list[Tensor]:
        transposed = as_vectors(self._net.mixers.detach()[:, :-1].mT.contiguous().numpy())
        logits, outlooks = (errors.contiguous().numpy() for errors in output_errors)

        def run(own: _ThreadArrays, part: Batch, rows: slice) -> list[Tensor]:
            gradients = [torch.full_like(weights, LEAST_GRADIENT) for weights in self._parameters]
            net = self._net.wiring, self._weights, own.seen, own.scratch
            backward(*net, part, logits, outlooks[rows], transposed, own.errors, _as_weights(gradients))
            return gradients

        by_thread = self._share_out(run, batch, torch.get_num_threads())
        return [reduce(Tensor.add_, parts) for parts in zip(*by_thread, strict=True)]

    def _share_out(self, run: Callable[[_ThreadArrays, Batch, slice], Any], batch: Batch, threads: int) -> list[Any]:
        if threads == 1:
            return [run(self._threads[0], batch, slice(None))]
        self._threads += [_ThreadArrays.fitting(self._net) for _ in range(threads - len(self._threads))]
        spans = list(starmap(slice, pairwise(len(batch.inputs) * n // threads for n in range(threads + 1))))
        parts = (Batch(batch.inputs[rows], batch.starts[rows.start : rows.stop + 1], batch.moves) for rows in spans)
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(run, self._threads, parts, spans))


class _Differentiable(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, runner: PatternRunner, batch: Batch, *parameters: Tensor) -> tuple[Tensor, ...]:
        context.runner, context.batch = runner, batch
        return tuple(map(torch.from_numpy, runner._forward(batch, torch.get_num_threads())))

    @staticmethod
    def backward(context: Any, *errors: Tensor) -> tuple[Tensor | None, ...]:
        return None, None, *context.runner._backward(context.batch, *errors)


def _as_weights(tensors: list[Tensor]) -> Weights:
    width = tensors[0].shape[1]
    return Weights(*(as_vectors(tensor.detach().numpy().reshape(-1, width)) for tensor in tensors))


def _features(net: PatternNet) -> Features:
    (padded, width), blocks = net.cell_biases.shape, len(net.mixers)
    parts, answers = net.hidden.shape[1] // width, net.answers.shape[1] // width
    sizes = (blocks + 1) * padded, blocks * padded, 2, parts, parts, answers
    return Features(*(as_vectors(aligned_zeros((rows, width))) for rows in sizes))
