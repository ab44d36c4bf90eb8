"""Every view of the page, in a browser. One test, so that parallel workers do not each start a browser."""

import pytest

from tests.ggp.web.serving import HUMAN, MARKUP, RANDOM
from tests.ggp.web.visiting import chromium, expect, visiting


def a_whole_game_from_the_start_screen(visitor, folder):
    page = visitor.page
    visitor.visit("")
    visitor.sees(".setup h2", "noughts")
    visitor.press("ArrowRight")
    expect(page.locator('[data-key="player-1"]')).to_contain_text("Your trained run")  # `line` has runs
    visitor.press("ArrowLeft")
    visitor.sees(".setup h2", "noughts")
    visitor.press("Tab", "Tab", "Tab", "Tab", "Home")  # past the rules, the size and the first role
    expect(page.locator('[data-key="player-1"]')).to_have_value("human")
    visitor.press("Enter")
    visitor.at_ply(0)
    for ply, cell in enumerate(["0,0", "1,0", "1,1", "2,0", "2,2"], start=1):
        visitor.click(cell, ply=ply)
    visitor.sees(".status", "Cross wins")
    page.reload()
    visitor.sees(".status", "Cross played mark 3 3")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save").click()
    download.value.save_as(folder / "saved.record")
    visitor.press("u")
    visitor.at_ply(4)
    visitor.press("n")
    visitor.at_ply(0)
    visitor.load((folder / "saved.record").read_bytes())
    visitor.at_ply(5)
    visitor.press("ArrowLeft")
    visitor.at_ply(4)
    visitor.counts(".board .piece", 4)


def breakthrough(visitor):
    visitor.sit("breakthrough", options={"size": "5"})
    visitor.click("1,2", "2,3", ply=1)
    visitor.click("3,4", "2,3", ply=2)
    assert visitor.played() == ["(move 1 2 2 3)", "(move 3 4 2 3)"]
    visitor.sees(".score", ["9", "10"])
    visitor.press("e")
    visitor.counts(".board .hint.best", 1)
    visitor.sees(".estimate b", ["%", "%"])
    visitor.counts(".graph polyline", 2)
    visitor.page.locator(".graph .values").click(position={"x": 5, "y": 20})
    visitor.at_ply(0)


def reversi(visitor):
    visitor.sit("reversi-2", [HUMAN, RANDOM], options={"size": "4"})
    visitor.click("1,2", ply=2)
    assert visitor.played()[0] == "(move 1 2)"
    visitor.counts(".board .piece", 6)


def hex_with_a_swap(visitor):
    visitor.sit("hex", options={"size": "3", "swap": "on"})
    visitor.click("1,2", ply=1)
    visitor.page.click('.prompt [data-move="swap"]')
    visitor.at_ply(2)
    assert "(cell 2 1 blue)" in visitor.state()["facts"]


def dots_and_boxes(visitor):
    visitor.sit("dots_and_boxes", options={"rows": "2", "columns": "3"})
    for ply, line in enumerate(["3,2,4,2", "3,2,3,3", "4,2,4,3", "3,3,4,3"], start=1):
        visitor.click(line, ply=ply)
    visitor.sees(".board .box-owner", "2")
    visitor.sees(".status", "Second to move")


def abalone(visitor):
    visitor.sit("abalone")
    visitor.click("c3", "c5", "northwest", ply=1)
    visitor.click("h5", "g5", "southeast", ply=2)
    visitor.click("b1", "northeast", ply=3)
    assert visitor.played() == ["(move c 3 c 5 northwest)", "(move g 5 h 5 southeast)", "(move b 1 b 1 northeast)"]


def chopsticks(visitor):
    visitor.sit("chopsticks_classic")
    visitor.click("0,left", "1,right", ply=1)
    visitor.page.locator('.prompt [data-move="(split 3 0)"]').click()
    visitor.at_ply(2)
    assert visitor.played() == ["(tap left right)", "(split 3 0)"]
    visitor.sees(".fingers", ["1", "1", "3", "0"])


def go3d(visitor):
    page = visitor.page
    visitor.sit("go3d", options={"size": "3", "komi": "2.5"})
    visitor.click("1,3,2", ply=1)
    visitor.press("PageUp", "[", "9")
    visitor.click("3,1,1", ply=2)
    visitor.press("t", "]", "0")
    visitor.click("3,2,3", ply=3)
    visitor.press("p")
    visitor.at_ply(4)
    assert visitor.played() == ["(place 1 3 2)", "(place 3 1 1)", "(place 3 2 3)", "pass"]
    visitor.sees(".seat .detail", ["stones 2 · territory 0", "stones 1 · territory 0 · komi 2.5"])

    def changes(act):
        before = page.inner_html(".board")
        act()
        page.wait_for_function("before => document.querySelector('.board').innerHTML !== before", arg=before)

    for key in ("a", "ArrowRight", "w", "ArrowDown", "+", "-", "o", "h"):
        changes(lambda key=key: visitor.press(key))
    changes(lambda: page.mouse.wheel(0, 100))
    changes(lambda: (page.mouse.down(), page.mouse.move(200, 200), page.mouse.up()))
    visitor.press("g", "f", "j")
    for selector, count in {".territory.white": 7, ".lattice": 0, ".axis": 3, ".pillars": 1, ".stone": 3}.items():
        visitor.counts(f".board {selector}", count)
    visitor.press(" ")
    visitor.sees(".status", "White wins")
    visitor.press("Escape")
    visitor.sees(".resumable", "Go3D")


def games_with_no_view(visitor):
    visitor.sit("drops")
    visitor.click("(drop 2)", ply=1)
    visitor.click("1,1", ply=2)
    assert visitor.played() == ["(drop 2)", "(drop 2)"]
    visitor.sit("hands", [HUMAN, RANDOM])
    visitor.click("rock", ply=1)
    visitor.sees(".status", "Ann played rock")
    visitor.sit("council")
    visitor.click("(ask cat)", ply=1)
    visitor.click("(pick left)", ply=2)
    visitor.sees(".status", "Cat wins")
    visitor.sit("council", record="(ask cat)\n(pick right)", ply=2)
    visitor.sees(".status", "A draw between Ann and Bob")
    visitor.sit("markup")
    visitor.click(f"({MARKUP}! 1)", ply=1)
    visitor.sees(".status", f"{MARKUP} played {MARKUP}! 1")
    assert "bold" not in visitor.page.locator("b").all_inner_texts()


def inferred_boards(visitor):
    visitor.sit("rhombus")
    visitor.click("0,1", ply=1)
    visitor.sees(".board .caption", "<b>")
    visitor.page.locator('.prompt [data-move="swap"]').click()
    visitor.at_ply(2)
    for selector, count in {
        "polygon.tile": 16,
        ".owned-side": 2,
        '.piece [fill="#123456"]': 1,
        ".relations": 0,
    }.items():
        visitor.counts(f".board {selector}", count)
    (x, y), (right, below) = (visitor.middle_of(f'[data-target="{cell}"]') for cell in ("0,0", "3,0"))
    assert (right - x) / (below - y) == pytest.approx(3**-0.5, abs=0.02)

    visitor.sit("walled")
    visitor.counts(".board .wall", 2)
    visitor.sit("rings")
    visitor.counts(".board .way", 20)
    visitor.click("2,4", ply=1)
    assert visitor.played() == ["(place oa)"]

    visitor.sit("castles")
    visitor.counts('.prompt [data-move="castle"]', 1)
    visitor.click("3,0", "1,1")  # with the rook chosen, this is no drop
    visitor.click("0,0", "2,0", ply=1)
    assert visitor.played() == ["castle"]


def machines_and_a_dropped_connection(visitor):
    visitor.sit("nim", [RANDOM, RANDOM], paused=True)
    visitor.press(" ")
    visitor.at_ply(1)
    visitor.page.evaluate("sockets.at(-1).close()")
    visitor.counts(".offline", 1)
    visitor.counts(".offline", 0)
    visitor.press("r")
    visitor.sees(".status", "wins")


def runs_as_they_train(visitor, home):
    manifest = home / "runs/net/gen1/manifest.json"
    manifest.rename(unfinished := manifest.with_name("unfinished"))
    try:
        visitor.visit("runs")
        visitor.sees('.run:has-text("runs/net")', "gen0")
    finally:
        unfinished.rename(manifest)
    visitor.sees('.run:has-text("runs/net")', "gen1")
    visitor.sees('figure:has-text("Elo") figcaption', "rated")
    visitor.page.locator('[data-key="play runs/net"]').click()
    expect(visitor.page.locator('[data-key="run-1"]')).to_have_value("runs/net")


def test_the_page(site, home, tmp_path):
    with chromium() as browser, visiting(browser, site) as visitor:
        page = visitor.page
        page.add_init_script(
            "window.sockets = [];"
            "WebSocket = class extends WebSocket { constructor(url) { super(url); sockets.push(this); } };"
        )
        faults, requested = [], []
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: requested.append(request.url))

        a_whole_game_from_the_start_screen(visitor, tmp_path)
        for scene in (breakthrough, reversi, hex_with_a_swap, dots_and_boxes, abalone, chopsticks, go3d):
            scene(visitor)
        games_with_no_view(visitor)
        inferred_boards(visitor)
        machines_and_a_dropped_connection(visitor)
        runs_as_they_train(visitor, home)
        assert faults == []
        assert [url for url in requested if not url.removeprefix("blob:").startswith(str(site.base_url))] == []
