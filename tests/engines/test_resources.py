import os
from types import SimpleNamespace

import psutil
import pytest

from engines import resources

GB = 10**9


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Has 64 cores and 64 GB. Takes the text of /proc/self/cgroup, and files under /sys/fs/cgroup."""
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(64), raising=False)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=64 * GB))
    monkeypatch.setattr(resources, "CGROUPS", tmp_path)
    monkeypatch.setattr(resources, "MEMBERSHIP", tmp_path / "membership")
    for name in [name for name in os.environ if name.startswith("SLURM_")]:
        monkeypatch.delenv(name)

    def limits(membership, files):
        for name, text in {"membership": membership, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        return resources.usable_cores(), resources.free_memory() / GB

    return limits


def test_no_limit_is_no_limit(machine):
    files = {"cpu.max": "max 100000", "memory.max": "max", "memory.stat": "anon 5"}
    files |= {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100_000}
    assert machine("1:cpu:/\n0::/", files) == (64, 64)


def test_version_2_limits_count_on_any_enclosing_group(machine):
    files = {"job/cpu.max": "250000 100000", "job/step/cpu.max": "max 100000"}
    files |= {"job/memory.max": 3 * GB, "job/memory.stat": f"anon {GB}\nfile {2 * GB}"}
    assert machine("0::/job/step", files) == (3, 2)


@pytest.mark.parametrize("group", ["docker/a", "."], ids=["on the host", "in a container"])
def test_version_1_limits_count(machine, group):
    files = {f"cpu,cpuacct/{group}/cpu.cfs_quota_us": 200_000, f"cpu,cpuacct/{group}/cpu.cfs_period_us": 100_000}
    files |= {f"memory/{group}/memory.limit_in_bytes": 4 * GB, f"memory/{group}/memory.stat": f"total_rss {GB}"}
    assert machine("4:memory:/docker/a\n2:cpu,cpuacct:/docker/a", files) == (2, 3)


@pytest.mark.parametrize("memory", [("SLURM_MEM_PER_NODE", "8000"), ("SLURM_MEM_PER_CPU", "2000")])
def test_a_slurm_job_has_what_it_asked_for(machine, monkeypatch, memory):
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "4")
    monkeypatch.setenv(*memory)
    expected = (8000 * 2**20 - psutil.Process().memory_info().rss) / GB
    assert machine("0::/", {}) == (4, pytest.approx(expected, abs=0.05))
