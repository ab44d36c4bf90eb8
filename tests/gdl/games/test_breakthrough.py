from tests.gdl.games.support import facts, grid, load, play


def test_start(engine):
    game = load("breakthrough:size=5", engine)
    assert game.roles == ("white", "black")
    assert facts(game.initial, "cell") == grid("""
        X X X X X
        X X X X X
        . . . . .
        O O O O O
        O O O O O
    """)
    assert game.initial.legal("black") == ("noop",)
    assert game.initial.score == (10, 10)


def test_a_piece_captures_diagonally_but_not_straight_ahead(engine):
    state = play(load("breakthrough:size=5", engine).initial, "3 2 3 3, 1 4 1 3", "move")
    assert facts(state, "cell") == grid("""
        X X X X X
        . X X X X
        X . O . .
        O O . O O
        O O O O O
    """)
    assert {move for move in state.legal("white") if move.startswith("(move 3 3")} == {
        "(move 3 3 2 4)",
        "(move 3 3 4 4)",
    }
    assert state.play("(move 3 3 4 4)").score == (10, 9)


def test_reaching_the_far_row_wins(engine):
    state = play(load("breakthrough:size=5", engine).initial, "5 2 5 3, 1 4 1 3, 4 2 4 3, 1 3 2 2, 3 2 3 3", "move")
    assert not state.terminal
    state = state.play("(move 2 2 1 1)")
    assert facts(state, "cell") == grid("""
        X X X X X
        . X X X X
        . . O O O
        O . . . .
        X O O O O
    """)
    assert state.goals == (0, 100)


def test_capturing_the_last_piece_wins(engine):
    state = play(
        load("breakthrough:size=5", engine).initial,
        """5 2 4 3, 1 4 2 3, 3 2 2 3, 2 5 1 4, 4 3 5 4, 3 4 3 3, 2 3 1 4, 4 4 4 3, 2 2 3 3, 2 4 2 3, 1 2 2 3,
        4 3 5 2, 4 1 5 2, 1 5 2 4, 3 3 2 4, 5 5 4 4, 2 1 3 2, 3 5 3 4, 2 3 3 4, 4 4 5 3, 4 2 5 3, 4 5 4 4""",
        "move",
    )
    assert facts(state, "cell") == grid("""
        . . . . .
        O O O X O
        . . . . O
        . . O . O
        O . O . O
    """)
    assert not state.terminal
    state = state.play("(move 5 3 4 4)")
    assert state.goals == (100, 0)
    assert state.score == (10, 0)
