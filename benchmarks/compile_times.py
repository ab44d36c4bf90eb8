"""Seconds to load a game, cold and from the cache: `python benchmarks/compile_times.py [GAME...]`."""

import argparse
import os
import tempfile
import time

import ggp
from gdl.loading import bundled_games


def seconds_to_load(game: str) -> float:
    started = time.perf_counter()
    ggp.load(game, engine="compiled")
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", metavar="GAME", help="names or rule files; by default the bundled games")
    games = parser.parse_args().games or bundled_games()
    # Before the cache is replaced, so that no game's time includes the imports or the kernels.
    ggp.load("go3d:size=2")
    print(f"{'game':<40}{'cold':>8}{'cached':>8}")
    with tempfile.TemporaryDirectory() as cache:
        os.environ["GGP_CACHE"] = cache
        for game in games:
            print(f"{game:<40}{seconds_to_load(game):>8.2f}{seconds_to_load(game):>8.2f}", flush=True)


if __name__ == "__main__":
    main()
