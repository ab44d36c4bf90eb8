import random

import numpy as np
import pytest

import ggp
from selfplay.search.forest import EDGES_USED, NODES_USED
from selfplay.search.picking import segment_sums
from selfplay.search.search import Search, SearchSettings
from tests import small_games
from tests.small_games import best_goals, game, is_best, mover, random_state

RULES = ["puct", "gumbel", "ucb"]


def clueless(states, expansion):
    """Even priors and a draw everywhere, so that whatever a search finds is its own work."""
    counts = np.diff(expansion.offsets)
    return np.repeat(1 / counts, counts).astype(np.float32), np.full(expansion.goals.shape, 0.5, np.float32)


def search_for(engine, evaluator=clueless, seed=0, **settings):
    return Search(engine, evaluator, SearchSettings(**settings), np.random.default_rng(seed))


def analyse(state, **settings):
    return search_for(state.game.batched, **settings).run(state._batch, state._expansion)


def best_move(state, analysis):
    return state.game.batched.move_text(analysis.best[0, state.game.roles.index(mover(state))])


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("leaves", [1, 8])
def test_forced_wins_and_only_defences_are_found(rule, leaves):
    rng = random.Random(0)
    for _ in range(25):
        state = random_state(game(small_games.TIC_TAC_TOE).initial, rng.randint(3, 6), rng)
        analysis = analyse(state, simulations=3000, rule=rule, leaves=leaves)
        assert is_best(state, best_move(state, analysis))
        assert analysis.values[0] * 100 == pytest.approx(best_goals(state), abs=15)


def test_values_are_right_across_extra_turns():
    boxes, rng, extra_turns = ggp.load("dots_and_boxes:rows=2,columns=2"), random.Random(1), 0
    for _ in range(30):
        state = random_state(boxes.initial, 7, rng)
        analysis = analyse(state, simulations=2000)
        move = best_move(state, analysis)
        assert is_best(state, move)
        assert tuple(analysis.values[0] * 100) == best_goals(state)
        extra_turns += mover(state.play(move)) == mover(state)
    assert extra_turns > 10


def test_an_estimate_is_credited_to_its_own_role_at_any_depth():
    def first_role_leads(states, expansion):
        return clueless(states, expansion)[0], np.tile(np.float32([0.8, 0.3]), (len(states), 1))

    state = random_state(ggp.load("dots_and_boxes:rows=3,columns=3").initial, 14, random.Random(2))
    analysis = analyse(state, evaluator=first_role_leads, simulations=60)
    assert analysis.values[0] == pytest.approx([0.8, 0.3], abs=1e-5)


@pytest.mark.parametrize("engine", ["compiled", "prolog"])
@pytest.mark.parametrize("rule", RULES)
def test_each_of_three_roles_plays_for_itself(engine, rule):
    state = game(small_games.COUNCIL, engine).initial
    analysis = analyse(state, simulations=50, rule=rule)
    assert best_move(state, analysis) == "(ask cat)"
    assert analysis.values[0] == pytest.approx([0.6, 0.0, 0.7])


def test_a_lost_position_is_dragged_out():
    state = game(small_games.NIM).initial.play("(take 3)").play("(take 3)")  # any move from four loses at once
    assert analyse(state, simulations=100).policy[:3] == pytest.approx([1 / 3] * 3)
    state = game(small_games.TIC_TAC_TOE).initial.play("(mark 1 1)").play("(mark 1 2)").play("(mark 2 2)")
    assert best_goals(state) == (100, 0)
    assert best_move(state, analyse(state, simulations=5000)) == "(mark 3 3)"


def test_simultaneous_moves_are_mixed_and_blind():
    analysis = analyse(game(small_games.HANDS).initial, simulations=20_000)
    assert analysis.policy == pytest.approx([1 / 3] * 6, abs=0.08)
    assert analysis.values[0] == pytest.approx([0.5, 0.5], abs=0.05)  # seeing the other's move would be worth 1
    with_well = game(small_games.HANDS_WITH_WELL)
    assert with_well.batched.move_text(analyse(with_well.initial, simulations=300).best[0, 1]) == "well"


def test_forced_moves_cost_no_evaluation():
    asked = []

    def counting(states, expansion):
        asked.extend(expansion.counts.max(axis=1))
        return clueless(states, expansion)

    analyse(game(small_games.NIM).initial, evaluator=counting, simulations=200)
    assert min(asked) > 1


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("name", ["breakthrough:size=5", "go3d:size=2"])
def test_trees_stay_consistent_through_whole_games(name, rule):
    engine = ggp.load(name).batched
    search = search_for(engine, simulations=24, rule=rule, leaves=4, considered=8, dirichlet_weight=0.25)
    states, reused = engine.initial(6), 0
    for _ in range(60):
        expansion = engine.expand(states)
        analysis = search.run(states, expansion)
        forest = search._forest
        assert not forest.edges["pending"][: forest.used[EDGES_USED]].any()
        assert forest.used[NODES_USED] < 6 * 24 * 20
        assert np.add.reduceat(analysis.policy, expansion.offsets[:-1]) == pytest.approx(1, abs=1e-4)
        assert all(analysis.best[s, r] in expansion.legal(s, r) for s in range(6) for r in range(2))
        reused += analysis.visits.sum() > 6 * 24
        states = engine.advance(states, analysis.best)
        assert not engine.repeats(states).any()
        ended = engine.expand(states).over
        states[ended] = engine.initial(int(ended.sum()))
        search.reuse(analysis.best, ~ended)
    assert reused or name.startswith("go3d")


def test_gumbel_halves_its_candidates():
    analysis = analyse(ggp.load("breakthrough").initial, simulations=32, rule="gumbel", considered=8, leaves=8)
    visits = sorted(analysis.visits[:22], reverse=True)
    assert sum(visits) == 32
    assert visits[0] - visits[1] <= 1 and visits[1] > visits[2] == visits[3] > visits[4] == visits[7] > visits[8] == 0


def test_dirichlet_noise_varies_the_root_but_not_the_reported_priors():
    state = ggp.load("breakthrough").initial
    noisy = [analyse(state, simulations=100, dirichlet_weight=0.5, seed=seed) for seed in (0, 1)]
    assert noisy[0].visits.tolist() != noisy[1].visits.tolist()
    assert noisy[0].priors[:22] == pytest.approx([1 / 22] * 22)


@pytest.mark.parametrize("rule", ["puct", "gumbel"])
@pytest.mark.parametrize(("width", "searched"), [(1, 1), (3, 3), (0.2, 3), (15, 15)])
def test_width_keeps_the_search_to_the_best_moves(rule, width, searched):
    def sloping(states, expansion):
        weights = 1.0 + np.concatenate([np.arange(count) for count in np.diff(expansion.offsets)])
        return (weights / segment_sums(weights, expansion.offsets)).astype(np.float32), clueless(states, expansion)[1]

    state = ggp.load("breakthrough").initial
    analysis = analyse(
        state, evaluator=sloping, simulations=900, rule=rule, width=width, considered=32, dirichlet_weight=0.25
    )
    assert np.flatnonzero(analysis.visits[:22]).tolist() == list(range(22 - searched, 22))


def test_without_proofs_values_are_only_averages():
    state = game(small_games.NIM).initial
    assert analyse(state, simulations=400).values[0].tolist() == [1, 0]
    assert 0.5 < analyse(state, simulations=400, proofs=False).values[0, 0] < 1


def test_temperature_draws_by_the_policy():
    engine = game(small_games.LOCK).batched
    states = engine.initial(4000)

    def opinionated(states, expansion):
        return np.tile(np.float32([0.6, 0.3, 0.1]), len(states)), np.zeros((len(states), 1), np.float32)

    analysis = search_for(engine, opinionated, simulations=0).run(states, engine.expand(states))
    for temperature, expected in {0: [1, 0, 0], 1: [0.6, 0.3, 0.1], 0.5: np.array([36, 9, 1]) / 46}.items():
        moves = analysis.draw(np.full(4000, float(temperature)), np.random.default_rng(0))
        assert np.bincount(moves[:, 0], minlength=3) / 4000 == pytest.approx(expected, abs=0.03)
