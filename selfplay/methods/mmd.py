"""Magnetic mirror descent (Sokota and others, 2023), for hidden games.

Plain policy gradients chase each other round an equilibrium. Here the policy is also pulled towards a *magnet*, the
average of its recent selves, which damps those circles and does not move their centre. An entropy bonus keeps rare
moves in play at first, and then fades. A policy gradient would hardly change a move that has become rare, however good
it is now. So each move's logit is pushed nearly as hard, as in neural replicator dynamics (Hennes and others, 2020).
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from nets.training.losses import LegalLogits, value_loss
from selfplay.config.section import settled
from selfplay.experience.episodes import Episodes, Positions
from selfplay.methods.base import Plan, Task
from selfplay.methods.parts.hidden_games import EXPLORATION, HiddenGames
from selfplay.methods.parts.trainer import Losses, NetLearner, in_batches

RARE, STEP = 0.05, 0.45  # a move that is played less often than RARE is pushed less, as its advantage is mostly noise
FADING_STEPS = 20  # the entropy bonus falls as the fourth root of time: any faster, and rare views are forgotten
LEAST_SPREAD = 0.02


def plan(task: Task) -> Plan:
    settings = task.config.mmd
    summary = {"episodes": f"{settings.games:,} a generation"}
    return Plan(MMDLearner(task), task.job(HiddenGames), settled(settings.games), settings.updates, summary)


class MMDLearner(NetLearner):
    """A position is a view. Its `policy` has the probability of the move that was played, and `gains` its advantage."""

    losses = ("policy", "value")

    def __init__(self, task: Task) -> None:
        super().__init__(task, task.config.mmd)
        self._settings, ends = task.config.mmd, task.survey.expansion[task.survey.expansion.over]
        goals = ends.outcomes[:, ends.players] / 100
        # Where random play always ends alike, the other endings are taken to be wins and losses.
        self._spread = spread if len(goals) and (spread := float(goals.std(axis=0).max())) > LEAST_SPREAD else 0.5

    @property
    def guidance(self) -> Mapping[str, Any]:
        return {"newest": replace(self._trainer.average, net=self._trainer.net).snapshot()}

    def update(self, episodes: Episodes, generation: int) -> dict[str, float]:
        return self._trainer.train(self._batches(episodes.positions), {"value": 0.125 / self._spread**2})

    def assess(self, episodes: Episodes) -> dict[str, float]:
        return self._trainer.assess(self._batches(episodes.positions))

    def _batches(self, positions: Positions) -> Iterator[Losses]:
        order, offsets = self._rng.permutation(len(positions)), positions.offsets()
        for batch in in_batches(len(positions), self._settings.batch_size):
            yield self._losses(positions.take(order[batch], offsets))

    def _losses(self, batch: Positions) -> Losses:
        outputs = self._trainer.predict(batch)
        log_policy = outputs.legal.log_policy()
        return {
            "policy": -(self._pushes(batch, outputs.legal) * log_policy).sum() / len(batch),
            "value": value_loss(outputs.values, self._trainer.tensor(batch.values)),
            **outputs.extra,
        }

    @torch.no_grad()
    def _pushes(self, batch: Positions, legal: LegalLogits) -> Tensor:
        """For each legal move."""
        tensor, log_policy, played = self._trainer.tensor, legal.log_policy(), np.flatnonzero(batch.policy)
        policy, counts = log_policy.exp(), legal.counts.flatten()
        log_magnet = self._trainer.predict(batch, self._trainer.average.net).legal.log_policy()
        entropy_weight = self._settings.entropy / (1 + self._trainer.steps / FADING_STEPS) ** 0.25
        advantages = -entropy_weight * log_policy - self._settings.magnet * (log_policy - log_magnet)
        # The played move stands in for all the times that it was not played, within reason if it has grown since.
        odds = torch.maximum(tensor(batch.policy[played].astype(np.float32)), policy[tensor(played)] / 2)
        advantages[tensor(played)] += tensor(batch.gains[batch.choosing] / np.float32(self._spread)) / odds
        advantages -= policy.new_zeros(len(counts)).index_add(0, legal.segments, policy * advantages)[legal.segments]
        shares = (1 - EXPLORATION) * policy + EXPLORATION / counts[legal.segments]
        return STEP * advantages * shares / (shares + RARE)
