import copy
import random
import sys

import numpy as np
import pytest
from pettingzoo.test import api_test, render_test, seed_test

import ggp
from ggp.exporting import turns
from tests import small_games

GAMES = {
    "alternating": small_games.TIC_TAC_TOE,
    "forced moves": small_games.NIM,
    "extra turns": "dots_and_boxes:rows=2,columns=2",
    "simultaneous": small_games.HANDS_WITH_WELL,
    "one role": small_games.LOCK,
    "three roles": small_games.COUNCIL,
    "superko": "go3d:size=2",
}


@pytest.fixture(params=GAMES.values(), ids=GAMES)
def game(request):
    return small_games.game(request.param) if "(role" in request.param else ggp.load(request.param)


def act(environment, *moves):
    for move in moves:
        environment.step(environment.moves[environment.agent_selection].index(move))


def chosen(names, bits):
    return tuple(name for name, bit in zip(names, bits, strict=True) if bit)


@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")  # its advice on names and shapes
def test_pettingzoos_own_tests_pass(game):
    api_test(ggp.pettingzoo(game))
    seed_test(lambda: ggp.pettingzoo(game))


def test_it_plays_as_the_rules_do(game):
    environment, rng = ggp.pettingzoo(game), random.Random(0)
    for _ in range(10):
        environment.reset()
        state = game.initial
        while not state.terminal:
            joint, actors = {role: rng.choice(state.legal(role)) for role in game.roles}, []
            while environment.position == state:
                actors.append(role := environment.agent_selection)
                seen, *results, _ = environment.last()
                assert chosen(environment.facts, seen["observation"]) == tuple(sorted(state.facts))
                assert chosen(environment.moves[role], seen["action_mask"]) == state.legal(role)
                assert results == [0, False, False]
                act(environment, joint[role])
            choosers = [role for role in game.roles if len(state.legal(role)) > 1]
            assert actors == (choosers or [small_games.mover(state)])
            state = state.play(list(joint.values()))
        rewards = {}
        for role in environment.agent_iter():
            _, rewards[role], terminated, truncated, _ = environment.last()
            assert terminated and not truncated
            environment.step(None)
        assert rewards == {role: goal / 100 for role, goal in zip(game.roles, state.goals, strict=True)}
    with pytest.raises(ggp.GGPError, match="over"):
        environment.step(0)


def test_a_simultaneous_move_is_not_given_away():
    environment = ggp.pettingzoo(small_games.game(small_games.HANDS))
    before = environment.observe("bob")
    act(environment, "rock")
    np.testing.assert_equal(environment.last()[0], before)


def test_superko_masks_a_move():
    rules = small_games.PING_PONG + "(no_repeat last) (init (last pong)) (move drop) (move smash)"
    environment = ggp.pettingzoo(small_games.game(rules.replace("(role bob)", "")))
    act(environment, "ping", "drop")
    assert chosen(environment.moves["ann"], environment.last()[0]["action_mask"]) == ("drop", "smash")


def test_an_endless_game_is_truncated(monkeypatch):
    monkeypatch.setattr(turns, "PLY_CAP", 3)
    environment = ggp.pettingzoo(small_games.game(small_games.PING_PONG))
    act(environment, *["ping"] * 6)
    assert environment.last()[1:4] == (0.5, False, True)


def test_a_bad_action_is_refused_and_changes_nothing():
    environment = ggp.pettingzoo(small_games.game(small_games.NIM))
    for action in (None, -1, 4, 1.0, "(take 1)"):
        with pytest.raises(ggp.GGPError, match="whole number from 0 to 3"):
            environment.step(action)
    with pytest.raises(ggp.GGPError, match="noop, is not legal for ann"):
        act(environment, "noop")
    act(environment, "(take 2)")
    assert environment.position.facts == {"(pile 8)", "(control bob)"}


def test_a_copy_goes_its_own_way():
    environment = ggp.pettingzoo(small_games.game(small_games.HANDS))
    act(environment, "rock")
    other = copy.deepcopy(environment)
    act(environment, "paper")
    act(other, "scissors")
    assert (environment.rewards, other.rewards) == ({"ann": 0, "bob": 1}, {"ann": 1, "bob": 0})


def test_rendering():
    render_test(lambda render_mode: ggp.pettingzoo("chopsticks", render_mode))
    assert ggp.pettingzoo(small_games.game(small_games.NIM), "ansi").render() == "(control ann) (pile 10)"
    with pytest.raises(ggp.GGPError, match="render_mode"):
        ggp.pettingzoo("chopsticks", "rgb_array")


def test_a_game_on_prolog_is_refused():
    with pytest.raises(ggp.GGPError, match="not compiled"):
        ggp.pettingzoo(small_games.game(small_games.NIM, "prolog"))


def test_a_missing_extra_gets_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    with pytest.raises(ggp.GGPError, match=r'pip install "\.\[pettingzoo\]"'):
        ggp.pettingzoo("chopsticks")
