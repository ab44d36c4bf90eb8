"""The copy of the learner's net that a worker plays with."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from engines.interface import Expansion, States
from nets.checkpoint import Snapshot
from nets.encoding.recall import Recall
from nets.inference.choice import DTYPES
from nets.inference.device import choose_device
from nets.inference.evaluator import NetEvaluator
from nets.inference.valuation import Valuation
from nets.models.base import Architecture
from nets.models.model import Model
from nets.models.twin import TwinNet
from selfplay.experience.episodes import Episodes
from selfplay.experience.rewards import Rewards
from selfplay.methods.base import Job, Order
from selfplay.methods.parts.reinforcement import RewardedGames

MOST_PARALLEL_GAMES = 128


class PlayingNet:
    """An evaluator that follows the learner's snapshots, and counts its evaluations."""

    def __init__(self, job: Job, rng: np.random.Generator, cached: bool = True) -> None:
        self._job, self._engine, self._rng, self._cached = job, job.engine, rng, cached
        self._model: Model | None = None
        self._evaluators: list[NetEvaluator] = []  # of the whole net and, if it has twins, of its policy net

    def adopt(self, snapshot: Snapshot) -> None:
        self.valuation = Valuation.of(snapshot.description, self._engine)
        if self._model and self._model.architecture == Architecture(**snapshot.description["architecture"]):
            self._model.load_weights(snapshot)
            for evaluator in self._evaluators:
                evaluator.valuation = self.valuation
                evaluator.refresh()
            return
        model = self._model = Model.from_snapshot(snapshot, self._job.net_builder)
        device = choose_device(self._job.config.device)
        dtype = DTYPES[self._job.config.net.inference]
        models = [model, replace(model, net=model.net.policy)] if isinstance(model.net, TwinNet) else [model]
        self._evaluators = [
            NetEvaluator(one, self._engine, device, self._rng, dtype, self.valuation, self._cached) for one in models
        ]

    @property
    def recall(self) -> Recall:
        assert self._model and self._model.encoding.recall
        return self._model.encoding.recall

    def __call__(self, states: States, expansion: Expansion) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        return self._evaluators[0](states, expansion)

    def outcomes(self, states: States, expansion: Expansion) -> NDArray[np.float32]:
        return self._evaluators[0].outcomes(states, expansion)

    def net_values(self, states: States, expansion: Expansion) -> NDArray[np.float32]:
        return self._evaluators[0].net_values(states, expansion)

    def policy(self, states: States, expansion: Expansion) -> NDArray[np.float32]:
        return self._evaluators[-1](states, expansion)[0]

    def take_count(self) -> int:
        """The evaluations since the last call."""
        count = sum(evaluator.evaluations for evaluator in self._evaluators)
        for evaluator in self._evaluators:
            evaluator.evaluations = 0
        return count


class NetActor:
    """Plays by the policy alone: its best move or, with `sampling`, a draw from it."""

    def __init__(self, job: Job, rng: np.random.Generator, rewards: Rewards, sampling: bool = False) -> None:
        self._net, self._rng, self._sampling = PlayingNet(job, rng), rng, sampling
        self._games = RewardedGames(job, rewards, MOST_PARALLEL_GAMES, rng)

    def collect(self, order: Order) -> Episodes:
        self._net.adopt(order.snapshot)
        episodes = self._games.play(order.quota, self._preference, order.guidance.get("epsilon", 0.0))
        return replace(episodes, evaluations=self._net.take_count())

    def _preference(self, states: States, expansion: Expansion) -> NDArray[np.floating]:
        policy = self._net.policy(states, expansion)
        return np.log(policy) + self._rng.gumbel(size=len(policy)) if self._sampling else policy
