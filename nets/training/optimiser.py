"""Muon (Jordan and others, 2024) for a net's residual blocks, and AdamW for the rest; or AdamW or SGD for all."""

import math
import re
from collections import defaultdict

import numpy as np
import torch
from torch import Tensor, nn

from engines.storage import Arrays
from nets.checkpoint import section

WARM_UP_STEPS = 50
LARGEST_GRADIENT = 5.0
MOMENTUM = 0.9

_HIDDEN = re.compile(r"(policy\.|value\.)?blocks\.")


class Optimiser:
    """torch's own Muon takes no convolutions, and works in bf16, which many CPUs can only emulate."""

    def __init__(
        self, net: nn.Module, learning_rate: float, weight_decay: float, kind: str = "muon", decay_steps: int = 10_000
    ) -> None:
        """The rate falls as 1 / sqrt(1 + steps / decay_steps), which needs no knowledge of the end."""
        self.steps = 0
        self._kind, self._decay_steps = kind, decay_steps
        self._net, self._learning_rate, self._weight_decay = net, learning_rate, weight_decay
        hidden = {
            name: p for name, p in net.named_parameters() if kind == "muon" and _HIDDEN.match(name) and p.dim() > 1
        }
        self._outer = {name: p for name, p in net.named_parameters() if name not in hidden}
        self._plain: torch.optim.Optimizer
        if kind == "sgd":
            self._plain = torch.optim.SGD(self._outer.values(), momentum=MOMENTUM, weight_decay=weight_decay)
        else:
            self._plain = torch.optim.AdamW(
                self._outer.values(), betas=(0.9, 0.99), weight_decay=weight_decay, fused=True
            )
        # Layers of one shape are stacked, and orthogonalised in one call.
        self._stacks: dict[str, list[nn.Parameter]] = defaultdict(list)
        for weights in hidden.values():
            self._stacks["x".join(map(str, weights.shape))].append(weights)
        self._momenta = {shape: torch.zeros_like(_stacked(layers)) for shape, layers in self._stacks.items()}

    def step(self, loss: Tensor) -> None:
        self._net.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self._net.parameters(), LARGEST_GRADIENT, foreach=True)
        self.steps += 1
        rate = self._learning_rate * min(1, self.steps / WARM_UP_STEPS) / math.sqrt(1 + self.steps / self._decay_steps)
        self._plain.param_groups[0]["lr"] = rate
        self._plain.step()
        for shape, layers in self._stacks.items():
            self._muon_step(layers, self._momenta[shape], rate)

    def save(self) -> Arrays:
        tensors = {f"momentum.{shape}": momentum for shape, momentum in self._momenta.items()}
        for name, weights in self._outer.items():
            tensors |= {f"{name}.{part}": value for part, value in self._plain.state.get(weights, {}).items()}
        return {
            f"steps.{self._kind}": np.array([self.steps]),
            **{name: tensor.cpu().numpy() for name, tensor in tensors.items()},
        }

    def restore(self, arrays: Arrays) -> None:
        """The state of another kind of optimiser is of no use, and this one then starts afresh."""
        if f"steps.{self._kind}" not in arrays:
            return
        self.steps = int(arrays[f"steps.{self._kind}"][0])
        for shape, momentum in self._momenta.items():
            momentum.copy_(torch.tensor(arrays[f"momentum.{shape}"]))
        for name, weights in self._outer.items():
            for part, array in section(arrays, name).items():
                value = torch.tensor(array, device=weights.device)
                # The fused step takes the moments to be laid out in memory as the weights are.
                self._plain.state[weights][part] = value if part == "step" else torch.empty_like(weights).copy_(value)

    @torch.no_grad()
    def _muon_step(self, layers: list[nn.Parameter], momentum: Tensor, rate: float) -> None:
        gradients = _stacked([weights.grad for weights in layers if weights.grad is not None])
        momentum.lerp_(gradients, 1 - MOMENTUM)
        # Scaled to the size of a typical AdamW step, so that the two can share a learning rate.
        size = 0.2 * math.sqrt(max(momentum.shape[1:]))
        for weights, direction in zip(layers, orthogonalised(gradients.lerp(momentum, MOMENTUM)), strict=True):
            weights.mul_(1 - rate * self._weight_decay).sub_(direction.view(weights.shape), alpha=rate * size)


def orthogonalised(matrices: Tensor) -> Tensor:
    """[n, rows, columns], with all singular values brought near 1 by a Newton-Schulz iteration."""
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = matrices @ matrices.mT
        matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), matrices, beta=3.4445)
    return matrices


def _stacked(layers: list[Tensor] | list[nn.Parameter]) -> Tensor:
    return torch.stack([layer.detach().flatten(1) for layer in layers])
