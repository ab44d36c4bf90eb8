"""Positions as dense tensors in a net's own terms, for a user's loss or data loader."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from engines.interface import States
from nets.encoding.encoder import Encoder
from selfplay.experience.episodes import Positions


class Sample(NamedTuple):
    """One position or, with a first axis more, a batch. Roles stand in the order of the net's values."""

    inputs: Tensor  # [inputs]
    mask: Tensor  # [roles, logits]: the logits of each role's legal moves
    policy: Tensor  # [roles, logits]: the target
    values: Tensor  # [roles]: the target, from 0 to 1; NaN where there is none
    final: Tensor  # [inputs]: the state in which the game ended, through the same symmetry


def samples_of(positions: Positions, encoder: Encoder, views: NDArray[np.int64]) -> Sample:
    """Each position is seen through its view."""
    counts, seats = positions.counts.astype(np.int64), encoder.seats(views)
    rows, roles = np.divmod(np.arange(counts.size).repeat(counts.ravel()), counts.shape[1])
    places = rows, seats[rows, roles], encoder.slots(counts, positions.moves, views)
    shape = *counts.shape, encoder.encoding.logits
    mask, policy = np.zeros(shape, bool), np.zeros(shape, np.float32)
    mask[places], policy[places] = True, positions.policy
    inputs = encoder.inputs(positions.states, positions.leads, views)
    final = encoder.inputs(States(positions.endings), np.zeros_like(positions.leads), views)
    values = np.take_along_axis(positions.values, seats.argsort(axis=1), axis=1)
    return Sample(*map(torch.from_numpy, (inputs, mask, policy, values, final)))
