"""The terminal, the default opponent and the pretrained nets."""

import functools
import io
import json
import shutil
from pathlib import Path

import click
import pytest

import ggp
from gdl.prolog.process import PrologError
from ggp import pretrained
from ggp.boards import board_of
from ggp.opponents import default_analyst, default_opponent, has_pretrained
from ggp.terminal.drawing import BoardDrawer
from ggp.terminal.menu import Menu
from ggp.web.game_view import GameView
from nets.inference import device
from tests.small_games import COUNCIL, HANDS, LOCK, NIM, PING_PONG, TIC_TAC_TOE, game

STORED = Path(__file__).parents[1] / "stored/version-1/net"
TINY = {"workers": 1, "generations": 0, "settings": {"net.blocks": 1, "net.channels": 8, "evaluation.games": 0}}

FILLED_ROW = """
(role ann) (role bob) (index 1) (index 2) (index 3) (index 4) (index 5) (init (control ann))
(<= (goal ?r 50) (role ?r))
(<= (init (cell ?n grass)) (index ?n))
(<= (legal ?r (mark ?n)) (true (control ?r)) (true (cell ?n grass)))
(<= (legal ?r noop) (role ?r) (not (true (control ?r))))
(<= (marked ?n) (does ?r (mark ?n)))
(<= (next (cell ?n ?r)) (does ?r (mark ?n)))
(<= (next (cell ?n ?x)) (true (cell ?n ?x)) (not (marked ?n)))
(<= (next (control ?r)) (role ?r) (not (true (control ?r))))
(<= open (true (cell ?n grass)))
(<= terminal (not open))
"""
STAYS_EMPTY = "(<= (next (empty ?n)) (true (empty ?n)) (not (marked ?n)))"


@pytest.fixture
def typing(cli, workspace, monkeypatch):
    """Runs `ggp` on these rules, which stand for GAME among the arguments, with lines of input."""

    def invoke(rules, lines, *arguments):
        (workspace / "game.gdl").write_text(rules)
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        return cli(*("game.gdl" if argument == "GAME" else argument for argument in arguments))

    return invoke


def drawn(name, *moves, columns=80):
    loaded = ggp.load(name)
    state = loaded.initial
    for move in moves:
        state = state.play(move)
    lines = BoardDrawer(loaded, board_of(loaded)).draw(state.facts, [], columns)
    return click.unstyle("\n".join(["", *lines, ""]))


def test_a_board_has_the_cells_of_facts_and_moves():
    board = board_of(ggp.load("abalone"))
    assert (board.shape, len(board.cells), board.axes[0][:2]) == ((9, 9), 61, ("a", "b"))
    assert board.cells_named(0, "(move a 1 c 3 northeast)") == ((0, 0), (2, 2))
    assert board.looks[board.facts["(cell i 5 white)"].kind].owner == "white"
    assert "(control black)" not in board.facts
    assert board_of(game(HANDS)) is None
    assert board_of(game(TIC_TAC_TOE, "prolog")) is None


@pytest.mark.parametrize(
    ("edits", "sign", "blanks"),
    [
        ({}, ".", ["(cell _ grass)"]),
        ({"grass": "b", "cell ?n": "cell (at ?n)"}, ".", ["(cell (at _) b)"]),
        ({"cell ?n grass": "empty ?n", "(<= terminal": f"{STAYS_EMPTY} (<= terminal"}, ".", ["(empty _)"]),
        ({"grass": "7"}, "7", []),
        ({"grass": "coin", "(role bob)": "", " (not (true (control ?r)))": ""}, "c", []),
        ({"grass": "nil", "(cell ?n ?r)": "(moved ?r)"}, "nil", []),  # or it would look like the cells that are gone
    ],
)
def test_the_terminal_and_the_page_leave_the_same_cells_blank(edits, sign, blanks):
    loaded = game(functools.reduce(lambda text, edit: text.replace(*edit), edits.items(), FILLED_ROW))
    row = BoardDrawer(loaded, board_of(loaded)).draw(loaded.initial.facts, [], 80)[0]
    assert click.unstyle(row).split() == [sign] * 5
    assert GameView(loaded, None).described()["board"]["blanks"] == blanks


def test_lines_are_drawn_between_dots_and_boxes_inside_them():
    moves = ["(draw 1 1 2 1)", "(draw 1 1 1 2)", "(draw 2 1 2 2)", "(draw 1 2 2 2)", "(draw 2 3 3 3)"]
    expected = """
3  +   +---+

2  +---+   +
   | O |
1  +---+   +
   1   2   3

O second   A cell is: across, up
"""
    assert drawn("dots_and_boxes:rows=2,columns=2", *moves) == expected


def test_layers_stand_side_by_side_and_wrap():
    expected = """
layer 1     layer 2
3  . . .    3  . . .
2  X . .    2  . . .
1  . . .    1  . . .
   1 2 3       1 2 3

layer 3
3  . . .
2  . . .
1  . . O
   1 2 3
"""
    assert drawn("go3d:size=3", "(place 1 2 1)", "(place 3 1 3)", columns=24).startswith(expected)


def test_a_masked_square_is_drawn_as_a_hexagon():
    lines = drawn("abalone").splitlines()
    assert lines[1] == "        i   O   O   O   O   O"
    assert lines[5] == "e   .   .   .   .   .   .   .   .   ."
    assert lines[9:11] == ["        a   X   X   X   X   X   6", "              1   2   3   4   5"]


def test_a_move_is_typed_by_number_in_full_or_in_short():
    menu = Menu(["(Move a 10 b 1)", "(Move a 2 b 1)", "pass"])
    assert menu.lines(80) == ["1) a 2 b 1    2) a 10 b 1   3) pass"]
    for typed in ["2", "a 10 b 1", "move A 10 b 1", "( MOVE a 10 b 1 )", "a10 b1", "a,10,b,1"]:
        assert menu.find(typed) == "(Move a 10 b 1)"
    for typed in ["0", "4", "-1", "a 10", "()", "9" * 5000]:
        with pytest.raises(ggp.GGPError, match="not a legal move"):
            menu.find(typed)
    with pytest.raises(ggp.GGPError, match=r"could be \(give 1 1\) or \(take 1 1\)"):
        Menu(["(take 1 1)", "(give 1 1)"]).find("1 1")


def test_a_number_never_means_two_moves():
    menu = Menu(["(drop 1)", "(drop 3)", "(drop 4)", "resign"])
    assert menu.lines(80) == ["1) drop 1   3) drop 3   4) drop 4   2) resign"]
    assert menu.find("3") == "(drop 3)"


def test_a_whole_game_with_typos_a_hint_and_undo(typing):
    lines = ["undo", "take 9", "((", "1", "undo", "hint", "2", "3", "3"]
    status, out, _ = typing(NIM, lines, "play", "GAME", "--against=level1", "--seed=2")
    assert status == 0
    assert "you are ann, against level1 as bob" in out
    assert "There is nothing to undo." in out
    assert out.count("is not a legal move here") == 2
    assert "auto would play (take 2), and expects a goal of 100" in out
    assert "(pile 10)" in out.partition("Back to move 1.")[2].partition("ann>")[0]
    assert "1. ann (you): (take 2)" in out


@pytest.mark.parametrize(
    ("rules", "lines", "options", "ending"),
    [
        (NIM, ["1"] * 9, ["--against=perfect", "--as=BOB"], "Game over: ann (perfect) wins. Goals: ann 100, bob 0."),
        (HANDS, ["rock", "paper"], ["--against=human"], "Game over: bob (you) wins. Goals: ann 0, bob 100."),
        (LOCK, ["b", "a", "c", "a"], [], "Game over: solved. Goal: 100."),
        (COUNCIL, ["cat"], ["--against=perfect"], "Game over: cat (perfect) wins. Goals: ann 60, bob 0, cat 70."),
        (PING_PONG, ["ping"], ["--engine=prolog", "--against=random"], "You left the game."),
        (NIM, ["quit", "1"], [], "You left the game."),
        (HANDS.replace("rock", "exit"), ["exit"] * 2, ["--against=human"], "Game over: a draw. Goals: ann 50, bob 50."),
    ],
    ids=["second role", "simultaneous", "puzzle", "three roles", "end of input", "quit", "a move called exit"],
)
def test_games_of_every_shape_end_cleanly(typing, rules, lines, options, ending):
    status, out, _ = typing(rules, lines, "play", "GAME", *options)
    assert (status, out.splitlines()[-1]) == (0, ending)


def test_a_shown_match_has_the_moves_of_its_record(typing, workspace):
    arguments = ["match", "random", "perfect", "--game", "GAME", "--show", "--json", "--record=games.record"]
    status, out, err = typing(NIM, [], *arguments, "--opening-plies=1")
    assert (status, json.loads(out)["games"]) == (0, 2)
    assert "Game 2: perfect as ann, random as bob" in err
    assert err.count("1. ann (random opening): ") == 2
    recorded = [line for line in (workspace / "games.record").read_text().splitlines() if "(take" in line]
    shown = [line.rpartition(": ")[2] for line in err.splitlines() if line[:1].isdigit()]
    assert shown == [line.replace("noop", "").strip() for line in recorded]


def test_a_human_who_leaves_a_match_keeps_the_finished_games(typing):
    arguments = ["match", "human", "random", "--game", "GAME", "--games=9", "--json"]
    status, out, err = typing(HANDS, ["rock", "undo", "2", "quit", "1"], *arguments)
    assert (status, json.loads(out)["games"], json.loads(out)["opening_plies"]) == (0, 2, 0)
    assert "only in `ggp play`" in err
    assert typing(NIM, [], *arguments)[:2] == (0, "")
    assert "human can play only in" in typing(NIM, [], "rate", "human", "--game", "GAME")[2]


def test_a_hint_in_a_match_comes_from_its_run_with_its_builder(typing, workspace, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples")
    (workspace / "game.gdl").write_text(TIC_TAC_TOE)
    ggp.train("game.gdl", run="elsewhere", **TINY | {"settings": {"net.builder": "own_net:Tower"}})
    devices, choose = [], device.choose_device
    monkeypatch.setattr(device, "choose_device", lambda name: devices.append(name) or choose(name))
    match = ["match", "human", "random", "--run=elsewhere", "--device=cpu"]
    assert "elsewhere/gen0 would play (mark" in typing(TIC_TAC_TOE, ["hint"], *match, "--net-builder=own_net:Tower")[1]
    assert devices == ["cpu"]
    status, out, _ = typing(TIC_TAC_TOE, ["hint", "1"], *match)
    assert status == 0 and "--net-builder own_net:Tower" in out and "1. cross (human): (mark 1 1)" in out


def test_a_run_is_found_and_played_where_there_is_no_prolog(typing, workspace, monkeypatch):
    def no_prolog(rules, engine):
        raise PrologError("SWI-Prolog is missing.")

    monkeypatch.setattr("ggp.resolving.game_of", no_prolog)
    shutil.copytree(STORED, workspace / "runs/moved")
    assert (
        "2. nought (runs/moved/gen1)"
        in typing((STORED / "rules.gdl").read_text(), ["1"], "play", "GAME", "--run=runs/moved")[1]
    )
    assert "2. nought (auto)" in typing((STORED / "rules.gdl").read_text(), ["1"], "play", "GAME")[1]
    assert typing(NIM, [], "play", "GAME") == (1, "", "SWI-Prolog is missing.\n")


def test_the_default_analyst_and_pretrained_go_by_the_rules(typing, cli, workspace, monkeypatch):
    monkeypatch.setattr(pretrained, "FOLDER", workspace / "shipped")
    (workspace / "shipped").mkdir()
    (workspace / "nim.gdl").write_text(NIM)
    same, edited = game("; in capitals\n" + NIM.upper()), game(NIM.replace("pile 10", "pile 9"))
    assert default_analyst(same, None, False) == "uct"

    ggp.train("nim.gdl", run="elsewhere", **TINY)
    shutil.copy("elsewhere/gen0/net.safetensors", "shipped/any_name.safetensors")
    (workspace / "shipped/damaged.safetensors").write_text("no net")
    assert (default_analyst(same, None, False), default_analyst(edited, None, False)) == ("pretrained", "uct")
    assert (has_pretrained(same.rules), has_pretrained(edited.rules)) == (True, False)
    assert ggp.match("pretrained:sims=4", "random", game=same, games=2).games == 2
    assert "pretrained:sims=2" in {r.player for r in ggp.rate("pretrained", game=same, games=2, sims=2).ratings}
    with pytest.raises(ggp.GGPError, match=r"no pretrained net for game\. There is one for each of: nim\. Train"):
        ggp.player("pretrained", edited)

    ggp.train("nim.gdl", **TINY | {"settings": TINY["settings"] | {"evaluation.opponent": "pretrained:sims=0"}})
    assert (default_analyst(same, None, False), default_opponent(same, "elsewhere")) == (
        "runs/nim/gen0",
        "elsewhere/gen0",
    )
    assert "against auto (with the pretrained net) as bob" in typing(NIM, ["1"], "play", "GAME")[1]
    assert (
        "against latest (elsewhere/gen0)" in typing(NIM, [], "play", "GAME", "--run=elsewhere", "--against=latest")[1]
    )
    ggp.train("nim.gdl", run="runs/damaged", **TINY)
    assert default_analyst(same, None, False) == "runs/damaged/gen0"
    (workspace / "runs/damaged/gen0/net.safetensors").write_text("no net")
    assert default_analyst(same, None, False) == "runs/nim/gen0"
    with pytest.raises(ggp.GGPError, match="was trained on nim"):
        default_opponent(edited, "elsewhere")
