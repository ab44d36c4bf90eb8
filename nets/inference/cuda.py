"""Runs a net on a GPU. A small net's time there goes on launching kernels, so each pass is replayed as a CUDA graph."""

import copy

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from nets.inference.running import Outputs, Wanted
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
        self._passes: dict[int, _Pass] = {}

    def refresh(self) -> None:
        """Copy the model's weights to where the graphs read them."""
        self._net.load_state_dict(self._model.net.state_dict())

    @torch.no_grad()
    def __call__(self, inputs: NDArray[np.float32], wanted: Wanted) -> Outputs:
        with torch.cuda.device(self._device):
            parts = [self._predict(part) for part in torch.from_numpy(inputs).split(LARGEST_BATCH)]
            logits, values, gains = (torch.cat(outputs) for outputs in zip(*parts, strict=True))
            places = self._send(torch.from_numpy(wanted.positions() * logits.shape[1] + wanted.slots))
            # One copy back, and so one wait.
            answer = torch.cat([logits.flatten()[places], values.flatten(), gains.flatten()]).float().cpu().numpy()
        outlooks = answer[len(places) :].reshape(2, *values.shape)
        return Outputs(answer[: len(places)], outlooks[0], outlooks[1])

    def _predict(self, inputs: Tensor) -> list[Tensor]:
        size = padded_size(len(inputs))
        if size not in self._passes:
            blank = torch.zeros(size, inputs.shape[1], device=self._device, dtype=self._dtype)
            # A user's own net may branch on its data, which a graph cannot.
            self._passes[size] = _Pass(self._net, blank, graphed=self._model.architecture.builder is None)
        return self._passes[size](self._send(inputs))

    def _send(self, tensor: Tensor) -> Tensor:
        """torch keeps a pool of pinned buffers, and reuses one only once its copy has ended."""
        return tensor.pin_memory().to(self._device, non_blocking=True)


def padded_size(n: int) -> int:
    """A graph has one batch size. With four sizes to each doubling, padding is at most a fifth of a large batch."""
    step = max(SMALLEST_BATCH, 1 << max(0, n.bit_length() - 3))
    return max(step, -(-n // step) * step)


class _Pass:
    """The net on batches of up to one size."""

    _outputs: Prediction

    def __init__(self, net: Net, inputs: Tensor, graphed: bool) -> None:
        self._net, self._inputs = net, inputs
        self._graph = torch.cuda.CUDAGraph() if graphed else None
        if self._graph is None:
            return
        aside = torch.cuda.Stream()
        aside.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(aside):  # cuDNN chooses its kernels and allocates, neither of which a graph may record
            for _ in range(WARM_UP_PASSES):
                net(inputs)
        torch.cuda.current_stream().wait_stream(aside)
        with torch.cuda.graph(self._graph, stream=aside, capture_error_mode="thread_local"):
            self._outputs = net(inputs)

    def __call__(self, inputs: Tensor) -> list[Tensor]:
        self._inputs[: len(inputs)] = inputs
        if self._graph is None:
            self._outputs = self._net(self._inputs)
        else:
            self._graph.replay()
        return [output[: len(inputs)].clone() for output in self._outputs]
