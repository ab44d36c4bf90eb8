"""Each game's policy against `random`, after a few minutes: `python benchmarks/first_minutes.py [GAME...]`."""

import argparse
from pathlib import Path

import ggp
from gdl.loading import bundled_games
from nets.inference.device import torch_threads


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=bundled_games())
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--runs", type=Path, default=Path("runs/first-minutes"), help="must not hold these runs yet")
    arguments = parser.parse_args()
    print("| Game | Games trained on | Score | 95% interval |\n|---|--:|--:|--:|")
    for game in arguments.games:
        if (run := arguments.runs / game).exists():
            parser.error(f"{run} exists, and would be trained further")
        trained = ggp.train(game, run=run, workers=arguments.workers, seed=0, minutes=arguments.minutes)
        # A random opening decides a game as short as Chopsticks.
        opening = 0 if game.startswith("chopsticks") else None
        with torch_threads(arguments.workers):
            report = ggp.match("latest:sims=0", "random", run=run, games=200, opening_plies=opening, seed=0)
        low, high = report.interval or (0, 1)
        games = sum(generation.games for generation in trained.generations)
        print(f"| `{game}` | {games:,} | {report.score:.1%} | {low:.1%} to {high:.1%} |", flush=True)


if __name__ == "__main__":
    main()
