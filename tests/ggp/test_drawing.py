"""How inferred boards look, which cells stand for a move, and the hints that change it."""

import io

import click
import pytest

from ggp.boards import board_of
from ggp.boards.clicks import move_cells
from ggp.terminal.screen import Screen
from ggp.web.game_view import GameView
from tests.board_games import CASTLING, FOUR, HEX, LABELLED, MORRIS, PITS, TURNS, WALLED, on_graph
from tests.small_games import NIM, TIC_TAC_TOE, game

WALK = f"""(role ann) {FOUR} (init (at 1 1)) (init (wall 2 2 east)) (goal ann 100)
(<= (legal ann (go south)) (true (at ?a ?b)) (succ ?a ?c))
(<= (legal ann (go east)) (true (at ?a ?b)) (succ ?b ?c))
(<= (next (at ?c ?b)) (does ann (go south)) (true (at ?a ?b)) (succ ?a ?c))
(<= (next (at ?a ?c)) (does ann (go east)) (true (at ?a ?b)) (succ ?b ?c))
(<= (next (wall ?a ?b ?side)) (true (wall ?a ?b ?side)))
(<= terminal (true (at 4 4)))
"""
FALLING = f"""{TURNS} {FOUR} (<= (goal ?r 50) (role ?r))
(<= (filled ?a ?b) (true (cell ?a ?b ?r)))
(<= (landing 4 ?b) (index ?b) (not (filled 4 ?b)))
(<= (landing ?a ?b) (succ ?a ?below) (filled ?below ?b) (not (filled ?a ?b)))
(<= (legal ?r (drop ?b)) (true (control ?r)) (landing ?a ?b))
(<= (next (cell ?a ?b ?r)) (does ?r (drop ?b)) (landing ?a ?b))
(<= (next (cell ?a ?b ?r)) (true (cell ?a ?b ?r)))
(<= terminal (filled 1 ?b))
"""
TILES = [f"(cell {n // 3 + 1} {n % 3 + 1} {n + 1})" for n in range(6)]
SOLVED = f"""(role ann) (legal ann noop) (goal ann 100) {" ".join(f"(init {tile})" for tile in TILES)}
(<= (next (cell ?x ?y ?n)) (true (cell ?x ?y ?n))) (<= terminal {" ".join(f"(true {tile})" for tile in TILES)})
"""


def shown(text, *moves):
    state, output = game(text).initial, io.StringIO()
    for move in moves:
        state = state.play(move)
    Screen(state.game, output).position(state)
    return click.unstyle(output.getvalue())


def test_hexagons_have_their_sides_marked():
    expected = r"""
   ---------------
1  \  .   X   .   .  \
  2  \  .   .   .   .  \
    3  \  .   .   .   O  \
      4  \  .   .   .   .  \
             ---------------
                1   2   3   4

O blue joins left and right   X red joins top and bottom
A cell is: row, diagonal
"""
    assert shown(HEX, "(place 1 2)", "(place 3 4)").startswith(expected)


def test_a_graph_has_its_lines_and_a_map_of_its_names():
    expected = """
.-------X-------.    oh------oa------ob
|       |       |    |       |       |
|   .---.---.   |    |   ih--ia--ib  |
|   |       |   |    |   |       |   |
.---.       O---.    og--ig      ic--oc
"""
    assert shown(MORRIS, "(place oa)", "(place ic)").startswith(expected)


def test_pits_show_their_counts():
    rows = [line[:14].split() for line in shown(PITS, "(sow 3)", "(sow 1)").splitlines()[1:4]]
    assert rows == [["9", "10", "8"], ["9", "10"], ["9", "9", "8"]]


def test_bookkeeping_is_neither_drawn_nor_listed():
    assert "label" not in shown(LABELLED, "(place 1 1)")
    view = GameView(game(LABELLED), None)
    picture = view.picture(view.position(view.game.initial.play("(place 1 1)"), (), {}, False), None)
    assert (list(picture["marks"]), picture["hidden"]) == (["(cell 1 1 red)"], ["(label 1 1 1)", "(labeller 1 red)"])


@pytest.mark.parametrize(
    ("text", "moves", "rows"),
    [
        (SOLVED, [], ["1  1 2 3", "2  4 5 6"]),
        (FALLING, ["(drop 2)", "(drop 2)"], ["1  . . . .", "2  . . . .", "3  . O . .", "4  . X . ."]),
        (WALK, ["(go east)"], ["1  .   at  .   .", "", "2  .   . | .   ."]),
    ],
)
def test_a_board_is_drawn_the_way_up_that_its_rules_imply(text, moves, rows):
    assert shown(text, *moves).splitlines()[1:][: len(rows)] == rows


def test_pieces_get_the_figures_owners_and_colours_that_their_names_imply():
    names = {
        "(cell 1 1 wk)",
        "(cell 2 1 blackRook)",
        "(cell 1 2 white_pawn)",
        *(f"(cell {x} {y} red)" for x, y in ("22", "23", "32")),
    }
    start = " ".join(f"(init {name}) (next {name})" for name in names)
    rules = f"(role white) (role black) {start} (legal white noop) (legal black noop) (next over)"
    looks = board_of(game(f"{rules} (<= terminal (true over)) (goal white 50) (goal black 50)")).looks
    assert {kind.split()[-1][:-1]: (look.owner, look.figure, look.colour) for kind, look in looks.items()} == {
        "wk": ("white", "king", None),
        "blackrook": ("black", "rook", "black"),
        "white_pawn": ("white", "pawn", "white"),
        "red": (None, None, "red"),
    }


def test_castling_is_the_kings_path_and_a_drop_is_where_it_lands():
    state = game(CASTLING).initial
    cells = move_cells(board_of(state.game), 0, state.legal("white"), state)
    assert (cells["castle"], cells["(drop 2)"]) == (((0, 0), (2, 0)), ((1, 1),))
    assert len(set(cells.values())) == len(state.legal("white"))


def test_a_swap_is_never_made_by_a_click_on_the_board():
    board = board_of(game(HEX))
    for first in "(place 1 2)", "(place 2 2)":
        state = game(HEX).initial.play(first)
        assert not move_cells(board, 1, state.legal("blue"), state).get("swap")


def test_long_walls_lie_between_the_cells():
    expected = """
3  .   .   . | .
             |
2  .   .   . | .
  -------
1  .   .   .   .
"""
    assert expected in shown(WALLED)


def test_hints_set_glyphs_and_axes_and_hide_facts():
    hints = "(glyph cross K) (glyph nought k) (glyph (cell 3 3 _) 世) (hide control) (board_axes (cell down across _))"
    text = shown(f"{TIC_TAC_TOE} (use drawing) {hints}", "(mark 1 2)", "(mark 2 1)", "(mark 3 3)")
    assert text.splitlines()[1:5] == ["1  .  K  .", "2  k  .  .", "3  .  .  世", "   1  2  3"]
    assert "control" not in text


def test_hints_set_the_shape():
    assert board_of(game(f"{HEX} (use drawing) (board_shape squares)")).slant == 0
    assert board_of(game(f"{TIC_TAC_TOE} (use drawing) (board_shape hexagons)")).slant != 0
    assert board_of(game(f"{TIC_TAC_TOE} (use drawing) (board_shape none)")) is None
    placed = "(cell_at ash 1 1) (cell_at elm 3 1) (cell_at oak 2 2)"
    board = board_of(game(f"{on_graph('ash elm oak ash')} (use drawing) {placed}"))
    assert (board.names, len(board.links)) == ({(0, 0): "ash", (2, 0): "elm", (1, 1): "oak"}, 3)


def test_hints_apply_without_a_board():
    text = f"{NIM} (use drawing) (hide control) (colour bob #ABCDEF)"
    assert "control" in shown(NIM) and "control" not in shown(text)
    assert GameView(game(text), None).described()["role_colours"] == [None, "#abcdef"]
