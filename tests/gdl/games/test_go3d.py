from itertools import product

import numpy as np
import pytest

from engines.perft import perft
from tests.gdl.games.support import COLOURS, engine_for, facts, load, mover, play

SMALL = "go3d:size=3"


def cube(drawing):
    """The stones of a drawing as (x, y, z, role). Layers stand side by side from z = 1, (1, 1) at the bottom left."""
    return {
        (x, y, z, COLOURS[mark])
        for y, line in enumerate(reversed(drawing.strip().splitlines()), 1)
        for z, layer in enumerate(line.split("|"), 1)
        for x, mark in enumerate(layer.split(), 1)
        if mark != "."
    }


def after(script, engine, name=SMALL):
    return play(load(name, engine).initial, script, "place")


def rows_after(script, engine):
    """As `after`, but as a batch of one of this engine's states."""
    states = engine.initial(1)
    for step in script.split(", "):
        expansion = engine.expand(states)
        wanted = f"(place {step})", "noop"
        states = engine.advance(states, np.array([[m for m in expansion.moves if engine.move_text(m) in wanted]]))
    return states


CAPTURE = "2 1 1, 1 1 1, 1 2 1, 3 3 3"
SUICIDE = "2 1 1, 3 3 3, 1 2 1, 3 3 2, 1 1 2"
SIMPLE_KO = "3 1 1, 1 2 1, 2 2 1, 1 1 2, 2 1 2, 2 1 1, 1 1 1"
SUPERKO = "1 2 1, 3 2 1, 1 1 2, 3 1 2, 2 2 1, 2 1 1, 2 1 2, 1 1 1, 3 1 1"


def test_capture(engine):
    state = after(CAPTURE, engine)
    assert facts(state, "cell") == cube("""
        . . . | . . . | . . O
        X . . | . . . | . . .
        O X . | . . . | . . .
    """)
    state = state.play("(place 1 1 2)")
    assert facts(state, "cell") == cube("""
        . . . | . . . | . . O
        X . . | . . . | . . .
        . X . | X . . | . . .
    """)
    assert state.score == (4, 1)
    assert not facts(state, "ko")


def test_suicide_is_illegal(engine):
    state = after(SUICIDE, engine)
    assert facts(state, "cell") == cube("""
        . . . | . . O | . . O
        X . . | . . . | . . .
        . X . | X . . | . . .
    """)
    assert "(place 1 1 1)" not in state.legal("white")
    assert "(place 1 1 1)" in play(state, "pass").legal("black")


def test_a_ko_may_be_retaken_only_after_a_move_elsewhere(engine):
    state = after(SIMPLE_KO, engine)
    assert facts(state, "cell") == cube("""
        . . . | . . . | . . .
        O X . | . . . | . . .
        X . X | O X . | . . .
    """)
    assert facts(state, "ko") == {(2, 1, 1)}
    assert "(place 2 1 1)" not in state.legal("white")
    state = play(state, "3 3 3, pass, 2 1 1", "place")
    assert facts(state, "ko") == {(1, 1, 1)}


def test_superko_forbids_a_board_from_three_plies_ago(engine):
    state = after(SUPERKO, engine)
    assert facts(state, "cell") == cube("""
        . . . | . . . | . . .
        X X O | . . . | . . .
        . . X | X X O | . . .
    """)
    assert "(place 2 1 1)" not in state.legal("white")


@pytest.mark.parametrize(("script", "allowed"), [(SIMPLE_KO, False), (SUPERKO, True)])
def test_simple_ko_needs_no_history_and_superko_does(engine, script, allowed):
    machine = engine_for(SMALL, engine)
    moves = machine.expand(rows_after(script, machine).without_history()).moves
    assert ("(place 2 1 1)" in map(machine.move_text, moves)) == allowed


@pytest.mark.parametrize(
    ("script", "counts"),
    [(CAPTURE, [24, 553, 12213]), (SUICIDE, [22, 485, 9745]), (SIMPLE_KO, [21, 442, 8861]), (SUPERKO, [20, 401, 7619])],
    ids=["capture", "suicide", "simple ko", "superko"],
)
def test_perft_from_the_examples(engine, script, counts, monkeypatch):
    machine = engine_for(SMALL, engine)
    start = rows_after(script, machine)
    monkeypatch.setattr(machine, "initial", lambda _: start)
    expected = counts[:2] if engine == "prolog" else counts
    assert perft(machine, len(expected)) == expected


def test_two_passes_in_a_row_end_the_game(engine):
    assert not after("pass, 1 1 1, pass", engine).terminal
    assert after("pass, pass", engine).goals == (50, 50)


def test_a_lone_colour_owns_the_board_but_scores_only_its_stones(engine):
    state = after("2 2 2, pass, pass", engine, f"{SMALL},komi=2.5")
    assert state.score == (1, 2.5)
    assert state.goals == (100, 0)


@pytest.mark.parametrize(("komi", "goals"), [(0, (100, 0)), (1, (50, 50)), (1.5, (0, 100)), (15, (0, 100))])
def test_komi_is_added_to_white(engine, komi, goals):
    state = after("2 1 1, 2 2 2, 1 2 1, 2 2 1, 1 1 2, 2 1 2, pass, pass", engine, f"go3d:size=2,komi={komi}")
    assert facts(state, "cell") == cube("""
        X O | . O
        . X | X O
    """)
    assert state.score == (4, 3 + komi)
    assert state.goals == goals


def test_the_game_ends_after_twice_as_many_plies_as_points(engine):
    state = after("1 1 1, pass, 2 1 1, pass, 1 2 1, pass, 2 2 1, pass, 1 1 2, pass, 2 1 2, pass", engine, "go3d:size=2")
    state = play(state, "1 2 2, 2 2 2, 1 1 1", "place")
    assert facts(state, "cell") == cube("""
        . . | . O
        X . | . .
    """)
    assert not state.terminal
    state = play(state, "2 1 1", "place")
    assert facts(state, "ply") == {(16,)}
    assert state.goals == (0, 100)


POINTS = set(product((1, 2, 3), repeat=3))
NEIGHBOURS = {p: {q for q in POINTS if sum(abs(a - b) for a, b in zip(p, q, strict=True)) == 1} for p in POINTS}


def region(board, start):
    """The connected points that hold the same as this one, and what lies around them; None is empty."""
    inside, waiting = {start}, [start]
    while waiting:
        found = {q for q in NEIGHBOURS[waiting.pop()] - inside if board.get(q) == board.get(start)}
        inside |= found
        waiting += found
    return inside, {board.get(q) for p in inside for q in NEIGHBOURS[p] - inside}


def placed(board, point, role):
    """The board after a placement, or None for suicide."""
    board = board | {point: role}
    board = {p: owner for p, owner in board.items() if owner == role or None in region(board, p)[1]}
    return board if None in region(board, point)[1] else None


def area(board, role):
    contested = len(set(board.values())) == 2
    return sum(board[p] == role if p in board else contested and region(board, p)[1] == {role} for p in POINTS)


def test_random_games_agree_with_plain_flood_fills():
    rng = np.random.default_rng(0)
    for _ in range(15):
        state, boards = load(SMALL, "compiled").initial, [{}]
        while not state.terminal:
            board, role = boards[-1], mover(state)
            assert facts(state, "cell") == {(*point, owner) for point, owner in board.items()}
            assert state.score == (area(board, "black"), area(board, "white"))
            results = {"(place {} {} {})".format(*p): placed(board, p, role) for p in POINTS - board.keys()}
            allowed = {move: result for move, result in results.items() if result and result not in boards}
            assert set(state.legal(role)) == {"pass", *allowed}
            # Passing only when forced fills the board, so that large groups are captured.
            move = str(rng.choice(sorted(allowed) or ["pass"]))
            state, boards = state.play(move), [*boards, allowed.get(move, board)]
