"""Why a game ended, from its rules."""

import pytest

from gdl.explaining.solver import _interpreter_for
from gdl.prolog.process import PrologError
from ggp.web.ending import reasons_for
from tests import small_games
from tests.ggp.web.serving import open_table, seated

TERMINAL = "(<= terminal (true (pile 0)))"
UNCOMMENTED = ["The game ended because “pile 0” is true.", "bob gets 100 because “control bob” is false."]


@pytest.mark.parametrize(
    ("rules", "reasons"),
    [
        (TERMINAL, UNCOMMENTED),
        (f";;; The end of it\n; (<= terminal (true old))\n{TERMINAL}", UNCOMMENTED),
        (f"; Nothing is left\n; to take.\n{TERMINAL}", ["Nothing is left to take."]),
        (
            "(<= terminal (out ?r))\n(<= (out ?R) (true (pile 0)) (true (control ?R)))  ; ?R cannot move, so ?what",
            ["ann cannot move, so ?what"],
        ),
        (
            "(<= terminal (out ?r))\n(<= (out ?r) (role ?r) (true (pile 0)) (not (true (control ?r))))",
            ["The game ended because “out bob” is true (pile 0, not control bob).", UNCOMMENTED[1]],
        ),
    ],
)
def test_a_rules_comment_is_preferred_to_its_conditions(rules, reasons):
    state = small_games.game(small_games.NIM.replace(TERMINAL, rules), "prolog").initial
    for number in (3, 3, 3, 1):
        state = state.play(f"(take {number})")
    assert [reason.text for reason in reasons_for(state)] == reasons


def test_without_prolog_the_result_stands_alone(site, monkeypatch):
    def missing(script):
        raise PrologError("SWI-Prolog is missing.")

    key = open_table(site, "hands", record="rock paper")
    _interpreter_for.cache_clear()
    monkeypatch.setattr("gdl.prolog.interpreter.PrologProcess", missing)
    with seated(site, key) as seat:
        state = seat.state if seat.state["reasons"] == [] else seat.until(lambda state: state["reasons"] is not None)
        assert (state["goals"], state["reasons"]) == ([0, 100], [])
