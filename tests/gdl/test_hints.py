import random

import pytest

from gdl.checks import find_warnings
from gdl.loading import rules_from_text
from gdl.syntax.problems import RulesError
from tests.small_games import TIC_TAC_TOE

GAME = f"{TIC_TAC_TOE} (use drawing)\n"


def test_hints_are_no_part_of_the_game():
    rules = rules_from_text(f"{GAME} (glyph cross K) (glyph nought k) (colour cross Gray) (hide (control ?role))")
    assert rules.identity == rules_from_text(TIC_TAC_TOE).identity
    assert (rules.hints.glyphs, rules.hints.colours) == ({"cross": "K", "nought": "k"}, {"cross": "grey"})
    assert rules.hints.hides(("control", "cross")) and not rules.hints.hides(("cell", "1", "1", "cross"))
    assert find_warnings(rules) == []
    assert rules_from_text(f"{TIC_TAC_TOE} (glyph cross KING)").hints.glyphs == {}


@pytest.mark.parametrize(
    ("hint", "at", "message"),
    [
        ("(glyph cross KING)", "KING", "one to 3 visible characters"),
        ("(glyph cross \x1b[m)", "\x1b", "invisible character"),
        ("(glyph ?x K)", "?x", "needs a constant"),
        ("(glyph cross)", "(glyph", r"such as \(glyph king K\)"),
        ("(glyph cross a) (glyph cross b)", "(glyph cross b", "contradicts"),
        ("(colour cross rde)", "rde", "Did you mean 'red'"),
        ("(colour cross #12345g)", "#", "not a colour"),
        ("(<= (colour ?r red) (role ?r))", "(colour", "Write it as a fact"),
        ("(board_shape hex)", "hex", "squares, hexagons, none"),
        ("(board_axes (cell across y _))", "y", "Mark one argument"),
        ("(board_axes (cell across up))", "(cell", "No fact"),
        ("(cell_at cross 33 1)", "33", "from 1 to 32"),
    ],
)
def test_a_bad_hint_gets_one_located_error(hint, at, message):
    with pytest.raises(RulesError, match=message) as raised:
        rules_from_text(GAME + hint)
    (problem,) = raised.value.problems
    assert (problem.position.line, problem.position.column) == (GAME.count("\n") + 1, hint.index(at) + 1)


@pytest.mark.parametrize(
    ("hint", "message"),
    [("(hide contrl)", "Did you mean 'control'"), ("(hide (cell _ _))", "no fact"), ("(color cross red)", "'colour'")],
)
def test_a_hint_that_does_nothing_gets_a_warning(hint, message):
    (warning,) = find_warnings(rules_from_text(GAME + hint))
    assert message in warning.message


def test_the_number_of_hints_is_limited():
    with pytest.raises(RulesError, match="limit of 1,200"):
        rules_from_text(GAME + " ".join(f"(hide {number})" for number in range(1201)))


def test_any_hint_is_read_or_refused():
    rng, outcomes = random.Random(0), set()
    names = ["glyph", "colour", "hide", "board_shape", "board_axes", "cell_at"]
    parts = ["cross", "_", "?x", "1", "²", "ß", "red", "none", "(cell across up _)", "(cell (a _) _)", "(f ?y)", "(g)"]
    for _ in range(150):
        hints = (f"({rng.choice(names)} {' '.join(rng.choices(parts, k=rng.randint(1, 3)))})" for _ in range(2))
        try:
            find_warnings(rules_from_text(GAME + " ".join(list(hints)[: rng.randint(1, 2)])))
            outcomes.add("read")
        except RulesError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
