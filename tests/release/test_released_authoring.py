"""Asking the rules about a position."""

import json

import ggp
from tests.release.shapes import Each, Fields, assert_fits


def test_the_commands(cli, rules, workspace):
    (workspace / "my.record").write_text("(mark 1 1)\n(mark 3 3)\n")
    flags = ["--record=my.record", "--record-game=1", "--ply=1", "--after=(mark 2 2)", "--move=(mark 1 3)", "--json"]
    assert_fits(json.loads(cli("query", rules, "(next ?f)", *flags)[1]), Fields(answers=Each(str)))
    assert_fits(
        json.loads(cli("why", rules, "(next ?f)", *flags)[1]), Fields(goal=str, holds=True, lines=Each(int), text=str)
    )


def test_the_api(game):
    assert_fits(game.initial.query(goal="(next ?f)", moves="(mark 1 1)"), Each(str))
    found = game.initial.why(goal="terminal", moves=None)
    assert isinstance(found, ggp.Explanation)
    assert_fits(found, Fields(goal="terminal", holds=False, lines=Each(int)), getattr)
