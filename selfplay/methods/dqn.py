"""DQN: Q-learning with a net in place of the table, a replay window and a target net.

A move's logit is its value, scaled, and the value head learns the result. So a generation is an ordinary net, which
plays greedily with `sims=0`, and can also guide a search.
"""

import copy
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from engines.storage import Arrays
from nets.checkpoint import nested, section
from nets.models.base import load_weights, weights_of
from nets.training.losses import value_loss
from selfplay.config.methods import DQNSettings
from selfplay.experience.episodes import Episodes, Positions
from selfplay.experience.replay import ReplayWindow
from selfplay.experience.returns import END, transitions_of
from selfplay.methods.base import Plan, Task
from selfplay.methods.parts import reinforcement
from selfplay.methods.parts.playing_net import NetActor
from selfplay.methods.parts.trainer import Losses, NetLearner, in_batches

LOGITS_FOR_A_WIN = 4.0


def plan(task: Task) -> Plan:
    return reinforcement.plan(task, NetActor, DQNLearner(task, task.config.dqn))


class DQNLearner(NetLearner):
    losses = ("q", "value")

    def __init__(self, task: Task, settings: DQNSettings) -> None:
        super().__init__(task, settings)
        self._settings = settings
        self._target = copy.deepcopy(self._trainer.net).eval()
        self._scale = LOGITS_FOR_A_WIN / max(abs(settings.rewards.win), abs(settings.rewards.loss), 1)
        # A transition stands at the same index in both.
        self._befores, self._afters = (ReplayWindow(settings.window, settings.window) for _ in range(2))
        self._episodes, self._samples_owed = 0, 0.0

    @property
    def remembered(self) -> int:
        return len(self._befores)

    @property
    def guidance(self) -> Mapping[str, Any]:
        return {"epsilon": reinforcement.epsilon_after(self._settings, self._episodes)}

    def update(self, episodes: Episodes, generation: int) -> dict[str, float]:
        self._episodes += len(episodes.results)
        added = self._remember(episodes)
        steps, self._samples_owed = divmod(
            self._samples_owed + self._settings.replay_ratio * added, self._settings.batch_size
        )
        return self._trainer.train(self._batches(int(steps)), {})

    def assess(self, episodes: Episodes) -> dict[str, float]:
        befores, afters = _pairs(episodes)
        batches = in_batches(len(befores), self._settings.batch_size)
        return self._trainer.assess(self._losses(befores.take(batch), afters.take(batch)) for batch in batches)

    def save(self) -> tuple[dict[str, Any], Arrays]:
        header = {"episodes": self._episodes, "samples_owed": self._samples_owed}
        return header, self._trainer.save() | nested("target", weights_of(self._target))

    def restore(self, header: dict[str, Any], arrays: Arrays, episodes: Episodes) -> None:
        self._trainer.restore(arrays)
        load_weights(self._target, section(arrays, "target"))
        self._episodes, self._samples_owed = header["episodes"], header["samples_owed"]
        self._remember(episodes)

    def _remember(self, episodes: Episodes) -> int:
        befores, afters = _pairs(episodes)
        self._befores.add(befores)
        self._afters.add(afters)
        return len(befores)

    def _batches(self, steps: int) -> Iterator[Losses]:
        for _ in range(steps):
            if self._trainer.steps % self._settings.target_steps == 0:
                self._target.load_state_dict(self._trainer.net.state_dict())
            batch = self._rng.integers(len(self._befores), size=self._settings.batch_size)
            yield self._losses(self._befores[batch], self._afters[batch])

    def _losses(self, befores: Positions, afters: Positions) -> Losses:
        tensor = self._trainer.tensor
        with torch.no_grad():
            legal, open_to = self._trainer.predict(afters, self._target).legal, tensor(np.flatnonzero(afters.policy))
            owners = legal.segments[open_to] // afters.counts.shape[1]
            best = legal.logits.new_zeros(len(afters)).scatter_reduce(
                0, owners, legal.logits[open_to], "amax", include_self=False
            )
            targets = self._scale * tensor(befores.gains)[:, 0] + self._settings.discount * best
        outputs = self._trainer.predict(befores)
        played = tensor(np.flatnonzero(befores.policy))  # indices, as a mask would wait for a GPU
        return {
            "q": functional.smooth_l1_loss(outputs.legal.logits.index_select(0, played), targets),
            "value": value_loss(outputs.values, tensor(befores.values)),
            **outputs.extra,
        }


def _pairs(episodes: Episodes) -> tuple[Positions, Positions]:
    """Before each transition, with its move marked and its reward; and after it, with its role's moves marked."""
    steps = transitions_of(episodes)
    befores = episodes.positions.take(steps.positions)
    afters = episodes.positions.take(steps.positions[steps.following])
    played = befores.policy * _of_role(befores, steps.roles)
    rewards = np.broadcast_to(steps.rewards[:, None], befores.gains.shape)
    open_to = _of_role(afters, np.where(steps.following == END, -1, steps.roles))
    return replace(befores, policy=played, gains=rewards), replace(afters, policy=open_to)


def _of_role(positions: Positions, roles: NDArray[np.int64]) -> NDArray[np.float16]:
    """Along the legal moves: 1 for those of each position's role."""
    chosen = roles[:, None] == np.arange(positions.counts.shape[1])
    return np.repeat(chosen.ravel(), positions.counts.ravel()).astype(np.float16)
