"""A function that is served by another process on this machine."""

import contextlib
import os
import subprocess
import sys
import weakref
from collections.abc import Callable
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any


class Remote:
    """The process calls `make` once, and then what that returned for each request.

    It is started as a module, not by `multiprocessing`, which would run a user's unguarded script again.
    """

    def __init__(self, make: Callable[[], Callable[[Any], Any]]) -> None:
        self._connection, theirs = Pipe()
        path = os.pathsep.join(filter(None, [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]))
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "selfplay.workers.child", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env={**os.environ, "PYTHONPATH": path, "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"},
                process_group=0,  # Ctrl-C reaches only this process, which then stops the other
            )
        self._stop = weakref.finalize(self, _stop, self._connection, self._process)
        self.send(make)

    def send(self, request: Any) -> None:
        with contextlib.suppress(OSError):  # `receive` will find that the process is dead
            self._connection.send(request)

    def receive(self) -> Any | None:
        """The reply to the oldest request; None if the process has died."""
        try:
            reply = self._connection.recv()
        except (EOFError, OSError):
            return None
        if isinstance(reply, Exception):
            raise reply
        return reply

    def stop(self) -> int:
        """Returns the exit status."""
        self._stop()
        return self._process.returncode


def _stop(connection: Connection, process: subprocess.Popen[bytes]) -> None:
    connection.close()
    process.kill()
    process.wait()
