"""SWI-Prolog in a child process, where it can be limited and interrupted, and cannot take Python down with it."""

import contextlib
import os
import selectors
import shutil
import subprocess
import tempfile
import time
import weakref
from typing import IO

from gdl.errors import GGPError
from gdl.processes.child import Child

MEMORY_LIMIT = 4 << 30  # bytes
START_SECONDS = 60

_INSTALL_COMMANDS = {
    "apt-get": "sudo apt-get install swi-prolog-nox",
    "dnf": "sudo dnf install pl",
    "pacman": "sudo pacman -S swi-prolog",
    "zypper": "sudo zypper install swipl",
    "apk": "sudo apk add swi-prolog",
    "brew": "brew install swi-prolog",
}


class PrologError(GGPError):
    """Prolog is missing, or could not answer."""


class PrologLimitError(PrologError):
    """A query ran out of time or memory."""


def install_command() -> str:
    commands = (command for manager, command in _INSTALL_COMMANDS.items() if shutil.which(manager))
    return next(commands, "conda install -c conda-forge swi-prolog")


class PrologProcess:
    """Runs `serve.pl` and one more script from this folder. Any error or interruption ends the process."""

    def __init__(self, script: str) -> None:
        self._owner = os.getpid()
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115  (closed with the process)
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self._errors}
        child = Child("gdl.prolog.child", [script, str(MEMORY_LIMIT)], {}, **streams)
        self._child = child.process
        self.close = weakref.finalize(self, _stop, child, self._errors, self._owner)
        try:
            self._exchange("", START_SECONDS)
        except PrologError as error:
            raise PrologError(
                f"SWI-Prolog is missing or does not start. Install it with `{install_command()}`, "
                f"and check SWI_HOME_DIR if you have set it. {error}"
            ) from error

    @property
    def alive(self) -> bool:
        """A forked process must not share its parent's Prolog."""
        return self.close.alive and self._owner == os.getpid()

    def ask(self, goal: str, seconds: float) -> str:
        """What the goal prints."""
        return self._exchange(f"{goal}.\n", seconds)

    def _exchange(self, request: str, seconds: float) -> str:
        try:
            self._send(request)
            output, _, status = self._receive(seconds).rpartition("\n")
            if status == "memory":
                raise PrologLimitError("Prolog ran out of the memory that it is allowed.")
            if status != "ok":
                raise PrologError(f"Prolog could not answer: {status}.")
        except BaseException:
            self.close()
            raise
        return output

    def _send(self, request: str) -> None:
        assert self._child.stdin is not None
        with contextlib.suppress(BrokenPipeError):  # reading the reply will tell why
            self._child.stdin.write(request.encode())
            self._child.stdin.flush()

    def _receive(self, seconds: float) -> str:
        assert self._child.stdout is not None
        deadline = time.monotonic() + seconds
        reply = bytearray()
        with selectors.PollSelector() as selector:
            selector.register(self._child.stdout, selectors.EVENT_READ)
            while not reply.endswith(b"$"):
                remaining = deadline - time.monotonic()
                if remaining < 0 or not selector.select(remaining):
                    raise PrologLimitError(f"Prolog did not answer within {seconds:g} seconds.")
                chunk = os.read(self._child.stdout.fileno(), 1 << 16)
                if not chunk:
                    raise self._cause_of_death()
                reply += chunk
        return reply[:-1].decode(errors="replace")

    def _cause_of_death(self) -> PrologError:
        self._errors.seek(0)
        complaints = self._errors.read().decode(errors="replace").strip()
        if "allocate memory" in complaints.lower() or "out of memory" in complaints.lower():
            return PrologLimitError("Prolog ran out of the memory that it is allowed.")
        last_words = complaints.rpartition("\n")[2].strip() or f"exit status {self._child.wait()}"
        return PrologError(f"Prolog stopped: {last_words}")


def _stop(child: Child, errors: IO[bytes], owner: int) -> None:
    if owner == os.getpid():
        with errors:
            child.stop()
