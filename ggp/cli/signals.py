"""Stopping a long command at Ctrl-C or SIGTERM."""

import contextlib
import os
import signal
import socket
import threading
from collections.abc import Iterator
from types import FrameType

GRACE_SECONDS = 3.0
SHOW_CURSOR = "\x1b[?25h\n"

FAREWELLS = {signal.SIGINT: "Interrupted.", signal.SIGTERM: "Terminated."}


class Terminated(KeyboardInterrupt):
    """SIGTERM, which unwinds the program as Ctrl-C does."""


@contextlib.contextmanager
def stopping_promptly() -> Iterator[None]:
    """For work that may be cut off anywhere.

    Python runs a handler only once compiled code returns, and some libraries swallow what it raises. So a thread
    hears of the signal too, and ends the process if it has not unwound in time.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    ear, mouth = socket.socketpair()
    mouth.setblocking(False)
    unwound = threading.Event()
    threading.Thread(target=_enforce, args=(ear, unwound), daemon=True).start()
    handler, descriptor = signal.signal(signal.SIGTERM, _terminate), signal.set_wakeup_fd(mouth.fileno())
    try:
        yield
    finally:
        unwound.set()
        signal.set_wakeup_fd(descriptor)
        signal.signal(signal.SIGTERM, handler)
        mouth.close()


def _terminate(number: int, frame: FrameType | None) -> None:
    raise Terminated


def _enforce(ear: socket.socket, unwound: threading.Event) -> None:
    with ear:
        while heard := ear.recv(1):
            number = signal.Signals(heard[0])
            if number in FAREWELLS and not unwound.wait(GRACE_SECONDS):
                with contextlib.suppress(OSError):  # a progress bar may have hidden the cursor, and taken over stderr
                    os.write(2, f"{SHOW_CURSOR * os.isatty(2)}{FAREWELLS[number]}\n".encode())
                os._exit(128 + number)
