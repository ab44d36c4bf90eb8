"""Tiny games, learned from their rules alone."""

import pytest

import ggp
from tests import small_games
from tests.small_games import is_best, mover


def trained(text, folder, generations, **settings):
    (folder / "game.gdl").write_text(text)
    settings = {f"alphazero.{key}": value for key, value in settings.items()} | {"evaluation.games": 0}
    ggp.train(folder / "game.gdl", run=folder / "run", generations=generations, workers=1, seed=0, settings=settings)
    game = ggp.load(folder / "game.gdl")
    return game, ggp.player("latest:sims=0", game, run=folder / "run", seed=0)


def mistakes(player, role, state, seen):
    """Of the player in this role, against every possible opponent."""
    if state.terminal or state in seen:
        return 0
    seen.add(state)
    if mover(state) != role:
        return sum(mistakes(player, role, state.play(move), seen) for move in state.legal(mover(state)))
    move = player.choose(state, role)
    return (not is_best(state, move)) + mistakes(player, role, state.play(move), seen)


@pytest.mark.parametrize("search", ["gumbel", "puct"])
def test_nim_is_learned_to_perfection(tmp_path, search):
    game, player = trained(small_games.NIM, tmp_path, 4, positions=2000, search=search, simulations=8)
    assert [mistakes(player, role, game.initial, set()) for role in game.roles] == [0, 0]
    untrained = ggp.player("gen0:sims=0", game, run=tmp_path / "run")
    assert sum(mistakes(untrained, role, game.initial, set()) for role in game.roles) > 0
    assert player.analyse(game.initial).values[0] > 0.55


def test_a_long_counter_that_is_the_whole_state(tmp_path):
    game, player = trained(small_games.NIM.replace("(pile 10)", "(pile 27)"), tmp_path, 4, positions=3000)
    assert mistakes(player, "ann", game.initial, set()) == 0


def test_a_game_with_a_board(tmp_path):
    _, player = trained(small_games.TIC_TAC_TOE, tmp_path, 2, positions=2500)
    assert ggp.match(player, "random", games=400, opening_plies=0, seed=0).score > 0.88


def test_a_puzzle(tmp_path):
    _, player = trained(small_games.LOCK, tmp_path, 2, positions=1500)
    assert ggp.match(player, games=1).goals == [100]


def test_three_roles_without_a_fixed_sum(tmp_path):
    _, player = trained(small_games.COUNCIL, tmp_path, 2, positions=2000)
    assert ggp.match(player, player, player, games=1, opening_plies=0).goals == [60, 0, 70]


def test_simultaneous_moves(tmp_path):
    game, player = trained(small_games.HANDS_WITH_WELL, tmp_path, 2, positions=2000)
    assert player.analyse(game.initial).priors["bob"]["well"] > 0.8


def test_a_game_that_never_ends_does_not_hang_training(tmp_path):
    (tmp_path / "game.gdl").write_text(small_games.PING_PONG)
    settings = {"alphazero": {"positions": 2100, "parallel_games": 1, "simulations": 2}, "evaluation.games": 0}
    (report,) = ggp.train(
        tmp_path / "game.gdl", run=tmp_path / "r", generations=1, workers=1, settings=settings
    ).generations
    assert (report.games, report.undecided, report.length) == (1, 1, 2000)
