"""Runs a net on a GPU. A small net's time there goes on launching kernels, so each pass is replayed as a CUDA graph."""

import contextlib
import copy
import threading
from collections.abc import Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from engines.resources import collector_paused
from nets.inference.device import send
from nets.inference.running import Outputs, Wanted, fitting_batch
from nets.models.base import Net, Prediction
from nets.models.model import Model

SMALLEST_BATCH = 64
LARGEST_BATCH = 8192
WARM_UP_PASSES = 3


class CudaRunner:
    """A large batch is cut into parts, and the next is copied to pinned memory while the card works on the last."""

    def __init__(self, model: Model, device: torch.device, dtype: torch.dtype) -> None:
        self._model, self._device, self._dtype = model, device, dtype
        self._net = copy.deepcopy(model.net).to(device, dtype).eval()
        self._recorder: _Recorder | None = None
        self._largest_batch = min(LARGEST_BATCH, fitting_batch(model))
        self._passes: dict[int, _Pass] = {}

    def refresh(self) -> None:
        """Copy the model's weights to where the graphs read them."""
        self._net.load_state_dict(self._model.net.state_dict())

    @torch.no_grad()
    def __call__(self, inputs: NDArray[np.float32], wanted: Wanted) -> Outputs:
        size = self._largest_batch
        with torch.cuda.device(self._device):
            parts = [self._predict(inputs[i : i + size], wanted.part(i, size)) for i in range(0, len(inputs), size)]
            logits, values, gains = (torch.cat(outputs) for outputs in zip(*parts, strict=True))
            # One copy back, and so one wait.
            answer = torch.cat([logits, values.flatten(), gains.flatten()]).float().cpu().numpy()
        outlooks = answer[len(logits) :].reshape(2, *values.shape)
        return Outputs(answer[: len(logits)], outlooks[0], outlooks[1])

    def _predict(self, inputs: NDArray[np.float32], wanted: Wanted) -> list[Tensor]:
        logits, values, gains = self._pass_for(padded_size(len(inputs)))(send(inputs, self._device))
        places = send(wanted.positions() * logits.shape[1] + wanted.slots, self._device)
        return [logits.flatten()[places], values, gains]

    def _pass_for(self, size: int) -> "_Pass":
        """A graph can reuse the memory of a larger one before it. So they all start afresh when they are outgrown."""
        if size > max(self._passes, default=0):
            # A user's own net may branch on its data, which a graph cannot.
            if self._model.architecture.builder is None:
                self._recorder = _Recorder(self._device)
            largest = 1 << (size - 1).bit_length()
            with _Recorder.lock:  # destroying a graph would spoil another thread's recording
                self._passes.clear()
            self._passes[largest] = self._new_pass(largest)
        if size not in self._passes:
            self._passes[size] = self._new_pass(size)
        return self._passes[size]

    def _new_pass(self, size: int) -> "_Pass":
        blank = torch.zeros(size, self._model.encoding.input_size, device=self._device, dtype=self._dtype)
        return _Pass(self._net, blank, self._recorder)


def padded_size(n: int) -> int:
    """A graph has one batch size. With four sizes to each doubling, padding is at most a fifth of a large batch."""
    step = max(SMALLEST_BATCH, 1 << max(0, n.bit_length() - 3))
    return max(step, -(-n // step) * step)


class _Recorder:
    """Records one net's graphs. They share their memory, so one's outputs last only until any of them is replayed."""

    lock = threading.Lock()  # a process may record only one graph at a time, and players think in threads

    def __init__(self, device: torch.device) -> None:
        self._stream, self._pool = torch.cuda.Stream(device), torch.cuda.graph_pool_handle()

    def record(self, net: Net, inputs: Tensor) -> tuple[torch.cuda.CUDAGraph, Prediction]:
        graph, stream = torch.cuda.CUDAGraph(), self._stream
        with self.lock:
            stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(stream):  # cuDNN and cuBLAS set themselves up, which a graph may not record
                for _ in range(WARM_UP_PASSES):
                    net(inputs)
            torch.cuda.current_stream().wait_stream(stream)
            with (
                _apart_from_other_graphs(),
                torch.cuda.graph(graph, self._pool, stream, capture_error_mode="thread_local"),
            ):
                outputs = net(inputs)
        return graph, outputs


@contextlib.contextmanager
def _apart_from_other_graphs() -> Iterator[None]:
    """Destroying a graph spoils a recording that is under way, so no garbage is collected meanwhile.

    It also frees the cuBLAS workspace of its stream, and streams are reused. With the workspaces cleared before and
    after, as torch.compile does it, a graph gets one in its own memory.
    """
    torch._C._cuda_clearCublasWorkspaces()
    try:
        with collector_paused():
            yield
    finally:
        torch._C._cuda_clearCublasWorkspaces()


class _Pass:
    """The net on batches of up to one size."""

    def __init__(self, net: Net, inputs: Tensor, recorder: _Recorder | None) -> None:
        self._net, self._inputs = net, inputs
        self._recording = recorder.record(net, inputs) if recorder else None

    def __call__(self, inputs: Tensor) -> list[Tensor]:
        self._inputs[: len(inputs)] = inputs
        if self._recording:
            graph, outputs = self._recording
            graph.replay()
        else:
            outputs = self._net(self._inputs)
        return [output[: len(inputs)].clone() for output in outputs]
