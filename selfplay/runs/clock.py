"""The time that a run has had to work in."""

import math
import threading
import time
from collections.abc import Callable
from enum import Enum
from typing import Self

from engines.budget import Deadline
from engines.jit import seconds_compiling

TICK_SECONDS = 0.25
LONGEST_TICK = 2.0  # seconds; a longer one means that this process was not running


class Overtime(Enum):
    """How far each stage may run past a run's minutes: so many seconds, or so many percent if that is more."""

    PLAYING = 5
    EVALUATING = 7
    JUDGING = 8

    def deadline(self, minutes: float | None, clock: Callable[[], float]) -> Deadline:
        seconds = 60 * (minutes or math.inf)
        return Deadline(seconds + self.value * max(1, seconds / 100), clock)


class AwakeClock:
    """Seconds since its start, but for those in which the machine slept, or this process was stopped or compiling.

    The monotonic clock leaves sleep out on Linux and macOS, but runs on in a paused virtual machine, and after Ctrl-Z.
    So a thread keeps reading it, and the gaps between readings are found.
    """

    def __init__(self) -> None:
        self._seconds, self._last = seconds_compiling(), (time.monotonic(), time.process_time())
        self._lock, self._stopped = threading.Lock(), threading.Event()

    def __call__(self) -> float:
        with self._lock:
            (wall, work), self._last = self._last, (time.monotonic(), time.process_time())
            passed, worked = self._last[0] - wall, self._last[1] - work
            # A long call that holds Python's lock also leaves a gap, but one in which this process worked.
            self._seconds += passed if passed <= LONGEST_TICK else min(passed, worked + TICK_SECONDS)
            return self._seconds - seconds_compiling()

    def __enter__(self) -> Self:
        threading.Thread(target=self._tick, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()

    def _tick(self) -> None:
        while not self._stopped.wait(TICK_SECONDS):
            self()
