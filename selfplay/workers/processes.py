"""Workers as processes on this machine."""

import contextlib
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from multiprocessing import Pipe
from pathlib import Path

import numpy as np

from gdl.errors import GGPError
from selfplay.experience.episodes import Episodes
from selfplay.methods.base import Job, Order


class ProcessPool:
    def __init__(self, job: Job, seed: np.random.SeedSequence, workers: int, notify: Callable[[str], None]) -> None:
        self._job, self._seed, self._notify = job, seed, notify
        self._workers = [self._hire() for _ in range(workers)]

    def collect(self, order: Order) -> Iterator[Episodes]:
        share = pickle.dumps(replace(order, quota=-(-order.quota // len(self._workers))))
        for worker in self._workers:
            worker.send(share)
        return (self._result(number, share) for number in range(len(self._workers)))

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()

    def _hire(self) -> "_Worker":
        worker = _Worker()
        worker.send(pickle.dumps((self._job, self._seed.spawn(1)[0])))
        return worker

    def _result(self, number: int, order: bytes) -> Episodes:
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


class _Worker:
    """Started as a module, not by `multiprocessing`, which would run a user's unguarded script again."""

    def __init__(self) -> None:
        self._connection, theirs = Pipe()
        path = os.pathsep.join(filter(None, [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]))
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "selfplay.workers.child", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env={**os.environ, "PYTHONPATH": path, "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"},
                process_group=0,  # Ctrl-C reaches only the manager, which then stops its workers
            )

    def send(self, message: bytes) -> None:
        with contextlib.suppress(OSError):  # `receive` will find that the worker is dead
            self._connection.send_bytes(message)

    def receive(self) -> Episodes | None:
        try:
            reply: Episodes | Exception = self._connection.recv()
        except (EOFError, OSError):
            return None
        if isinstance(reply, Exception):
            raise reply
        return reply

    def stop(self) -> int:
        self._connection.close()
        self._process.kill()
        return self._process.wait()
