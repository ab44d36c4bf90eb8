"""What a runner of a net takes and gives, and the runner that is plain torch."""

import copy
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from engines.interface import MOVES_AT_ONCE
from nets.models.model import Model

# Larger batches fall out of a CPU's cache. Sizes are rounded up, as torch prepares its kernels anew for each one.
CPU_BATCH = 128
MLP_BATCH = 4096
BATCH_STEP = 4


class Wanted(NamedTuple):
    """The logits that are asked for: those of the legal moves, which are few of all."""

    starts: NDArray[np.int64]  # [n + 1]: where each position's slots begin
    slots: NDArray[np.int32]

    @staticmethod
    def nothing() -> "Wanted":
        return Wanted(np.zeros(1, np.int64), np.empty(0, np.int32))

    def part(self, first: int, count: int) -> "Wanted":
        """For up to so many positions."""
        starts = self.starts[first : first + count + 1]
        return Wanted(starts - starts[0], self.slots[starts[0] : starts[-1]])

    def positions(self) -> NDArray[np.int64]:
        """Of each slot."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))


class Outputs(NamedTuple):
    logits: NDArray[np.float32]  # along the wanted slots
    values: NDArray[np.float32]  # [n, roles]: logits
    gains: NDArray[np.float32]  # [n, roles]


Runner = Callable[[NDArray[np.float32], Wanted], Outputs]


class TorchRunner:
    def __init__(self, model: Model, device: torch.device, dtype: torch.dtype) -> None:
        as_it_is = dtype == torch.float32 and device.type == "cpu"
        self._net = (model.net if as_it_is else copy.deepcopy(model.net)).to(device, dtype).eval()
        self._device, self._dtype = device, dtype
        largest = CPU_BATCH if model.encoding.shape and device.type == "cpu" else MLP_BATCH
        self._largest_batch = min(largest, fitting_batch(model))

    @torch.inference_mode()
    def __call__(self, inputs: NDArray[np.float32], wanted: Wanted) -> Outputs:
        size = self._largest_batch
        parts = [self._run(inputs[i : i + size], wanted.part(i, size)) for i in range(0, max(1, len(inputs)), size)]
        return Outputs(*map(np.concatenate, zip(*parts, strict=True)))

    def _run(self, inputs: NDArray[np.float32], wanted: Wanted) -> Outputs:
        padded = torch.nn.functional.pad(torch.from_numpy(inputs), (0, 0, 0, -len(inputs) % BATCH_STEP))
        outputs = self._net(padded.to(self._device, self._dtype))
        logits, values, gains = (output[: len(inputs)].float().cpu().numpy() for output in outputs)
        return Outputs(logits[wanted.positions(), wanted.slots], values, gains)


def fitting_batch(model: Model) -> int:
    """A torch net gives a logit for every move, legal or not. So many positions' logits fit in memory together."""
    return max(BATCH_STEP, MOVES_AT_ONCE // max(1, len(model.encoding.moves)))
