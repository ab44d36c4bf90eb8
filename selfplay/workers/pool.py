"""What the manager asks of its workers, and the pool that has only the manager's own process."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace
from typing import Protocol

import numpy as np

from engines.circuit.engine import CompiledEngine, circuit_of
from engines.interface import Expansion, States
from gdl.processes.stalls import expect_progress_within
from nets.inference.memory import keep_freed_memory
from selfplay.experience.episodes import Episodes
from selfplay.methods.base import Job, Order

MOST_FAILURES = 3  # of workers in a row, before their fault is taken to be no accident


class Pool(Protocol):
    def collect(self, order: Order) -> Iterator[Episodes]:
        """Have the order carried out. Workers may begin at once; read all the results before the next call."""

    def close(self) -> None: ...


class InlinePool:
    def __init__(self, job: Job, seed: np.random.SeedSequence) -> None:
        self._carry_out = worker_for(job, seed)

    def collect(self, order: Order) -> Iterator[Episodes]:
        yield self._carry_out(order)

    def close(self) -> None:
        pass


class TwoActors:
    """Each plays half of an order in a thread of its own, so that one searches while the other waits for the GPU."""

    def __init__(self, job: Job, rng: np.random.Generator) -> None:
        self._actors = [job.actor(own) for own in rng.spawn(2)]

    def collect(self, order: Order) -> Episodes:
        half = replace(order, quota=-(-order.quota // 2))
        with ThreadPoolExecutor(2) as threads:
            parts = [threads.submit(copy_context().run, actor.collect, half) for actor in self._actors]
            return Episodes.concatenate([part.result() for part in parts])


def worker_for(job: Job, seed: np.random.SeedSequence) -> Callable[[Order], Episodes]:
    keep_freed_memory()
    rng = np.random.default_rng(seed)
    # A user's own player may not be safe in two threads, and torch's mps is not.
    overlapping = job.config.device.startswith("cuda") and job.opponent is None and job.config.method != "q_learning"
    actor = TwoActors(job, rng) if overlapping else job.actor(rng)

    def carry_out(order: Order) -> Episodes:
        started = time.process_time()
        return replace(actor.collect(order), seconds=time.process_time() - started)

    return carry_out


class WatchedEngine(CompiledEngine):
    """A worker that still asks about states is making progress."""

    def expand(self, states: States) -> Expansion:
        expect_progress_within()
        return super().expand(states)


def watched_worker_for(job: Job, seed: np.random.SeedSequence) -> Callable[[Order], Episodes]:
    """For a process of its own, which is ended if it gets into an endless loop."""
    expect_progress_within()
    return worker_for(replace(job, engine=WatchedEngine(circuit_of(job.engine))), seed)
