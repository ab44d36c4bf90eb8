"""What the manager asks of its workers, and the pool that has only the manager's own process."""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Protocol

import numpy as np

from selfplay.experience.episodes import Episodes
from selfplay.methods.base import Actor, Job, Order


class Pool(Protocol):
    def collect(self, order: Order) -> Iterator[Episodes]:
        """Have the order carried out. Workers may begin at once; read all the results before the next call."""

    def close(self) -> None: ...


class InlinePool:
    def __init__(self, job: Job, seed: np.random.SeedSequence) -> None:
        self._actor = job.actor(np.random.default_rng(seed))

    def collect(self, order: Order) -> Iterator[Episodes]:
        yield carry_out(self._actor, order)

    def close(self) -> None:
        pass


def carry_out(actor: Actor, order: Order) -> Episodes:
    started = time.process_time()
    episodes = actor.collect(order)
    return replace(episodes, seconds=time.process_time() - started)
