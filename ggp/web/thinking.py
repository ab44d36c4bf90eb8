"""Players think in threads, which cannot be killed. Their engine stops them instead: every player keeps asking it."""

import copy
import functools
import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar

from anyio import CapacityLimiter, to_thread
from numba.core import event

from engines.interface import Engine
from engines.prolog.engine import PrologEngine
from gdl.errors import GGPError
from ggp.web import limits

Result = TypeVar("Result")
Asked = TypeVar("Asked")


class OutOfTimeError(GGPError):
    """A player reached the limit on thinking time, or its move is no longer wanted."""


class _Compiles(event.Listener):
    """On first use numba compiles for up to a minute, which is not the player's time."""

    last = 0.0

    def on_start(self, event: object) -> None:
        pass

    def on_end(self, event: object) -> None:
        _Compiles.last = time.monotonic()


event.register("numba:compiler_lock", _Compiles())


class _Clock:
    def __init__(self) -> None:
        self.started = time.monotonic()
        self.wanted = True

    def check(self) -> None:
        if not self.wanted or time.monotonic() - max(self.started, _Compiles.last) > limits.THINKING_SECONDS:
            raise OutOfTimeError(f"It thought for longer than the limit of {limits.THINKING_SECONDS:g} seconds.")


_clock: ContextVar[_Clock | None] = ContextVar("clock", default=None)


def clocked(engine: Engine) -> Engine:
    """The same engine, of the same class, but one that checks the calling thinker's clock before it answers."""
    if not isinstance(engine, PrologEngine):
        return _checking(engine, "expand", "advance", "playouts")
    twin = copy.copy(engine)  # one playout may take minutes here, so each query is checked
    twin._interpreter = _checking(engine._interpreter, "describe", "successor")
    return twin


def _checking(original: Asked, *methods: str) -> Asked:
    def checked(method: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
        if clock := _clock.get():
            clock.check()
        return method(*arguments, **named)

    twin = copy.copy(original)
    for name in methods:
        setattr(twin, name, functools.partial(checked, getattr(original, name)))
    return twin


def restart_clock() -> None:
    """For a thinker that had to wait for something else. Stops one whose work was called off meanwhile."""
    if clock := _clock.get():
        clock.started = time.monotonic()
        clock.check()


class Thinkers:
    def __init__(self) -> None:
        self._limiter = CapacityLimiter(limits.MOST_THINKERS)

    async def run(self, work: Callable[[], Result]) -> Result:
        """Cancelling this stops the work at its next question to a `clocked` engine."""
        clock = _Clock()

        def timed() -> Result:
            _clock.set(clock)
            restart_clock()
            return work()

        try:
            return await to_thread.run_sync(timed, abandon_on_cancel=True, limiter=self._limiter)
        finally:
            clock.wanted = False
