import pytest

from gdl.loading import load_rules
from tests.gdl.games.support import COLOURS, facts, load, play

ROWS = "abcdefghi"


def hexagon(drawing):
    """The marbles of a drawn board as (row, diagonal, role). Each line starts with its row."""
    rows = (line.split() for line in drawing.strip().splitlines())
    return {
        (row, diagonal, COLOURS[mark])
        for row, *marks in rows
        for diagonal, mark in enumerate(marks, max(1, ROWS.index(row) - 3))
        if mark != "."
    }


@pytest.fixture(scope="module")
def start_from(tmp_path_factory):
    """The bundled rules with a drawing as one more layout, black to move."""

    def start(drawing, engine):
        marbles = [f"(marbles drawn {role} {row} {at} {at})" for row, at, role in sorted(hexagon(drawing))]
        path = tmp_path_factory.getbasetemp() / f"abalone_{abs(hash(drawing))}.gdl"
        path.write_text("\n".join([load_rules("abalone").text, "(option_value layout drawn)", *marbles]))
        return load(f"{path}:layout=drawn", engine).initial

    return start


def test_the_standard_layout(engine):
    game = load("abalone", engine)
    assert game.roles == ("black", "white")
    assert facts(game.initial, "cell") == hexagon("""
            i O O O O O
           h O O O O O O
          g . . O O O . .
         f . . . . . . . .
        e . . . . . . . . .
         d . . . . . . . .
          c . . X X X . .
           b X X X X X X
            a X X X X X
    """)


PUSHES = """
        i . . X X O
       h . X X X O O
      g X X O . . O .
     f X X X O . . . .
    e X X X O O . . . .
     d X X O O . . . .
      c X X X O O O .
       b . X X O X .
        a X X X X O
"""


@pytest.mark.parametrize(
    ("move", "row_after", "pushed_off"),
    [
        pytest.param("g 3 g 4 east", "g . X X O . O .", 0, id="two push one"),
        pytest.param("f 2 f 4 east", "f . X X X O . . .", 0, id="three push one"),
        pytest.param("e 1 e 3 east", "e . X X X O O . . .", 0, id="three push two"),
        pytest.param("i 7 i 8 east", "i . . . X X", 1, id="two push one off"),
        pytest.param("a 2 a 4 east", "a X . X X X", 1, id="three push one off"),
        pytest.param("h 5 h 7 east", "h . . X X X O", 1, id="three push two and one falls"),
        pytest.param("h 5 h 7 west", "h X X X . O O", 0, id="three advance"),
    ],
)
def test_pushes(engine, start_from, move, row_after, pushed_off):
    state = play(start_from(PUSHES, engine), move, "move")
    other_rows = {marble for marble in hexagon(PUSHES) if marble[0] != row_after[0]}
    assert facts(state, "cell") == other_rows | hexagon(row_after)
    assert facts(state, "pushed_off") == {("black", pushed_off), ("white", 0)}
    assert state.score == (pushed_off, 0)


@pytest.mark.parametrize(
    "move",
    [
        pytest.param("g 4 g 4 east", id="one against one"),
        pytest.param("d 1 d 2 east", id="two against two"),
        pytest.param("h 6 h 7 east", id="two against two at the edge"),
        pytest.param("c 1 c 3 east", id="three against three"),
        pytest.param("b 2 b 3 east", id="an own marble behind the enemy"),
        pytest.param("a 1 a 4 east", id="four in a line"),
        pytest.param("a 1 a 3 east", id="an own marble ahead"),
        pytest.param("g 3 g 4 west", id="an own marble over the edge"),
        pytest.param("h 5 h 7 northwest", id="sideways with one target taken"),
        pytest.param("h 5 h 6 southeast", id="sideways into an enemy"),
        pytest.param("g 4 g 3 east", id="the ends in the wrong order"),
    ],
)
def test_refused_moves(engine, start_from, move):
    assert f"(move {move})" not in start_from(PUSHES, engine).legal("black")


def test_a_line_moves_sideways(engine):
    state = play(load("abalone", engine).initial, "c 3 c 5 northwest, g 5 g 6 southwest", "move")
    assert facts(state, "cell") == hexagon("""
            i O O O O O
           h O O O O O O
          g . . . . O . .
         f . . O O . . . .
        e . . . . . . . . .
         d . . X X X . . .
          c . . . . . . .
           b X X X X X X
            a X X X X X
    """)


def test_a_player_with_no_move_passes(engine, start_from):
    drawing = """
            i . . . . .
           h . . . . . .
          g . . . . . . .
         f . . . . . . . .
        e . . . . . . . . .
         d . . . . . . . .
          c . . . . . . .
           b O O . . . .
            a X O . . .
    """
    state = start_from(drawing, engine)
    assert state.legal("black") == ("pass",)
    state = state.play(["pass", "noop"])
    assert facts(state, "cell") == hexagon(drawing)
    assert "pass" not in state.legal("white")


def test_six_marbles_off_wins(engine):
    state = load("abalone:layout=daisy", engine).initial
    assert facts(state, "cell") == hexagon("""
            i O O . X X
           h O O O X X X
          g . O O . X X .
         f . . . . . . . .
        e . . . . . . . . .
         d . . . . . . . .
          c . X X . O O .
           b X X X O O O
            a X X . O O
    """)
    state = play(
        state,
        """g 7 h 8 southwest, b 4 b 4 southwest, b 3 c 3 southeast, g 5 g 5 southeast, a 1 a 3 east,
        h 6 h 6 northeast, g 7 h 7 northwest, c 5 c 6 northeast, i 7 i 9 west, d 6 d 6 west, i 6 i 8 west,
        h 5 h 5 southeast""",
        "move",
    )
    assert state.score == (5, 0)
    assert not state.terminal
    state = play(state, "a 3 a 4 east", "move")
    assert facts(state, "cell") == hexagon("""
            i X X X . .
           h O . . X . X
          g . O O . . X .
         f . . . O X . . .
        e . . . . . . . . .
         d . . . . O . O .
          c . X . . . . .
           b X X X . O O
            a . X . X X
    """)
    assert state.score == (6, 0)
    assert state.goals == (100, 0)


@pytest.mark.parametrize(
    ("opening", "goals"),
    [
        ("g 7 h 8 southwest, b 4 b 4 southwest, b 3 c 3 southeast, g 5 g 5 southeast", (100, 0)),
        ("g 7 h 8 southwest, b 4 b 4 southwest, b 3 b 3 east, g 5 g 5 southeast", (50, 50)),
    ],
)
def test_after_ply_200_more_marbles_pushed_off_wins(engine, opening, goals):
    there_and_back = ["c 2 c 2 northwest", "c 6 c 6 northwest", "d 2 d 2 southeast", "d 6 d 6 southeast"]
    *idling, last = there_and_back * 49
    state = play(load("abalone:layout=daisy", engine).initial, ", ".join([opening, *idling]), "move")
    assert not state.terminal
    assert play(state, last, "move").goals == goals
