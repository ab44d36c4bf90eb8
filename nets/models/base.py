"""What every net takes and gives."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from engines.storage import Arrays


@dataclass(frozen=True)
class Architecture:
    blocks: int
    channels: int
    pooling: bool  # whether every second block of a board net also sees the mean of the whole board
    twin: bool = False  # two such nets: one for the policy, and one for the value
    builder: str | None = None  # the name of a user's own net, which then decides all else; only ever shown
    patterns: bool = False  # whether it is a pattern net, and not a residual one
    ownership: bool = False  # whether a board net also learns what each cell will hold when the game ends
    arguments: dict[str, Any] = field(default_factory=dict, hash=False)  # for the builder


class Prediction(NamedTuple):
    logits: Tensor  # [n, move slots]
    values: Tensor  # [n, roles]: logits of the expected goal, as a share of 100
    gains: Tensor  # [n, roles]: the change of lead in score that is to come, in units of the lead's spread


class Net(nn.Module):
    """Maps inputs [n, input size] to a Prediction. In ggp's own nets, what the value head reads first passes through
    the layer `features`, which does nothing, and is there for a user's hook."""

    # For each parameter with an axis that depends on the game: that axis, and the names along it.
    labels: dict[str, tuple[int, list[str]]]
    kept_when_new: tuple[str, ...] = ()  # those among them that could not learn if their new rows began at 0
    multiplications: int  # of one evaluation, roughly


def weights_of(net: Net) -> Arrays:
    return {name: tensor.cpu().numpy().copy() for name, tensor in net.state_dict().items()}


def load_weights(net: Net, arrays: Arrays) -> None:
    net.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})


def output_labels(name: str, labels: list[str]) -> dict[str, tuple[int, list[str]]]:
    return {f"{name}.weight": (0, labels), f"{name}.bias": (0, labels)}


def rectified(layer: nn.Linear | nn.Conv1d | nn.Conv2d | nn.Conv3d, gain: float = 1.0) -> nn.Module:
    """Initialise a layer for use before a ReLU. The nets have no normalisation, so a residual branch and each
    head start with a small `gain`: the untrained net is then close to shallow, and its policy to uniform."""
    nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
    layer.weight.data *= gain
    if layer.bias is not None:
        nn.init.zeros_(layer.bias)
    return layer


def linear(inputs: int, outputs: int, gain: float = 1.0) -> nn.Module:
    """A game may have no global inputs or no loose moves, and torch cannot initialise a layer without weights."""
    return rectified(nn.Linear(inputs, outputs), gain) if inputs and outputs else _Nothing(inputs, outputs)


class _Nothing(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.inputs, self.outputs = inputs, outputs

    def forward(self, inputs: Tensor) -> Tensor:
        return inputs.new_zeros((*inputs.shape[:-1], self.outputs))
