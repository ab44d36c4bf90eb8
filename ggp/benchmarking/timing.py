"""Timing on one core."""

import contextlib
import platform
import time
from collections.abc import Callable, Sequence
from pathlib import Path

Clock = Callable[[], float]
Work = Callable[[], int]  # does a little, and says how many items that was


def rates(tasks: Sequence[Work], seconds: float, clock: Clock = time.process_time) -> list[float]:
    """Items a second, from about so many seconds of each task.

    The tasks take turns, so that a change of clock speed hits them alike. Their first turn is not timed, as it may
    compile or load kernels.
    """
    for task in tasks:
        task()
    done, spent = [0] * len(tasks), [0.0] * len(tasks)
    while min(spent) < seconds:
        turn, started = spent.index(min(spent)), clock()
        done[turn] += tasks[turn]()
        spent[turn] += clock() - started
    return [items / elapsed for items, elapsed in zip(done, spent, strict=True)]


class Stopwatch:
    """Adds up the time that is spent inside `with stopwatch:`."""

    def __init__(self, clock: Clock) -> None:
        self.seconds, self._clock = 0.0, clock

    def __enter__(self) -> None:
        self._started = self._clock()

    def __exit__(self, *_: object) -> None:
        self.seconds += self._clock() - self._started


def rounded(rate: float) -> str:
    """To three figures, which is more than a timing can promise."""
    return f"{float(f'{rate:.3g}'):,.0f}" if rate >= 100 else f"{rate:.3g}"


def describe_processor() -> str:
    name = platform.processor() or platform.machine()
    with contextlib.suppress(OSError, IndexError):
        listing = Path("/proc/cpuinfo").read_text()
        name = listing.split("model name")[1].partition(":")[2].splitlines()[0].strip()
        name += ", AVX-512" if "avx512f" in listing else ""
    return name
