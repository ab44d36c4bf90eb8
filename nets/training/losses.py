"""How far a net's predictions are from their targets; each loss is a mean over the batch."""

import torch
from torch import Tensor
from torch.nn import functional


def policy_loss(logits: Tensor, counts: Tensor, slots: Tensor, targets: Tensor) -> Tensor:
    """The cross-entropy over each role's legal moves. Illegal moves take no part, so nothing is masked.

    `slots` and `targets` list the legal moves by position and then by role; `counts` [n, roles] says how many.
    """
    segments = torch.repeat_interleave(counts.flatten(), output_size=len(slots))
    legal = logits.flatten().index_select(0, segments // counts.shape[1] * logits.shape[1] + slots)
    zeros = legal.new_zeros(counts.numel())
    shifted = legal - zeros.scatter_reduce(0, segments, legal.detach(), "amax", include_self=False)[segments]
    log_totals = zeros.index_add(0, segments, shifted.exp()).log()
    return (targets * (log_totals.index_select(0, segments) - shifted)).sum() / len(logits)


def value_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """The cross-entropy of values from 0 to 1, summed over the roles."""
    return functional.binary_cross_entropy_with_logits(logits, targets, reduction="sum") / len(logits)


def score_loss(predictions: Tensor, targets: Tensor) -> Tensor:
    return functional.smooth_l1_loss(predictions, targets, reduction="sum") / len(predictions)
