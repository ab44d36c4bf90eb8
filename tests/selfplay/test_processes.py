"""Workers that die or stall, signals, and sleep."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numba
import numpy as np
import psutil
import pytest

import ggp
from engines.circuit.engine import circuit_of
from gdl.processes import stalls
from gdl.processes.remote import RemoteFunction
from selfplay.runs import clock
from selfplay.runs.folder import Run
from selfplay.workers import pool, sizing
from tests import small_games
from tests.selfplay import misbehaving
from tests.selfplay.running import TABLE, alive, descendants, wait_for

RUN = Run(Path("runs/nim"))


@contextlib.contextmanager
def python(*arguments):
    with subprocess.Popen(
        [sys.executable, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])},
        preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL),  # a shell's background jobs ignore it
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def test_dead_and_stopped_workers_are_replaced(train, caplog):
    def interfere(report):
        if number := {1: signal.SIGKILL, 3: signal.SIGSTOP}.get(report.generation):
            (victim, _) = descendants()
            victim.send_signal(number)

    others = set(descendants(named=""))
    reports = train(5, settings=TABLE | {"stall_seconds": 2}, workers=2, progress=interfere).generations
    assert [report.games >= 40 for report in reports] == [True] * 5
    assert caplog.text.count("is replaced") == 2
    assert "died (Killed" in caplog.text and "stalled (it did no work for 2 s)" in caplog.text
    assert set(descendants(named="")) <= others


def test_workers_that_keep_dying_end_the_run(train, monkeypatch):
    monkeypatch.setattr("selfplay.workers.processes.partial", lambda *_: partial(os._exit, 7))
    with pytest.raises(ggp.GGPError, match=r"3 self-play workers in a row failed; the last died \(status 7\)"):
        train(1, settings=TABLE, workers=2)


def test_a_blocked_worker_is_a_stall_but_a_slow_or_an_idle_one_is_not():
    remote = RemoteFunction(misbehaving.obedient, patience=1.5)
    for action in (misbehaving.work_slowly, misbehaving.delegate):
        remote.send(partial(action, 2.5))
        assert remote.receive() == "done"
    remote.send(partial(bytes, 10**7))  # it cannot finish its reply until that is read
    time.sleep(2.5)
    assert len(remote.receive()) == 10**7
    remote.send(partial(time.sleep, 1000))
    assert remote.receive() is None
    assert remote.stop().startswith("stalled")


def test_a_stopped_worker_cannot_block_a_large_order():
    remote = RemoteFunction(misbehaving.obedient, patience=1)
    remote.send(os.getpid)
    os.kill(remote.receive(), signal.SIGSTOP)
    remote.send(partial(len, bytes(10**7)))
    assert remote.receive() is None
    assert remote.stop().startswith("stalled")


def test_an_endless_loop_is_a_stall_but_a_long_game_is_not():
    remote = RemoteFunction(misbehaving.obedient)
    remote.send(partial(misbehaving.play, 12, 0.06))
    assert remote.receive() == "done"
    remote.send(partial(misbehaving.play, 1, 60))
    assert remote.receive() is None
    assert remote.stop() == "stalled (it was computing, but no longer playing)"


@pytest.mark.parametrize(
    ("stop", "status", "said"), [(signal.SIGINT, 130, "Interrupted"), (signal.SIGTERM, 143, "Terminated")]
)
def test_a_signal_ends_the_command_and_its_workers(train, stop, status, said):
    settings = [f"--set={key}={value}" for key, value in TABLE.items()]
    with python("-m", "ggp", "train", "nim.gdl", "--workers=2", *settings) as trainer:
        wait_for(lambda: len(RUN.generations()) > 1 or trainer.poll() is not None)
        assert trainer.poll() is None, trainer.stderr.read()
        family, workers = descendants(trainer.pid, ""), descendants(trainer.pid)
        workers[0].suspend()
        trainer.send_signal(stop)
        errors = trainer.communicate()[1]
    assert (trainer.returncode, errors.splitlines()[-1], len(workers)) == (status, f"{said}.", 2)
    assert "Traceback" not in errors
    assert alive(family) == []
    assert len(train(RUN.generations()[-1] + 1, settings=TABLE).generations) == 1


def test_a_signal_that_is_swallowed_still_ends_the_command():
    program = """if True:
        import contextlib, time
        from ggp.cli import signals
        signals.GRACE_SECONDS = 0.2
        with signals.stopping_promptly():
            while True:
                with contextlib.suppress(BaseException):
                    print(flush=True)
                    time.sleep(1000)
    """
    with python("-c", program) as process:
        process.stdout.readline()
        process.terminate()
        assert (process.communicate(timeout=60)[1], process.returncode) == ("Terminated.\n", 143)


def test_sigkill_leaves_no_child_however_busy_or_stopped():
    program = """if True:
        import os, threading, time
        from gdl.prolog.process import PrologProcess
        from gdl.processes.remote import RemoteFunction
        from tests.selfplay import misbehaving
        remotes = [RemoteFunction(misbehaving.obedient)]
        hiring = threading.Thread(target=lambda: remotes.append(RemoteFunction(misbehaving.obedient)))
        hiring.start(), hiring.join()  # a child outlives the thread that started it
        prolog = PrologProcess("interpreter")
        prolog._send("repeat, fail.\\n")
        if not (fork := os.fork()):
            time.sleep(1000)
        remotes[0].send(os.getpid)
        print(fork, remotes[0].receive(), prolog._child.pid, flush=True)
        remotes[1].send(misbehaving.hold_pythons_lock)
        time.sleep(1000)
    """
    with python("-c", program) as parent:
        fork, *stopped = (psutil.Process(int(pid)) for pid in parent.stdout.readline().split())
        family = set(descendants(parent.pid, "")) - {fork}
        try:
            assert parent.stdout.readline() == "holding\n"
            for process in stopped:
                process.suspend()
            assert len(alive(family)) == 6  # each has its guard
            parent.kill()
            wait_for(lambda: not alive(family), seconds=5)
        finally:
            for process in alive([fork, *family]):
                process.kill()


def test_a_worker_shows_progress_by_asking_about_states(monkeypatch):
    signs, engine = [], pool.WatchedEngine(circuit_of(small_games.game(small_games.NIM).batched))
    monkeypatch.setattr(pool, "expect_progress_within", lambda: signs.append(True))
    engine.expand(engine.initial(1))
    assert signs == [True]


@pytest.fixture
def clocks(monkeypatch):
    """The system's, for the test to set."""
    now = SimpleNamespace(wall=0.0, work=0.0)
    for module in (clock, stalls):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: now.wall, process_time=lambda: now.work))
    return now


def test_sleep_is_no_stall(clocks):
    detector = stalls.StallDetector(30)
    clocks.wall += 8 * 3600
    verdicts = []
    for _ in range(125):
        verdicts.append(detector.stalled(0.0))
        clocks.wall += stalls.LOOK_SECONDS
    assert verdicts.index(True) * stalls.LOOK_SECONDS == pytest.approx(30, abs=1)


def test_the_clock_counts_waiting_and_long_calls_but_not_sleep(clocks):
    awake, readings = clock.AwakeClock(), []
    for wall, work in (0.5, 0), (20, 20), (8 * 3600, 0):
        clocks.wall, clocks.work = clocks.wall + wall, clocks.work + work
        readings.append(awake())
    assert readings == pytest.approx([0.5, 20.5, 20.5], abs=0.3)


def test_the_clock_leaves_out_compiling():
    started = time.monotonic()
    with clock.AwakeClock() as awake:
        assert numba.njit(lambda count: np.arange(count).sum())(4) == 6
    assert 0 <= awake() < (time.monotonic() - started) / 2


def test_sleep_is_not_counted_in_minutes(train, monkeypatch):
    slept, monotonic = [], time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: monotonic() + sum(slept))
    report = train(3, minutes=30, settings=TABLE, progress=lambda report: slept.append(3600))
    assert (report.generation, report.seconds < 1800) == (3, True)


@pytest.mark.parametrize(("free", "workers"), [(64, 8), (3, 3), (0.2, 1)])
def test_the_default_number_of_workers_fits_the_free_memory(monkeypatch, free, workers):
    monkeypatch.setattr(sizing, "usable_cores", lambda: 8)
    monkeypatch.setattr(sizing, "free_memory", lambda: int(free * 10**9))
    assert sizing.default_workers() == workers
    assert sizing.default_workers(gpu_memory=4 * 10**9) == (3 if workers == 8 else 1)
