"""Making a net deeper and wider without changing what it computes."""

import torch

from nets.models.base import Architecture
from nets.models.model import Model

_BRANCH_ENDS = (".second.", ".2.")  # the last layer of a residual block, in a board net and in an MLP


@torch.no_grad()
def grown(model: Model, architecture: Architecture, seed: int) -> Model:
    """New channels and blocks start at random, but nothing old listens to them until training finds them useful."""
    larger = Model.untrained(model.encoding, architecture, seed)
    given = dict(model.net.named_parameters())
    for name, weights in larger.net.named_parameters():
        if name not in given:
            if any(end in name for end in _BRANCH_ENDS):
                weights.zero_()
            continue
        old = given[name].cpu()
        if name == "summary.weight":  # reads the channels' means, then their maxima
            old, weights = old.unflatten(1, (2, -1)), weights.unflatten(1, (2, -1))
        weights[: len(old)] = 0
        weights[tuple(map(slice, old.shape))] = old
    return larger
