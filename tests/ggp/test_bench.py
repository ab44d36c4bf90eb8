import json
import random
from pathlib import Path

import pytest

import ggp
from ggp.benchmarking.timing import rates, rounded
from nets.inference.evaluator import NetEvaluator
from tests import small_games

STAGES = ["compile", "playouts", "search", "net_eager", "net", "selfplay", "training"]


def bench(cli, rules, *flags):
    Path("game.gdl").write_text(rules)
    status, out, err = cli("bench", "game.gdl", "--seconds", 0.05, *flags)
    assert status == 0, err
    return out


def test_every_stage_of_a_rule_file_is_timed_and_nothing_is_left_behind(cli, workspace):
    predict = NetEvaluator.predict
    report = json.loads(bench(cli, small_games.NIM, "--json"))
    assert [key for key in report if key in STAGES] == STAGES
    assert all(report[stage]["figure"] > 0 for stage in STAGES)
    assert 0 < report["selfplay"]["net_share"] < 1
    assert report["compile"]["moves"] == len(ggp.load("game.gdl").batched.vocabulary.moves)
    assert [path.name for path in workspace.iterdir()] == ["game.gdl"]
    assert NetEvaluator.predict is predict


def test_stages_that_do_not_apply_say_why(cli):
    lines = bench(cli, small_games.NIM, "--engine", "prolog").splitlines()[2:]
    assert "Prolog interprets" in lines[0]
    assert [line.endswith("a net needs compiled rules") for line in lines] == [False] * 3 + [True] * 4


def test_a_game_that_is_over_at_the_start_has_no_search_and_no_net(cli):
    rules = "(role a) (init on) (legal a wait) (<= (next on) (true on)) (<= terminal (true on)) (goal a 100)"
    report = json.loads(bench(cli, rules, "--json"))
    assert report["playouts"]["plies"] == 0
    assert [stage for stage in STAGES if report[stage]["figure"] is None] == STAGES[2:]
    assert "nothing to learn" in report["selfplay"]["note"]


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["--seconds", "nan"], "--seconds must be"), (["--device", "tpu"], "no device 'tpu'")]
)
def test_bad_flags_are_refused_before_any_timing(cli, arguments, cause):
    status, out, err = cli("bench", "breakthrough", *arguments)
    assert (status, out) == (1, "") and cause in err


def test_rates_leave_out_the_first_turn():
    now, turns = 0.0, []

    def task(items, seconds):
        nonlocal now
        now += seconds if items in turns else 1000
        turns.append(items)
        return items

    assert rates([lambda: task(10, 0.25), lambda: task(3, 1)], 2, lambda: now) == [40, 3]
    assert [rounded(rate) for rate in (1_234_567, 99.99, 0.04321)] == ["1,230,000", "100", "0.0432"]


@pytest.fixture
def openspiel(monkeypatch):
    pytest.importorskip("pyspiel")
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return pytest.importorskip("openspiel_games")


@pytest.mark.parametrize("name", ["breakthrough", "reversi", "dotsAndBoxes"])
def test_openspiel_plays_the_same_games(openspiel, corpus, name):
    game, rng = ggp.load(corpus / f"{name}.kif"), random.Random(0)
    for _ in range(3):
        board = openspiel.Board(game, openspiel.TWINS[name])
        while board.actions:
            board.play(rng.choice(sorted(board.actions)))
        assert board.ours.terminal and board.points(0) + board.points(1) == 1


def test_a_match_with_openspiel_credits_the_right_side_and_notices_another_game(openspiel):
    twin, game = openspiel.TWINS["breakthrough"], ggp.load("breakthrough")
    player = ggp.player("uct:playouts=1000", game, seed=0)
    assert openspiel.play_series(player, twin, openspiel.mcts_bot(twin, 2, 0), 2, 0).points == [1, 1]
    with pytest.raises(openspiel.DisagreementError):
        openspiel.Board(ggp.load("breakthrough:size=5"), twin)
