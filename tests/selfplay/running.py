"""Small runs, and watching their processes."""

import contextlib
import json
import time
from pathlib import Path

import psutil

QUICK = {"alphazero.positions": 400, "alphazero.updates": 2, "alphazero.simulations": 4, "evaluation.games": 4}
TINY = QUICK | {
    "alphazero.positions": 100,
    "alphazero.updates": 1,
    "alphazero.simulations": 2,
    "alphazero.parallel_games": 20,
    "alphazero.window": 80,
    "alphazero.batch_size": 128,
    "net.blocks": 1,
    "net.channels": 8,
    "net.symmetries": False,
    "evaluation.games": 0,
}
TABLE = {
    "method": "q_learning",
    "q_learning.games": 50,
    "q_learning.updates": 2,
    "evaluation.games": 0,
}  # needs no torch


def contents(folder):
    files = (path for path in sorted(Path(folder).rglob("*")) if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def logged_generations(folder):
    return [json.loads(line)["generation"] for line in Path(folder, "metrics.jsonl").read_text().splitlines()]


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def descendants(pid=None, named="gdl.processes.serve"):
    found = []
    for process in psutil.Process(pid).children(recursive=True):
        with contextlib.suppress(psutil.Error):
            found += [process] if named in " ".join(process.cmdline()) else []
    return found


def alive(processes):
    """An orphan that nobody has waited for yet is not."""
    living = []
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            living += [process] if process.is_running() and process.status() != psutil.STATUS_ZOMBIE else []
    return living
