"""Each bundled recipe, pointed at a tiny game, learns it; and what all methods can do besides."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import ggp
from selfplay.runs import manager
from selfplay.runs.clock import AwakeClock
from selfplay.runs.diagnostics import diagnose
from selfplay.runs.folder import Run
from selfplay.runs.reports import MatchScore
from tests import small_games
from tests.selfplay.test_learning import mistakes

RECIPES = {
    "plain_alphazero": {"alphazero.simulations": 24, "alphazero.positions": 2500, "alphazero.learning_rate": 0.05},
    "q_learning": {"q_learning.games": 5000},
    "dqn": {"dqn.games": 1500, "dqn.updates": 10, "dqn.replay_ratio": 2, "dqn.target_steps": 20},
    "reinforce": {
        "reinforce": {"opponent": "perfect", "games": 3000, "updates": 20, "learning_rate": 0.003},
        "evaluation.opponent": "random",
    },
    "curriculum": {
        "alphazero": {"simulations": 8, "positions": 2000, "curriculum": {"opponent": "level2"}},
        "evaluation.opponent": "random",
        "evaluation.final_games": 10,
    },
    "expert_iteration": {
        "expert_iteration": {
            **{"simulations": 100, "positions": 400, "first_rollouts": 1000},
            "growth": [{"generation": 3, "blocks": 2, "channels": 80}],
        },
        "evaluation.opponent": "random",
    },
    "two_nets": {"two_nets": {"positions": 1500, "uct_playouts": 200, "simulations": 16, "openings": "nim.record"}},
}


@pytest.fixture
def train(workspace):
    Path("nim.gdl").write_text(small_games.NIM)
    Path("nim.record").write_text("(take 1)\n\n(take 2)\n\n(take 3)\n")

    def call(recipe, generations, **settings):
        tiny = {"game": "nim.gdl", "options": {}, "net": {"blocks": 1, "channels": 64}, "evaluation.games": 10}
        settings = tiny | RECIPES[recipe] | {key.replace("__", "."): value for key, value in settings.items()}
        return ggp.train(recipe, run="run", generations=generations, workers=1, seed=0, settings=settings)

    return call


def newest_player():
    game = ggp.load("nim.gdl")
    return game, ggp.player("latest:sims=0", game, run="run", seed=0)


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_recipe_learns_nim_and_logs_and_resumes(train, recipe):
    monitoring = {"evaluation__held_out": 0.1, "evaluation__log_every": 100}
    reports = train(recipe, 2, **monitoring).generations + train(recipe, 4, **monitoring).generations
    game, player = newest_player()
    assert mistakes(player, "ann", game.initial, set()) == 0
    assert reports[-1].held_out_losses.keys() == reports[-1].losses.keys() != set()
    log = [entry for report in reports for entry in report.log]
    assert [entry.games for entry in log] == list(range(100, sum(report.games for report in reports) + 1, 100))
    assert all(-105 <= entry.reward <= 100 and 0 <= entry.win_rate <= 1 for entry in log)
    assert Run(Path("run")).reports(4) == reports


def test_q_values_are_the_discounted_rewards(train, cli):
    train("q_learning", 3, q_learning__opponent="perfect")
    assert cli("export", "latest", "--run=run", "--json", "table.json")[0] == 0
    states = json.loads(Path("table.json").read_text())["states"]
    values = {state["facts"][1]: state["values"]["ann"] for state in states if "(control ann)" in state["facts"]}
    assert values["(pile 3)"]["(take 3)"] == pytest.approx(-1 + 100, abs=0.01)
    # Bob replies by leaving 3 or 2, which take one more choice, or 1, which takes none and so is not discounted.
    assert -1 + 0.9 * 99 <= values["(pile 6)"]["(take 2)"] <= -1 + 100
    assert values["(pile 10)"]["(take 2)"] == pytest.approx(-1 + 0.9 * (2 * 88.1 + 99) / 3, abs=4)
    assert values["(pile 10)"]["(take 1)"] < -50


def test_a_table_plays_on_the_prolog_engine(train):
    train("q_learning", 3)
    game = ggp.load("nim.gdl", engine="prolog")
    assert mistakes(ggp.player("latest", game, run="run"), "ann", game.initial, set()) == 0


def test_self_play_at_chopsticks_gives_a_table_that_never_loses(workspace):
    ggp.train("q_learning", generations=1, workers=1, seed=0, settings={"q_learning.games": 60_000})
    for opponent in ("perfect", "random"):
        assert ggp.match("latest", opponent, games=200, opening_plies=0, seed=0).wins[1] == 0


def test_a_curriculum_ends_once_and_training_ends_with_a_rating(train, caplog):
    report = train("curriculum", 3)
    train("curriculum", 4)
    assert caplog.text.count("self-play begins") == 1
    assert [rating.player for rating in report.ratings] == ["run/gen3:sims=50", "random"]
    assert Path("run/ratings.json").exists()


def test_a_curriculum_that_is_not_passed_goes_on(train, caplog):
    settings = {"alphazero__curriculum": {"opponent": "perfect", "score": 0.9}, "evaluation__log_every": 200}
    (report,) = train("curriculum", 1, evaluation__final_games=0, **settings).generations
    assert "self-play begins" not in caplog.text
    assert report.log and all(entry.win_rate <= 0.55 for entry in report.log)  # the second seat cannot be won


def test_a_net_grows_on_schedule(train):
    train("expert_iteration", 3)
    shapes = [Run(Path("run")).checkpoint(n).snapshot.description["architecture"] for n in (2, 3)]
    assert [(shape["blocks"], shape["channels"]) for shape in shapes] == [(1, 64), (2, 80)]
    assert train("expert_iteration", 4).generation == 4


def test_a_gate_keeps_the_workers_on_the_best_generation(train):
    train("q_learning", 2, evaluation__gate=0.55, evaluation__games=200)
    reports = train("q_learning", 8, evaluation__gate=1.0).generations
    (best,) = {report.best for report in reports}
    assert best >= 1 and reports[-1].against_best.opponent == f"gen{best}"
    assert sum("gate has stayed shut" in remark for report in reports for remark in report.remarks) == 1


def test_drift_and_stalls_are_remarked_on_once(train):
    (model,) = train("q_learning", 1).generations

    def run_of(shares, score, across=0.5):
        reports = []
        for number, share in enumerate(shares, start=1):
            wins, previous = {"ann": share, "bob": 100 - share}, MatchScore("", score, 50, 50)
            report = replace(model, generation=number, games=100, wins=wins, against_previous=previous)
            reports.append(replace(report, remarks=diagnose([*reports, report], lambda earlier: across)))
        return {report.generation: report.remarks[0].partition(":")[0] for report in reports if report.remarks}

    assert run_of([50, 55, 45, 52, 60, 40, 50, 50, 50], 0.6) == {}
    assert run_of([50, 55, 45, 52, 95, 96, 97], 0.6) == {5: "One seat's wins have drifted"}
    assert run_of([50] * 20, 0.5) == {16: "Strength has stalled"}
    assert run_of([50] * 20, 0.5, across=0.7) == {}


def test_a_generations_time_includes_the_match_behind_a_remark(train, monkeypatch):
    spent = [1.0]
    monkeypatch.setattr(AwakeClock, "__call__", lambda clock: sum(spent))
    monkeypatch.setattr(manager, "diagnose", lambda *_: spent.append(100.0) or [])
    assert [report.seconds for report in train("q_learning", 2).generations] == [100, 100]


@pytest.mark.parametrize(
    ("recipe", "settings", "message"),
    [
        ("q_learning", {"q_learning__opponent": "perfekt"}, "q_learning.opponent: .*Did you mean 'perfect'"),
        ("q_learning", {"alphazero__simulations": 8}, "The method is q_learning, so `alphazero` would have no effect"),
        ("two_nets", {"two_nets__openings": "missing.record"}, "Cannot read .*missing.record"),
    ],
)
def test_a_recipe_that_does_not_fit_is_refused_before_anything_is_written(train, recipe, settings, message):
    with pytest.raises(ggp.GGPError, match=message):
        train(recipe, 1, **settings)
    assert not Path("run").exists()
