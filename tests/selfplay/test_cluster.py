"""Training on a real Ray cluster of two nodes, on loopback only."""

import contextlib
import ipaddress
import math
import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

import ggp
from selfplay.methods.base import Order
from selfplay.runs.folder import Run
from tests.selfplay.running import TINY, alive, descendants, logged_generations, wait_for

pytest.importorskip("ray")

RUN = Run(Path("runs/nim"))
ON_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0", "RAY_AUTH_MODE": "token"}


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    (token := tmp_path / "token").write_text(secrets.token_hex(32))
    monkeypatch.setenv("RAY_AUTH_TOKEN_PATH", str(token))
    with tempfile.TemporaryDirectory(prefix="ray", dir="/tmp") as folder:  # a socket's path must be short
        environment = os.environ | ON_LOOPBACK | {"PYTHONPATH": str(Path(__file__).parents[2]), "RAY_TMPDIR": folder}
        command = [sys.executable, "-m", "tests.selfplay.two_nodes"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, cwd=folder, env=environment, **pipes) as process:
            yield process
            family = descendants(process.pid, "")
        for survivor in alive(family):
            survivor.kill()


def addresses_in_use(processes):
    found = set()
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            found |= {end.ip for link in process.net_connections() for end in (link.laddr, link.raddr) if end}
    return {ipaddress.ip_address(address.removeprefix("::ffff:")) for address in found}


def test_training_goes_on_while_workers_join_stall_and_die(train, cluster):
    def tell_cluster(command):
        print(command, file=cluster.stdin, flush=True)
        assert cluster.stdout.readline() == "done\n"

    def until(condition):
        wait_for(lambda: condition() or trainer.poll() is not None)
        assert trainer.poll() is None, log.read_text()

    def train_on():
        goal = max(RUN.generations(), default=0) + 2
        until(lambda: goal in RUN.generations())

    def workers():
        return alive(descendants(cluster.pid, "ray::Worker"))

    address, log = cluster.stdout.readline().strip(), Path("log")
    assert address.startswith("127.0.0.1:")
    Path("selfplay.py").write_text("raise SystemExit('a file of the user, which must hide nothing from the workers')")
    settings = [f"--set={key}={value}" for key, value in (TINY | {"stall_seconds": 5}).items()]
    command = [sys.executable, "-m", "ggp", "train", "nim.gdl", f"--ray={address}", "--minutes=20", *settings]
    for token in {"RAY_AUTH_TOKEN": "wrong"}, {"RAY_AUTH_TOKEN_PATH": "", "HOME": str(Path.cwd())}:
        refusal = subprocess.run(command, capture_output=True, text=True, env=os.environ | ON_LOOPBACK | token)
        assert refusal.returncode == 1 and "~/.ray/auth_token" in refusal.stderr.splitlines()[-1], refusal.stderr
    with (
        log.open("w") as errors,
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors, env=os.environ | ON_LOOPBACK) as trainer,
    ):
        try:
            train_on()
            (first,) = workers()
            trainer.send_signal(signal.SIGSTOP)  # or it would use the time to no purpose
            tell_cluster("join")
            trainer.send_signal(signal.SIGCONT)
            until(lambda: len(workers()) == 2)
            in_use = addresses_in_use([psutil.Process(trainer.pid), *descendants(cluster.pid, "")])
            assert in_use and all(address.is_loopback for address in in_use), in_use

            first.suspend()
            until(lambda: "stalled (it did no work for 5 s), and is replaced" in log.read_text())
            train_on()
            tell_cluster("kill")
            until(lambda: "has left the cluster" in log.read_text())
            train_on()  # only the first node's new worker can have played these
            last = set(workers()) - {first}
            trainer.terminate()
            assert trainer.wait() == 143
        finally:
            trainer.kill()
    assert last
    wait_for(lambda: not alive([first, *last]), seconds=60)
    assert log.read_text().count("joins, with room for 1 worker") == 2
    assert "Traceback" not in log.read_text()
    newest = RUN.generations()[-1]
    assert all(report.games for report in RUN.reports(newest)[1:])
    train(newest + 1, settings=TINY)
    assert logged_generations(RUN.folder) == list(range(1, newest + 2))


class ScriptedGroup:
    """A quick worker, a slow one and one that never answers. A piece's result is its worker's name and its quota."""

    def __init__(self, *arguments):
        self.workers = [
            self.WorkerHandle(name, steps) for name, steps in (("quick", 1), ("slow", 9), ("mute", math.inf))
        ]

    class WorkerHandle:
        def __init__(self, name, steps):
            self.name, self.steps, self.started, self.task = name, steps, True, None

        def give(self, order, quota, share):
            self.task, self.left = (share, (self.name, quota)), self.steps

    def finished(self, seconds):
        pieces = []
        for worker in (worker for worker in self.workers if worker.task):
            worker.left -= 1
            if not worker.left:
                pieces, worker.task = [*pieces, worker.task], None
        return pieces

    def close(self):
        pass

    look_for_stalls = follow_the_cluster = close


def test_no_round_waits_for_a_slow_worker_and_its_late_pieces_count(monkeypatch):
    from selfplay.workers.cluster import pool

    monkeypatch.setattr(pool, "WorkerGroup", ScriptedGroup)
    monkeypatch.setattr(pool.ray, "put", lambda value: value)
    with contextlib.closing(pool.RayPool(None, None, None, print, lambda: False)) as workers:
        rounds = [list(workers.collect(Order(None, 60, 1, {}))) for _ in range(2)]
    assert rounds[0] == [("quick", 10)] * 6
    assert sorted(rounds[1]) == [("quick", 10)] * 5 + [("slow", 10)]


@pytest.mark.parametrize(
    ("gigabytes", "gpus", "use_gpus", "places"),
    [(500, 1, False, 64), (500, 2, True, 32), (14, 1, True, 7), (14, 0, True, 20)],
)
def test_a_node_takes_the_workers_that_its_memory_and_gpus_allow(gigabytes, gpus, use_gpus, places):
    from selfplay.workers.cluster.group import ClusterNode

    resources = {"CPU": 64.0, "GPU": float(gpus), "memory": gigabytes * 1e9}
    assert ClusterNode.of({"NodeID": "a", "NodeManagerAddress": "b", "Resources": resources}, use_gpus).places == places


def test_a_wrong_address_is_refused_at_once(train):
    for address in ("", "localhost", "ray://127.0.0.1:10001", "127.0.0.1:99999"):
        with pytest.raises(ggp.GGPError, match="--ray takes the HOST:PORT"):
            train(1, ray=address)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        with pytest.raises(ggp.GGPError, match=r"No Ray cluster answers at 127.0.0.1:\d+: Connection refused"):
            train(1, ray=f"127.0.0.1:{unanswered.getsockname()[1]}")
    assert not Path("runs").exists()
