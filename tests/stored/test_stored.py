"""What earlier releases stored still opens. Never regenerate these files: add a folder for each new version."""

import json
import shutil
from pathlib import Path

import pytest

import ggp

METHODS = ["alphazero", "expert_iteration", "two_nets", "q_learning", "dqn", "reinforce"]
PAIRS = "methods/alphazero/rules.gdl"  # the game of every run in methods/, and of the lone checkpoint


@pytest.fixture
def stored(workspace):
    for version in Path(__file__).parent.glob("version-*"):
        shutil.copytree(version, workspace, dirs_exist_ok=True)


@pytest.fixture
def game(stored):
    return ggp.load("net/rules.gdl")


def test_a_net_gives_the_same_answers(game):
    analysis = ggp.player("gen1:sims=0", game, run="net").analyse(game.initial.play("(mark 1 2)"))
    assert analysis.priors["nought"]["(mark 2 2)"] == pytest.approx(0.131296, abs=1e-5)
    assert analysis.values == pytest.approx((0.486807, 0.516763), abs=1e-5)


@pytest.mark.parametrize(
    ("net", "rules", "prior", "values"),
    [
        ("methods/alphazero", PAIRS, 0.124047, (0.505932, 0.497050)),
        ("methods/expert_iteration", PAIRS, 0.124309, (0.503374, 0.493848)),
        ("methods/two_nets", PAIRS, 0.124266, (0.512048, 0.512983)),
        ("methods/dqn", PAIRS, 0.124702, (0.499940, 0.501553)),
        ("methods/reinforce", PAIRS, 0.124276, (0.502913, 0.494516)),
        ("patterns", PAIRS, 0.125711, (0.486824, 0.500165)),
        ("lone.safetensors", f"{PAIRS}:size=4", 0.064253, (0.579250, 0.414845)),
    ],
)
def test_each_kind_of_net_gives_the_same_answers(stored, net, rules, prior, values):
    game = ggp.load(rules)
    analysis = ggp.player(f"{net}:sims=0", game).analyse(game.initial.play("(mark 2 2)"))
    assert analysis.priors["nought"]["(mark 1 2)"] == pytest.approx(prior, abs=1e-5)
    assert analysis.values == pytest.approx(values, abs=1e-5)


def test_a_table_has_the_same_values(stored, cli):
    states = json.loads(cli("export", "methods/q_learning", "--json")[1])["states"]
    start = next(state for state in states if state["facts"] == ["(control cross)"])
    assert (len(states), start["values"]["cross"]["(mark 2 3)"]) == (64, pytest.approx(-0.4095))


def test_a_lone_checkpoint_brings_its_game(stored):
    report = ggp.match("lone.safetensors:sims=4", "random", games=2)
    assert (report.game, report.games, report.undecided) == ("pairs:size=4", 2, 0)


@pytest.mark.parametrize("run", ["net", "table", "ownership", "patterns", *(f"methods/{method}" for method in METHODS)])
def test_a_run_resumes_whole(stored, cli, caplog, run):
    assert [report.generation for report in ggp.train(run, generations=2, workers=1).generations] == [2]
    assert "Going" not in caplog.text  # back to an earlier generation, or on without some file
    assert len(cli("report", run, "--csv")[1].splitlines()) == 4


def test_a_run_keeps_its_net_where_the_bundled_config_has_another(game):
    settings = {"game": "net/rules.gdl", "alphazero.positions": 50, "alphazero.parallel_games": 4}
    assert ggp.train("breakthrough", run="net", generations=2, workers=1, settings=settings).generation == 2
    with pytest.raises(ggp.GGPError, match=r"net.blocks \d, not 6"):
        ggp.train("breakthrough", run="net", generations=3, settings=settings | {"net.blocks": 6})


def test_ratings(game):
    assert {rating.player for rating in ggp.rate("level1", "gen1", run="net", games=2).ratings} >= {"net/gen0:sims=0"}
    rated = ggp.rate("level1", "gen0", run="methods/alphazero", games=2, sims=0).ratings
    assert {rating.player: rating.games for rating in rated}["alphazero/gen1:sims=0"] == 4


@pytest.mark.parametrize(("record", "rules"), [("games.record", "net/rules.gdl"), ("lone.record", f"{PAIRS}:size=4")])
def test_a_record_is_read_whole(stored, cli, record, rules):
    """Taking openings from a record checks every move in it."""
    settings = ["--set=method=two_nets", f"--set=two_nets.openings={record}"]
    assert "from 2 openings" in cli("train", rules, "--dry-run", *settings)[1]
