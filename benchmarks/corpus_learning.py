"""Trains every public game that compiles, and plays it: `python benchmarks/corpus_learning.py CORPUS [GAME...]`.

Each game is trained from its rule file alone, on one core. The net then takes each seat in turn among `random`
players, and its mean goal is compared with that of `random` in the same seats. Where all roles share one goal, it takes
every seat. The figures of finished games are kept in --results, and not repeated. This needs Linux.
"""

import argparse
import json
import math
import multiprocessing
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import ggp
from nets.inference.device import torch_threads
from selfplay.arena.report import Z_95
from selfplay.arena.series import play_series

SIMULATIONS = 32
GAMES = 60  # a multiple of most numbers of roles

Figures = dict[str, Any]


def compile_rules(rules: Path) -> None:
    ggp.load(rules, "compiled")


def train_and_play(rules: Path, minutes: float) -> Figures:
    game = ggp.load(rules)
    with TemporaryDirectory() as folder:
        run, started = Path(folder, "run"), time.monotonic()
        ggp.train(rules, run=run, minutes=minutes, workers=1, seed=0)
        trained = time.monotonic()
        figures = against_random(game, ggp.player(f"latest:sims={SIMULATIONS}", game, run, seed=0))
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    return figures | {"minutes": (trained - started) / 60, "gigabytes": gigabytes}


def against_random(game: ggp.Game, net: ggp.Player) -> Figures:
    at_random = game.playouts(1000, seed=0).goals
    baseline, cooperative = at_random.mean(axis=1), (at_random == at_random[:, :1]).all()
    others = [ggp.player("random", game, seed=1)._session] * (0 if cooperative else len(game.roles) - 1)
    with torch_threads(1):
        played = play_series(game.batched, [net._session, *others], GAMES, 0, np.random.default_rng(0))
    goals = played.goals[played.seating == 0]
    margin = Z_95 * math.sqrt(goals.var() / len(goals) + baseline.var() / len(baseline))
    return {"net": float(goals.mean()), "random": float(baseline.mean()), "margin": margin}


def in_own_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """So that its memory and any crash are its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as process:
        return process.submit(function, *arguments).result()


def measure(rules: Path, arguments: argparse.Namespace) -> Figures:
    if not (result := arguments.results / f"{rules.stem}.json").exists():
        try:
            in_own_process(compile_rules, rules)
            figures = in_own_process(train_and_play, rules, arguments.minutes)
        except ggp.GGPError as error:
            figures = {"refusal": str(error).splitlines()[0]}
        except Exception as error:
            figures = {"crash": repr(error)}
        result.write_text(json.dumps(figures))
    print(rules.stem, result.read_text(), flush=True)
    return dict(json.loads(result.read_text()))


def summarise(found: dict[str, Figures], minutes: float) -> None:
    trained = {name: figures for name, figures in found.items() if "net" in figures}
    contested = {name: figures for name, figures in trained.items() if figures["random"] < 100}
    longest = minutes + max(minutes / 10, 10 / 60)  # a run may take a tenth more, or 10 s
    lists = {
        "were refused with a message": [name for name, figures in found.items() if "refusal" in figures],
        "crashed": [name for name, figures in found.items() if "crash" in figures],
        "overran": [name for name, figures in trained.items() if figures["minutes"] > longest],
        "took over 2 GB": [name for name, figures in trained.items() if figures["gigabytes"] > 2],
        "always give 100": sorted(trained.keys() - contested.keys()),
        "do not beat `random`": [name for name, f in contested.items() if f["net"] - f["margin"] <= f["random"]],
    }
    for what, names in lists.items():
        print(f"{len(names)} of {len(found)} {what}: {', '.join(names)}")
    for unit in "minutes", "gigabytes":
        values = [figures[unit] for figures in trained.values()] or [math.nan]
        print(f"The median is {np.median(values):.2f} {unit}, and the most {max(values):.2f}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("names", nargs="*", help="only these games")
    parser.add_argument("--minutes", type=float, default=0.5, help="of training for each game")
    parser.add_argument("--at-once", type=int, default=2, help="games trained side by side")
    parser.add_argument("--results", type=Path, default=Path("runs/corpus"))
    arguments = parser.parse_args()
    arguments.results.mkdir(parents=True, exist_ok=True)
    files = [arguments.corpus / f"{name}.kif" for name in arguments.names] or sorted(arguments.corpus.glob("*.kif"))
    multiprocessing.set_forkserver_preload(["__main__", "torch"])
    with ThreadPoolExecutor(arguments.at_once) as threads:
        found = threads.map(partial(measure, arguments=arguments), files)
        summarise({rules.stem: figures for rules, figures in zip(files, found, strict=True)}, arguments.minutes)


if __name__ == "__main__":
    main()
