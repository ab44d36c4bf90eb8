"""Self-play workers as processes on this machine."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from gdl.errors import GGPError
from selfplay.experience.episodes import Episodes
from selfplay.methods.base import Job, Order
from selfplay.workers.pool import worker_for
from selfplay.workers.remote import Remote


class ProcessPool:
    def __init__(self, job: Job, seed: np.random.SeedSequence, workers: int, notify: Callable[[str], None]) -> None:
        self._job, self._seed, self._notify = job, seed, notify
        self._workers = [self._hire() for _ in range(workers)]

    def collect(self, order: Order) -> Iterator[Episodes]:
        share = replace(order, quota=-(-order.quota // len(self._workers)))
        for worker in self._workers:
            worker.send(share)
        return (self._result(number, share) for number in range(len(self._workers)))

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()

    def _hire(self) -> Remote:
        return Remote(partial(worker_for, self._job, self._seed.spawn(1)[0]))

    def _result(self, number: int, order: Order) -> Episodes:
        if (episodes := self._workers[number].receive()) is not None:
            return episodes
        self._notify(f"Self-play worker {number + 1} died (status {self._workers[number].stop()}), and is replaced.")
        replacement = self._workers[number] = self._hire()
        replacement.send(order)
        if (episodes := replacement.receive()) is None:
            raise GGPError(
                f"A self-play worker and its replacement both died (status {replacement.stop()}). "
                "If memory is short, use fewer --workers."
            )
        return episodes
