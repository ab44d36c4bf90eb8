"""What the manager asks of its workers, and the pool that has only the manager's own process."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from nets.checkpoint import Snapshot
from selfplay.experience.episodes import Episodes
from selfplay.methods.base import Actor, Job


@dataclass(frozen=True)
class Order:
    """Plain values, never paths: a worker need not share the manager's files."""

    snapshot: Snapshot
    quota: int


class Pool(Protocol):
    def collect(self, snapshot: Snapshot, quota: int) -> Iterator[Episodes]:
        """Have `quota` positions played. Workers may begin at once; read all the results before the next call."""

    def close(self) -> None: ...


class InlinePool:
    def __init__(self, job: Job, seed: np.random.SeedSequence) -> None:
        self._actor = job.actor(np.random.default_rng(seed))

    def collect(self, snapshot: Snapshot, quota: int) -> Iterator[Episodes]:
        yield carry_out(self._actor, Order(snapshot, quota))

    def close(self) -> None:
        pass


def carry_out(actor: Actor, order: Order) -> Episodes:
    started = time.process_time()
    episodes = actor.collect(order.snapshot, order.quota)
    return replace(episodes, seconds=time.process_time() - started)
