"""Whether default training beats `random` on games it has never seen: `python benchmarks/corpus_learning.py CORPUS`.

Each game is trained from its rule file alone. The net then takes each seat in turn among `random` players, and its
mean goal is compared with that of `random` in the same seats. Where all roles share one goal, it takes every seat.
Finished games are kept in --runs, and not repeated.
"""

import argparse
import json
import math
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

import ggp
from nets.inference.device import torch_threads
from selfplay.arena.report import Z_95
from selfplay.arena.series import play_series

GAMES = {
    "eightPuzzle": "puzzle",
    "hanoi": "puzzle, no board",
    "knightmove": "puzzle",
    "peg": "puzzle",
    "lightsOn": "puzzle, 3D",
    "3pConnectFour": "3 roles",
    "chineseCheckers4": "4 roles, no board",
    "tictactoe_3d_small_6player": "6 roles, 3D",
    "pacman3p": "3 roles, simultaneous",
    "gt_two_thirds_4p": "4 roles, simultaneous",
    "blocker": "simultaneous",
    "biddingTicTacToe": "simultaneous",
    "bomberman2p": "simultaneous",
    "gt_prisoner": "simultaneous, no fixed sum",
    "gt_coordination": "cooperative, simultaneous",
    "nim4": "no board",
    "kalaha6x2x4": "no board, extra turns",
    "quarto": "two kinds of move",
    "connectFour": "moves name no cell",
    "speedChess": "chess",
}


def measure(name: str, arguments: argparse.Namespace) -> dict[str, float]:
    rules, run = arguments.corpus / f"{name}.kif", arguments.runs / name
    if (result := run.with_suffix(".json")).exists():
        return json.loads(result.read_text())
    ggp.train(rules, run=run, minutes=arguments.minutes, workers=1, seed=0)
    game = ggp.load(rules)
    at_random = game.playouts(20_000, seed=0).goals
    baseline, cooperative = at_random.mean(axis=1), (at_random == at_random[:, :1]).all() and at_random.std() > 0
    figures = {"random": baseline.mean()}
    for sims in (0, 50):
        net, others = ggp.player(f"latest:sims={sims}", game, run, seed=0), ggp.player("random", game, seed=1)
        players = [net._session] + [others._session] * (0 if cooperative else len(game.roles) - 1)
        with torch_threads(1):
            played = play_series(game.batched, players, arguments.games, 0, np.random.default_rng(0))
        goals = played.goals[played.seating == 0]
        figures[f"sims={sims}"] = goals.mean()
        figures[f"margin={sims}"] = Z_95 * math.sqrt(goals.var() / len(goals) + baseline.var() / len(baseline))
    result.write_text(json.dumps(figures))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("names", nargs="*", help="other games than the usual ones")
    parser.add_argument("--minutes", type=float, default=2, help="of training for each game, on one core")
    parser.add_argument("--games", type=int, default=120, help="in each match; a multiple of the number of roles")
    parser.add_argument("--at-once", type=int, default=2, help="games trained side by side")
    parser.add_argument("--runs", type=Path, default=Path("runs/corpus"))
    arguments = parser.parse_args()
    names = arguments.names or list(GAMES)
    print("| Game | Kind | `random` | `sims=0` | `sims=50` | Better |\n|---|---|--:|--:|--:|---|")
    with ProcessPoolExecutor(arguments.at_once, max_tasks_per_child=1) as pool:
        for name, found in zip(names, pool.map(partial(measure, arguments=arguments), names), strict=True):
            better = found["sims=50"] - found["margin=50"] > found["random"]
            nets = " | ".join(f"{found[f'sims={sims}']:.1f} ± {found[f'margin={sims}']:.1f}" for sims in (0, 50))
            verdict = "yes" if better else "no"
            print(f"| {name} | {GAMES.get(name, '')} | {found['random']:.1f} | {nets} | {verdict} |", flush=True)


if __name__ == "__main__":
    main()
