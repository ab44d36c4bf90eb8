"""`auto` with no net, on public games: `python benchmarks/auto.py STEP CORPUS [GAME...]`.

duels    plays `uct`, with the same time for each move
puzzles  solves each game of one role that compiles, with so many seconds for the whole puzzle

Each process keeps to one core, on Linux. Run it where there is no runs/ folder, or `auto` may find a net.
"""

import argparse
import os
from pathlib import Path
from statistics import fmean

import numpy as np

import ggp
from engines.budget import Budget
from engines.circuit.engine import CompiledEngine
from gdl.loading import load_rules
from selfplay.puzzles.solver import PuzzleSolver

GAMES = """connectFour breakthroughSmall pentago checkersTiny knightThrough connect5 dotsAndBoxes ttcc4_2player_small
nineBoardTicTacToePie othello-comp2007 amazons_8x8 atariGo_7x7 breakthrough chineseCheckers2 connectFourSimultaneous
gomoku_11x11 hexPie kalaha6x2x4 pawnToQueen skirmishNew""".split()  # noqa: SIM905


def duels(arguments: argparse.Namespace) -> None:
    scores, seconds = [], arguments.seconds or 0.25
    for name in arguments.names or GAMES:
        game = ggp.load(arguments.corpus / f"{name}.kif")
        report = ggp.match(f"auto:seconds={seconds}", f"uct:seconds={seconds}", game=game, games=arguments.games)
        scores.append(report.score or 0)
        print("| `{}` | {:.0%} | {:.0%} to {:.0%} |".format(name, scores[-1], *(report.interval or (0, 1))), flush=True)
    print(f"The mean is {fmean(scores):.0%}.")


def has_one_role(path: Path) -> bool:
    try:
        return len(load_rules(path).roles) == 1
    except ggp.GGPError:  # a few public files are not valid GDL
        return False


def puzzles(arguments: argparse.Namespace) -> None:
    solved = []
    for path in sorted(arguments.corpus.glob("*.kif")):
        if path.stem in (arguments.names or [path.stem]) and has_one_role(path):
            engine, budget = ggp.load(path).batched, Budget(arguments.seconds or 60)
            if isinstance(engine, CompiledEngine):
                plan = PuzzleSolver(engine, np.random.default_rng(0)).solve(engine.initial(1), budget)
                print(f"{path.stem}: {plan.goal}{', the best possible' * plan.proven}", flush=True)
            solved.append(isinstance(engine, CompiledEngine) and plan.proven)
    print(f"{sum(solved)} of {len(solved)} have the best possible goal.")


def main() -> None:
    steps = {step.__name__: step for step in (duels, puzzles)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=steps)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("names", nargs="*", help="other games than the usual ones")
    parser.add_argument("--seconds", type=float, help="by default 0.25 for a move of a duel, and 60 for a puzzle")
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--core", type=int, default=0)
    arguments = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [sorted(os.sched_getaffinity(0))[arguments.core]])
    steps[arguments.step](arguments)


if __name__ == "__main__":
    main()
