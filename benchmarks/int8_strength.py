"""A board net in int8 against itself in fp32: `python benchmarks/int8_strength.py CHECKPOINT...`."""

import argparse

import numpy as np
import torch

from ggp.resolving import resolve_lineup
from nets.inference.evaluator import NetEvaluator
from nets.models.model import Model
from nets.survey import survey_game
from selfplay.arena.duel import duel
from selfplay.arena.report import score_interval
from selfplay.players.searching import SearchingPlayer
from selfplay.search.settings import SearchSettings

POSITIONS = 1000


def compare(name: str, games: int, simulations: int) -> str:
    lineup = resolve_lineup([name], None, None)
    engine, rng = lineup.game.batched, np.random.default_rng(0)
    model = Model.from_snapshot(lineup.recipes[0].checkpoint.snapshot)
    nets = [NetEvaluator(model, engine, torch.device("cpu"), dtype=dtype) for dtype in (torch.int8, torch.float32)]
    survey = survey_game(engine)
    rows = rng.choice(np.flatnonzero(~survey.expansion.over), POSITIONS)
    (priors, values), (exact_priors, exact_values) = (net(survey.states[rows], survey.expansion[rows]) for net in nets)
    errors = f"{np.abs(priors - exact_priors).sum() / 2 / POSITIONS:.1%} | {np.abs(values - exact_values).mean():.4f}"
    rounded, exact = (SearchingPlayer(engine, net, SearchSettings(simulations), None, rng, []) for net in nets)
    points = duel(engine, rounded, exact, games, rng, 4).points
    return f"{errors} | {points.mean():.0%} ({' to '.join(f'{end:.0%}' for end in score_interval(points))})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", help="generations or checkpoints of residual nets with a board")
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--simulations", type=int, default=16)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    print("| Net | Share of the policy that moves | Mean error of a value | Score of int8 (95% interval) |")
    print("|---|--:|--:|--:|")
    for name in arguments.names:
        print(f"| `{name}` | {compare(name, arguments.games, arguments.simulations)} |", flush=True)


if __name__ == "__main__":
    main()
