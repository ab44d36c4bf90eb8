"""How many cores and how much memory this process may use."""

import contextlib
import os
from pathlib import Path

WORKER_BYTES = 700_000_000
MOST_DEFAULT_WORKERS = 16  # one learner cannot keep up with more


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):  # a container may be given less time than its cores have
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, -(-int(quota) // int(period)))
    return cores


def default_workers() -> int:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
    with contextlib.suppress(OSError, IndexError, ValueError):
        memory = 1024 * int(Path("/proc/meminfo").read_text().split("MemAvailable:")[1].split()[0])
    return max(1, min(usable_cores(), memory // WORKER_BYTES - 1, MOST_DEFAULT_WORKERS))
