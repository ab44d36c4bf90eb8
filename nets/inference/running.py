"""What a runner of a net takes and gives, and the runner that is plain torch on a CPU."""

import copy
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from nets.models.model import Model

# Larger batches fall out of a CPU's cache. Sizes are rounded up, as torch prepares its kernels anew for each one.
CPU_BATCH = 128
MLP_BATCH = 4096
BATCH_STEP = 4


class Wanted(NamedTuple):
    """The logits that are asked for: those of the legal moves, which are few of all."""

    starts: NDArray[np.int64]  # [n + 1]: where each position's slots begin
    slots: NDArray[np.int32]

    def positions(self) -> NDArray[np.int64]:
        """Of each slot."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))


class Outputs(NamedTuple):
    logits: NDArray[np.float32]  # along the wanted slots
    values: NDArray[np.float32]  # [n, roles]: logits
    gains: NDArray[np.float32]  # [n, roles]


Runner = Callable[[NDArray[np.float32], Wanted], Outputs]


class TorchRunner:
    def __init__(self, model: Model, dtype: torch.dtype) -> None:
        self._net = (model.net if dtype == torch.float32 else copy.deepcopy(model.net)).to("cpu", dtype).eval()
        self._dtype = dtype
        self._largest_batch = CPU_BATCH if model.encoding.shape else MLP_BATCH

    @torch.inference_mode()
    def __call__(self, inputs: NDArray[np.float32], wanted: Wanted) -> Outputs:
        n = len(inputs)
        padded = torch.nn.functional.pad(torch.from_numpy(inputs), (0, 0, 0, -n % BATCH_STEP))
        parts = [self._net(batch) for batch in padded.to(self._dtype).split(self._largest_batch)]
        logits, values, gains = (torch.cat(outputs)[:n].float().numpy() for outputs in zip(*parts, strict=True))
        return Outputs(logits[wanted.positions(), wanted.slots], values, gains)
