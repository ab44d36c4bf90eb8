"""How strong each game's bundled config gets: `python benchmarks/strength.py STEP... [--only GAME...]`.

train   trains each game, or goes on with its run
play    plays the runs' newest nets, or with --pretrained the package's, against each game's opponent
plot    rates generations of each run, and draws their strength against time
ship    copies the runs' newest nets and their configs into the package
"""

import argparse
import re
import shutil
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

import ggp
from ggp.pretrained import FOLDER
from selfplay.runs.folder import Run
from selfplay.runs.ratings import TournamentResults

PLOT = Path(__file__).parents[1] / "docs" / "images" / "strength.png"
RATED_GENERATIONS = 9


class Trial(NamedTuple):
    simulations: int
    opponent: str
    games: int


TRIALS = {
    "breakthrough": Trial(800, "uct:playouts=1200000", 20),
    "reversi": Trial(200, "uct:playouts=10000", 100),
    "abalone": Trial(3000, "uct:playouts=20000", 24),
    "go3d": Trial(50, "heuristic", 100),
    "dots_and_boxes": Trial(800, "level6", 100),
    "chopsticks": Trial(50, "perfect", 100),
    "chopsticks_classic": Trial(50, "perfect", 100),
}


def minutes_by_generation(run: Run) -> list[float]:
    return (np.cumsum([0, *(report.seconds for report in run.reports(run.generations()[-1]))]) / 60).tolist()


def play(game: str, player: str) -> str:
    trial = TRIALS[game]
    report = ggp.match(f"{player}:sims={trial.simulations}", trial.opponent, game=game, games=trial.games, seed=0)
    low, high = report.interval or (0, 1)
    seats = ", ".join(f"{seat['wins'][0]} as {role}" for role, seat in report.by_role.items())
    results = f"{trial.games} | {seats} | {report.draws} | {report.score:.0%} ({low:.0%} to {high:.0%})"
    return f"| `{game}` | {trial.simulations:,} | `{trial.opponent}` | {results} |"


def plot(runs: dict[str, Run]) -> None:
    figure = Figure(figsize=(7.5, 4), layout="constrained")
    axes = figure.subplots()
    for game, run in runs.items():
        minutes = minutes_by_generation(run)
        chosen = np.unique(np.linspace(0, np.sqrt(len(minutes) - 1), RATED_GENERATIONS) ** 2 // 0.999).astype(int)
        if not set(chosen) <= TournamentResults.of([run]).of_generations(run).keys():
            ggp.rate(*(f"gen{number}" for number in chosen), run=run.folder, sims=0, games=60, seed=0)
        rated = sorted(TournamentResults.of([run]).of_generations(run).items())
        axes.plot([minutes[number] for number, _ in rated], [one.elo for _, one in rated], "o-", ms=4, label=game)
    axes.set(xlabel="minutes of training on one core", ylabel="Elo of the policy alone; random play is 0", xlim=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(frameon=False)
    figure.savefig(PLOT, dpi=110)


def ship(game: str, run: Run) -> None:
    newest = run.generations()[-1]
    FOLDER.mkdir(exist_ok=True)
    shutil.copyfile(run.checkpoint(newest).path, FOLDER / f"{game}.safetensors")
    minutes = f"{minutes_by_generation(run)[-1]:.1f}"  # of all the commands that trained it, not of the last alone
    config = re.sub(r"(?m)^minutes: [\d.]+$", f"minutes: {minutes}", (run.folder / "config.yaml").read_text())
    heading = f"# The config that made {game}.safetensors: gen{newest}, after {minutes} minutes.\n"
    (FOLDER / f"{game}.yaml").write_text(heading + config)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("steps", nargs="+", choices=["train", "play", "plot", "ship"])
    parser.add_argument("--only", nargs="+", choices=TRIALS, default=list(TRIALS), metavar="GAME")
    parser.add_argument("--minutes", type=float, help="by default, the config's")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--pretrained", action="store_true")
    parser.add_argument("--runs", type=Path, default=Path("runs/strength"))
    arguments = parser.parse_args()
    runs = {game: Run(arguments.runs / game) for game in arguments.only}
    if "play" in arguments.steps:
        print("| Game | Simulations | Opponent | Games | Wins | Draws | Score (95% interval) |")
        print("|---|--:|---|--:|---|--:|--:|")
    for game, run in runs.items():
        if "train" in arguments.steps:
            ggp.train(game, run=run.folder, minutes=arguments.minutes, workers=arguments.workers, seed=0)
        if "play" in arguments.steps:
            print(play(game, "pretrained" if arguments.pretrained else f"{run.folder}/latest"), flush=True)
        if "ship" in arguments.steps:
            ship(game, run)
    if "plot" in arguments.steps:
        plot({game: run for game, run in runs.items() if TRIALS[game].opponent != "perfect"})


if __name__ == "__main__":
    main()
