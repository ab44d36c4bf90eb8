from itertools import product

import numba
import numpy as np
import pytest

from tests.gdl.games.support import engine_for, facts, load, mover, play, solve

SMALL = "dots_and_boxes:rows=2,columns=2"


def drawn(drawing):
    """The lines and the boxes of a drawing, in which 1 and 2 mark who owns a box. Dot (1, 1) is the bottom left."""
    lines, boxes = set(), set()
    for down, row in enumerate(reversed(drawing.strip().splitlines())):
        for across, mark in enumerate(row.removeprefix(" " * 8)):
            x, y = across // 2 + 1, down // 2 + 1
            if mark in "-|":
                lines.add((x, y, x + 1, y) if mark == "-" else (x, y, x, y + 1))
            elif mark in "12":
                boxes.add((x, y, "first" if mark == "1" else "second"))
    return lines, boxes


def board(state):
    return facts(state, "line"), facts(state, "box")


def test_one_line_takes_two_boxes_and_gives_one_more_turn(engine):
    state = play(load(SMALL, engine).initial, "1 1 2 1, 2 1 3 1, 1 2 2 2, 2 2 3 2, 1 1 1 2, 3 1 3 2", "draw")
    assert board(state) == drawn("""
        + + +

        +-+-+
        |   |
        +-+-+
    """)
    state = state.play("(draw 2 1 2 2)")
    assert board(state) == drawn("""
        + + +

        +-+-+
        |1|1|
        +-+-+
    """)
    assert state.score == (2, 0)
    assert mover(state) == "first"
    assert "pass" not in state.legal("first")

    state = state.play("(draw 1 3 2 3)")
    assert mover(state) == "second"
    state = play(state, "2 3 3 3, 1 2 1 3, 2 2 2 3, 3 2 3 3", "draw")
    assert board(state) == drawn("""
        +-+-+
        |2|2|
        +-+-+
        |1|1|
        +-+-+
    """)
    assert state.goals == (50, 50)


def test_columns_run_along_x(engine):
    state = load("dots_and_boxes:rows=1,columns=2", engine).initial
    state = play(state, "1 1 2 1, 2 1 3 1, 1 2 2 2, 2 2 3 2, 1 1 1 2, 2 1 2 2, 3 1 3 2", "draw")
    assert board(state) == drawn("""
        +-+-+
        |2|2|
        +-+-+
    """)
    assert state.goals == (0, 100)
    assert state.score == (0, 2)


def test_the_first_player_wins_two_by_two_by_three_to_one():
    assert solve(engine_for(SMALL, "compiled"), lambda expansion, _: expansion.score @ [1, -1]) == 3 - 1


@numba.njit
def move_worth(margins, boxes, lines, line):
    """The boxes that the mover is ahead by from here on, after drawing this line. Sets of lines are bit masks."""
    after, taken = lines | line, 0
    for sides in boxes:
        taken += (sides & line != 0) and (after & sides == sides)
    return taken + margins[after] if taken else -margins[after]


@numba.njit
def best_margins(count, boxes):
    margins = np.zeros(1 << count, np.int8)
    for lines in range(len(margins) - 2, -1, -1):
        best = -len(boxes)
        for index in range(count):
            if not lines >> index & 1:
                best = max(best, move_worth(margins, boxes, lines, 1 << index))
        margins[lines] = best
    return margins


@pytest.mark.parametrize(("rows", "columns", "score"), [(2, 3, (2, 4)), (3, 3, (3, 6))])
def test_perfect_play_wins_for_the_second_player(rows, columns, score):
    """These have too many states for `solve`, so a solver that sees only the lines chooses the moves."""
    state = load(f"dots_and_boxes:rows={rows},columns={columns}", "compiled").initial
    bits = {move: 1 << index for index, move in enumerate(state.legal("first"))}
    sides = [(0, 0, 1, 0), (0, 0, 0, 1), (1, 0, 1, 1), (0, 1, 1, 1)]
    corners = product(range(1, columns + 1), range(1, rows + 1))
    boxes = np.array([sum(bits[f"(draw {x + a} {y + b} {x + c} {y + d})"] for a, b, c, d in sides) for x, y in corners])
    margins, lines = best_margins(len(bits), boxes), 0
    while not state.terminal:
        worth = {move: move_worth(margins, boxes, lines, bits[move]) for move in state.legal(mover(state))}
        best = max(worth, key=worth.get)
        state, lines = state.play(best), lines | bits[best]
    assert state.score == score
    assert state.goals == (0, 100)
