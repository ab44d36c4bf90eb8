"""What a simulation costs in the tree, without the engine and the evaluator: `python benchmarks/tree.py [GAME...]`."""

import argparse
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import ggp
from engines.interface import Expansion, States
from ggp.benchmarking.timing import Stopwatch
from selfplay.search.picking import segment_sums
from selfplay.search.search import Search
from selfplay.search.settings import RootRule, SearchSettings

GAMES, PLIES = 256, 12
SEARCHES = {
    "Gumbel, 16 simulations": SearchSettings(16, RootRule.GUMBEL, leaves=8, considered=8),
    "Gumbel, 64": SearchSettings(64, RootRule.GUMBEL, leaves=8, considered=16),
    "PUCT, 64": SearchSettings(64, leaves=8, dirichlet_weight=0.25),
}


def microseconds(name: str, settings: SearchSettings) -> float:
    engine, rng = ggp.load(name).batched, np.random.default_rng(0)
    whole, outside = Stopwatch(time.process_time), Stopwatch(time.process_time)
    evaluations = 0

    def left_out(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            with outside:
                return function(*arguments)

        return call

    def stand_in(states: States, expansion: Expansion) -> tuple[np.ndarray, np.ndarray]:
        """Peaked priors, so that the trees grow as deep as a trained net's."""
        nonlocal evaluations
        evaluations += len(states)
        weights = rng.random(len(expansion.moves), np.float32) ** 8 + 1e-6
        values = 0.3 + 0.4 * rng.random(expansion.goals.shape, np.float32)
        return weights / segment_sums(weights, expansion.offsets), values

    for method in ("advance", "expand", "repeats"):
        setattr(engine, method, left_out(getattr(engine, method)))
    search, states = Search(engine, left_out(stand_in), settings, rng), engine.initial(GAMES)
    for ply in range(-2, PLIES):
        if ply == 0:  # the kernels are loaded, and the arrays grown
            whole.seconds = outside.seconds = evaluations = 0
        with whole:
            moves = search.run(states, engine.expand(states)).best
            states = engine.advance(states, moves)
            ended = engine.expand(states).over
            states[ended] = engine.initial(int(ended.sum()))
            search.reuse(moves, ~ended)
    return 1e6 * (whole.seconds - outside.seconds) / evaluations


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=["breakthrough", "reversi", "dots_and_boxes", "abalone", "go3d"])
    games = parser.parse_args().games
    print(f"| Game | {' | '.join(SEARCHES)} |\n|---|{'--:|' * len(SEARCHES)}")
    for game in games:
        print(f"| `{game}` | {' | '.join(f'{microseconds(game, one):.1f}' for one in SEARCHES.values())} |", flush=True)


if __name__ == "__main__":
    main()
