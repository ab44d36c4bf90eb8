"""Default training against `uct`, on public games: `python benchmarks/unseen.py CORPUS`.

Each game is trained from its rule file alone, on one core. Its first and its last generation then play `uct`, with the
same time for each move. Results are kept in --runs, so the same command goes on where it was stopped.
"""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import fmean

import ggp
from nets.inference.device import torch_threads

# Those marked * played no part in choosing the defaults.
GAMES = {
    "connectFour": "lines, on 8x6",
    "pentago": "lines, with quadrants that turn",
    "nineBoardTicTacToePie": "lines, on boards within a board",
    "gomoku_11x11": "lines, on a large board",
    "breakthrough": "pieces move",
    "englishDraughts": "pieces move and capture",
    "kalaha6x2x4": "no board",
    "chineseCheckers2": "a race on named cells",
    "hex": "connection, on 9x9",
    "quad": "\\* squares, on 11x11",
    "tictactoe_3d_2player": "\\* lines, on 4x4x4",
    "qyshinsu": "\\* numbered stones on a ring",
    "ttcc4_2player": "\\* lines, with chess and checkers pieces",
}


def measure(name: str, arguments: argparse.Namespace) -> dict[str, list[float]]:
    """For `gen1` and `latest`: the score, and its interval."""
    rules, run = arguments.corpus / f"{name}.kif", arguments.runs / name
    result = run.with_suffix(".json")
    with torch_threads(1):
        if not result.exists():
            ggp.train(rules, run=run, minutes=arguments.minutes, workers=1, seed=arguments.seed)
            result.write_text("{}")
        found, game = json.loads(result.read_text()), ggp.load(rules)
        for generation, games in {"latest": arguments.games, "gen1": arguments.first_games}.items():
            if games and generation not in found:
                players = [ggp.player(f"{one}:seconds={arguments.seconds}", game, run) for one in (generation, "uct")]
                for player in players:
                    player.analyse(game.initial)  # loads the kernels
                report = ggp.match(*players, game=game, games=games, seed=arguments.seed)
                found[generation] = [report.score, *(report.interval or ())]
                result.write_text(json.dumps(found))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("names", nargs="*", help="other games than the usual ones")
    parser.add_argument("--minutes", type=float, default=3, help="of training for each game")
    parser.add_argument("--seconds", type=float, default=0.05, help="for a move")
    parser.add_argument("--games", type=int, default=100, help="of the last generation")
    parser.add_argument("--first-games", type=int, default=100, help="of the first generation")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--at-once", type=int, default=2, help="games measured side by side")
    parser.add_argument("--runs", type=Path, default=Path("runs/unseen"))
    arguments = parser.parse_args()
    names, scores = arguments.names or list(GAMES), []
    print("| Game | Kind | First generation | Last generation (95% interval) |\n|---|---|--:|--:|")
    with ProcessPoolExecutor(arguments.at_once, max_tasks_per_child=1) as pool:
        for name, found in zip(names, pool.map(partial(measure, arguments=arguments), names), strict=True):
            (score, low, high), first = found["latest"], f"{found['gen1'][0]:.0%}" if "gen1" in found else ""
            print(f"| `{name}` | {GAMES.get(name, '')} | {first} | {score:.0%} ({low:.0%} to {high:.0%}) |", flush=True)
            scores.append(score)
    print(f"| Mean | | | {fmean(scores):.0%} |")


if __name__ == "__main__":
    main()
