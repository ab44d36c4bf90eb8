"""The calls, commands and keys for researchers."""

import csv
import io
import json
from numbers import Real
from pathlib import Path

import numpy as np
import torch

import ggp
from tests.release.plugins import Linear
from tests.release.shapes import ROLES, RULES, Each, Fields, assert_fits, by_role

RECORD = "; game: pairs\n; cross: ann\n(mark 1 1)\n(mark 3 3)\n(mark 2 1)\n"
MOVE = {"ply": int, "role": str, "move": str, "best": str, "loss": Real}


def test_the_vector_environment_and_the_search(game):
    env = ggp.vector_env(game=game, n=3, observation="planes", seed=0)
    assert (env.game, env.moves, game.moves["cross"][-1]) == (game, game.moves, "noop")
    observation, mask, reward, done = env.reset(seed=0)
    shapes = [(3, len(env.features), 3, 3), (3, 2, 10), (3, 2), (3,)]
    assert [array.shape for array in (observation, mask, reward, done)] == shapes
    found = ggp.search(
        game=game,
        states=env.states,
        evaluate=lambda observation, mask: (np.zeros(mask.shape), np.full(mask.shape[:2], 0.5)),
        sims=4,
        observation="planes",
        root="gumbel",
        exploration=1.5,
        noise=0.1,
        seed=0,
    )
    assert (found.policy.shape, found.visits.shape, found.move_values.shape) == (mask.shape,) * 3
    assert found.values.shape == found.actions.shape == (3, 2)
    step = env.step(actions=found.actions)
    assert [array.shape for array in (step.observation, step.mask, step.reward, step.done)] == shapes
    assert ggp.vector_env(game, 1).features[0] == "(cell 1 1 cross)"


def test_a_net_and_its_games(project, game):
    net, data = ggp.net(spec="gen1", game=game, run="runs/tiny"), ggp.dataset(run="runs/tiny", symmetries=False)
    assert isinstance(data, torch.utils.data.Dataset) and isinstance(net.module.features, torch.nn.Module)
    assert (net.game, data.game.name, len(data.states), data.goals.shape[1]) == (game, "pairs", len(data), 2)
    assert data.game_numbers.shape == (len(data),)
    inputs, sample = net.encode(states=[game.initial]), data[0]
    logits, values = net.decode(states=[game.initial], outputs=(outputs := net.module(inputs)))
    assert (logits.shape, values.shape, sample.values.shape) == ((1, 2, 10), (1, 2), (2,))
    assert sample.inputs.shape == sample.final.shape == inputs.shape[1:]
    assert sample.mask.shape == sample.policy.shape == (2, outputs[0].shape[1])
    assert isinstance(ggp.net("runs/own", net_builder=Linear).module, Linear)


def test_positions_and_analysis(rules, game):
    Path("my.record").write_text(RECORD)
    (recorded,) = ggp.read_record(path="my.record", game=game)
    assert (len(recorded), recorded.moves[0], recorded.players) == (4, ("(mark 1 1)", "noop"), ["ann", None])
    parsed = ggp.parse(text=RULES.read_text(), name="pairs", engine="compiled")
    assert parsed.state(facts=recorded[2].facts) == recorded[2]
    analysis = ggp.player("uct", game, seed=0).analyse(recorded[2])
    wins = {"cross": {"(mark 2 1)": 1}}
    expected = Fields(move_values=wins, proven=wins, variation=[["(mark 2 1)", "noop"]], solved=True)
    assert_fits(analysis, expected, getattr)
    assert analysis.table()[0].keys() >= {"role", "move", "policy", "prior", "visits", "value", "proven"}


def test_saving_and_analysing(project, cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("1 1\n3 3\nsave my.record\n2 1\n"))
    assert cli("play", "pairs.gdl", "--against=human", "--record=first.record")[0] == 0
    flags = ["--game=pairs.gdl", "--record-game=1", "--player=gen0:sims=50", "--run=runs/own", "--seed=0"]
    printed = cli("analyse", "my.record", *flags, "--device=cpu", f"--net-builder={Linear.__module__}:Linear", "--json")
    about = {
        "game": "pairs",
        "analyst": str,
        "record_game": 1,
        "record_games": 1,
        "roles": ROLES,
        "players": [str, str],
    }
    assert_fits(json.loads(printed[1]), about | {"values": [[Real, Real]] * 4, "moves": [MOVE] * 3, "mistakes": list})


def test_check_and_balance(game):
    checked = ggp.check(game=game, seed=0, seconds=0)
    assert isinstance(checked, ggp.CheckReport)
    assert_fits(checked, Fields(ok=True, game="pairs", facts=20, board=[3, 3], problems=list), getattr)
    report = ggp.balance(game=game, run=None, games=4, playouts=4, seconds=60, seed=0, net_builder=None)
    assert isinstance(report, ggp.BalanceReport)
    level = Fields(player=str, games=int, wins=by_role(Fields(mean=Real, low=Real, high=Real)))
    assert_fits(report, Fields(game="pairs", roles=ROLES, levels=Each(level), conclusions=Each(str)), getattr)


def test_seeds_own_parts_and_tables(workspace, game, cli):
    settings = {
        "net.builder": lambda shape, **arguments: Linear(shape),
        "net.arguments": {"width": 3},
        "net.loss": lambda module, outputs, batch: (outputs[1].sigmoid() - batch.values).square().mean(),
        **{"alphazero.positions": 20, "alphazero.simulations": 2, "alphazero.parallel_games": 2},
        **{"alphazero.batch_size": 8, "evaluation.games": 2},
    }
    reports = ggp.train(game, run="group", seeds=2, generations=1, settings=settings)
    assert [report.run for report in reports] == [Path("group/seed0"), Path("group/seed1")]
    assert_fits(reports[0].table(), [{"generation": 1, "losses.extra": Real, "against_opponent.score": Real}])
    rated = ggp.rate("group", games=1, sims=0, net_builder=settings["net.builder"])
    assert_fits(rated.groups, [Fields(group="group", seeds=2, elo=Real, low=Real, high=Real)], getattr)
    assert_fits(rated.table(), Each({"player": str, "elo": Real, "low": Real, "high": Real}))
    row = list(csv.DictReader(io.StringIO(cli("report", "group", "--csv")[1])))[-1]
    assert (row["run"], row["seeds"]) == ("group", "2") and row["score_low"] and row["score_high"]
    assert cli("train", RULES, "--seeds=2", "--dry-run")[0] == 0
    assert_fits(ggp.match("random", "random", game=game, games=2).table(), [{"player": "random", "wins": int}] * 2)
