"""Self-play's rate beside that of its net alone, on one core: `python benchmarks/selfplay_rate.py [GAME...]`."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from ggp.recipes import read_recipe
from nets.inference.evaluator import CPU_BATCH, NetEvaluator
from nets.models.model import Model
from selfplay.methods.base import Order
from selfplay.runs.folder import Run
from selfplay.runs.preparation import Extras, prepare


def rates(tasks: list[Callable[[], int]], seconds: float) -> list[float]:
    """Items a second of processor time. The tasks take turns, so that a change of clock speed hits them alike."""
    for task in tasks:
        task()
    done, spent = np.zeros(len(tasks)), np.zeros(len(tasks))
    while spent.min() < seconds:
        turn, started = int(spent.argmin()), time.process_time()
        done[turn] += tasks[turn]()
        spent[turn] += time.process_time() - started
    return (done / spent).tolist()


def measure(game: str, seconds: float) -> tuple[str, float, float]:
    recipe = read_recipe(game, {}, {"seed": 0, "device": "cpu"})
    prepared = prepare(recipe.config, recipe.rules, Run(Path("/nonexistent")), Extras(), print)
    job, snapshot = prepared.plan.job, prepared.plan.learner.snapshot()
    actor, model = job.actor(np.random.default_rng(0)), Model.from_snapshot(snapshot)
    dtype = torch.bfloat16 if job.config.net.precision == "bf16" else torch.float32
    alone = NetEvaluator(model, prepared.task.engine, torch.device("cpu"), dtype=dtype)
    inputs = np.random.default_rng(0).integers(2, size=(8 * CPU_BATCH, model.encoding.input_size)).astype(np.float32)
    tasks = [lambda: actor.collect(Order(snapshot, 500, 1, {})).evaluations, lambda: len(alone.predict(inputs)[0])]
    in_selfplay, net_alone = rates(tasks, seconds)
    return prepared.plan.summary["net"], in_selfplay, net_alone


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=["breakthrough", "reversi", "dots_and_boxes", "abalone", "go3d"])
    parser.add_argument("--seconds", type=float, default=5)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    print("| Game | Net | Self-play | Net alone | Share |\n|---|---|--:|--:|--:|")
    for game in arguments.games:
        net, in_selfplay, alone = measure(game, arguments.seconds)
        print(f"| {game} | {net} | {in_selfplay:,.0f} | {alone:,.0f} | {in_selfplay / alone:.0%} |", flush=True)


if __name__ == "__main__":
    main()
