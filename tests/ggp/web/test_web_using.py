"""What a person meets on the page besides the boards: slips of the hand, records, failures, runs and phones."""

import contextlib
import re
import shutil

import pytest

from ggp.web.catalogue import Catalogue
from selfplay.runs.folder import Run
from tests.ggp.web.serving import HUMAN, MARKUP, RANDOM, seated, serving
from tests.ggp.web.visiting import chromium, expect, visiting

SMALL_GO = {"size": "3", "komi": "2.5"}
ONE_AT_A_TIME = "(take 1)\n" * 8


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visitor(browser, site):
    with visiting(browser, site) as person:
        yield person


def test_later_moves_are_dropped_only_after_asking(visitor):
    visitor.sit("nim", record=ONE_AT_A_TIME, ply=8)
    visitor.press("Home", "ArrowRight", "ArrowRight", "u")
    visitor.sees("dialog", "last 6 plies")
    visitor.use("Cancel")
    visitor.click("(take 1)", ply=3)  # as the game went
    visitor.page.mouse.dblclick(*visitor.middle_of('[data-target="(take 2)"]'))
    visitor.sees("dialog", "last 5 plies")
    visitor.press("Escape")
    visitor.page.reload()
    visitor.at_ply(3)
    assert len(visitor.played()) == 8

    visitor.use("Undo")
    visitor.use("Undo from here")
    visitor.counts(".history li", 2)
    visitor.use("Redo")
    visitor.counts(".history li", 8)
    visitor.click("(take 2)")
    visitor.use("Play this move instead")
    visitor.at_ply(4)
    assert visitor.played()[2:] == ["(take 1)", "(take 2)"]


def test_a_double_click_is_one_move(visitor):
    visitor.sit("nim")
    visitor.click("(take 1)", ply=1)
    visitor.page.mouse.down(click_count=2)
    visitor.page.mouse.up(click_count=2)
    visitor.click("(take 3)")
    visitor.sees(".history", "take 3")
    assert visitor.played() == ["(take 1)", "(take 3)"]


def test_quick_presses_all_count(visitor):
    at_once = """keys => {
        for (const key of keys) document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    }"""
    visitor.sit("nim", record=ONE_AT_A_TIME, ply=8)
    visitor.page.evaluate(at_once, "uuuy,,,.")
    visitor.sees(".status", "Ply 4 of 6")
    visitor.sit("nim", [RANDOM, RANDOM], paused=True)
    visitor.page.evaluate(at_once, "   ")
    visitor.at_ply(3)

    # The state that a key brings arrives while a button is held.
    visitor.page.mouse.move(*visitor.middle_of('[data-key="Back"]'))
    visitor.page.mouse.down()
    with seated(visitor.site, visitor.table) as onlooker:
        visitor.press(",")
        onlooker.at_ply(2)
    visitor.page.mouse.up()
    visitor.at_ply(1)


def test_the_history_stays_under_the_pointer(visitor):
    visitor.sit("chopsticks_classic", record="(split 0 2)\n(split 0 2)\n(split 1 1)\n(split 1 1)\n" * 12, ply=48)
    visitor.press("ArrowRight")
    places = ['.history li:has(small:text-is("47"))', '[data-key="Back"]']
    before = list(map(visitor.middle_of, places))
    visitor.page.mouse.click(*before[0])
    visitor.at_ply(47)
    assert list(map(visitor.middle_of, places)) == before


def test_a_record_keeps_its_players_and_its_moves(visitor):
    visitor.sit("nim", [HUMAN, RANDOM])
    visitor.load(b"\x89PNG\0")
    visitor.sees("#toast", "my.record:1:1: error: This is not a text file")
    for encoding, name in ("utf-16", "Zoë"), ("cp1252", "José"):
        visitor.load(f"; ann: {name}\r\n; bob: pretrained:sims=800\r\n(take 1)\r\n\r\n(take 2)\r\n".encode(encoding))
        visitor.sees(".seat small", [name, "Pretrained net, high strength"])
    assert (visitor.played(), visitor.state()["thinking"]) == (["(take 1)"], [])
    visitor.page.reload()
    visitor.use("Next game")
    visitor.sees(".history", "Game 2 of 2")
    visitor.use("Play on")
    visitor.at_ply(2)
    visitor.sees(".seat small", ["You", "Random"])


def test_only_games_with_moves_are_there_to_carry_on(visitor):
    visitor.sit("nim")
    visitor.click("(take 1)", ply=1)
    for _ in range(9):
        visitor.sit("hands")
        visitor.sees(".heading", "hands")
    visitor.press("q")
    expect(visitor.page.locator(".resumable strong")).to_have_text(["nim"])


def test_a_badge_on_another_layer_plays_its_own_move(visitor):
    visitor.sit("go3d", options=SMALL_GO)
    visitor.press("e")
    visitor.counts(".hint.best", 1)
    best = visitor.state()["analysis"]["best"][0]["moves"][0][0]
    key, layer = ("[", "z = 1") if best.endswith(" 3)") else ("]", "z = 3")
    visitor.press(key)
    visitor.page.reload()
    visitor.sees(".layers", layer)
    visitor.page.mouse.click(*visitor.middle_of(".hint.best circle"))
    visitor.at_ply(1)
    assert visitor.played() == [best]


def test_the_rules_say_how_to_play_and_why_the_game_ended(visitor):
    visitor.visit("")
    visitor.page.click('[data-game="markup"]')
    visitor.sees(".setup h2", "markup")
    visitor.use("How to play")
    visitor.sees("dialog p", f"{MARKUP} in a comment")
    visitor.counts("dialog b", 0)
    visitor.sit("noughts", [HUMAN, RANDOM], record="(mark 1 1)\n(mark 2 1)\n(mark 1 2)\n(mark 2 2)", ply=4)
    visitor.click("0,2")
    visitor.sees(".status h2", "You win")
    visitor.use("Cross has three in a row.")
    visitor.sees("dialog [aria-current]", "(<= won (line ?role))")


def test_a_player_that_cannot_play_is_named_before_the_game(visitor):
    visitor.visit("")
    visitor.page.click('[data-game="breakthrough"]')
    expect(visitor.page.locator('[data-key="player-1"]')).to_have_value("auto")
    visitor.page.select_option('[data-key="player-1"]', "pretrained")
    visitor.page.select_option('[data-key="option-size"]', "5")
    visitor.sees(".warning", "The pretrained net was trained with other options. Best available (auto) plays instead.")
    visitor.page.click('[data-game="hands"]')
    visitor.sees(".setup h2", "hands")
    visitor.page.select_option('[data-key="player-1"]', "perfect")
    visitor.press("Enter")
    visitor.sees(".setup .warning", "simultaneous")


def test_a_server_that_is_gone_is_named(browser, catalogue):
    with contextlib.ExitStack() as server, visiting(browser, server.enter_context(serving(catalogue))) as visitor:
        visitor.sit("nim", record="(take 1)", ply=1)
        server.close()
        expect(visitor.page.locator(".reconnecting")).to_be_visible()
        for button in ("take 2", "Undo", "Back", "Analysis", "Save", "New", "How to play"):
            visitor.page.get_by_role("button", name=button, exact=True).first.click()
            visitor.page.click("#toast:has-text('does not answer')")
        for place in ("", "runs", "game/other"):
            visitor.page.evaluate("document.querySelector('main').replaceChildren()")
            visitor.visit(place)
            visitor.sees("h1", "does not answer")


def test_a_run_trains_while_it_is_claimed_and_brings_its_own_rules(browser, home, workspace):
    with serving(Catalogue()) as site, visiting(browser, site) as visitor:
        run = Run(shutil.copytree(home / "runs/net", workspace / "runs/late"))
        with run.claimed():
            visitor.visit("runs")
            visitor.sees(".run em", "training")
        visitor.counts(".run em", 0)
        visitor.sees('figure:has-text("Wins by role") .bar', ["cross gen155", "nought gen137.5"])
        visitor.use("Play it")
        visitor.sees(".game-card:has(:checked)", "The rules of runs/late")
        visitor.page.click('[data-key="start"]')
        visitor.sees(".seats", "runs/late/gen1, medium strength")


def test_chance_has_no_seat_and_its_rolls_are_shown(visitor):
    visitor.visit("")
    visitor.page.click('[data-game="dice"]')
    visitor.sees(".setup legend", ["Ann", "Bob"])
    visitor.counts(".setup legend", 2)
    visitor.press("Enter")
    visitor.at_ply(0)
    visitor.counts(".seat", 2)
    visitor.page.click('[data-move="(call high)"]')
    visitor.at_ply(1)
    visitor.sees(".news", visitor.played()[0].strip("()"))
    visitor.sees(".status h2", "You win")


def test_pig_shows_the_rolls_and_the_totals(visitor):
    record = "(die 4)\nhold\n(die 3)\nroll\n(die 1)\n(die 5)\nroll\n(die 2)"
    visitor.sit("pig", options={"target": "20"}, record=record, paused=True, ply=8)
    visitor.sees(".points", ["4 + 7", "0"])
    visitor.counts(".piece .die circle", 2)
    visitor.counts(".track .die", 4)
    visitor.page.click('[data-move="hold"]')
    expect(visitor.page.locator(".points").first).to_have_text(re.compile(r"^11( \+ [2-6])?$"))  # the next die may be 1


def test_two_people_play_poker_at_one_screen(visitor):
    def cards():
        return [card.get_attribute("data-card") for card in visitor.page.locator("[data-card]").all()]

    visitor.sit("leduc_poker", record="(deal king_of_hearts jack_of_spades)", ply=1)
    for role, shown, move in [("First", ["king", "back"], "raise"), ("Second", ["back", "jack"], "fold")]:
        visitor.sees(".board", f"Hand over to {role}")
        assert cards() == []
        visitor.counts(".percept", 0)
        visitor.use(f"Show {role}'s view")
        visitor.counts("[data-card]", 2)
        assert cards() == shown
        visitor.sees(".history li:first-child", "card")
        expect(visitor.page.get_by_role("button", name="Save")).to_be_disabled()
        visitor.page.locator(f'[data-move="{move}"]').press("Enter")
    visitor.sees(".status", "First wins")
    assert cards() == ["king", "jack"]
    expect(visitor.page.get_by_role("button", name="Undo")).to_be_disabled()


@pytest.mark.parametrize(("width", "height"), [(360, 560), (700, 330)])
def test_a_phone_shows_the_board_and_the_controls_and_takes_taps(browser, site, width, height):
    phone = {"viewport": {"width": width, "height": height}, "has_touch": True, "is_mobile": True}
    with visiting(browser, site, phone) as visitor:
        for game, options, taps, move in [
            ("breakthrough", {"size": "5"}, ["1,2", "2,3"], "(move 1 2 2 3)"),
            ("go3d", SMALL_GO, ["1,3,2"], "(place 1 3 2)"),
            ("nim", {}, ["(take 2)"], "(take 2)"),
        ]:
            visitor.sit(game, options=options)
            for target in taps:
                visitor.page.touchscreen.tap(*visitor.middle_of(f'.board [data-target="{target}"]'))
            visitor.at_ply(1)
            assert visitor.played() == [move]
            for part in (".status", ".board > *", ".seats", ".steps", ".tools", ".prompt [data-move]"):
                for element in visitor.page.locator(part).all():
                    expect(element).to_be_in_viewport(ratio=0.99)
            assert visitor.page.evaluate("document.documentElement.scrollWidth") == width
