"""`(use tests)`, and the hunt for rare faults."""

import json
import pickle
from functools import reduce
from pathlib import Path

import numpy as np
import pytest

import ggp
from engines.loading import BUDGET
from tests import small_games
from tests.small_games import TIC_TAC_TOE

# Thirty dials are set in turn, so that there are far too many states to try.
DIALS = f"""(role ann) (init (step 0)) {" ".join(f"(succ {n} {n + 1})" for n in range(30))}
(legal ann (set 0)) (legal ann (set 1)) (legal ann (set 2))
(<= (next (step ?n)) (true (step ?m)) (succ ?m ?n))
(<= (next (dial ?n ?v)) (true (step ?n)) (does ann (set ?v)))
(<= (next (dial ?n ?v)) (true (dial ?n ?v)))
(<= terminal (true (step 30)))
(<= (goal ann 100) terminal (not jammed))
"""
ELEVEN_TWOS = " ".join(f"(true (dial {n} 2))" for n in range(10, 21))  # in one game of 177,147


@pytest.fixture
def check(cli):
    def call(text, *flags, game="game.gdl"):
        Path("game.gdl").write_text(text)
        status, output, _ = cli("check", game, "--json", *flags)
        report = json.loads(output)
        assert status == (0 if report["ok"] else 1)
        return report | {"errors": [problem for problem in report["problems"] if problem["severity"] == "error"]}

    return call


def end_of(problem):
    state = reduce(ggp.State.play, problem["moves"], ggp.load("game.gdl").initial)
    assert sorted(state.facts) == problem["facts"]
    return state


def test_sound_tests_pass_and_change_nothing(check, cli):
    tests = """(use tests)
    (<= (never shared) (true (cell ?x ?y cross)) (true (cell ?x ?y nought)))
    (<= (never unjudged) terminal (role ?r) (not (judged ?r)))
    (<= (judged ?r) (goal ?r ?value))
    (example won (moves (mark 1 1) (mark 2 1) (mark 1 2) (mark 2 2) (mark 1 3)) (expect terminal (goal cross 100)))
    (example large (options (size 4)) (moves (joint (mark 4 4) noop)) (expect (marked ?x ?x) (not (empty ?x ?x))))
    (example start (moves) (expect (not (index 4))))"""
    assert check(TIC_TAC_TOE + tests)["problems"] == []
    output = cli("check", "game.gdl")[1]
    assert "3 of 3 pass" in output and "2 of 2 hold, in every reachable state" in output
    tested, plain = ggp.load("game.gdl"), small_games.game(TIC_TAC_TOE)
    assert tested.rules.identity == plain.rules.identity
    assert np.array_equal(tested.batched.circuit.gate_inputs, plain.batched.circuit.gate_inputs)
    assert check(TIC_TAC_TOE + tests, "--seconds=0", game="game.gdl:size=4")["problems"] == []


@pytest.mark.parametrize("engine", ["compiled", "prolog"])
def test_each_broken_invariant_gets_its_shortest_play_even_behind_another(check, monkeypatch, engine):
    monkeypatch.setitem(vars(BUDGET), "instances", 20 if engine == "prolog" else BUDGET.instances)
    tests = """(use tests)
    (<= (never empty) (true (pile 0)))
    (<= (never bobs_turn) (true (control bob)))
    (<= (never eleven) (true (pile 11)))
    (<= (never (full ?r)) (true (pile 10)) (true (control ?r)))"""
    report, first = check(small_games.NIM + tests), small_games.NIM.count("\n") + 1
    assert report["engine"] == engine
    assert {error["line"] - first: len(error["moves"]) for error in report["errors"]} == {1: 4, 2: 1, 4: 0}
    (empty,) = (error for error in report["errors"] if "'empty'" in error["message"])
    assert end_of(empty).terminal and "yes (true (pile 0))" in empty["text"] and "(control ann)" in empty["text"]


def test_a_test_with_impossible_arithmetic_fails_the_check_and_nothing_else(check):
    tests = "(use tests) (<= (never huge) (true (cell ?x ?y cross)) (times ?x 999999999 ?z) (times ?z ?z ?w))"
    (error,) = check(f"{TIC_TAC_TOE} (use arithmetic) {tests}")["errors"]
    assert "15 digits" in error["message"] and error["line"] == TIC_TAC_TOE.count("\n") + 1
    game = pickle.loads(pickle.dumps(ggp.load("game.gdl")))
    assert game.initial.play("(mark 1 1)").why("(marked 1 1)").holds


def test_a_rare_breach_is_hunted_down(check, monkeypatch):
    monkeypatch.setattr("ggp.authoring.playtest.HUNTING_SECONDS", 0)
    monkeypatch.setattr("ggp.authoring.invariants.SECONDS", 600)
    report = check(f"{DIALS} (<= jammed (true (step 31))) (use tests) (<= (never twos) {ELEVEN_TWOS})")
    (error,) = report["errors"]
    assert len(error["moves"]) == 21 and end_of(error).query("(never ?what)") == ("(never twos)",)


def test_a_rare_missing_goal_is_hunted_down(check):
    (error,) = check(f"{DIALS} (<= jammed {ELEVEN_TWOS})", "--seconds=60")["errors"]
    assert "ann has no goal" in error["message"] and end_of(error).query("jammed")


def test_a_play_is_shortened(check, monkeypatch):
    monkeypatch.setattr("ggp.authoring.playtest.HUNTING_SECONDS", 0)
    run = "(true (dial ?a 2)) " + " ".join(
        f"(succ ?{a} ?{b}) (true (dial ?{b} 2))" for a, b in zip("abcdefghijk", "bcdefghijkl", strict=True)
    )
    (error,) = check(f"{DIALS} (use tests) (<= (never run) {run})")["errors"]
    assert error["moves"] == [["(set 2)"]] * 12


@pytest.mark.parametrize("name", ["breakthrough:size=5", "go3d:size=2", "pig:target=10"])
def test_the_moves_of_a_playout_lead_to_its_result(name):
    game = ggp.load(name)
    engine, starts = game.batched, game.batched.initial(17_000 if game.chance else 700)
    games = engine.playouts(starts, 5)
    for number in 0, 600, len(starts) - 1:
        moves = [[*map(engine.move_text, joint)] for joint in engine.playout_moves(starts, 5, number)]
        assert len(moves) == games.lengths[number]
        assert reduce(ggp.State.play, moves, game.initial).goals == tuple(games.goals[number])


def test_failing_examples_say_where_and_why(check):
    failures = {
        "(moves (mark 1 1) (mark 1 1))": ["stops at its move 2", "yes (true (cell 1 1 cross))"],
        "(moves (joint noop (mark 1 1)))": ["stops at its move 1", "no  (true (control nought))"],
        "(moves (mark 1 1)) (expect open (goal cross 100))": ["expects (goal cross 100)", "no  (line cross)"],
        "(options (size 9)) (moves)": ["cannot be played", "3, 4, 5"],
        "(options (size 4)) (moves (mark 4 4) (mark 1 1))": ["breaks an invariant at its move 1", "(marked 4 4)"],
    }
    examples = "".join(f"\n(example e{number} {parts})" for number, parts in enumerate(failures))
    errors = check(f"{TIC_TAC_TOE}(use tests) (<= (never far) (marked 4 4)){examples}")["errors"]
    for number, (error, (words, reason)) in enumerate(zip(errors, failures.values(), strict=True)):
        assert error["line"] == TIC_TAC_TOE.count("\n") + 2 + number
        assert error["message"].startswith(f"The example 'e{number}' {words}") and reason in error["text"]


def test_an_example_of_simultaneous_moves(check):
    tests = "(use tests) (example a (moves (joint rock paper)) (expect (wins bob))) (example b (moves rock))"
    (error,) = check(small_games.HANDS + tests)["errors"]
    assert "'b'" in error["message"] and "Write (joint MOVE ...)" in error["text"]
