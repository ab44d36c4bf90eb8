"""What a search pays the engine for each leaf, on one core: `python benchmarks/leaves.py [GAME...]`."""

import argparse
import time

import numpy as np

from engines.interface import Engine, States
from engines.loading import load_engine
from gdl.loading import bundled_games, load_rules

BATCHES = 1, 16, 64, 128, 256, 512


def positions(engine: Engine, n: int, rng: np.random.Generator) -> States:
    """From all stages of random games, and none of them over."""
    states = engine.initial(32)
    seen: list[States] = []
    while len(states) and len(seen) < 300:
        expansion = engine.expand(states)
        seen.append(states[~expansion.over])
        states = engine.advance(seen[-1], expansion[~expansion.over].random_moves(rng))
    every = States.concatenate(seen)
    return every[rng.integers(len(every), size=n)]


def microseconds(engine: Engine, states: States, rng: np.random.Generator) -> float:
    """The median for each state, of one `advance`, one `expand` and one `repeats`."""
    moves, times = engine.expand(states).random_moves(rng), []
    for _ in range(100):
        started = time.process_time()
        leaves = engine.advance(states, moves)
        engine.expand(leaves.without_history())
        engine.repeats(leaves)
        times.append(time.process_time() - started)
    return float(np.median(times)) / len(states) * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", metavar="GAME", help="names or rule files; by default the bundled games")
    print(f"{'microseconds, in batches of':<28}" + "".join(f"{batch:>8}" for batch in BATCHES))
    for game in parser.parse_args().games or bundled_games():
        rules, rng = load_rules(game), np.random.default_rng(0)
        engine = load_engine(rules, "compiled")
        states = positions(engine, max(BATCHES), rng)
        print(f"{rules.label:<28}" + "".join(f"{microseconds(engine, states[:n], rng):>8.2f}" for n in BATCHES))


if __name__ == "__main__":
    main()
