"""How far a net's predictions are from their targets; each loss is a mean over the batch."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional


class LegalLogits(NamedTuple):
    """The logits of the legal moves, by position and then by role. Illegal moves take no part, so none is masked."""

    logits: Tensor
    segments: Tensor  # of each: position * roles + role
    counts: Tensor  # [n, roles]

    @staticmethod
    def of(logits: Tensor, counts: Tensor) -> "LegalLogits":
        return LegalLogits(logits, torch.repeat_interleave(counts.flatten(), output_size=len(logits)), counts)

    def log_policy(self) -> Tensor:
        zeros = self.logits.new_zeros(self.counts.numel())
        tops = zeros.scatter_reduce(0, self.segments, self.logits.detach(), "amax", include_self=False)
        shifted = self.logits - tops[self.segments]
        return shifted - zeros.index_add(0, self.segments, shifted.exp()).log().index_select(0, self.segments)


def policy_loss(legal: LegalLogits, targets: Tensor) -> Tensor:
    return -(targets * legal.log_policy()).sum() / len(legal.counts)


def value_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """The cross-entropy of values from 0 to 1, summed over the roles. A position whose targets are NaN has none."""
    known = ~targets[:, :1].isnan()  # as weights: selecting by it would wait for a GPU
    each = functional.binary_cross_entropy_with_logits(logits, targets.nan_to_num(), reduction="none")
    return (each * known).sum() / known.sum().clamp(min=1)


def gain_loss(predictions: Tensor, targets: Tensor) -> Tensor:
    return functional.smooth_l1_loss(predictions, targets, reduction="sum") / len(predictions)


def ownership_loss(logits: Tensor, targets: Tensor, cells: int) -> Tensor:
    """The cross-entropy of the final board, summed over its planes, for each cell."""
    total = functional.binary_cross_entropy_with_logits(logits, targets.clamp(0, 1), reduction="sum")
    return total / (len(logits) * cells)
