"""Tabular Q-learning. A move is updated once the opponents have replied, towards its role's best move then."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engines.jit import inner_kernel
from engines.storage import Arrays
from nets.checkpoint import Snapshot
from selfplay.config.methods import QLearningSettings
from selfplay.experience.episodes import Episodes
from selfplay.experience.returns import END, Transitions, transitions_of
from selfplay.experience.rewards import Rewards
from selfplay.lookup.index import ABSENT
from selfplay.lookup.q_table import QTable, QTableReader
from selfplay.methods.base import Job, Learner, Order, Plan, Task
from selfplay.methods.parts import reinforcement

MOST_PARALLEL_GAMES = 4096


def plan(task: Task) -> Plan:
    return reinforcement.plan(task, QLearningActor, QLearner(task, task.config.q_learning))


class QLearningActor:
    def __init__(self, job: Job, rng: np.random.Generator, rewards: Rewards) -> None:
        self._engine = job.engine
        self._games = reinforcement.RewardedGames(job, rewards, MOST_PARALLEL_GAMES, rng)

    def collect(self, order: Order) -> Episodes:
        reader = QTableReader(QTable.from_snapshot(order.snapshot), self._engine)
        episodes = self._games.play(order.quota, reader, order.guidance["epsilon"])
        return replace(episodes, evaluations=len(episodes.positions))


class QLearner(Learner):
    losses = ("q",)

    def __init__(self, task: Task, settings: QLearningSettings) -> None:
        self._settings, self._notify = settings, task.notify
        self._table = QTable.from_snapshot(task.resumed) if task.resumed else QTable.empty(task.engine)
        self._episodes = 0

    @property
    def guidance(self) -> Mapping[str, Any]:
        return {"epsilon": reinforcement.epsilon_after(self._settings, self._episodes)}

    def update(self, episodes: Episodes, generation: int) -> dict[str, float]:
        self._episodes += len(episodes.results)
        had_room = len(self._table.values) < self._settings.most_entries
        losses = self._sweep(episodes, self._settings.learning_rate, add=had_room)
        if had_room and len(self._table.values) >= self._settings.most_entries:
            self._notify(
                f"The table is full (q_learning.most_entries), and takes {self._table.index.rows.nbytes // 10**6} MB "
                "in every generation. A game this large needs a method with a net."
            )
        return losses

    def assess(self, episodes: Episodes) -> dict[str, float]:
        return self._sweep(episodes, 0.0, add=False)

    def snapshot(self) -> Snapshot:
        return self._table.snapshot()

    def save(self) -> tuple[dict[str, Any], Arrays]:
        return {"episodes": self._episodes}, {}

    def restore(self, header: dict[str, Any], arrays: Arrays, episodes: Episodes) -> None:
        self._episodes = header["episodes"]

    def _sweep(self, episodes: Episodes, rate: float, add: bool) -> dict[str, float]:
        positions, steps = episodes.positions, transitions_of(episodes)
        if not len(steps.items):
            return {}
        bounds = np.concatenate([[0], positions.counts.cumsum()])
        segments = steps.positions * positions.counts.shape[1] + steps.roles
        if add:
            rows, played = positions.rows.take(steps.positions, axis=0), positions.moves[steps.items]
            self._table.entries(rows, np.arange(len(played) + 1), played, add=True)
        offsets = bounds[:: positions.counts.shape[1]]
        entries, discount = self._table.entries(positions.rows, offsets, positions.moves), self._settings.discount
        error = _update_values(self._table.values, entries, bounds, segments, steps, rate, discount)
        return {"q": error / len(steps.items)}


@inner_kernel
def _update_values(
    values: NDArray[np.float32],
    entries: NDArray[np.int32],
    bounds: NDArray[np.int64],
    segments: NDArray[np.int64],
    steps: Transitions,
    rate: float,
    discount: float,
) -> float:
    """In the order of play. Returns the sum of the absolute errors."""
    total = 0.0
    for step in range(len(segments)):
        best = 0.0
        if steps.following[step] != END:
            segment, best = segments[steps.following[step]], -np.inf
            for entry in entries[bounds[segment] : bounds[segment + 1]]:
                best = max(best, 0.0 if entry == ABSENT else values[entry])
        entry = entries[steps.items[step]]
        error = steps.rewards[step] + discount * best - (0.0 if entry == ABSENT else values[entry])
        if entry != ABSENT:
            values[entry] += rate * error
        total += abs(error)
    return total
