"""Asking the rules about a position, and testing them."""

import json

import ggp
from tests.release.shapes import RULES, Each, Fields, assert_fits


def test_the_commands(cli, rules, workspace):
    (workspace / "my.record").write_text("(mark 1 1)\n(mark 3 3)\n")
    flags = ["--record=my.record", "--record-game=1", "--ply=1", "--after=(mark 2 2)", "--move=(mark 1 3)", "--json"]
    assert_fits(json.loads(cli("query", rules, "(next ?f)", *flags)[1]), Fields(answers=Each(str)))
    assert_fits(
        json.loads(cli("why", rules, "(next ?f)", *flags)[1]), Fields(goal=str, holds=True, lines=Each(int), text=str)
    )


def test_a_check_with_tests(cli, rules, workspace):
    tests = (
        "(use tests) (<= (never marked) (true (cell 1 1 ?r))) (example e (options (size 4)) (moves) (expect terminal))"
    )
    (workspace / "tested.gdl").write_text(RULES.read_text() + tests)
    report = json.loads(cli("check", "tested.gdl", "--seconds=0.1", "--json")[1])
    assert_fits(report, Fields(ok=False, playouts=int, problems=[Fields(severity="error", facts=Each(str))] * 2))


def test_the_api(game):
    assert_fits(game.initial.query(goal="(next ?f)", moves="(mark 1 1)"), Each(str))
    found = game.initial.why(goal="terminal", moves=None)
    assert isinstance(found, ggp.Explanation)
    assert_fits(found, Fields(goal="terminal", holds=False, lines=Each(int)), getattr)
