"""A function that is served by another process on this machine."""

import contextlib
import signal
import subprocess
import threading
import weakref
from collections.abc import Callable, Iterator
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

import psutil

from gdl.processes.child import Child
from gdl.processes.stalls import LOOK_SECONDS, SPUN, STALL_SECONDS, StallDetector


class RemoteFunction:
    """The process calls `make` once, and then what that returned for each request.

    It is started as a module, not by `multiprocessing`, which would run a user's unguarded script again. It is killed
    if it keeps this one waiting for `patience` seconds without working.
    """

    def __init__(self, make: Callable[[], Callable[[Any], Any]], patience: float = STALL_SECONDS) -> None:
        self._patience, self._stalled = patience, False
        self._connection, theirs = Pipe()
        with theirs:
            self._child = Child(
                "gdl.processes.serve",
                [str(theirs.fileno())],
                {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"},
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
            )
        self._stop = weakref.finalize(self, _stop, self._connection, self._child)
        self.send(make)

    def send(self, request: Any) -> None:
        with self._watched(), contextlib.suppress(OSError):  # `receive` will find that the process is dead
            self._connection.send(request)

    def receive(self, meanwhile: Callable[[], None] = lambda: None) -> Any | None:
        """The reply to the oldest request; None if the process has died or stalled. `meanwhile` may end the wait."""
        try:
            with self._watched():
                while not self._connection.poll(LOOK_SECONDS):
                    meanwhile()
                reply = self._connection.recv()
        except (EOFError, OSError):
            return None
        if isinstance(reply, Exception):
            raise reply
        return reply

    def stop(self) -> str:
        """Returns what became of the process, in words."""
        self._stop()
        status = self._child.process.returncode
        if self._stalled:
            return f"stalled (it did no work for {self._patience:g} s)"
        if status == SPUN:
            return "stalled (it was computing, but no longer playing)"
        return f"died ({signal.strsignal(-status) if status < 0 else f'status {status}'})"

    @contextlib.contextmanager
    def _watched(self) -> Iterator[None]:
        """Another thread watches, as this one may be stuck halfway through a message."""
        done = threading.Event()

        def watch() -> None:
            detector = StallDetector(self._patience)
            while not done.wait(LOOK_SECONDS):
                if detector.stalled(_processor_seconds(self._child.process.pid)):
                    self._stalled = True
                    self._child.kill()
                    return

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            done.set()


def _processor_seconds(pid: int) -> float | None:
    """Its children's count too: a user's player may have another program do the thinking."""
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(pid)
        return sum(sum(member.cpu_times()[:4]) for member in (process, *process.children(recursive=True)))
    return None


def _stop(connection: Connection, child: Child) -> None:
    child.stop()
    connection.close()
