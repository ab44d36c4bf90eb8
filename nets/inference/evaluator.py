"""A net as the evaluator of a search."""

import numpy as np
import torch
from numpy.typing import NDArray

from engines.interface import Engine, Expansion, States
from engines.jit import kernel
from nets.encoding.encoder import Encoder
from nets.encoding.leads import score_leads
from nets.models.model import Model

# Larger batches fall out of a CPU's cache. Sizes are rounded up, as torch prepares its kernels anew for each one.
CPU_BATCH = 128
BATCH_STEP = 4

LOWEST_LOGIT = -60.0  # below the best move's, so that no prior is 0


class NetEvaluator:
    """With an `rng`, each state is seen through a random symmetry; without, the same state has the same answer.

    `score_utility` is the share of each value that comes from the role's predicted lead in score.
    """

    def __init__(
        self,
        model: Model,
        engine: Engine,
        device: torch.device,
        rng: np.random.Generator | None = None,
        dtype: torch.dtype = torch.float32,
        score_utility: float = 0.0,
    ) -> None:
        self._encoder = Encoder(model.encoding, engine)
        self._net = model.net.to(device, dtype).eval()
        self._device, self._dtype = device, dtype
        self._largest_batch = CPU_BATCH if device.type == "cpu" and model.encoding.shape else 4096
        self._rng = rng
        self._score_utility = score_utility

    def __call__(self, states: States, expansion: Expansion) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        counts, leads = expansion.counts, score_leads(expansion)
        views = self._encoder.views(counts, self._rng)
        logits, values, gains = self.predict(self._encoder.inputs(states, leads, views))
        priors = _softmax(logits, self._encoder.slots(counts, expansion.moves, views), expansion.offsets)
        seats = np.arange(len(states))[:, None], self._encoder.seats(views)
        if not self._score_utility:
            return priors, values[seats]
        utilities = 0.5 + np.arctan(leads / self._encoder.encoding.lead_spread + gains[seats]) / np.pi
        return priors, (values[seats] + self._score_utility * (utilities - values[seats])).astype(np.float32)

    @torch.inference_mode()
    def predict(self, inputs: NDArray[np.float32]) -> tuple[NDArray[np.float32], ...]:
        """The net alone: logits, values from 0 to 1, and gains."""
        n = len(inputs)
        padded = torch.nn.functional.pad(torch.from_numpy(inputs), (0, 0, 0, -n % BATCH_STEP))
        parts = [self._net(batch) for batch in padded.to(self._device, self._dtype).split(self._largest_batch)]
        logits, values, gains = (torch.cat(outputs)[:n].float().cpu() for outputs in zip(*parts, strict=True))
        return logits.numpy(), values.sigmoid().numpy(), gains.numpy()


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
            priors[move] = np.exp(max(own[slots[move]] - top, LOWEST_LOGIT))
            total += priors[move]
        for move in moves:
            priors[move] /= total
    return priors
