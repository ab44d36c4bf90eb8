"""Telling a stalled worker from a slow one. Neither test is by the time that the work takes."""

import signal
import time

STALL_SECONDS = 30.0
LOOK_SECONDS = 0.25  # between two looks at a worker
LEAST_WORK = 0.05  # seconds of processor time; less may be only a library's idle threads
SPIN_SECONDS = 600.0  # of processor time; compiling the search takes a tenth of it
SPUN = -signal.SIGVTALRM  # the exit status of a worker that used them up


class StallDetector:
    """Finds a worker that is stopped or blocked: its processor time stands still."""

    def __init__(self, patience: float) -> None:
        self._patience, self._idle, self._used = patience, 0.0, 0.0
        self._looked = time.monotonic()

    def stalled(self, used: float | None) -> bool:
        """Call it every LOOK_SECONDS with the worker's processor time, or None if that is not to be had."""
        before, self._looked = self._looked, time.monotonic()
        if used is not None and abs(used - self._used) >= LEAST_WORK:
            self._idle, self._used = 0.0, used
        else:  # a long gap between looks means that this process did not run either, as in a laptop's sleep
            self._idle += min(self._looked - before, 2 * LOOK_SECONDS)
        return self._idle >= self._patience


def expect_progress_within(seconds: float = SPIN_SECONDS) -> None:
    """Ends this process if it computes for that long before the next call: it is then in an endless loop.

    The system sends the signal, and nothing handles it, so this works in compiled code too.
    """
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
