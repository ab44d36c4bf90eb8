"""The one way to end a player's thinking."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar

from engines.jit import seconds_compiling
from gdl.errors import GGPError


class StoppedError(GGPError):
    """The move is no longer wanted."""


class Budget:
    """Once the time is spent, a search answers with the best that it has.

    Another thread may also `stop` it. Not every player looks at its budget, but every player asks its engine, and that
    then raises.
    """

    def __init__(self, seconds: float = math.inf) -> None:
        self._deadline, self._stopped = time.monotonic() + seconds, False

    @property
    def timed(self) -> bool:
        return self._deadline < math.inf

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    @property
    def spent(self) -> bool:
        return time.monotonic() >= self._deadline

    def within(self, seconds: float) -> "Budget":
        return Budget(min(seconds, self.seconds_left))

    def stop(self) -> None:
        self._stopped = True

    def check(self) -> None:
        if self._stopped:
            raise StoppedError("The player was stopped.")

    @contextlib.contextmanager
    def enforced(self) -> Iterator[None]:
        """By every engine that this thread asks meanwhile."""
        token = _enforced.set(self)
        try:
            yield
        finally:
            _enforced.reset(token)


def working_seconds() -> float:
    """A clock that stands still while kernels are compiled."""
    return time.monotonic() - seconds_compiling()


class Deadline(Budget):
    """Where it is enforced, work is broken off once `clock` has passed `end`."""

    def __init__(self, end: float, clock: Callable[[], float] = working_seconds) -> None:
        super().__init__()
        self._end, self._clock = end, clock

    def check(self) -> None:
        if self._clock() > self._end:
            raise StoppedError("The time is up.")


UNLIMITED = Budget()
_enforced = ContextVar("budget", default=UNLIMITED)


def raise_if_stopped() -> None:
    _enforced.get().check()
