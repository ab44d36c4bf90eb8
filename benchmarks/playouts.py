"""Random playouts a second on one core, goals included: `python benchmarks/playouts.py [GAME...]`."""

import argparse
import time

from engines.interface import Engine
from engines.loading import load_engine
from gdl.loading import bundled_games, load_rules


def measure(engine: Engine, seconds: float) -> tuple[float, float]:
    """Playouts a second of CPU time, and their mean length. Batches double until one takes long enough."""
    games = 512 if engine.kind == "compiled" else 1
    engine.playouts(engine.initial(games), seed=0)  # compiles or loads the kernels
    clock = time.process_time if engine.kind == "compiled" else time.perf_counter  # Prolog works in another process
    while True:
        states = engine.initial(games)
        started = clock()
        lengths = engine.playouts(states, seed=games).lengths
        elapsed = clock() - started
        if elapsed >= seconds / 2:
            return games / elapsed, float(lengths.mean())
        games *= 2


def warm_up(engine: Engine, seconds: float) -> None:
    """A compiled engine makes its code native in the course of its first seconds of play."""
    states, started = engine.initial(4096), time.process_time()
    while engine.kind == "compiled" and time.process_time() - started < seconds:
        engine.playouts(states, seed=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", metavar="GAME", help="names or rule files; by default the bundled games")
    parser.add_argument("--seconds", type=float, default=2, help="about how long to time each game for")
    parser.add_argument("--warm-up", type=float, default=10, help="how many seconds to play before timing")
    arguments = parser.parse_args()
    print(f"{'game':<24}{'engine':<10}{'playouts/s':>12}{'plies':>8}")
    for game in arguments.games or bundled_games():
        rules = load_rules(game)
        engine = load_engine(rules)
        warm_up(engine, arguments.warm_up)
        rate, plies = measure(engine, arguments.seconds)
        decimals = 2 if rate < 10 else 0
        print(f"{rules.label:<24}{engine.kind:<10}{rate:>12,.{decimals}f}{plies:>8.1f}", flush=True)


if __name__ == "__main__":
    main()
