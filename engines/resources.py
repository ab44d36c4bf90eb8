"""The cores and the memory that this process may use. A container or a Slurm job may have less than its machine."""

import contextlib
import contextvars
import gc
import os
import resource
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import psutil

Result = TypeVar("Result")

CGROUPS, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
# For each version of cgroups: the file with the limit, and the line of memory.stat that counts what cannot be freed.
_MEMORY_FILES = ("memory.max", "anon"), ("memory.limit_in_bytes", "total_rss")
_CPU_FILES = ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]


def usable_cores() -> int:
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for group in _control_groups("cpu"):
        for names in _CPU_FILES:
            with contextlib.suppress(OSError, ValueError):
                quota, period = map(int, " ".join((group / name).read_text() for name in names).split())
                limits.append(-(-quota // period))
    return min(limit for limit in [*limits, _slurm_cores()] if limit > 0)


def free_memory() -> int:
    """In bytes. Cached files count as free."""
    limits, used = [psutil.virtual_memory().available], psutil.Process().memory_info()
    for group in _control_groups("memory"):
        for name, counter in _MEMORY_FILES:
            with contextlib.suppress(OSError, ValueError, KeyError):
                counters = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
                limits.append(int((group / name).read_text()) - int(counters[counter]))
    if (addresses := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
        limits.append(addresses - used.vms)
    if megabytes := _slurm("MEM_PER_NODE") or _slurm("MEM_PER_CPU") * _slurm_cores():
        limits.append(megabytes * 2**20 - used.rss)
    return max(0, min(limits))


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """Compilers make millions of objects that stay in use. Scanning them for cycles can take a third longer."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def _control_groups(controller: str) -> Iterator[Path]:
    """This process's own group and all around it, as any of them may hold the limit."""
    with contextlib.suppress(OSError, ValueError):
        for _, controllers, name in (line.split(":", 2) for line in MEMBERSHIP.read_text().splitlines()):
            if not controllers or controller in controllers.split(","):  # version 2 names none
                own = Path(name.lstrip("/"))
                yield from (CGROUPS / controllers / group for group in (own, *own.parents))


def _slurm_cores() -> int:
    return _slurm("CPUS_PER_TASK") or _slurm("CPUS_ON_NODE")


def _slurm(name: str) -> int:
    """0 outside a job."""
    value = os.environ.get(f"SLURM_{name}", "")
    return int(value) if value.isdecimal() else 0


def on_all_cores(jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """The first runs in this thread, and each other in its own. Only kernels, which let go of Python's lock, gain."""
    if len(jobs) == 1:
        return [jobs[0]()]
    with ThreadPoolExecutor(len(jobs) - 1) as threads:
        others = [threads.submit(contextvars.copy_context().run, job) for job in jobs[1:]]
        return [jobs[0](), *(other.result() for other in others)]
