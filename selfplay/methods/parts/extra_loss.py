"""A loss term that a user adds with `net.loss`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn

from gdl.errors import GGPError
from selfplay.experience.samples import Sample


@dataclass(frozen=True)
class ExtraLoss:
    name: str
    function: Callable[..., Any]

    def __call__(self, module: nn.Module, outputs: Any, batch: Sample) -> Tensor:
        call = f"net.loss: {self.name}(module, outputs, batch)"
        try:
            loss = self.function(module, outputs, batch)
        except Exception as error:
            shapes = ", ".join(f"{name} {tuple(tensor.shape)}" for name, tensor in batch._asdict().items())
            raise GGPError(f"{call} failed: {type(error).__name__}: {error}. The batch has {shapes}.") from error
        if not isinstance(loss, Tensor) or loss.shape:
            found = f"one of shape {tuple(loss.shape)}" if isinstance(loss, Tensor) else f"a {type(loss).__name__}"
            raise GGPError(f"{call} must return a tensor of shape (), such as a mean over the batch, not {found}.")
        if not loss.isfinite():
            found = "NaN" if loss.isnan() else str(loss.item())
            raise GGPError(
                f"{call} must return a finite tensor of shape (), not {found}. This generation is not saved."
            )
        return loss.float()
