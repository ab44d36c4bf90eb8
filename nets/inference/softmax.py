"""From the logits of legal moves to their priors."""

import numpy as np
from numpy.typing import NDArray

from engines.jit import inner_kernel

LOWEST_LOGIT = -60.0  # below the best move's, so that no prior is 0


def softmax(logits: NDArray[np.float32], offsets: NDArray[np.int64]) -> NDArray[np.float32]:
    """Over each role's legal moves, in place. numpy's `exp` is vectorised, and numba's is not."""
    _lower_to_zero(logits, offsets)
    _normalise(np.exp(logits, out=logits), offsets)
    return logits


@inner_kernel
def _lower_to_zero(logits: NDArray[np.float32], offsets: NDArray[np.int64]) -> None:
    for segment in range(len(offsets) - 1):
        own, top = logits[offsets[segment] : offsets[segment + 1]], np.float32(-np.inf)
        for logit in own:
            top = max(top, logit)
        for move in range(len(own)):
            own[move] = max(own[move] - top, np.float32(LOWEST_LOGIT))


@inner_kernel
def _normalise(shares: NDArray[np.float32], offsets: NDArray[np.int64]) -> None:
    for segment in range(len(offsets) - 1):
        own, total = shares[offsets[segment] : offsets[segment + 1]], np.float32(0)
        for share in own:
            total += share
        for move in range(len(own)):
            own[move] /= total
