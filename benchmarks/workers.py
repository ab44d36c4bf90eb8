"""Self-play on two workers against one, on an idle machine: `python benchmarks/workers.py [GAME...]`."""

import argparse
import contextlib
import time

import numpy as np

from ggp.benchmarking.learning import prepare_training
from ggp.benchmarking.timing import rounded
from selfplay.methods.base import Order
from selfplay.runs.preparation import Preparation
from selfplay.workers.processes import ProcessPool


def positions_a_second(prepared: Preparation, workers: int, seconds: float) -> float:
    """Each worker's share of an order is the same however many there are, so that all play alike."""
    plan = prepared.plan
    order = Order(plan.learner.snapshot(), workers * max(1, plan.quota // plan.rounds // 2), 1, {})
    with contextlib.closing(ProcessPool(plan.job, np.random.SeedSequence(0), workers, print)) as pool:
        list(pool.collect(order))  # starts the workers, and loads their kernels
        evaluations, started = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - started) < seconds:
            evaluations += sum(episodes.evaluations for episodes in pool.collect(order))
    return evaluations / elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=["breakthrough"], metavar="GAME")
    parser.add_argument("--seconds", type=float, default=8, help="for each number of workers")
    arguments = parser.parse_args()
    print("| Game | Positions/s of one worker | Of two | Times |\n|---|--:|--:|--:|")
    for game in arguments.games:
        prepared = prepare_training(game)
        one, two = (positions_a_second(prepared, workers, arguments.seconds) for workers in (1, 2))
        print(f"| `{game}` | {rounded(one)} | {rounded(two)} | {two / one:.2f} |", flush=True)


if __name__ == "__main__":
    main()
