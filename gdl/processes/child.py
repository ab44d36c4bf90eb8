"""Child processes that never outlive this one."""

import contextlib
import os
import signal
import subprocess
import sys
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

PACKAGES_FOLDER = Path(__file__).parents[2]

# Waits for the end of its input, which comes however this process ends, and then kills its own process group.
_GUARD = "trap '' HUP TERM; read line; kill -s KILL 0"


class Child:
    """A Python module, run in a process group with a guard.

    A child cannot be left to notice for itself that it is orphaned: it may be stopped, or deep in compiled code.
    Being in another group also spares it Ctrl-C, which reaches only this process.
    """

    def __init__(self, module: str, arguments: Sequence[str], environment: Mapping[str, str], **streams: Any) -> None:
        path = os.pathsep.join(filter(None, [str(PACKAGES_FOLDER), os.environ.get("PYTHONPATH")]))
        self._guard = subprocess.Popen(["/bin/sh", "-c", _GUARD], stdin=subprocess.PIPE, process_group=0)
        assert self._guard.stdin is not None
        self._lifeline = self._guard.stdin
        _lifelines.add(self._lifeline)
        try:
            self.process: subprocess.Popen[bytes] = subprocess.Popen(
                [sys.executable, "-P", "-m", module, *arguments],
                env={**os.environ, "PYTHONPATH": path, **environment},
                process_group=self._guard.pid,
                **streams,
            )
        except BaseException:
            self._guard.communicate()
            raise

    def kill(self) -> None:
        """With whatever it has started."""
        if not self._lifeline.closed:  # until then the guard is not waited for, so no other group has its number
            with contextlib.suppress(ProcessLookupError, PermissionError):  # macOS gives the latter for a dead group
                os.killpg(self._guard.pid, signal.SIGKILL)

    def stop(self) -> int:
        """Returns the exit status."""
        self.kill()
        with contextlib.suppress(BrokenPipeError), self._guard, self.process:  # these close the pipes, and wait
            pass
        return self.process.wait()


def _let_go() -> None:
    """A fork that held the guards' pipes open would keep its parent's children alive."""
    for lifeline in _lifelines:
        lifeline.close()


_lifelines = weakref.WeakSet[IO[bytes]]()
os.register_at_fork(after_in_child=_let_go)
