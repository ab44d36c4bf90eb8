import copy
import subprocess
import sys

import numpy as np
import pytest

import ggp
from tests import small_games
from tests.small_games import game

ENGINES = pytest.mark.parametrize("engine", ["compiled", "prolog"])


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


@ENGINES
def test_a_game_from_start_to_end(engine):
    nim = game(small_games.NIM.replace("take", "Take"), engine)
    assert (nim.roles, nim.engine, nim.perft(0), nim.perft(2)) == (("ann", "bob"), engine, 1, 9)
    state = nim.initial
    assert (state.facts, state.terminal, state.score) == ({"(pile 10)", "(control ann)"}, False, None)
    assert (state.legal("ANN"), state.legal("bob")) == (("(Take 1)", "(Take 2)", "(Take 3)"), ("noop",))
    with pytest.raises(ggp.GGPError, match="not over"):
        _ = state.goals
    state = state.play(["(TAKE   3)", "noop"]).play("(take 3)").play(("(take 3)", "NOOP"))
    assert state.play("noop") == state.play("(take 1)")  # nobody has a choice, so either role's move will do
    end = state.play("noop")
    assert (end.terminal, end.goals, end.legal("ann")) == (True, (0, 100), ())
    with pytest.raises(ggp.GGPError, match="the game is over"):
        end.play("noop")


@ENGINES
@pytest.mark.parametrize(
    ("moves", "message"),
    [
        ("(take 4)", r"\(take 4\) is not legal for ann here. The legal moves are \(take 1\), "),
        ("noop", "not legal for ann"),
        (["noop", "(take 1)"], "not legal for ann"),
        (["(take 1)"], "one move for each of ann, bob"),
        ("(take 1", "Cannot read"),
        ("", "Cannot read"),
        ([1, 2], "not legal"),
        (None, "one move for each"),
    ],
)
def test_bad_moves(engine, moves, message):
    with pytest.raises(ggp.GGPError, match=message):
        game(small_games.NIM, engine).initial.play(moves)


def test_other_mistakes():
    with pytest.raises(ggp.GGPError, match="move at once"):
        game(small_games.HANDS).initial.play("rock")
    with pytest.raises(ggp.GGPError, match="Did you mean 'bob'"):
        game(small_games.NIM).initial.legal("bobb")
    with pytest.raises(ggp.GGPError, match="the goals 100, 7"):
        _ = game(small_games.HANDS + "(goal ann 7)").initial.play(["rock", "scissors"]).goals
    with pytest.raises(ggp.GGPError, match="the state is of another"):
        ggp.player("random", game(small_games.NIM)).choose(game(small_games.HANDS).initial, "ann")


def test_states_are_values():
    start = game(small_games.NIM).initial
    one_way, other_way = start.play("(take 1)").play("(take 2)"), start.play("(take 2)").play("(take 1)")
    assert len({one_way, other_way, copy.deepcopy(one_way), start}) == 2
    assert start == game(small_games.NIM, "prolog").initial
    with pytest.raises(AttributeError):
        start.facts = frozenset()


def test_history_is_part_of_a_state():
    start = ggp.load("go3d:size=3").initial
    one_way = start.play("(place 1 1 1)").play("(place 3 3 3)").play("(place 1 1 2)")
    other_way = start.play("(place 1 1 2)").play("(place 3 3 3)").play("(place 1 1 1)")
    assert one_way.facts == other_way.facts
    assert one_way != other_way


def test_playouts():
    results = [game(small_games.NIM).playouts(1000, seed=seed) for seed in (0, 0, 1)]
    assert (results[0].lengths.shape, results[0].goals.shape) == ((1000,), (1000, 2))
    assert np.array_equal(results[0].goals[:, 0] == 100, results[0].lengths % 2 == 1)
    assert results[0].lengths.tolist() == results[1].lengths.tolist() != results[2].lengths.tolist()


def test_a_player_serves_the_same_rules_loaded_again():
    player, state = (
        ggp.player("uct:seconds=0.05", ggp.load("reversi:size=4"), seed=0),
        ggp.load("reversi:size=4").initial,
    )
    assert player.choose(state, "black") in state.legal("black")
    assert player.choose(state, "white") == "noop"
    analysis = player.analyse(state)
    assert sorted(analysis.visits["black"]) == sorted(analysis.priors["black"]) == list(state.legal("black"))
    assert sum(analysis.values) == pytest.approx(1)


def test_every_export_exists():
    assert all(getattr(ggp, name).__name__ == name for name in ggp.__all__)
    assert sorted(name for names in ggp._EXPORTS.values() for name in names) == sorted(ggp.__all__)


def test_heavy_libraries_are_imported_only_when_needed():
    script = """
import sys, ggp.cli
assert "numpy" not in sys.modules
ggp.match("random", "uct:playouts=5", game="chopsticks", games=2)
assert "torch" not in sys.modules
"""
    result = python("-c", script)
    assert result.returncode == 0, result.stderr


def test_a_users_file_with_one_of_our_names(workspace):
    (workspace / "engines.py").write_text("raise SystemExit('the wrong engines')")
    assert "chopsticks" in python("-m", "ggp", "perft", "chopsticks", "1", "--json").stdout
    assert "engines.py hides ggp's own package" in python("-c", "import ggp; ggp.load").stderr


def test_the_policy_of_an_analysis_heeds_a_proof():
    game = small_games.game(small_games.NIM)
    state = game.initial.play("(take 3)").play("(take 1)").play("(take 3)")
    assert ggp.player("uct", game, seed=0).analyse(state).policy["bob"] == {"(take 1)": 0, "(take 2)": 0, "(take 3)": 1}
