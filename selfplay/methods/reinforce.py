"""REINFORCE: the policy plays by its own odds, and each move is made likelier by how much better than usual it did.

The net's score head learns the usual return, as a baseline, and its value head the result, so it can guide a search.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from nets.training.losses import gain_loss, value_loss
from selfplay.config.methods import ReinforceSettings
from selfplay.experience.episodes import Episodes, Positions
from selfplay.experience.returns import discounted, transitions_of
from selfplay.methods.base import Plan, Task
from selfplay.methods.parts import reinforcement
from selfplay.methods.parts.playing_net import NetActor
from selfplay.methods.parts.trainer import Losses, NetLearner, in_batches


def plan(task: Task) -> Plan:
    return reinforcement.plan(task, partial(NetActor, sampling=True), GradientLearner(task, task.config.reinforce))


class GradientLearner(NetLearner):
    losses = ("policy", "value", "baseline")

    def __init__(self, task: Task, settings: ReinforceSettings) -> None:
        super().__init__(task, settings)
        self._settings = settings
        self._scale = 1 / max(abs(settings.rewards.win), abs(settings.rewards.loss), 1)

    def update(self, episodes: Episodes, generation: int) -> dict[str, float]:
        return self._trainer.train(self._batches(episodes), {})

    def assess(self, episodes: Episodes) -> dict[str, float]:
        return self._trainer.assess(self._batches(episodes))

    def _batches(self, episodes: Episodes) -> Iterator[Losses]:
        """Each position once, in random order. Its gains become the returns of the roles that chose there."""
        steps, returns = transitions_of(episodes), np.full_like(episodes.positions.gains, np.nan)
        returns[steps.positions, steps.roles] = discounted(steps.rewards, steps.following, self._settings.discount)
        positions = replace(episodes.positions, gains=returns * np.float32(self._scale))
        order, offsets = self._rng.permutation(len(positions)), positions.offsets()
        for batch in in_batches(len(positions), self._settings.batch_size):
            yield self._losses(positions.take(order[batch], offsets))

    def _losses(self, batch: Positions) -> Losses:
        tensor, outputs = self._trainer.tensor, self._trainer.predict(batch)
        # Indices, as a mask would wait for a GPU.
        chose = ~np.isnan(batch.gains).ravel()
        choosers, played = tensor(np.flatnonzero(chose)), tensor(np.flatnonzero(batch.policy))
        offered = tensor(np.flatnonzero(chose.repeat(batch.counts.ravel())))
        returns, baselines = tensor(batch.gains.ravel()[chose]), outputs.gains.flatten().index_select(0, choosers)
        advantages = returns - baselines.detach()
        advantages = advantages / (advantages.square().mean().sqrt() + 1e-3)
        log_policy = outputs.legal.log_policy()
        entropy = -(log_policy.exp() * log_policy).index_select(0, offered).sum() / len(advantages)
        return {
            "policy": -torch.mean(advantages * log_policy.index_select(0, played)) - self._settings.entropy * entropy,
            "value": value_loss(outputs.values, tensor(batch.values)),
            "baseline": gain_loss(baselines, returns),
            **outputs.extra,
        }
