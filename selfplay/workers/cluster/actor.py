"""What runs on a node."""

import pickle
import threading
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from nets.checkpoint import Snapshot
from selfplay.config.resolving import for_another_machine
from selfplay.experience.episodes import Episodes
from selfplay.methods.base import Job, Order
from selfplay.workers.pool import watched_worker_for


class Worker:
    """Values travel pickled: Ray would hand arrays over read-only, and numba would compile anew for those."""

    def __init__(self, job: bytes, seed: np.random.SeedSequence, device: str, arithmetic: str) -> None:
        self._job, self._seed, self._device, self._arithmetic = job, seed, device, arithmetic
        self._carry_out: Callable[[Order], Episodes] | None = None
        self._clock = time.CLOCK_PROCESS_CPUTIME_ID

    def play(self, order: bytes, quota: int) -> bytes:
        if hasattr(time, "pthread_getcpuclockid"):  # Ray's own threads keep the process's clock going
            self._clock = time.pthread_getcpuclockid(threading.get_ident())
        piece = replace(pickle.loads(order), quota=quota)
        if self._carry_out is None:
            self._carry_out = watched_worker_for(self._own_job(piece.snapshot), self._seed)
        return pickle.dumps(self._carry_out(piece))

    def processor_seconds(self) -> float:
        """Answered by a second thread, while the first plays."""
        return time.clock_gettime(self._clock)

    def _own_job(self, snapshot: Snapshot) -> Job:
        job: Job = pickle.loads(self._job)
        model = None
        if snapshot.kind == "net":  # a table needs no torch, which takes seconds to import
            from nets.models.model import Model

            model = Model.from_snapshot(snapshot, job.net_builder)
        return replace(job, config=for_another_machine(job.config, model, self._device, self._arithmetic))
