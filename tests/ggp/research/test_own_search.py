import random

import numpy as np
import pytest
import torch

import ggp
from tests import small_games
from tests.small_games import game


def knows_nothing(observation, mask):
    return np.zeros(mask.shape), np.full(mask.shape[:2], 0.5)


def played(found, row, state):
    return [state.game.moves[role][a] for role, a in zip(state.game.players, found.actions[row], strict=True)]


@pytest.mark.parametrize("root", ["puct", "gumbel"])
@pytest.mark.parametrize("rules", [small_games.NIM, small_games.COUNCIL, small_games.TEAM], ids=len)
def test_it_finds_what_a_solver_does(rules, root):
    loaded, rng = game(rules), random.Random(0)
    states = [small_games.random_state(loaded.initial, plies, rng) for plies in (0, 1, 1, 1)]
    found = ggp.search(loaded, states, knows_nothing, sims=1500, root=root, seed=0)
    for row, state in enumerate(states):
        assert (100 * found.values[row]).round().tolist() == list(small_games.best_goals(state))
        assert small_games.best_goals(state.play(played(found, row, state))) == small_games.best_goals(state)
    assert np.allclose(found.policy.sum(axis=-1), 1)


def test_the_evaluator_sees_what_an_environment_shows_and_steers_the_search():
    env, seen = ggp.vector_env(game(small_games.TIC_TAC_TOE), 2, "planes"), []
    corner, centre = (env.moves["cross"].index(move) for move in ("(mark 3 1)", "(mark 2 2)"))
    plane = env.features.index("(cell _ _ cross)")

    def likes_the_corner(observation, mask):
        seen.append((observation, mask))
        logits = torch.zeros(mask.shape, requires_grad=True).masked_fill(~torch.tensor(mask), -torch.inf)
        logits[:, 0, centre] += 1
        value = 0.2 + 0.6 * observation[:, plane, 2, 0]
        return logits, np.stack([value, 1 - value], axis=1)

    assert ggp.search(env.game, env.states, likes_the_corner, 0, observation="planes").actions[0, 0] == centre
    np.testing.assert_equal(seen, [env.reset()[:2]])
    found = ggp.search(env.game, env.states, likes_the_corner, 200, observation="planes", exploration=2)
    assert found.actions[:, 0].tolist() == found.visits[:, 0].argmax(axis=-1).tolist() == [corner] * 2
    assert found.visits.sum(axis=-1).tolist() == [[200, 200]] * 2
    assert found.move_values[0, 0, corner] == pytest.approx(0.8, abs=1e-4)
    assert np.array_equal(np.isnan(found.move_values), found.visits == 0)
    env.step(found.actions)


def test_chance_is_averaged_over_and_is_no_player():
    gamble = game(small_games.GAMBLE)
    found = ggp.search(gamble, gamble.initial, knows_nothing, 600, seed=0)
    assert (found.policy.shape, played(found, 0, gamble.initial)) == ((1, 1, 3), ["gamble"])
    assert found.move_values[0, 0, :2] == pytest.approx([2 / 3, 0.4], abs=0.02)


def test_simultaneous_moves():
    hands = game(small_games.HANDS_WITH_WELL)
    found = ggp.search(hands, [hands.initial], knows_nothing, 300, seed=0)
    assert hands.moves["bob"][found.policy[0, 1].argmax()] == "well" and found.policy[0, 0, 3] == 0


def test_finished_games_and_empty_batches():
    nim = game(small_games.NIM)
    found = ggp.search(nim, [nim.state(["(pile 0)", "(control ann)"]), nim.initial], knows_nothing, 4)
    assert (found.values[0].tolist(), found.actions[0].tolist()) == ([0, 1], [-1, -1])
    assert found.policy.sum(axis=(1, 2)) == pytest.approx([0, 2])
    assert ggp.search(nim, [], knows_nothing).policy.shape == (0, 2, 4)


@pytest.mark.parametrize("settings", [{"root": "gumbel"}, {"noise": 0.5}])
def test_the_noise_follows_the_seed(settings):
    noughts = game(small_games.TIC_TAC_TOE)
    first, again, other = (
        ggp.search(noughts, noughts.batched.initial(8), knows_nothing, 8, seed=seed, **settings).visits.tolist()
        for seed in (0, 0, 1)
    )
    assert first == again != other


LOGITS, VALUES = np.zeros((1, 2, 4)), np.full((1, 2), 0.5)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (LOGITS, r"a pair: logits of shape \(1, 2, 4\), and values of shape \(1, 2\)"),
        ((LOGITS[:, 0], VALUES), r"logits of shape \(1, 2, 4\), which is \[leaves, players, moves\], not \(1, 4\)"),
        ((LOGITS, VALUES[:, 0]), r"values of shape \(1, 2\), which is \[leaves, players\], not \(1,\)"),
        ((LOGITS, None), "values of shape .* as an array of numbers"),
        ((LOGITS + np.nan, VALUES), r"logits of shape \(1, 2, 4\) with a number for each legal move, not NaN"),
        ((LOGITS + np.inf, VALUES), "logits .* not inf"),
        ((LOGITS, VALUES + np.nan), r"values of shape \(1, 2\) from 0 to 1, .* not NaN"),
        ((LOGITS, VALUES - 1), "values .* not -0.5"),
    ],
)
def test_bad_answers(answer, message):
    with pytest.raises(ggp.GGPError, match=f"ggp.search: evaluate must return {message}"):
        ggp.search(nim := game(small_games.NIM), [nim.initial], lambda observation, mask: answer)


def test_bad_arguments():
    nim, kuhn = game(small_games.NIM), game(small_games.KUHN)
    for arguments, message in [
        ({"game": kuhn, "states": [kuhn.initial]}, "hides that"),
        ({"states": [kuhn.initial]}, "needs State objects of <Game"),
        ({"states": np.zeros((2, 3))}, "needs a list of State objects"),
        ({"states": ggp.load("breakthrough").batched.initial(1)}, "of another game"),
        ({"evaluate": "gen3"}, "needs a function"),
        ({"sims": -1}, "simulations must be"),
        ({"root": "ucb"}, "'puct' or 'gumbel'"),
        ({"noise": float("nan")}, "noise must be a number from 0 to 1"),
    ]:
        with pytest.raises(ggp.GGPError, match=f"ggp.search.*{message}"):
            ggp.search(**{"game": nim, "states": [nim.initial], "evaluate": knows_nothing} | arguments)
