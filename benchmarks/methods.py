"""Every training method, for the same time on the same game, rated on one scale: `python benchmarks/methods.py`."""

import argparse
from pathlib import Path

import ggp
from nets.inference.device import torch_threads
from selfplay.runs.folder import Run

# A name, its bundled config, and what is changed to fit another game and a short time.
METHODS: dict[str, tuple[str, dict[str, object]]] = {
    "alphazero": ("breakthrough", {}),
    "curriculum": ("breakthrough", {"alphazero.curriculum.opponent": "heuristic"}),
    "plain_alphazero": ("plain_alphazero", {"alphazero.positions": 4000}),
    "expert_iteration": (
        "expert_iteration",
        {"expert_iteration.growth": [], "expert_iteration.first_rollouts": 20_000},
    ),
    "two_nets": (
        "two_nets",
        {
            "two_nets.openings": None,
            "two_nets.score_utility": 0,
            "two_nets.uct_playouts": 200,
            "two_nets.positions": 3000,
        },
    ),
    "dqn": ("dqn", {}),
    "reinforce": ("reinforce", {"reinforce": {}}),
    "q_learning": ("q_learning", {"q_learning.games": 20_000}),
}
YARDSTICKS = "level3", "uct:playouts=100", "uct:playouts=1000"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="breakthrough:size=6")
    parser.add_argument("--minutes", type=float, default=1)
    parser.add_argument("--games", type=int, default=100, help="for each pair that meets")
    parser.add_argument("--runs", type=Path, default=Path("runs/methods"), help="a run found here is not trained again")
    arguments = parser.parse_args()
    same = {"game": arguments.game, "options": {}, "evaluation": {"games": 0}}
    same |= {"net.blocks": 2, "net.channels": 32, "net.board": "auto"}
    for name, (config, changes) in METHODS.items():
        if not (arguments.runs / name).exists():
            settings = same | changes
            ggp.train(
                config, run=arguments.runs / name, minutes=arguments.minutes, workers=1, seed=0, settings=settings
            )

    players = [f"{arguments.runs / name}/latest:sims=0" for name in METHODS]
    with torch_threads(1):
        ratings = ggp.rate(*players, *YARDSTICKS, games=arguments.games, seed=0).ratings
    print("| Player | Games trained on | Elo | 95% interval |\n|---|--:|--:|--:|")
    for rating in ratings:
        name, games = rating.player.partition("/")[0], ""
        if name in METHODS:
            run = Run(arguments.runs / name)
            games = f"{sum(report.games for report in run.reports(run.generations()[-1])):,}"
        print(f"| `{name}` | {games} | {rating.elo:.0f} | {rating.low:.0f} to {rating.high:.0f} |")


if __name__ == "__main__":
    main()
