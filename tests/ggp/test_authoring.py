import json
from pathlib import Path

import pytest

import ggp
from engines.loading import BUDGET
from gdl.prolog.ground_rules import GroundingLimits
from tests import small_games
from tests.small_games import NIM, TIC_TAC_TOE


@pytest.fixture
def check(cli):
    def call(text):
        Path("game.gdl").write_text(text)
        status, output, _ = cli("check", "game.gdl", "--json")
        report = json.loads(output)
        assert status == (0 if report["ok"] else 1)
        return report

    return call


def problem(report, words):
    (found,) = (problem for problem in report["problems"] if words in problem["message"])
    return found


def replay(moves):
    states = [ggp.load("game.gdl").initial]
    for joint in moves:
        states.append(states[-1].play(joint))
    return states


def test_a_new_game_works_and_is_not_overwritten(cli):
    assert cli("new", "my game")[0] == 0
    report = json.loads(cli("check", "my game.gdl", "--json")[1])
    expected = {"ok": True, "engine": "compiled", "roles": ["cross", "nought"], "facts": 20, "moves": 20}
    assert report.items() >= (expected | {"board": [3, 3], "symmetries": 8, "problems": []}).items()
    assert ggp.load("my game.gdl").perft(9) == 127_872
    assert "3x3" in cli("check", "my game.gdl")[1]
    Path("my game.gdl").write_text("edited")
    assert cli("new", "my game")[0] == 1
    assert Path("my game.gdl").read_text() == "edited"


def test_static_errors_are_all_reported_at_once(check, cli):
    report = check(NIM + "(<= (legal ann ?move) terminal)\n(<= terminal (does ann noop))\n")
    last = NIM.count("\n")
    assert {problem["line"] for problem in report["problems"]} >= {last + 1, last + 2}
    errors = cli("check", "game.gdl")[2]
    assert f"game.gdl:{last + 1}:" in errors and "(<= terminal (does ann noop))" in errors


def test_a_role_without_a_move(check):
    found = problem(check(NIM.replace("(true (pile 0))", "(true (pile 3))")), "ann has no legal move")
    end = replay(found["moves"])[-1]
    assert (len(found["moves"]), end.terminal, end.legal("ann")) == (4, False, ())


@pytest.mark.parametrize(
    ("text", "words", "plies"),
    [
        (TIC_TAC_TOE.replace("(<= (goal ?role 50) (role ?role) (not won))", ""), "cross has no goal", 9),
        (TIC_TAC_TOE + "(<= (goal nought 30) (true (cell 2 2 nought)))", "nought has several goals", 5),
    ],
)
def test_faulty_goals(check, text, words, plies):
    found = problem(check(text), words)
    assert (found["severity"], len(found["moves"])) == ("error", plies)
    with pytest.raises(ggp.GGPError, match="The rules give"):
        _ = replay(found["moves"])[-1].goals


@pytest.mark.parametrize(("extra", "severity"), [("", "error"), ("(legal ann smash)", "warning")])
def test_a_game_that_does_not_end(check, extra, severity):
    found = problem(check(small_games.PING_PONG + extra), "does not end")
    *before, last = replay(found["moves"])
    assert (found["severity"], len(before)) == (severity, 2)
    assert last in before


def test_a_role_that_never_wins(check):
    report = check(small_games.HANDS.replace("(<= (wins ?r) (true", "(<= (wins ?r) (distinct ?r bob) (true"))
    assert report["ok"]
    assert "every state was tried" in problem(report, "bob never wins")["message"]
    assert check(small_games.LOCK)["problems"] == []


def test_a_rule_that_only_grounding_shows_can_never_fire(check):
    report = check(NIM + "(<= terminal (true (pile ?n)) (succ 20 ?n))")
    assert problem(report, "never fire")["line"] == NIM.count("\n") + 1


def test_a_rule_that_an_option_switches_off_is_not_reported(check):
    variant = """(option greed off) (option_value greed off) (option_value greed on)
    (<= (legal ?r sweep) (true (control ?r)) (not (option greed off)))
    (<= (next (pile 0)) (does ?r sweep))
    (<= (next (pile 0)) (does ?r sweep) (succ ?n ?n))"""
    assert [found["line"] for found in check(NIM + variant)["problems"]] == [NIM.count("\n") + 4]


def test_a_role_named_random_is_chance(check):
    report = check(NIM.replace("bob", "random"))
    assert (report["ok"], report["chance"], report["problems"]) == (True, True, [])


def test_a_disagreement_between_the_engines_is_an_error(check, monkeypatch):
    monkeypatch.setattr("engines.prolog.engine.goal_value", lambda text: 1)
    assert len(problem(check(NIM), "disagree about the goals")["moves"]) >= 4


def test_a_game_too_large_to_compile_is_checked_and_matched_but_not_trained(check, cli, monkeypatch):
    monkeypatch.setitem(vars(BUDGET), "instances", 20)
    assert GroundingLimits() != BUDGET
    report = check(NIM)
    assert (report["ok"], report["engine"], report["board"]) == (True, "prolog", None)
    assert cli("match", "uct:playouts=5", "random", "--game=game.gdl", "--games=2")[0] == 0
    status, _, errors = cli("train", "game.gdl")
    assert status == 1 and "Training needs a compiled game" in errors


def test_balance_says_when_skill_changes_the_picture(cli):
    Path("game.gdl").write_text(TIC_TAC_TOE)
    report = json.loads(cli("balance", "game.gdl", "--seed=0", "--games=60", "--playouts=2000", "--json")[1])
    at_random, searching = report["levels"]
    # Under random play the first player wins 737 games in 1260, and 160 are drawn.
    assert at_random["wins"]["cross"]["mean"] == pytest.approx(737 / 1260, abs=0.015)
    assert at_random["draws"]["mean"] == pytest.approx(160 / 1260, abs=0.015)
    assert (at_random["favoured"], searching["favoured"], report["disagree"]) == ("cross", None, True)
    assert searching["draws"]["low"] > 0.8


def test_balance_with_a_run(cli):
    Path("game.gdl").write_text(small_games.HANDS)
    ggp.train("game.gdl", generations=0)
    status, output, _ = cli("balance", "game.gdl", "--run=runs/game", "--seed=0", "--playouts=50")
    assert status == 0
    assert "With trained play, no role is clearly ahead." in output and "disagree" not in output
