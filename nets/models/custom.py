"""A user's own net."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import Any, cast

import torch
from torch import Tensor, nn

from gdl.errors import GGPError
from nets.encoding.layout import Encoding
from nets.models.base import Architecture, Net, Prediction


@dataclass(frozen=True)
class NetShape:
    """What a net builder is given. It returns a module that maps [n, inputs] to ([n, logits], [n, roles]).

    The second output holds the logits of each role's expected goal, as a share of 100. Any further outputs are
    extra heads, for the loss that `net.loss` names.
    """

    inputs: int  # for each cell its `input_planes`, then the inputs that are not on the board
    logits: int  # for each cell its `move_planes`, then the moves that name no cell
    roles: int
    board: tuple[int, ...]  # empty where there is none; cells are in row-major order
    input_planes: int
    move_planes: int

    def split(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """The planes [n, input_planes, *board], and the other inputs [n, k]."""
        on_board = math.prod(self.board) * self.input_planes
        planes = inputs[:, :on_board].reshape(len(inputs), *self.board, self.input_planes)
        return planes.movedim(-1, 1), inputs[:, on_board:]


class CustomNet(Net):
    def __init__(self, encoding: Encoding, builder: Callable[..., Any], architecture: Architecture) -> None:
        super().__init__()
        name, cells, logits, roles = architecture.builder, len(encoding.mask), encoding.logits, len(encoding.roles)
        planes = len(encoding.input_planes), len(encoding.move_planes)
        shape = NetShape(encoding.input_size, logits, roles, tuple(encoding.shape), *planes)
        try:
            self.body = builder(shape, **copy.deepcopy(architecture.arguments))
        except TypeError as error:
            raise GGPError(f"{name} could not be made from a NetShape and net.arguments: {error}") from error
        if not isinstance(self.body, nn.Module) or not list(self.body.parameters()):
            raise GGPError(f"The net builder {name} must return a torch.nn.Module with weights.")
        try:
            with torch.no_grad():
                outputs = list(islice(self.body.eval()(torch.zeros(3, encoding.input_size)), 2))
                found = [tuple(output.shape) for output in outputs]
        except Exception as error:
            raise GGPError(f"{name} fails on inputs of shape (3, {encoding.input_size}): {error}") from error
        if found != (wanted := [(3, logits), (3, roles)]):
            raise GGPError(f"For 3 positions, {name} must return logits and values of shapes {wanted}, not {found}.")
        self.labels = {}
        # A weight of a convolution is used once for each cell.
        self.multiplications = sum(w.numel() * (max(1, cells) if w.dim() > 2 else 1) for w in self.parameters())

    def forward(self, inputs: Tensor) -> Prediction:
        return self.with_heads(inputs)[0]

    def with_heads(self, inputs: Tensor) -> tuple[Prediction, Any]:
        """Also all that the user's module returns, which may go on after the logits and the values."""
        logits, values, *_ = outputs = self.body(inputs)
        return Prediction(logits, values, torch.zeros_like(values)), outputs


def own_module(net: Net) -> nn.Module:
    """The module that a user's builder made, or else the net itself."""
    return cast(nn.Module, net.body) if isinstance(net, CustomNet) else net
