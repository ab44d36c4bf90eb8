"""Training the net on a window of recent positions."""

import copy
import math
from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from engines.interface import Engine
from engines.storage import Arrays
from gdl.errors import GGPError
from nets.checkpoint import Snapshot, nested, section
from nets.encoding.encoder import Encoder
from nets.models.model import Model
from nets.training.losses import policy_loss, score_loss, value_loss
from nets.training.optimiser import Optimiser
from selfplay.config.schema import AlphaZeroSettings, settled
from selfplay.experience.episodes import Episodes, Positions
from selfplay.experience.replay import ReplayWindow


class NetLearner:
    """Trains one net, and publishes a running average of it, which plays better than any single step's."""

    def __init__(
        self,
        model: Model,
        engine: Engine,
        settings: AlphaZeroSettings,
        device: torch.device,
        precision: str,
        rng: np.random.Generator,
    ) -> None:
        self._settings, self._device, self._precision, self._rng = settings, device, precision, rng
        self._average = replace(model, net=model.net.to(device).requires_grad_(False))
        self._net = copy.deepcopy(model.net).requires_grad_(True)
        self._optimiser = Optimiser(self._net, settings.learning_rate, settings.weight_decay)
        self._encoder = Encoder(model.encoding, engine)
        self._weights = {"policy": 1.0, "value": 1.0} | ({"score": settings.score_weight} if engine.has_score else {})
        self.losses = tuple(self._weights)
        self._window = ReplayWindow(settled(settings.positions) // 2, settled(settings.window))
        self._samples_owed = 0.0

    @property
    def remembered(self) -> int:
        return len(self._window)

    def update(self, episodes: Episodes) -> dict[str, float]:
        self._window.add(episodes.positions)
        self._samples_owed += self._settings.replay_ratio * len(episodes.positions)
        steps, self._samples_owed = divmod(self._samples_owed, self._settings.batch_size)
        means: dict[str, float] = defaultdict(float)
        for _ in range(int(steps)):
            for name, loss in self._step(self._window.sample(self._settings.batch_size, self._rng)).items():
                means[name] += loss / steps
        if not (all(map(math.isfinite, means.values())) and all(p.isfinite().all() for p in self._net.parameters())):
            raise GGPError(
                "The loss is no longer finite, so training stopped without saving this generation. "
                "Run the same command with a lower --set alphazero.learning_rate=RATE."
            )
        return dict(means)

    def snapshot(self) -> Snapshot:
        return self._average.snapshot()

    def save(self) -> tuple[dict[str, Any], Arrays]:
        weights = {name: tensor.cpu().numpy() for name, tensor in self._net.state_dict().items()}
        header = {"seen": self._window.seen, "samples_owed": self._samples_owed}
        return header, nested("weights", weights) | nested("optimiser", self._optimiser.save())

    def restore(self, header: dict[str, Any], arrays: Arrays, episodes: Episodes) -> None:
        self._net.load_state_dict({name: torch.tensor(array) for name, array in section(arrays, "weights").items()})
        self._optimiser.restore(section(arrays, "optimiser"))
        self._window.seen, self._samples_owed = header["seen"], header["samples_owed"]
        self._window.hold(episodes.positions)

    def _step(self, batch: Positions) -> dict[str, float]:
        losses = self._losses(batch)
        self._optimiser.step(torch.stack([self._weights[name] * loss for name, loss in losses.items()]).sum())
        # Early on the net changes fast, and a long average would only lag behind it.
        share = 1 / min(self._settings.averaging, 1 + self._optimiser.steps / 10)
        with torch.no_grad():
            for average, weights in zip(self._average.net.parameters(), self._net.parameters(), strict=True):
                average.lerp_(weights, share)
        return {name: loss.item() for name, loss in losses.items()}

    def _losses(self, batch: Positions) -> dict[str, torch.Tensor]:
        def tensor(array: np.ndarray) -> torch.Tensor:
            return torch.from_numpy(array).to(self._device)

        counts = batch.counts.astype(np.int64)
        views = self._encoder.views(counts, self._rng)
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._precision == "bf16"):
            logits, values, scores = self._net(tensor(self._encoder.inputs(batch.states, views)))
        slots, seats = (
            tensor(self._encoder.slots(counts, batch.moves, views)),
            tensor(self._encoder.seats(views)).long(),
        )
        losses = {
            "policy": policy_loss(logits.float(), tensor(counts), slots, tensor(batch.policy).float()),
            "value": value_loss(values.float().gather(1, seats), tensor(batch.values)),
        }
        if "score" in self._weights:
            encoding = self._encoder.encoding
            standardised = (tensor(batch.scores) - encoding.score_centre) / encoding.score_spread
            losses["score"] = score_loss(scores.float().gather(1, seats), standardised)
        return losses
