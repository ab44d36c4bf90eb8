"""A net as the evaluator of a search."""

import numpy as np
import torch
from numpy.typing import NDArray

from engines.interface import Engine, Expansion, States
from engines.jit import kernel
from nets.encoding.encoder import Encoder
from nets.models.model import Model

# Larger batches fall out of a CPU's cache. Sizes are rounded up, as torch prepares its kernels anew for each one.
CPU_BATCH = 128
BATCH_STEP = 4


class NetEvaluator:
    """With an `rng`, each state is seen through a random symmetry; without, the same state has the same answer."""

    def __init__(
        self,
        model: Model,
        engine: Engine,
        device: torch.device,
        rng: np.random.Generator | None = None,
        dtype: torch.dtype = torch.float32,
    ) -> None:
        self._encoder = Encoder(model.encoding, engine)
        self._net = model.net.to(device, dtype).eval()
        self._device, self._dtype = device, dtype
        self._largest_batch = CPU_BATCH if device.type == "cpu" and model.encoding.shape else 4096
        self._rng = rng

    def __call__(self, states: States, expansion: Expansion) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        counts = expansion.counts
        views = self._encoder.views(counts, self._rng)
        logits, values = self.predict(self._encoder.inputs(states, views))
        priors = _softmax(logits, self._encoder.slots(counts, expansion.moves, views), expansion.offsets)
        return priors, np.take_along_axis(values, self._encoder.seats(views), axis=1)

    @torch.inference_mode()
    def predict(self, inputs: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The net alone: logits, and values from 0 to 1."""
        n = len(inputs)
        padded = torch.nn.functional.pad(torch.from_numpy(inputs), (0, 0, 0, -n % BATCH_STEP)).to(
            self._device, self._dtype
        )
        parts = [self._net(batch) for batch in padded.split(self._largest_batch)]
        logits = torch.cat([part.logits for part in parts])[:n].float()
        values = torch.cat([part.values for part in parts])[:n].float().sigmoid()
        return logits.cpu().numpy(), values.cpu().numpy()


@kernel
def _softmax(logits: NDArray[np.float32], slots: NDArray[np.int32], offsets: NDArray[np.int64]) -> NDArray[np.float32]:
    """Over each role's legal moves only, so that no other logit can drown them."""
    priors = np.empty(len(slots), np.float32)
    roles = (len(offsets) - 1) // len(logits)
    for segment in range(len(offsets) - 1):
        own, moves = logits[segment // roles], range(offsets[segment], offsets[segment + 1])
        top, total = -np.inf, 0.0
        for move in moves:
            top = max(top, own[slots[move]])
        for move in moves:
            priors[move] = np.exp(own[slots[move]] - top)
            total += priors[move]
        for move in moves:
            priors[move] /= total
    return priors
