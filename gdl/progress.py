"""Saying what slow work is doing, in lines that suit a log as well as a terminal."""

import contextlib
import logging
import threading
import time
from collections.abc import Iterator

from gdl.errors import Notify

QUIET_SECONDS = 2.0  # before a new stage is named
REPEAT_SECONDS = 10.0  # before the same one is named again

notify = logging.getLogger("ggp").warning


@contextlib.contextmanager
def announced(activity: str, notify: Notify = notify) -> Iterator[Notify]:
    """Yields a function that replaces the words. Those before a colon name the stage, and the rest how far it is."""
    started, finished = time.monotonic(), threading.Event()

    def describe(words: str) -> None:
        nonlocal activity
        activity = words

    def report() -> None:
        named, named_at = None, started
        while not finished.wait(QUIET_SECONDS):
            stage, now = activity.partition(":")[0], time.monotonic()
            if activity and (stage != named or now - named_at >= REPEAT_SECONDS):
                notify(f"{activity} ({now - started:.0f} s so far).")
                named, named_at = stage, now

    reporter = threading.Thread(target=report, daemon=True)
    reporter.start()
    try:
        yield describe
    finally:
        finished.set()
        reporter.join()
