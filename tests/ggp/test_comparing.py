import csv
import json
import shutil
import sys
from pathlib import Path

import pytest
import torch

import ggp
from ggp.resolving import resolve_lineup
from tests import small_games

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def runs(workspace):
    Path("nim.gdl").write_text(small_games.NIM)
    for name, games in ("slow", 40), ("fast", 2000):
        settings = {"method": "q_learning", "q_learning.games": games, "q_learning.updates": 5}
        ggp.train("nim.gdl", run=f"runs/{name}", generations=3, workers=1, seed=0, settings=settings)


def by_name(report):
    return {rating.player: rating for rating in report.ratings}


def test_ratings_are_anchored_stored_and_added_to(runs):
    first = by_name(ggp.rate(games=20, seed=0))
    assert set(first) == {"random", *(f"fast/gen{n}" for n in range(4))}
    assert (first["random"].elo, first["random"].low) == (0, 0)
    assert first["fast/gen0"].low < 0 < first["fast/gen3"].low
    shutil.move("runs/fast", "runs/moved")
    second = by_name(ggp.rate("gen3", "perfect", run="runs/moved", games=30, seed=1))
    assert second["moved/gen3"].games == first["fast/gen3"].games + 60
    assert second.keys() >= {"perfect", "fast/gen1"}
    best = max((rating for name, rating in second.items() if "/gen" in name), key=lambda rating: rating.elo)
    checkpoint = resolve_lineup(["best"], None, "runs/moved").recipes[0].checkpoint
    assert checkpoint.path.parent.name == best.player.partition("/")[2]


def test_several_runs_share_one_scale_and_one_picture(runs, cli):
    status, output, _ = cli("rate", "runs/slow", "runs/fast", "level1", "--games=30", "--seed=0", "--json")
    ratings = {rating["player"]: rating for rating in json.loads(output)["ratings"]}
    assert (status, len(ratings)) == (0, 9)  # the two empty tables are one player
    assert ratings["fast/gen3"]["low"] > ratings["fast/gen0"]["elo"]
    rows = list(csv.DictReader(cli("report", "runs/slow", "runs/fast", "--csv")[1].splitlines()))
    assert [(row["run"], row["generation"]) for row in rows] == [
        (f"runs/{r}", g) for r in ("slow", "fast") for g in "0123"
    ]
    assert int(rows[-1]["elo"]) == round(ratings["fast/gen3"]["elo"])
    assert int(rows[-1]["games"]) >= 6000 > int(rows[-2]["games"])
    assert cli("report", "runs/slow", "runs/fast", "-o", "both.svg")[0] == cli("report")[0] == 0
    assert "runs/slow" in Path("both.svg").read_text()
    assert Path("runs/fast/report.png").read_bytes().startswith(b"\x89PNG")


def test_games_with_other_numbers_of_roles_can_be_rated():
    for rules in (small_games.LOCK, small_games.COUNCIL, small_games.TEAM):
        top = ggp.rate("perfect", game=small_games.game(rules), games=60, seed=0).ratings[0]
        assert (top.player, top.elo > 50) == ("perfect", True)


def test_players_that_look_alike_are_kept_apart(runs):
    class Nth:
        def __init__(self, n):
            self.choose = lambda state, role: state.legal(role)[n]

    game = ggp.load("nim.gdl")
    ours = ggp.player("latest", game, run="runs/slow")
    names = by_name(ggp.rate(Nth(0), Nth(-1), ours, "runs/fast:sims=0", game=game, games=2))
    assert names.keys() == {"random", "Nth", "Nth 2", "slow/gen3", "fast/gen3"}


def test_mistakes(runs, cli):
    ggp.train("q_learning", generations=0)
    for arguments, message in {
        "rate runs/fast runs/q_learning": "was trained on chopsticks, not nim",
        "rate random --game=reversi": "nobody to rate",
        "rate --games=0": "The number of games",
        "report runs/fats": "Did you mean 'runs/fast'?",
        "report --csv nim.gdl": "must end in .csv",
        "report -o plot.gif": "must end in .png",
        "match nothing:Here random --game=reversi": "Cannot import nothing",
        "match json:Nobody random --game=reversi": "has no class 'Nobody'",
    }.items():
        status, _, errors = cli(*arguments.split())
        assert status == 1 and message in errors, arguments


@pytest.fixture
def examples(workspace, monkeypatch):
    shutil.copytree(EXAMPLES, workspace, dirs_exist_ok=True)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name in ("own_player", "own_net"):
        sys.modules.pop(name, None)


def test_a_player_of_ones_own(examples, cli):
    boxes = "--game=dots_and_boxes:rows=2,columns=2"
    assert json.loads(cli("match", "own_player:Greedy:seed=1", "random", boxes, "--seed=0", "--json")[1])["score"] > 0.7
    assert "own_player:Greedy" in cli("rate", "own_player:Greedy", boxes, "--games=4")[1]
    settings = ["q_learning.opponent=own_player:Greedy", "evaluation.opponent=own_player:Greedy", "q_learning.games=80"]
    status, output, errors = cli(
        "train", "q_learning", "--generations=1", "--workers=2", *(f"--set={s}" for s in settings)
    )
    assert status == 0 and "own_player:Greedy, 40 games" in output, errors


def test_a_net_of_ones_own_is_imported_only_when_named(examples, cli):
    quick = ["--set=alphazero.positions=300", "--set=evaluation.games=2", "--workers=1"]
    arguments = "train", "reversi:size=4", "--generations=1", *quick
    status, output, errors = cli(*arguments, "--set=net.builder=own_net:Tower", "--set=net.blocks=9")
    assert status == 0 and "own_net:Tower" in output, errors
    assert "these have no effect: net.blocks." in errors and "score" not in output.partition("\n  1 ")[0]
    del sys.modules["own_net"]
    assert "--net-builder own_net:Tower" in cli("match", "gen0", "gen1")[2]
    assert "net.builder own_net:Tower, not None" in cli(*arguments)[2]
    assert "own_net" not in sys.modules
    assert cli("match", "gen0:sims=4", "gen1:sims=4", "--games=2", "--net-builder=own_net:Tower")[0] == 0
    assert cli("rate", "--games=2", "--sims=0", "--net-builder=own_net:Tower")[0] == 0


def test_objects_stand_in_for_names_in_the_api(examples):
    sys.path.append(".")
    from own_net import Tower
    from own_player import Greedy

    game = ggp.load("reversi:size=4")
    settings = {"net.builder": Tower, "evaluation.opponent": Greedy(game), "alphazero.positions": 200}
    report = ggp.train("reversi:size=4", generations=1, settings=settings | {"evaluation.final_games": 2})
    assert report.generations[0].against_opponent.opponent == "Greedy"
    assert "Greedy" in by_name(report)
    assert ggp.match(ggp.player("gen1:sims=0", game, net_builder=Tower), Greedy(game), games=2).games == 2
    with pytest.raises(ggp.GGPError, match=r"must return logits and values of shapes \[\(3, 36\), \(3, 2\)\]"):
        ggp.train(
            "reversi:size=4", run="other", settings={"net.builder": lambda shape: torch.nn.Linear(shape.inputs, 1)}
        )
