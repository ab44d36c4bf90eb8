"""Self-play workers as processes on this machine."""

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from engines.budget import raise_if_stopped
from gdl.errors import GGPError, Notify
from gdl.processes.remote import RemoteFunction
from selfplay.experience.episodes import Episodes
from selfplay.methods.base import Job, Order
from selfplay.workers.pool import MOST_FAILURES, watched_worker_for

NICENESS = 3  # workers yield to the learner, which they all wait for, and use whatever time it leaves


class ProcessPool:
    """Each worker has an equal share of each order, so that the games do not depend on timing."""

    def __init__(self, job: Job, seed: np.random.SeedSequence, workers: int, notify: Notify) -> None:
        self._job, self._seed, self._notify = job, seed, notify
        self._workers = [self._start_worker() for _ in range(workers)]

    def collect(self, order: Order) -> Iterator[Episodes]:
        share = replace(order, quota=-(-order.quota // len(self._workers)))
        for worker in self._workers:
            worker.send(share)
        return (self._result(number, share) for number in range(len(self._workers)))

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()

    def _start_worker(self) -> RemoteFunction:
        make = partial(_yielding_worker_for, self._job, self._seed.spawn(1)[0])
        return RemoteFunction(make, self._job.config.stall_seconds)

    def _result(self, number: int, order: Order) -> Episodes:
        failures = 0
        while (episodes := self._workers[number].receive(raise_if_stopped)) is None:
            failure, failures = self._workers[number].stop(), failures + 1
            if failures == MOST_FAILURES:
                advice = "If memory is short, use fewer --workers."
                if failure.startswith("stalled"):
                    advice = "If your own player or net has to wait for something, raise stall_seconds."
                raise GGPError(f"{failures} self-play workers in a row failed; the last {failure}. {advice}")
            self._notify(f"Self-play worker {number + 1} {failure}, and is replaced.")
            self._workers[number] = self._start_worker()
            self._workers[number].send(order)
        return episodes


def _yielding_worker_for(job: Job, seed: np.random.SeedSequence) -> Callable[[Order], Episodes]:
    with contextlib.suppress(OSError):
        os.nice(NICENESS)
    return watched_worker_for(job, seed)
