"""The learner that trains a net to predict a search, on a window of recent positions."""

from dataclasses import replace
from typing import Any

import numpy as np

from engines.storage import Arrays
from gdl.errors import GGPError
from nets.checkpoint import Snapshot
from nets.inference.valuation import Valuation
from nets.training.losses import gain_loss, ownership_loss, policy_loss, value_loss
from selfplay.config.methods import ImitationSettings
from selfplay.config.section import settled
from selfplay.experience.episodes import Episodes, Positions
from selfplay.experience.replay import ReplayWindow
from selfplay.methods.base import Task
from selfplay.methods.parts.trainer import Losses, NetLearner, in_batches


class ImitationLearner(NetLearner):
    def __init__(
        self, task: Task, settings: ImitationSettings, score_utility: float = 0.0, ownership_weight: float = 0.0
    ) -> None:
        if settings.growth and task.net_builder:
            raise GGPError(f"{task.config.method}.growth: only ggp's own nets can grow. Remove it, or net.builder.")
        self._weights = {"policy": 1.0, "value": 1.0}
        if task.engine.has_score and settings.score_weight and not task.net_builder:  # an own net has no such output
            self._weights["score"] = settings.score_weight
        if task.model and task.model.architecture.ownership:
            self._weights["ownership"] = ownership_weight
        self.losses = tuple(self._weights)
        super().__init__(task, settings)
        self._settings, self._notify = settings, task.notify
        self._window = ReplayWindow(settled(settings.positions) // 2 + 1, settled(settings.window))
        self._score_utility, self._samples_owed = score_utility, 0.0

    @property
    def remembered(self) -> int:
        return len(self._window)

    def update(self, episodes: Episodes, generation: int) -> dict[str, float]:
        self._grow(generation)
        self._window.add(episodes.positions)
        return self._train(self._window, self._settings.replay_ratio * len(episodes.positions))

    def assess(self, episodes: Episodes) -> dict[str, float]:
        positions, offsets = episodes.positions, episodes.positions.offsets()
        batches = in_batches(len(positions), self._settings.batch_size)
        return self._trainer.assess(self._losses(positions.take(batch, offsets)) for batch in batches)

    def snapshot(self) -> Snapshot:
        snapshot = super().snapshot()
        return replace(snapshot, description=snapshot.description | self._valuation().described())

    def save(self) -> tuple[dict[str, Any], Arrays]:
        return {"seen": self._window.seen, "samples_owed": self._samples_owed}, self._trainer.save()

    def restore(self, header: dict[str, Any], arrays: Arrays, episodes: Episodes) -> None:
        self._trainer.restore(arrays)
        self._window.seen, self._samples_owed = header["seen"], header["samples_owed"]
        stored = len(episodes.positions)  # which may include some that never entered the window
        self._window.hold(episodes.positions.take(np.arange(max(0, stored - self._window.seen), stored)))

    def _valuation(self) -> Valuation:
        return Valuation(self._score_utility)

    def _grow(self, generation: int) -> None:
        for size in self._settings.growth:
            if size.generation <= generation and self._trainer.grow(size.blocks, size.channels):
                self._notify(f"The net has grown to {self._trainer.average.describe()}.")

    def _train(self, window: ReplayWindow, samples: float) -> dict[str, float]:
        size = self._settings.batch_size
        steps, self._samples_owed = divmod(self._samples_owed + samples, size)
        batches = (self._sample(window, size) for _ in range(int(steps)))
        return self._trainer.train(map(self._losses, batches), self._weights)

    def _sample(self, window: ReplayWindow, size: int) -> Positions:
        return window[self._rng.integers(len(window), size=size)]

    def _losses(self, batch: Positions) -> Losses:
        tensor, outputs = self._trainer.tensor, self._trainer.predict(batch)
        losses = {
            "policy": policy_loss(outputs.legal, tensor(batch.policy).float()),
            "value": value_loss(outputs.values, tensor(batch.values)),
        }
        if "score" in self.losses:
            losses["score"] = gain_loss(outputs.gains, tensor(batch.gains) / self._trainer.encoding.lead_spread)
        if "ownership" in self.losses and outputs.ownership:
            losses["ownership"] = ownership_loss(*outputs.ownership, cells=len(self._trainer.encoding.mask))
        return losses | outputs.extra
