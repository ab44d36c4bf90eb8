"""How many cores and how much memory this process may use."""

import contextlib
import os
from pathlib import Path

import psutil

WORKER_BYTES = 700_000_000
CUDA_WORKER_BYTES = 2_000_000_000  # an allowance: CUDA's libraries are large
CARD_BYTES = 1_000_000_000  # likewise, on the GPU, for a worker's context and graphs
MOST_DEFAULT_WORKERS = 16  # one learner cannot keep up with more
CONTAINER = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):  # a container may be given less time than its cores have
        quota, period = (CONTAINER / "cpu.max").read_text().split()
        cores = min(cores, -(-int(quota) // int(period)))
    return cores


def free_memory() -> int:
    """In bytes. Cached files count as free."""
    free = psutil.virtual_memory().available
    with contextlib.suppress(OSError, ValueError, KeyError):  # a container may be given less than its machine has
        used = dict(line.split() for line in (CONTAINER / "memory.stat").read_text().splitlines())
        free = min(free, int((CONTAINER / "memory.max").read_text()) - int(used["anon"]))
    return free


def default_workers(gpu_memory: int | None = None) -> int:
    """As many as there are cores and memory for, beside the learner. `gpu_memory` is the free bytes of their GPU."""
    fitting = free_memory() // WORKER_BYTES
    if gpu_memory is not None:
        fitting = min(free_memory() // CUDA_WORKER_BYTES, gpu_memory // CARD_BYTES)
    return max(1, min(usable_cores(), fitting - 1, MOST_DEFAULT_WORKERS))
