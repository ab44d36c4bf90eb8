"""A net in training: what every learner with a net needs, whatever its loss."""

import contextlib
import copy
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from engines.budget import raise_if_stopped
from engines.interface import States
from engines.storage import Arrays
from gdl.errors import GGPError
from nets.checkpoint import Snapshot, nested, section
from nets.encoding.encoder import Encoder
from nets.inference.device import denormals_flushed, send
from nets.inference.running import Wanted
from nets.kernels.pattern_runner import PatternRunner
from nets.models.base import Net, load_weights, weights_of
from nets.models.board_net import BoardNet
from nets.models.custom import CustomNet, own_module
from nets.models.growing import grown
from nets.models.model import Model
from nets.models.pattern_net import PatternNet
from nets.training.losses import LegalLogits
from nets.training.optimiser import Optimiser
from selfplay.config.methods import OptimiserSettings
from selfplay.config.section import settled
from selfplay.experience.episodes import Episodes, Positions
from selfplay.experience.samples import Sample, samples_of
from selfplay.methods.base import Learner, Task
from selfplay.methods.parts.extra_loss import ExtraLoss

Losses = dict[str, Tensor]


class BatchOutputs(NamedTuple):
    legal: LegalLogits
    values: Tensor  # [n, roles]: logits
    gains: Tensor  # [n, roles]
    ownership: tuple[Tensor, Tensor] | None  # logits of the final board as the net sees it, and that board
    extra: Losses  # the user's own term, if there is one


class Trainer:
    """Trains one net, and publishes a running average of it, which plays better than any single step's."""

    def __init__(self, task: Task, settings: OptimiserSettings) -> None:
        assert task.model
        self.encoding = task.model.encoding
        self._config, self._settings, self._rng = task.config, settings, task.rng
        self._device = torch.device(task.config.device)
        self._encoder = Encoder(self.encoding, task.engine)
        self._runner_of = cache(PatternRunner)
        self._extra_loss = task.extra_loss and ExtraLoss(settled(task.config.net.loss), task.extra_loss)
        self._take_up(task.model)

    @property
    def steps(self) -> int:
        return self._optimiser.steps

    def tensor(self, array: np.ndarray) -> Tensor:
        return send(array, self._device)

    def predict(self, batch: Positions, net: Net | None = None) -> BatchOutputs:
        """Each position is seen through a random symmetry; the outputs are in the positions' own terms."""
        counts = batch.counts.astype(np.int64)
        views = self._encoder.views(batch.choosing, self._rng)
        inputs = self._encoder.inputs(batch.states, batch.leads, views)
        wanted = Wanted(batch.offsets(), self._encoder.slots(counts, batch.moves, views))
        net, ownership, extra = net or self.net, None, {}
        if isinstance(net, PatternNet):
            logits, values, gains = self._runner_of(net).with_gradient(inputs, wanted)
        else:
            in_bf16 = self._config.net.precision == "bf16"
            with torch.autocast(self._device.type, torch.bfloat16) if in_bf16 else contextlib.nullcontext():
                if isinstance(net, BoardNet) and net.ownership is not None:
                    outputs, predicted = net.with_ownership(self.tensor(inputs))
                    finals = self._encoder.inputs(States(batch.endings), batch.leads, views)[:, : net.board_inputs]
                    prediction, ownership = outputs, (predicted.float(), self.tensor(finals))
                elif isinstance(net, CustomNet):
                    prediction, outputs = net.with_heads(self.tensor(inputs))
                else:
                    prediction = outputs = net(self.tensor(inputs))
                if self._extra_loss and net is self.net:
                    sample = Sample._make(part.to(self._device) for part in samples_of(batch, self._encoder, views))
                    extra["extra"] = self._extra_loss(own_module(net), outputs, sample)
            logits, values, gains = prediction
            places = wanted.positions() * logits.shape[1] + wanted.slots
            logits = logits.float().flatten().index_select(0, self.tensor(places))
        seats = self.tensor(self._encoder.seats(views)).long()
        legal = LegalLogits.of(logits, self.tensor(counts))
        return BatchOutputs(legal, values.float().gather(1, seats), gains.float().gather(1, seats), ownership, extra)

    @torch.no_grad()
    def playing_values(self, positions: Positions) -> np.ndarray:
        """[n, roles]: as the net that plays has them."""
        return self.predict(positions, self.average.net).values.sigmoid().cpu().numpy()

    def train(self, batches: Iterable[Losses], weights: Mapping[str, float]) -> dict[str, float]:
        """Take a step for each batch's losses, which are worked out as they are needed. Returns their means."""
        with denormals_flushed():
            means = _means(self._step(losses, weights) for losses in batches)
        finite = torch.stack([weights.isfinite().all() for weights in self.net.parameters()]).all()
        if not (all(map(math.isfinite, means.values())) and finite):
            raise GGPError(
                "The loss is no longer finite, so training stopped without saving this generation. "
                f"Run the same command with a lower --set {self._config.method}.learning_rate=RATE."
            )
        return means

    @torch.no_grad()
    def assess(self, batches: Iterable[Losses]) -> dict[str, float]:
        self.net.eval()
        means = _means(batches)
        self.net.train()
        return means

    def grow(self, blocks: int, channels: int) -> bool:
        """To at least this size. Returns whether the net was smaller."""
        now = self.average.architecture
        larger = replace(now, blocks=max(blocks, now.blocks), channels=max(channels, now.channels))
        if larger != now:
            self._take_up(grown(self.average, larger, int(self._rng.integers(2**63))))
        return larger != now

    def save(self) -> Arrays:
        return nested("weights", weights_of(self.net)) | nested("optimiser", self._optimiser.save())

    def restore(self, arrays: Arrays) -> None:
        load_weights(self.net, section(arrays, "weights"))
        self._optimiser.restore(section(arrays, "optimiser"))

    def _take_up(self, model: Model) -> None:
        settings = self._settings
        self.average = replace(model, net=model.net.to(self._device))
        self.net = copy.deepcopy(model.net).train()
        self._optimiser = Optimiser(
            self.net, settings.learning_rate, settings.weight_decay, settings.optimiser, settings.decay_steps
        )

    def _step(self, losses: Losses, weights: Mapping[str, float]) -> Losses:
        raise_if_stopped()
        self._optimiser.step(torch.stack([weights.get(name, 1.0) * loss for name, loss in losses.items()]).sum())
        # Early on the net changes fast, and a long average would only lag behind it.
        share = 1 / min(self._settings.averaging, 1 + self.steps / 10)
        with torch.no_grad():
            for average, trained in zip(self.average.net.parameters(), self.net.parameters(), strict=True):
                average.lerp_(trained, share)
            for average_buffer, buffer in zip(self.average.net.buffers(), self.net.buffers(), strict=True):
                average_buffer.copy_(buffer)
        return losses


class NetLearner(Learner):
    def __init__(self, task: Task, settings: OptimiserSettings) -> None:
        self._trainer, self._rng = Trainer(task, settings), task.rng

    def snapshot(self) -> Snapshot:
        return self._trainer.average.snapshot()

    def save(self) -> tuple[dict[str, Any], Arrays]:
        return {}, self._trainer.save()

    def restore(self, header: dict[str, Any], arrays: Arrays, episodes: Episodes) -> None:
        self._trainer.restore(arrays)


def in_batches(n: int, size: int) -> list[np.ndarray]:
    """The indices up to `n`, in batches of nearly equal size."""
    return np.array_split(np.arange(n), -(-n // size)) if n else []


def _means(batches: Iterable[Losses]) -> dict[str, float]:
    seen = defaultdict(list)
    for losses in batches:
        for name, loss in losses.items():
            seen[name].append(loss.detach())  # reading each at once would wait for a GPU
    return {name: torch.stack(values).mean().item() for name, values in seen.items()}
