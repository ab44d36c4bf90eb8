"""Processor time and peak memory at one size and at ten times that, on Linux: `python benchmarks/scaling.py`."""

import argparse
import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import ggp
from nets.survey import survey_game
from selfplay.experience.episodes import Positions
from selfplay.experience.replay import ReplayWindow
from selfplay.search.evaluators import PlayoutEvaluator
from selfplay.search.search import Search
from selfplay.search.settings import RootRule, SearchSettings

PLIES = 20
UPDATES = 10


def playouts(game: ggp.Game, count: int) -> None:
    game.playouts(count, seed=0)


def match(game: ggp.Game, games: int) -> None:
    ggp.match(*["uct:playouts=20"] * len(game.roles), game=game, games=games, seed=0)


def searched_games(game: ggp.Game, games: int) -> None:
    """As in self-play, with playouts in place of the net."""
    engine, rng = game.batched, np.random.default_rng(0)
    search = Search(engine, PlayoutEvaluator(engine, rng), SearchSettings(32, RootRule.GUMBEL, leaves=8), rng)
    states = engine.initial(games)
    for _ in range(PLIES):
        moves = search.run(states, engine.expand(states)).best
        states = engine.advance(states, moves)
        ended = engine.expand(states).over
        states[ended] = engine.initial(int(ended.sum()))
        search.reuse(moves, ~ended)


def simulations(game: ggp.Game, count: int) -> None:
    ggp.player(f"uct:playouts={count}", game, seed=0).analyse(game.initial)


def replay(game: ggp.Game, positions: int) -> None:
    """Fill a window in a few updates, and sample each position about once."""
    survey, rng = survey_game(game.batched, games=4), np.random.default_rng(0)
    met = Positions.of(survey.states, survey.expansion, np.zeros(len(survey.expansion.moves)))
    window = ReplayWindow(positions, positions)
    for _ in range(UPDATES):
        window.add(met.take(rng.integers(len(met), size=positions // UPDATES)))
        for _ in range(positions // UPDATES // 128):
            window[rng.integers(len(window), size=128)]


Work = Callable[[ggp.Game, int], None]
WORK: dict[str, tuple[Work, int]] = {
    "Random playouts": (playouts, 200_000),
    "Games of a match": (match, 100),
    "Games searched side by side": (searched_games, 200),
    "Simulations of `uct`": (simulations, 120_000),
    "Positions of replay": (replay, 50_000),
}


def megabytes(field: str) -> float:
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0]) / 1024


def measure(work: Work, name: str, size: int) -> tuple[float, float]:
    """Seconds and megabytes, beyond those of a process that has loaded the kernels."""
    game = ggp.load(name)
    work(game, size // 20)
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before, started = megabytes("VmRSS"), time.process_time()
    work(game, size)
    return time.process_time() - started, megabytes("VmHWM") - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", default="breakthrough")
    game = parser.parse_args().game
    print("| What | How many | Seconds | At ten times | MB | At ten times |\n|---|--:|--:|--:|--:|--:|")
    # Each in a new process, so that none finds memory that another has freed.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for title, (work, size) in WORK.items():
            small, large = (pool.submit(measure, work, game, amount).result() for amount in (size, 10 * size))
            figures = f"{small[0]:.2f} | {large[0]:.2f} | {small[1]:,.0f} | {large[1]:,.0f}"
            print(f"| {title} | {size:,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
