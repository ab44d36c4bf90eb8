"""Default training on the bundled games: `python benchmarks/strength.py STEP... [--only GAME...]`.

train   trains each game from its rule file alone, until its run has had --minutes in all
play    plays each run's newest net against the net of that game in --earlier, with 100 ms a move for each
ship    copies each run's newest net and its config into the package
"""

import argparse
import re
import shutil
from pathlib import Path

import gdl
import ggp
from ggp.pretrained import FOLDER
from nets.inference.device import torch_threads
from selfplay.runs.folder import Run

# A quarter of the core-minutes that the convolutional nets of commit 3dccf56 had.
MINUTES = {"breakthrough": 10, "reversi": 12.3, "abalone": 3.75, "dots_and_boxes": 3.4, "go3d": 11}


def minutes_of(run: Run) -> float:
    return sum(report.seconds for report in run.reports(run.generations()[-1])) / 60 if run.exists else 0


def play(name: str, run: Run, earlier: Path, games: int) -> str:
    game = ggp.load(name)
    players = [ggp.player(f"{net}:seconds=0.1", game) for net in (run.folder, earlier / f"{name}.safetensors")]
    for player in players:
        player.analyse(game.initial)  # loads the kernels
    report = ggp.match(*players, game=game, games=games, seed=0)
    low, high = report.interval or (0, 1)
    return f"| `{name}` | {minutes_of(run):.1f} | {games} | {report.score:.0%} ({low:.0%} to {high:.0%}) |"


def ship(game: str, run: Run) -> None:
    newest, minutes = run.generations()[-1], f"{minutes_of(run):.1f}"
    shutil.copyfile(run.checkpoint(newest).path, FOLDER / f"{game}.safetensors")
    config = re.sub(r"(?m)^minutes: [\d.]+$", f"minutes: {minutes}", (run.folder / "config.yaml").read_text())
    heading = f"# The config that made {game}.safetensors: gen{newest}, after {minutes} minutes.\n"
    (FOLDER / f"{game}.yaml").write_text(heading + re.sub(r"(?m)^game: .*$", f"game: {game}", config))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("steps", nargs="+", choices=["train", "play", "ship"])
    parser.add_argument("--only", nargs="+", default=list(MINUTES), metavar="GAME")
    parser.add_argument("--minutes", type=float, help="by default, a quarter of what the earlier net had")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--earlier", type=Path, default=FOLDER, help="a folder of nets; by default the package's")
    parser.add_argument("--runs", type=Path, default=Path("runs/strength"))
    arguments = parser.parse_args()
    for game in arguments.only:
        run = Run(arguments.runs / game)
        if "train" in arguments.steps and (left := (arguments.minutes or MINUTES[game]) - minutes_of(run)) > 0.1:
            rules = Path(gdl.__file__).parent / "games" / f"{game}.gdl"
            ggp.train(rules, run=run.folder, minutes=left, workers=arguments.workers, seed=0)
        if "play" in arguments.steps:
            with torch_threads(1):
                print(play(game, run, arguments.earlier, arguments.games), flush=True)
        if "ship" in arguments.steps:
            ship(game, run)


if __name__ == "__main__":
    main()
