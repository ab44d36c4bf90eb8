"""What each training technique is worth: `python benchmarks/techniques.py`.

Each run changes one thing, trains for the same time on one core, and plays two runs with the defaults.
"""

import argparse
from pathlib import Path

import numpy as np

import ggp
from nets.inference.device import torch_threads
from selfplay.arena.report import elo_difference

GAME, SMALLER_GAME = "reversi:size=6", "reversi:size=4"
SAME = {"alphazero": {"positions": 8000}, "net": {"blocks": 3, "channels": 32}, "evaluation": {"games": 0}}
SMALL_BOARD = "The first tenth of the time on a smaller board"
CHANGES: dict[str, dict[str, object]] = {
    "None, with a third seed": {},
    "Self-play in bf16, not int8": {"net.inference": "bf16"},
    "PUCT at the root, not Gumbel": {"alphazero.search": "puct"},
    "Half the simulations": {"alphazero.simulations": 16},
    "Twice the simulations": {"alphazero.simulations": 64},
    "Half of the plies searched quickly": {"alphazero.quick_share": 0.5},
    "Values from the result alone": {"alphazero.outcome_weight": 1},
    "No score target": {"alphazero.score_weight": 0},
    "No ownership target": {"alphazero.ownership_weight": 0},
    "No global pooling": {"net.pooling": False},
    "Resignation": {"alphazero.resign": 0.05},
    "Half the replay ratio": {"alphazero.replay_ratio": 1.5},
    "Twice the replay ratio": {"alphazero.replay_ratio": 6},
    "A third of the learning rate": {"alphazero.learning_rate": 0.001},
    "Three times the learning rate": {"alphazero.learning_rate": 0.009},
    "No averaging of weights": {"alphazero.averaging": 1},
    "Growing from 2x16": {
        "net": {"blocks": 2, "channels": 16},
        "alphazero.growth": [{"generation": 5, "blocks": 3, "channels": 32}],
    },
    SMALL_BOARD: {},
}


def trained(folder: Path, minutes: float, seed: int, change: str = "") -> str:
    """The player. A run that is there already is not trained again."""
    settings, start = SAME | CHANGES.get(change, {}), None
    if not folder.exists():
        if change == SMALL_BOARD:
            first = folder.with_name(f"{folder.name}-small")
            start = ggp.train(
                SMALLER_GAME, run=first, minutes=minutes / 10, workers=1, seed=seed, settings=settings
            ).run
            minutes *= 0.9
        ggp.train(GAME, run=folder, minutes=minutes, workers=1, seed=seed, settings=settings, start_from=start)
    return f"{folder}/latest:sims=50"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=1)
    parser.add_argument("--games", type=int, default=200, help="against each run with the defaults")
    parser.add_argument("--runs", type=Path, default=Path("runs/techniques"))
    arguments = parser.parse_args()
    trained(arguments.runs / "warm-up", 0.01, seed=0)
    defaults = [trained(arguments.runs / f"default-{seed}", arguments.minutes, seed) for seed in (0, 1)]
    print("| Change | Score against the defaults | Elo |\n|---|--:|--:|")
    for number, change in enumerate(CHANGES):
        player = trained(arguments.runs / f"change-{number}", arguments.minutes, 2, change)
        with torch_threads(1):
            matches = [ggp.match(player, other, games=arguments.games, opening_plies=6, seed=0) for other in defaults]
        score = sum(match.score or 0 for match in matches) / len(matches)
        print(f"| {change} | {score:.0%} | {elo_difference(np.full(2 * arguments.games, score)):+.0f} |", flush=True)


if __name__ == "__main__":
    main()
