from itertools import compress

import numpy as np
import pytest
import torch

import ggp
from ggp.research import vector
from tests import small_games
from tests.small_games import game

GAMES = {
    "alternating": small_games.TIC_TAC_TOE,
    "forced moves": small_games.NIM,
    "simultaneous": small_games.HANDS_WITH_WELL,
    "one role": small_games.LOCK,
    "three roles": small_games.COUNCIL,
    "superko": "go3d:size=2",
}

# On a six, the roll that opens the game wins it. Otherwise Ann chooses, and gets nothing either way.
SUDDEN = """
(role random) (role ann) (init start) (face 1) (face 2) (face 3) (face 4) (face 5) (face 6)
(<= (legal random (roll ?n)) (true start) (face ?n)) (<= (legal random noop) (not (true start)))
(<= (legal ann noop) (true start)) (<= (legal ann (say ?n)) (not (true start)) (face ?n))
(<= (next won) (does random (roll 6))) (<= (next lost) (does ann (say ?n)))
(<= terminal (true won)) (<= terminal (true lost))
(<= (goal ann 100) (true won)) (<= (goal ann 0) (true lost))
"""


def at_random(step, rng):
    return (step.mask + rng.random(step.mask.shape)).argmax(axis=-1)


def always(env, *moves):
    """The first of these moves that is legal, for each player."""

    def choose(step):
        ranks = np.zeros(step.mask.shape[1:])
        for own, role in zip(ranks, env.game.players, strict=True):
            own[: len(env.moves[role])] = [len(moves) - moves.index(m) if m in moves else 0 for m in env.moves[role]]
        return (step.mask * (1 + ranks)).argmax(axis=-1)

    return choose


@pytest.mark.parametrize("rules", GAMES.values(), ids=GAMES)
def test_it_plays_as_the_rules_do(rules):
    oracle = game(rules, "prolog") if "(role" in rules else ggp.load(rules)
    env, rng = ggp.vector_env(game(rules) if "(role" in rules else rules, 3), np.random.default_rng(0)
    step, states, ended = env.reset(), [oracle.initial] * 3, 0
    assert not step.done.any() and not step.reward.any()
    while ended < 6:
        assert env.game.batched.facts(env.states) == [state.facts for state in states]
        for state, seen, masks in zip(states, step.observation, step.mask, strict=True):
            assert set(compress(env.features, seen)) == state.facts
            for role, mask in zip(oracle.roles, masks, strict=True):
                assert tuple(env.moves[role][action] for action in np.flatnonzero(mask)) == state.legal(role)
        step = env.step(actions := at_random(step, rng))
        for row, joint in enumerate(actions):
            state = states[row].play([env.moves[role][a] for role, a in zip(oracle.roles, joint, strict=True)])
            assert step.done[row] == state.terminal
            assert (100 * step.reward[row]).round().tolist() == list(state.goals if state.terminal else 0 * joint)
            states[row], ended = oracle.initial if state.terminal else state, ended + state.terminal


def test_planes_show_the_board_and_the_inputs_beside_it():
    env = ggp.vector_env(game(small_games.TIC_TAC_TOE), 2, "planes")
    step = env.step([[env.moves["cross"].index("(mark 1 3)"), env.moves["nought"].index("noop")]] * 2)
    assert (step.observation.shape, step.observation.dtype) == ((2, len(env.features), 3, 3), np.float32)
    planes = dict(zip(env.features, step.observation[1].tolist(), strict=True))
    assert planes["(cell _ _ cross)"] == [[0, 0, 1], [0, 0, 0], [0, 0, 0]]
    assert (planes["(control nought)"], planes["(control cross)"]) == ([[1] * 3] * 3, [[0] * 3] * 3)


def test_without_a_board_the_planes_are_a_vector():
    env = ggp.vector_env(game(small_games.COUNCIL), 2, "planes")
    assert env.reset().observation.shape == (2, len(env.features))


def test_chance_moves_by_itself_and_by_the_seed():
    def rewards(env, **seed):
        step = env.step(always(env, "gamble")(env.reset(**seed)))
        assert step.done.all() and step.mask.shape == (3000, 1, 3)
        return step.reward.ravel().tolist()

    first, second = (ggp.vector_env(game(small_games.GAMBLE), 3000, seed=0) for _ in range(2))
    assert rewards(first) == (drawn := rewards(second)) != rewards(second)
    assert rewards(first, seed=1) == rewards(second, seed=1)
    assert np.mean(drawn) == pytest.approx(2 / 3, abs=0.03)


def test_a_game_that_chance_alone_ends_is_still_reported():
    env = ggp.vector_env(game(SUDDEN), 3000, seed=0)
    step = env.reset()
    for _ in range(2):
        step = env.step(step.mask.argmax(axis=-1))
        assert step.done.all() and step.reward.mean() == pytest.approx(1 / 6, abs=0.03)


@pytest.mark.parametrize("observation", ["facts", "planes"])
def test_a_player_sees_its_own_card_and_nothing_of_the_other(observation):
    env = ggp.vector_env(game(small_games.KUHN), 300, observation, seed=0)
    step, choose = env.reset(), always(env, "bet", "call")
    for _ in range(2):  # the second hands must show nothing of the first
        cards = step.observation[..., [env.features.index(f"(times 1 (sees (card {n})))") for n in (1, 2, 3)]]
        assert (cards.sum(axis=-1) == 1).all()
        cards = cards.argmax(axis=-1)
        for _ in range(2):
            for player in range(2):
                shown = np.column_stack([cards[:, player], step.observation[:, player], step.mask[:, player]])
                assert len(np.unique(shown, axis=0)) == 3
            step = env.step(choose(step))
        assert step.done.all() and np.array_equal(step.reward[:, 0], cards[:, 0] > cards[:, 1])
    with pytest.raises(ggp.GGPError, match="hides its state"):
        _ = env.states


def test_in_a_hidden_game_it_observes_what_a_net_is_given():
    env, rng = ggp.vector_env("leduc_poker", 1, seed=0), np.random.default_rng(0)
    step, recall = env.reset(), vector.recall_of(env.game)
    card = next(name for name in compress(env.features, step.observation[0, 0]) if name.startswith("(ago 0 (sees"))
    assert card.removeprefix("(ago 0 (sees ")[:-2] in recall.percepts
    while not (step := env.step(at_random(step, rng))).done[0]:
        for seen, mask, role in zip(step.observation[0], step.mask[0], env.game.players, strict=True):
            legal = {name for name in compress(env.features, seen) if name.startswith("(legal")}
            assert legal == {f"(legal {move})" for move in compress(env.moves[role], mask)}


def test_an_endless_game_is_stopped(monkeypatch):
    monkeypatch.setattr(vector, "PLY_CAP", 3)
    env = ggp.vector_env(game(small_games.PING_PONG), 1)
    assert [env.step([[0, 0]]).reward.tolist() for _ in range(6)] == [[[0, 0]], [[0, 0]], [[0.5, 0.5]]] * 2


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([0, 3], r"env.step needs actions of shape \(2, 2\), which is \[games, players\], not \(2,\)"),
        ([[0, 3], [0]], r"env.step needs actions of shape \(2, 2\)"),
        (None, "as an array of numbers"),
        ([["(take 1)", "noop"]] * 2, "as an array of numbers"),
        ([[0.0, 3.0]] * 2, "whole numbers, not of type float64"),
        (torch.full((2, 2), torch.nan), "whole numbers, not NaN"),
        ([[0, 3], [3, 3]], "env.step: action 3, noop, is not legal for ann in game 1"),
        ([[0, -1], [0, 3]], "action -1 is not legal for bob in game 0"),
        ([[0, 3], [0, 2**40]], "is not legal for bob in game 1"),
    ],
)
def test_bad_actions_are_refused_and_change_nothing(actions, message):
    env = ggp.vector_env(game(small_games.NIM), 2)
    env.reset().mask[:] = True
    with pytest.raises(ggp.GGPError, match=message):
        env.step(actions)
    assert set(compress(env.features, env.step(torch.tensor([[1, 3]] * 2)).observation[0])) == {
        "(pile 8)",
        "(control bob)",
    }


def test_what_cannot_be_an_environment_says_why():
    nim = game(small_games.NIM)
    for arguments, message in [
        ((game(small_games.NIM, "prolog"), 1), "not compiled"),
        ((nim, 0), "The number of games must be a whole number from 1 to"),
        ((nim, 10**12), "The number of games"),
        ((nim, 1, "pixels"), "observation must be 'facts' or 'planes'"),
        ((None, 1), "ggp.vector_env needs a game"),
        ((game(small_games.NIM + "(init (pile 0))"), 1), "over before it begins"),
    ]:
        with pytest.raises(ggp.GGPError, match=message):
            ggp.vector_env(*arguments)
