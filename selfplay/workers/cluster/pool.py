"""Handing rounds of games out to workers that differ in speed."""

import contextlib
import pickle
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from queue import Empty, SimpleQueue

import numpy as np
import ray

from engines.budget import raise_if_stopped
from gdl.errors import GGPError, Notify
from gdl.processes.stalls import LOOK_SECONDS
from selfplay.config.schema import Config
from selfplay.experience.episodes import Episodes
from selfplay.methods.base import Job, Order
from selfplay.workers.cluster.group import WorkerGroup

PIECES = 2  # of a round, for each worker
PAUSE_SECONDS = 0.02  # the longest that a new order goes unnoticed
CLOSING_SECONDS = 2
QUIET_SECONDS = 15  # without a worker, before that is said


class RayPool:
    """Whoever is free is given another piece, until a round's worth has come back. So no round waits for any one
    worker, and no work is wasted: a piece that comes late counts towards the next round.

    A thread does this, as the manager's own is busy learning.
    """

    def __init__(
        self, job: Job, seed: np.random.SeedSequence, asked: Config, notify: Notify, out_of_time: Callable[[], bool]
    ) -> None:
        self._notify, self._out_of_time = notify, out_of_time
        self._orders: SimpleQueue[Order] = SimpleQueue()
        self._news: SimpleQueue[list[Episodes] | str | Exception] = SimpleQueue()
        self._group = WorkerGroup(job, seed, asked, self._news.put)
        self._pieces: deque[tuple[float, Episodes]] = deque()
        self._looked, self._waited = 0.0, 0  # the latter in looks
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def collect(self, order: Order) -> Iterator[Episodes]:
        self._orders.put(order)
        return self._round()

    def close(self) -> None:
        self._closing.set()
        self._thread.join(CLOSING_SECONDS)

    def _round(self) -> Iterator[Episodes]:
        while not isinstance(news := self._next_news(), list):
            if isinstance(news, Exception):
                raise news
            self._notify(news)
        yield from news

    def _next_news(self) -> list[Episodes] | str | Exception:
        while True:
            with contextlib.suppress(Empty):
                return self._news.get(timeout=LOOK_SECONDS)
            raise_if_stopped()

    def _serve(self) -> None:
        try:
            while not self._closing.is_set():
                self._look_around()
                try:
                    order = self._orders.get(timeout=PAUSE_SECONDS)
                except Empty:
                    continue
                self._news.put(self._play(order))
        except Exception as error:
            self._news.put(error)
        finally:
            self._group.close()

    def _play(self, order: Order) -> list[Episodes]:
        stored = ray.put(pickle.dumps(order))  # Ray sends it to each node once
        parts, missing = [], 1.0
        while missing > 1e-9 and not self._closing.is_set():
            if self._pieces:
                share, episodes = self._pieces.popleft()
                parts.append(episodes)
                missing -= share
                continue
            self._look_around()
            if not (ready := [worker for worker in self._group.workers if worker.started]):
                self._wait_for_workers()
                continue
            self._waited = 0
            quota = -(-order.quota // (PIECES * len(ready)))
            for worker in (worker for worker in ready if worker.task is None):
                worker.give(stored, quota, quota / order.quota)
            self._pieces += self._group.finished(LOOK_SECONDS)
        return parts

    def _look_around(self) -> None:
        if time.monotonic() >= self._looked + LOOK_SECONDS:
            self._group.look_for_stalls()
            self._group.follow_the_cluster()
            self._looked = time.monotonic()

    def _wait_for_workers(self) -> None:
        self._waited += 1
        if self._waited == QUIET_SECONDS / LOOK_SECONDS:
            self._news.put("Waiting for a worker: no node of the Ray cluster has started one on a free core.")
        if self._out_of_time():
            raise GGPError("The time ran out while the Ray cluster had no worker. `ray status` shows its nodes.")
        self._closing.wait(LOOK_SECONDS)
