"""What earlier releases stored still opens. Never regenerate these files: add a folder for each new version."""

import shutil
from pathlib import Path

import pytest

import ggp
from selfplay.arena.records import read_openings


@pytest.fixture
def game(workspace):
    for version in Path(__file__).parent.glob("version-*"):
        shutil.copytree(version, workspace, dirs_exist_ok=True)
    return ggp.load("net/rules.gdl")


def test_a_net_gives_the_same_answers(game):
    analysis = ggp.player("gen1:sims=0", game, run="net").analyse(game.initial.play("(mark 1 2)"))
    assert analysis.priors["nought"]["(mark 2 2)"] == pytest.approx(0.131296, abs=1e-5)
    assert analysis.values == pytest.approx((0.486807, 0.516763), abs=1e-5)


@pytest.mark.parametrize("run", ["net", "table", "ownership"])
def test_a_run_resumes_whole(game, cli, caplog, run):
    assert [report.generation for report in ggp.train(run, generations=2, workers=1).generations] == [2]
    assert "Going" not in caplog.text  # back to an earlier generation, or on without some file
    assert len(cli("report", run, "--csv")[1].splitlines()) == 4


def test_a_run_keeps_its_net_where_the_bundled_config_has_another(game):
    settings = {"game": "net/rules.gdl", "alphazero.positions": 50, "alphazero.parallel_games": 4}
    assert ggp.train("breakthrough", run="net", generations=2, workers=1, settings=settings).generation == 2
    with pytest.raises(ggp.GGPError, match=r"net.blocks \d, not 6"):
        ggp.train("breakthrough", run="net", generations=3, settings=settings | {"net.blocks": 6})


def test_ratings_and_records(game):
    assert {rating.player for rating in ggp.rate("level1", "gen1", run="net", games=2).ratings} >= {"net/gen0:sims=0"}
    assert len(read_openings(Path("games.record"), game.batched, 3)) == 2
