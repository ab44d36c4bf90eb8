"""What workers in tests are made to do."""

import signal
import subprocess
import sys
import time


def obedient():
    return lambda action: action()


def work(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass
    return "done"


def work_slowly(seconds):
    """As on a machine that gives it a fifth of a core."""
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        work(0.02)
        time.sleep(0.08)
    return "done"


def delegate(seconds):
    program = f"from tests.selfplay.misbehaving import work_slowly; work_slowly({seconds})"
    subprocess.run([sys.executable, "-c", program], check=True)
    return "done"


def hold_pythons_lock():
    """As compiled code may: no other thread runs, and no handler."""
    print("holding", flush=True)
    sum(range(10**15))


def play(rounds, seconds_between):
    from gdl.processes.stalls import expect_progress_within

    for _ in range(rounds):
        expect_progress_within(0.3)
        work(seconds_between)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return "done"
