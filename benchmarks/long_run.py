"""Memory and disk over a long run: `python benchmarks/long_run.py`.

With `--sizes GAME...`, what a cluster's workers and its learner send each other, and how many one learner can serve.
"""

import argparse
import pickle
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

import ggp
from ggp.authoring.template import TEMPLATE
from ggp.config_files import read_request
from nets.inference.device import torch_threads
from selfplay.methods.base import Order
from selfplay.runs.folder import Run
from selfplay.runs.preparation import UserInputs, prepare
from selfplay.runs.reports import GenerationReport

TINY = {
    "net.blocks": 1,
    "net.channels": 8,
    "alphazero.positions": 400,
    "alphazero.updates": 1,
    "alphazero.simulations": 4,
    "alphazero.window": 2000,
    "evaluation.games": 4,
}
ROWS = 5
POSITIONS = 3000  # that rates are measured on


def follow(generations: int, retention: int | None) -> None:
    """Tic-tac-toe with two workers."""
    print(f"\nretention.newest: {retention}\n\n| Generation | Learner, MB | Largest worker, MB | Disk, kB |")
    print("|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:

        def note(report: GenerationReport) -> None:
            if report.generation % max(1, generations // ROWS) == 0:
                workers = [child for child in psutil.Process().children() if "gdl.processes.serve" in child.cmdline()]
                learner, worker = psutil.Process().memory_info().rss, max(w.memory_info().rss for w in workers)
                disk = sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file())
                print(
                    f"| {report.generation} | {learner / 1e6:.1f} | {worker / 1e6:.1f} | {disk / 1e3:,.0f} |",
                    flush=True,
                )

        settings = TINY | {"retention.newest": retention}
        ggp.train(TEMPLATE, run=folder, generations=generations, workers=2, seed=0, settings=settings, progress=note)


def sizes(game: str) -> str:
    """The rates are of processor time, on one core."""
    request = read_request(game, {}, {"seed": 0, "device": "cpu"})
    plan = prepare(
        request.config, request.rules, Run(Path("/nonexistent")), UserInputs(request.resolve_player), print
    ).plan
    actor = plan.job.actor(np.random.default_rng(0))
    order = Order(plan.learner.snapshot(), POSITIONS, 1, plan.learner.guidance)
    while not len((episodes := actor.collect(order)).positions):  # until the games are under way
        pass
    plan.learner.update(episodes, 1)
    started, orders = time.process_time(), 1
    while not len((episodes := actor.collect(order)).positions):
        orders += 1
    played = time.process_time()
    plan.learner.update(episodes, 1)
    positions = len(episodes.positions)
    playing, learning = orders * POSITIONS / (played - started), positions / (time.process_time() - played)
    snapshot, position = len(pickle.dumps(order)) / 1e3, len(pickle.dumps(episodes)) / positions
    return (
        f"| {game} | {snapshot:,.0f} | {position:,.0f} | {playing:,.0f} | {learning:,.0f} | {learning / playing:.1f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=200)
    parser.add_argument("--newest", type=int, help="the config key retention.newest")
    parser.add_argument("--sizes", nargs="+", metavar="GAME")
    arguments = parser.parse_args()
    if not arguments.sizes:
        follow(arguments.generations, arguments.newest)
        return
    print("| Game | Snapshot, kB | Position, bytes | Played a second | Learned a second | Ratio |")
    print("|---|--:|--:|--:|--:|--:|")
    with torch_threads(1):
        for game in arguments.sizes:
            print(sizes(game), flush=True)


if __name__ == "__main__":
    main()
