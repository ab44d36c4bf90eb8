from tests.gdl.games.support import facts, grid, load, play


def test_start(engine):
    game = load("reversi", engine)
    assert game.roles == ("black", "white")
    assert facts(game.initial, "cell") == {(4, 5, "black"), (5, 4, "black"), (4, 4, "white"), (5, 5, "white")}
    assert game.initial.legal("black") == ("(move 3 4)", "(move 4 3)", "(move 5 6)", "(move 6 5)")


def test_a_player_with_no_move_passes(engine):
    state = play(load("reversi", engine).initial, "3 4, 3 3, 3 2, 2 2, 5 6, 3 1, 1 1, 1 3", "move")
    board = grid("""
        . . . . . . . .
        . . . . . . . .
        . . . . X . . .
        . . . X X . . .
        . . X X X . . .
        O . X . . . . .
        . O O . . . . .
        X . O . . . . .
    """)
    assert facts(state, "cell") == board
    assert state.legal("black") == ("pass",)
    state = state.play(["pass", "noop"])
    assert facts(state, "cell") == board
    assert state.legal("white") == ("(move 3 5)", "(move 6 6)")


def test_the_game_ends_at_once_when_neither_can_move(engine):
    state = play(load("reversi", engine).initial, "4 3, 3 3, 2 3, 4 2, 5 1, 4 6, 4 7, 5 3, 6 4", "move")
    assert facts(state, "cell") == grid("""
        . . . . . . . .
        . . . X . . . .
        . . . X . . . .
        . . . X X . . .
        . . . X X X . .
        . X X X X . . .
        . . . X . . . .
        . . . . X . . .
    """)
    assert state.goals == (100, 0)
    assert state.score == (13, 0)
