"""Asking the rules on the page, and reloading a rule file when it is saved."""

import shutil
from pathlib import Path

import pytest

from gdl.loading import GAMES_FOLDER
from ggp.boards import board_of
from ggp.boards.forms import move_forms
from ggp.web import reloading, rule_files
from ggp.web.catalogue import Catalogue
from tests.ggp.web.conftest import COIN, DROPS, STORED
from tests.ggp.web.serving import HUMAN, MARKUP, RANDOM, open_table, seated, serving
from tests.ggp.web.visiting import chromium, expect, visiting
from tests.small_games import TIC_TAC_TOE, game

LINE = (STORED / "net" / "rules.gdl").read_text()
OPENING = "(mark 1 1)\n(mark 2 2)\n(mark 3 3)"
NO_CENTRE = TIC_TAC_TOE.replace("(not (marked ?x ?y)))", "(not (marked ?x ?y)) (or (distinct ?x 2) (distinct ?y 2)))")


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """A server, and the folder of its rule files."""
    folder = tmp_path_factory.mktemp("desk")
    for name, text in {"game": TIC_TAC_TOE, "coin": COIN, "line": LINE}.items():
        (folder / f"{name}.gdl").write_text(text)
    shutil.copytree(STORED / "net", folder / "net")
    with serving(Catalogue([str(path) for path in sorted(folder.glob("*.gdl"))], [folder / "net"])) as site:
        yield site, folder


@pytest.fixture
def site(desk, monkeypatch):
    monkeypatch.setattr(reloading, "POLL_SECONDS", 0.02)
    monkeypatch.setattr(rule_files, "SETTLING_SECONDS", 0.02)
    monkeypatch.chdir(desk[1])
    save(TIC_TAC_TOE)
    return desk[0]


def save(text, name="game"):
    Path("saved").write_bytes(text.encode())
    Path("saved").replace(f"{name}.gdl")


def reloaded(seat, text, name="game"):
    """The report on this save, once it has been dealt with."""
    before = seat.state["reload"], seat.setup["revision"]
    save(text, name) if text else Path(f"{name}.gdl").unlink()
    while True:
        message = seat.receive()
        setattr(seat, message["type"], message)
        settled = message is seat.state and not message["reload"]["loading"]
        if settled and (message["reload"], seat.setup["revision"]) != before:
            return message["reload"]


def test_a_question_is_about_the_position_shown(site):
    key = open_table(site, "game", record=OPENING)

    def ask(goal):
        return site.post(f"api/tables/{key}/why", json={"goal": goal}).json()

    assert ask("(marked ?x ?x)")["answers"] == ["(marked 1 1)", "(marked 2 2)", "(marked 3 3)"]
    assert "Did you mean 'marked'" in ask("(markd 1 1)")["error"]
    with seated(site, key) as seat:
        seat.send("seek", ply=1).at_ply(1)
    found = ask("(marked 2 2)")
    assert (found["holds"], found["count"], found["rows"][0]["line"]) == (False, 0, found["lines"][0])
    assert ask("(next (cell 2 2 ?r))")["answers"] == ["(next (cell 2 2 nought))"]


def test_no_question_is_answered_while_there_are_secrets(site):
    def ask(seats):
        key = open_table(site, "coin", seats, record="noop noop (toss heads 1)", paused=True)
        return site.post(f"api/tables/{key}/why", json={"goal": "(true (coin ?side))"})

    refusal = ask([HUMAN, RANDOM])
    assert refusal.status_code == 400 and "heads" not in refusal.text
    assert ask([RANDOM, RANDOM]).json()["answers"] == ["(true (coin heads))"]


def test_moves_that_an_edit_made_illegal_come_back_with_the_next_one(site):
    with seated(site, open_table(site, "game", record=OPENING)) as seat:
        report = reloaded(seat, NO_CENTRE)
        assert (seat.state["ply"], len(seat.state["legal"][1]), seat.state["running"]) == (1, 7, False)
        assert "Ply 2 of 3 is no longer legal" in report["notes"][1] and report["goal"] == "(legal nought (mark 2 2))"
        assert reloaded(seat, "\ufeff" + TIC_TAC_TOE.replace("\n", "\r\n"))["notes"] == ["The rules were reloaded."]
        assert seat.state["ply"] == 3
        reloaded(seat, NO_CENTRE)
        seat.send("move", role="nought", move="(mark 1 2)").at_ply(2)
        reloaded(seat, TIC_TAC_TOE)
        assert seat.state["history"] == [[[0, "(mark 1 1)"]], [[1, "(mark 1 2)"]]]


def test_errors_are_shown_at_their_lines_and_the_game_goes_on(site):
    lines = TIC_TAC_TOE.count("\n")
    with seated(site, open_table(site, "game", record=OPENING)) as seat:
        (error,) = reloaded(seat, TIC_TAC_TOE + "(<= (legal cross ?m) won)")["problems"]
        assert (error["line"], error["column"], error["source"]) == (lines + 1, 18, "(<= (legal cross ?m) won)")
        assert f"game.gdl:{lines + 1}:18: error" in site.post("api/tables", json={"game": "game"}).json()["error"]
        seat.send("move", role="nought", move="(mark 1 2)").at_ply(4)
        assert "Cannot read" in reloaded(seat, None)["problems"][0]["message"]
        (warning,) = reloaded(seat, TIC_TAC_TOE + "(<= terminal (lines cross))")["problems"]
        assert (warning["severity"], seat.state["ply"]) == ("warning", 4)


def test_an_option_follows_its_default_unless_it_was_chosen_and_roles_may_be_renamed(site):
    edited = TIC_TAC_TOE.replace("(option size 3)", "(option size 4)").replace("nought", "ring").replace("noop", "wait")
    keys = [open_table(site, "game", options={"size": size}, record=OPENING) for size in "35"]
    with seated(site, keys[0]) as usual:
        reloaded(usual, edited)
    assert (usual.setup["options"], usual.setup["roles"], usual.state["ply"]) == ({"size": "4"}, ["cross", "ring"], 3)
    with seated(site, keys[1]) as chosen:
        reloaded(chosen, edited)
    assert (chosen.setup["options"], chosen.setup["roles"]) == ({"size": "5"}, ["cross", "ring"])


def test_a_net_plays_only_while_the_rules_are_its_own(site):
    (run,) = site.get("api/games/line/players").json()["runs"]
    with seated(site, open_table(site, "line", [HUMAN, {"player": "run", "run": run["id"]}])) as seat:
        net = seat.setup["seats"][1]["player"]
        assert "cannot play these rules" in reloaded(seat, LINE + "(unused fact)", "line")["notes"][1]
        assert seat.setup["seats"][1]["player"].startswith("auto")
        assert [one["id"] for one in site.get("api/games").json() if one["run"]] == ["line-2"]
        reloaded(seat, LINE + "; only a comment", "line")
        assert seat.setup["seats"][1]["player"] == net


def test_a_reload_keeps_the_deal_and_does_not_tell_it(site):
    key = open_table(site, "coin", [HUMAN, RANDOM], record="noop noop (toss heads 1)", paused=True)
    with seated(site, key) as seat:
        reloaded(seat, COIN + "; a comment", "coin")
        assert (seat.state["seen"], "heads" in str(seat.state)) == ([["(number 1)"]], False)
        reloaded(seat, COIN.replace("(row heads 1)", "(row edge 1)"), "coin")
        assert (seat.state["ply"], "heads" in str(seat.state)) == (0, False)


PAWNS = (GAMES_FOLDER / "breakthrough.gdl").read_text().replace("(option size 8)", "(option size 5)")


@pytest.mark.parametrize(
    ("rules", "cells", "move"),
    [
        (TIC_TAC_TOE, [(0, 2)], "mark 1 3"),
        (TIC_TAC_TOE.replace("(mark ?x ?y)", "(mark ?role (at ?x ?y))"), [(0, 2)], "mark ?1 (at 1 3)"),
        (PAWNS, [(0, 1), (4, 4)], "move 1 2 5 5"),
        (DROPS, [(1, 2)], "drop 2"),
    ],
    ids=["marks", "nested", "pawns", "drops"],
)
def test_a_click_is_read_as_a_move_even_if_that_is_never_legal(rules, cells, move):
    loaded = game(rules)
    (form,) = move_forms(board := board_of(loaded), loaded.batched)
    words = (p if isinstance(p, str) else board.axes[p["axis"]][cells[p["cell"]][p["axis"]]] for p in form["parts"])
    assert "".join(words) == move


def test_in_a_browser(site):
    with chromium() as browser, visiting(browser, site) as visitor:
        page = visitor.page
        visitor.sit("breakthrough", options={"size": "5"})
        visitor.click("1,2")
        page.mouse.click(*visitor.middle_of(".board .piece >> nth=2"))
        visitor.use("Why not?")
        visitor.sees(".why .verdict", "(legal white (move 1 2 1 4)) does not hold")
        visitor.press("Escape")

        visitor.sit("game", record=OPENING, ply=3)
        page.mouse.click(*visitor.middle_of('.board .piece:has-text("(cell 3 3 cross)")'))
        visitor.sees(".prompt", "mark 3 3 is not legal. Why not?")
        visitor.press("i")
        page.keyboard.type("(legal nought (mark 1 ?y))\n")
        visitor.sees(".why h3", "2 answers")
        page.get_by_label("A condition").fill(f"(marked 1 {MARKUP})")
        visitor.use("Ask")
        visitor.sees(".why .verdict", f"(marked 1 {MARKUP}) does not hold")
        visitor.use("line 23")
        visitor.sees(".rules [aria-current]", "(<= (marked")
        visitor.press("Escape", "Escape")

        save(TIC_TAC_TOE + f"(<= (legal cross ?m) (lines {MARKUP}))")
        visitor.sees(".reload .error", f"Error at line {TIC_TAC_TOE.count(chr(10)) + 1}: Unsafe variable")
        expect(page.locator(".reload .error mark")).to_have_text("?m")
        visitor.sees(".reload .error pre", MARKUP)
        save(NO_CENTRE)
        visitor.at_ply(1)
        visitor.use("Why?")
        visitor.sees(".why ol", "(distinct 2 2)")
        visitor.press("Escape")
        save(TIC_TAC_TOE.replace("(option size 3)", "(option size 4)"))
        visitor.at_ply(3)
        visitor.click("3,3", ply=4)

        visitor.visit("")
        page.click('[data-game="game"]')
        expect(page.locator('[data-key="option-size"]')).to_have_value("4")
        save(TIC_TAC_TOE + "(")
        visitor.sees(".setup .warning", "never closed")
        save(TIC_TAC_TOE)
        expect(page.locator('[data-key="option-size"]')).to_have_value("3")
