import math
import random

import numpy as np
import pytest

import ggp
from engines.budget import Budget
from selfplay.search.expansion import LONGEST_FORCED_RUN
from selfplay.search.forest import EDGES_USED, NODES_USED
from selfplay.search.picking import segment_sums
from selfplay.search.search import Search
from selfplay.search.settings import InteriorRule, RootRule, SearchSettings
from selfplay.search.wins import immediate_wins
from tests import small_games
from tests.small_games import best_goals, game, is_best, mover, random_state

RULES = {
    "puct": {},
    "gumbel": {"root": RootRule.GUMBEL},
    "ucb": {"root": RootRule.LOWER_BOUND, "interior": InteriorRule.UCB1},
}


def clueless(states, expansion):
    """Even priors and a draw everywhere, so that whatever a search finds is its own work."""
    counts = np.diff(expansion.offsets)
    return np.repeat(1 / counts, counts).astype(np.float32), np.full(expansion.goals.shape, 0.5, np.float32)


def valuing(value):
    """An evaluator with even priors, for which every state has this value."""
    return lambda states, expansion: (clueless(states, expansion)[0], np.full(expansion.goals.shape, value, np.float32))


def search_for(engine, evaluator=clueless, seed=0, **settings):
    return Search(engine, evaluator, SearchSettings(**settings), np.random.default_rng(seed))


def analyse(state, **settings):
    return search_for(state.game.batched, **settings).run(state._batch, state._expansion)


def best_move(state, result):
    return state.game.batched.move_text(result.best[0, state.game.roles.index(mover(state))])


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("leaves", [1, 8])
def test_forced_wins_and_only_defences_are_found(rule, leaves):
    rng = random.Random(0)
    for _ in range(25):
        state = random_state(game(small_games.TIC_TAC_TOE).initial, rng.randint(3, 6), rng)
        result = analyse(state, simulations=3000, **RULES[rule], leaves=leaves)
        assert is_best(state, best_move(state, result))
        assert result.values[0] * 100 == pytest.approx(best_goals(state), abs=15)


def test_a_win_with_no_prior_is_played_and_guarded_against():
    engine = game(small_games.NIM).batched

    def never_three(states, expansion):
        priors, values = clueless(states, expansion)
        return priors * np.float32([1e-9 if "3" in engine.move_text(move) else 1 for move in expansion.moves]), values

    five = game(small_games.NIM).initial.play("(take 3)").play("(take 2)")
    three = five.play("(take 2)")
    blind = analyse(three, evaluator=never_three, simulations=3)
    seeing = analyse(three, evaluator=never_three, simulations=3, win_lookahead=40)
    assert best_move(three, blind) != best_move(three, seeing) == "(take 3)"
    assert np.array_equal(blind.priors, seeing.priors)
    blind, seeing = (analyse(five, evaluator=never_three, simulations=2, win_lookahead=most) for most in (0, 40))
    assert blind.values[0] == pytest.approx([0.5, 0.5])
    assert seeing.values[0] == pytest.approx([0.25, 0.75], abs=0.01)  # of the two moves tried, one leaves three


@pytest.mark.parametrize("name", ["breakthrough:size=5", "chopsticks_classic", "go3d:size=2"])
def test_immediate_wins_are_the_moves_that_end_with_100(name):
    loaded, rng, found = ggp.load(name), random.Random(0), 0
    engine = loaded.batched
    for _ in range(6):
        state = loaded.initial
        while not state.terminal:
            seat = loaded.roles.index(mover(state))
            after = {move: state.play(move) for move in state.legal(mover(state))}
            winning = {
                move for move, end in after.items() if len(after) > 1 and end.terminal and end.goals[seat] == 100
            }
            wins = immediate_wins(engine, state._batch, state._expansion, most_moves=40)
            assert set(map(engine.move_text, state._expansion.moves[wins.items])) == winning
            state, found = after[rng.choice(sorted(after))], found + len(winning)
    assert found


def test_immediate_wins_are_sought_only_among_few_enough_moves():
    three = game(small_games.NIM).initial.play("(take 3)").play("(take 2)").play("(take 2)")
    found = [immediate_wins(three.game.batched, three._batch, three._expansion, most).items for most in (2, 3)]
    assert [*map(len, found)] == [0, 1]


def test_values_are_right_across_extra_turns():
    boxes, rng, extra_turns = ggp.load("dots_and_boxes:rows=2,columns=2"), random.Random(1), 0
    for _ in range(30):
        state = random_state(boxes.initial, 7, rng)
        result = analyse(state, simulations=2000)
        move = best_move(state, result)
        assert is_best(state, move)
        assert tuple(result.values[0] * 100) == best_goals(state)
        extra_turns += mover(state.play(move)) == mover(state)
    assert extra_turns > 10


def test_an_estimate_is_credited_to_its_own_role_at_any_depth():
    def first_role_leads(states, expansion):
        return clueless(states, expansion)[0], np.tile(np.float32([0.8, 0.3]), (len(states), 1))

    state = random_state(ggp.load("dots_and_boxes:rows=3,columns=3").initial, 14, random.Random(2))
    result = analyse(state, evaluator=first_role_leads, simulations=60)
    assert result.values[0] == pytest.approx([0.8, 0.3], abs=1e-5)


@pytest.mark.parametrize("engine", ["compiled", "prolog"])
@pytest.mark.parametrize("rule", RULES)
def test_each_of_three_roles_plays_for_itself(engine, rule):
    state = game(small_games.COUNCIL, engine).initial
    result = analyse(state, simulations=50, **RULES[rule])
    assert best_move(state, result) == "(ask cat)"
    assert result.values[0] == pytest.approx([0.6, 0.0, 0.7])


def test_a_lost_position_is_dragged_out():
    state = game(small_games.NIM).initial.play("(take 3)").play("(take 3)")  # any move from four loses at once
    assert analyse(state, simulations=100).policy[:3] == pytest.approx([1 / 3] * 3)
    state = game(small_games.TIC_TAC_TOE).initial.play("(mark 1 1)").play("(mark 1 2)").play("(mark 2 2)")
    assert best_goals(state) == (100, 0)
    assert best_move(state, analyse(state, simulations=5000)) == "(mark 3 3)"


def test_simultaneous_moves_are_mixed_and_blind():
    result = analyse(game(small_games.HANDS).initial, simulations=20_000)
    assert result.policy == pytest.approx([1 / 3] * 6, abs=0.08)
    assert result.values[0] == pytest.approx([0.5, 0.5], abs=0.05)  # seeing the other's move would be worth 1
    with_well = game(small_games.HANDS_WITH_WELL)
    assert with_well.batched.move_text(analyse(with_well.initial, simulations=300).best[0, 1]) == "well"


def corridor(length):
    """Ann goes left or right, walks so many steps with no choice, and then goes left or right for ever."""
    return game(f"""
        (role ann) (init (step 0)) (way left) (way right)
        {" ".join(f"(succ {n} {n + 1})" for n in range(length + 1))}
        (<= walking (true (step ?n)) (succ ?m ?n))
        (<= (legal ann walk) walking)
        (<= (legal ann ?way) (way ?way) (not walking))
        (<= (next (step ?n)) (true (step ?m)) (succ ?m ?n) (succ ?n ?o))
        (<= terminal (true (step 0)) walking)
        (goal ann 0)
    """).initial


class Counting:
    """An evaluator that notes how many moves each of its states has."""

    def __init__(self):
        self.counts = []

    def __call__(self, states, expansion):
        self.counts += expansion.counts.max(axis=1).tolist()
        return valuing(0.75)(states, expansion)


@pytest.mark.parametrize("rule", RULES)
def test_forced_moves_cost_neither_an_evaluation_nor_a_simulation(rule):
    evaluator = Counting()
    result = analyse(corridor(3), evaluator=evaluator, simulations=10, **RULES[rule])
    assert evaluator.counts == [2] * (10 + (rule != "ucb"))  # UCB1 needs no priors for its root
    assert result.visits.sum() == 10


def test_a_state_with_no_choice_gets_the_value_of_the_next_choice():
    evaluator = Counting()
    result = analyse(corridor(3).play("left"), evaluator=evaluator, simulations=0)
    assert evaluator.counts == [2]
    assert result.values.tolist() == [[0.75]]


def test_a_run_of_forced_moves_that_may_never_end_is_evaluated():
    evaluator = Counting()
    analyse(corridor(LONGEST_FORCED_RUN + 2), evaluator=evaluator, simulations=1)
    assert evaluator.counts == [2, 1]


def test_a_state_that_is_not_wanted_gets_no_simulations():
    engine = corridor(3).game.batched
    states = engine.initial(2)
    result = search_for(engine, simulations=5).run(states, engine.expand(states), wanted=np.array([False, True]))
    assert result.visits.reshape(2, 2).sum(axis=1).tolist() == [0, 5]


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("name", ["breakthrough:size=5", "go3d:size=2"])
def test_trees_stay_consistent_through_whole_games(name, rule):
    engine = ggp.load(name).batched
    search = search_for(engine, simulations=24, **RULES[rule], leaves=4, considered=8, dirichlet_weight=0.25)
    states, reused = engine.initial(6), 0
    for _ in range(60):
        expansion = engine.expand(states)
        result = search.run(states, expansion)
        forest = search._forest
        assert not forest.edges["virtual_visits"][: forest.used[EDGES_USED]].any()
        assert forest.used[NODES_USED] < 6 * 24 * 20
        assert np.add.reduceat(result.policy, expansion.offsets[:-1]) == pytest.approx(1, abs=1e-4)
        assert all(result.best[s, r] in expansion.legal(s, r) for s in range(6) for r in range(2))
        reused += result.visits.sum() > 6 * 24
        states = engine.advance(states, result.best)
        assert not engine.repeats(states).any()
        ended = engine.expand(states).over
        states[ended] = engine.initial(int(ended.sum()))
        search.reuse(result.best, ~ended)
    assert reused or name.startswith("go3d")


def test_gumbel_halves_its_candidates():
    result = analyse(ggp.load("breakthrough").initial, simulations=32, root=RootRule.GUMBEL, considered=8, leaves=8)
    visits = sorted(result.visits[:22], reverse=True)
    assert sum(visits) == 32
    assert visits[0] - visits[1] <= 1 and visits[1] > visits[2] == visits[3] > visits[4] == visits[7] > visits[8] == 0


@pytest.mark.parametrize(("alpha", "weight"), [(0.3, 0.25), (2.0, 0.75), (0.3, 0.0)])
def test_dirichlet_noise_varies_the_root_but_not_the_reported_priors(alpha, weight):
    engine, priors = game(small_games.LOCK).batched, np.float32([0.6, 0.3, 0.1])
    states = engine.initial(2000)

    def opinionated(states, expansion):
        return np.tile(priors, len(states)), np.zeros((len(states), 1), np.float32)

    search = search_for(engine, opinionated, simulations=0, dirichlet_alpha=alpha, dirichlet_weight=weight)
    result = search.run(states, engine.expand(states))
    noisy = result.policy.reshape(-1, 3)  # with no simulations, the policy is the root's priors
    assert (result.priors.reshape(-1, 3) == priors).all()
    assert noisy.mean(axis=0) == pytest.approx((1 - weight) * priors + weight / 3, abs=0.015)
    assert noisy.std(axis=0) == pytest.approx(weight * math.sqrt(2 / 9 / (3 * alpha + 1)), rel=0.06, abs=1e-4)


@pytest.mark.parametrize("rule", ["puct", "gumbel"])
@pytest.mark.parametrize(("width", "searched"), [(1, 1), (3, 3), (0.2, 3), (15, 15)])
def test_width_keeps_the_search_to_the_best_moves(rule, width, searched):
    def sloping(states, expansion):
        weights = 1.0 + np.concatenate([np.arange(count) for count in np.diff(expansion.offsets)])
        return (weights / segment_sums(weights, expansion.offsets)).astype(np.float32), clueless(states, expansion)[1]

    state = ggp.load("breakthrough").initial
    result = analyse(
        state, evaluator=sloping, simulations=900, **RULES[rule], width=width, considered=32, dirichlet_weight=0.25
    )
    assert np.flatnonzero(result.visits[:22]).tolist() == list(range(22 - searched, 22))


def test_without_proofs_values_are_only_averages():
    state = game(small_games.NIM).initial
    assert analyse(state, simulations=400).values[0].tolist() == [1, 0]
    assert 0.5 < analyse(state, simulations=400, proofs=False).values[0, 0] < 1


def test_temperature_draws_by_the_policy():
    engine = game(small_games.LOCK).batched
    states = engine.initial(4000)

    def opinionated(states, expansion):
        return np.tile(np.float32([0.6, 0.3, 0.1]), len(states)), np.zeros((len(states), 1), np.float32)

    result = search_for(engine, opinionated, simulations=0).run(states, engine.expand(states))
    for temperature, expected in {0: [1, 0, 0], 1: [0.6, 0.3, 0.1], 0.5: np.array([36, 9, 1]) / 46}.items():
        moves = result.draw(np.full(4000, float(temperature)), np.random.default_rng(0))
        assert np.bincount(moves[:, 0], minlength=3) / 4000 == pytest.approx(expected, abs=0.03)


def whimsical(states, expansion):
    """Uneven priors and values that depend on the state alone."""
    seeds = (states.rows % np.uint64(1009)).sum(axis=1).astype(np.int64)
    weights = 1.5 + np.sin(np.repeat(seeds, expansion.counts.sum(axis=1)) + 1.7 * expansion.moves)
    value = 0.5 + 0.3 * np.sin(seeds)
    return np.float32(weights / segment_sums(weights, expansion.offsets)), np.float32([value, 1 - value]).T.copy()


class PlainNode:
    """PUCT as it is written down, a node at a time, for a game of turns that does not end within the search."""

    def __init__(self, engine, state):
        self.engine, self.state, self.expansion = engine, state, engine.expand(state)
        self.role = self.expansion.counts[0].argmax()
        priors, values = whimsical(state, self.expansion)
        self.priors = priors[slice(*self.expansion.offsets[self.role : self.role + 2])]
        self.results, self.children = [values[0]], {}

    @property
    def visits(self):
        return np.array([len(self.children[m].results) if m in self.children else 0 for m in range(len(self.priors))])

    def simulate(self):
        visits, own = self.visits, np.mean(self.results, axis=0)[self.role]
        values = np.full(len(visits), own - SearchSettings.fpu_reduction * np.sqrt(self.priors[visits > 0].sum()))
        for move, child in self.children.items():
            values[move] = np.mean(child.results, axis=0)[self.role]
        move = int(np.argmax(values + np.sqrt(len(self.results)) * self.priors / (1 + visits)))
        if move in self.children:
            self.children[move].simulate()
        else:
            self.children[move] = PlainNode(self.engine, self.engine.advance(self.state, self.joint(move)))
        self.results.append(self.children[move].results[-1])

    def joint(self, move):
        return self.expansion.moves[self.expansion.offsets[:-1] + move * (np.arange(2) == self.role)][None]


def test_puct_and_its_reuse_agree_with_a_plain_search():
    engine = ggp.load("breakthrough").batched
    plain, search = PlainNode(engine, engine.initial(1)), search_for(engine, whimsical, simulations=60)
    for ply in range(4):
        for _ in range(60):
            plain.simulate()
        visits = search.run(plain.state, plain.expansion).visits
        assert visits[slice(*plain.expansion.offsets[plain.role : plain.role + 2])].tolist() == plain.visits.tolist()
        # Go on from a subtree, and from a leaf that has no edges yet.
        move = int(np.flatnonzero(plain.visits == 1)[0] if ply == 1 else plain.visits.argmax())
        search.reuse(plain.joint(move), np.array([True]))
        plain = plain.children[move]


def test_large_batches_of_playouts_spend_the_budget_and_still_deepen_the_tree():
    batches = []

    def noting(states, expansion):
        batches.append(len(states))
        return clueless(states, expansion)

    state = ggp.load("reversi").initial
    search = search_for(state.game.batched, noting, simulations=1000, **RULES["ucb"], leaves=256)
    assert search.run(state._batch, state._expansion).visits[:4].sum() == sum(batches) == 1000
    assert batches[0] == 8 and max(batches) == 256
    assert search._forest.used[NODES_USED] > 500


def test_uct_heeds_its_last_batch():
    """All moves get alike visits from a single batch, so only the results can tell them apart."""
    state = ggp.load("breakthrough").initial
    move = state.legal("white")[13]

    def one_good_move(states, expansion):
        good = (states.rows == state.play(move)._batch.rows).all(axis=1)
        return clueless(states, expansion)[0], np.where(good[:, None], np.float32([0.9, 0.1]), np.float32(0.5))

    result = analyse(state, evaluator=one_good_move, simulations=44, **RULES["ucb"], leaves=44)
    assert set(result.visits[:22]) == {2}
    assert best_move(state, result) == move


def test_a_search_whose_time_is_spent_answers_after_one_batch():
    state = ggp.load("breakthrough").initial
    search = search_for(state.game.batched, simulations=100, leaves=8)
    assert search.run(state._batch, state._expansion, Budget(0)).visits[:22].sum() == 8


def test_a_search_against_the_clock_stops_before_it_fills_the_memory(monkeypatch):
    monkeypatch.setattr("selfplay.search.search.MOST_MOVES_ON_THE_CLOCK", 5000)
    state = ggp.load("breakthrough").initial
    search = search_for(state.game.batched, simulations=400, leaves=8)
    assert 150 < search.run(state._batch, state._expansion, Budget(1e6)).visits[:22].sum() < 250
    assert search.run(state._batch, state._expansion).visits[:22].sum() == 400


# Coming home would win, were it not a repetition.
HOMECOMING = """
(role ann) (no_repeat at) (init (at home)) (way left) (way right) (pause wait) (pause hope)
(<= (legal ann leave) (true (at home)))
(<= (legal ann (return ?way)) (true (at away)) (way ?way))
(<= (legal ann ?pause) (true (at home)) (pause ?pause))
(<= (next (at away)) (does ann leave))
(<= (next (at ?place)) (true (at ?place)) (does ann ?pause) (pause ?pause))
(<= (next (at home)) (does ann (return ?way)))
(<= (next back) (does ann (return ?way)))
(<= terminal (true back))
(goal ann 100)
"""


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("win_lookahead", [0, 40])
@pytest.mark.parametrize("seed", range(4))
def test_a_win_that_repeats_a_position_counts_for_nothing(rule, win_lookahead, seed):
    home = game(HOMECOMING + "(<= (legal ann ?pause) (pause ?pause))").initial
    away, engine = home.play("leave"), home.game.batched
    search = search_for(engine, seed=seed, simulations=30, win_lookahead=win_lookahead, **RULES[rule])
    first = search.run(home._batch, home._expansion)
    assert first.values[0] == pytest.approx([0.5])
    leave = [*map(engine.move_text, home._expansion.moves)].index("leave")
    search.reuse(home._expansion.moves[None, [leave]], np.array([True]))
    second = search.run(away._batch, away._expansion)
    assert second.visits.sum() == first.visits[leave] - 1 + 30
    assert best_move(away, second) in ("wait", "hope")


def test_a_state_whose_every_move_repeats_has_the_default_goal():
    home = game(HOMECOMING).initial
    result = analyse(home, simulations=30)
    assert result.policy[[*map(home.game.batched.move_text, home._expansion.moves)].index("leave")] == 0


def test_a_game_that_does_not_continue_gets_a_new_tree():
    state = ggp.load("breakthrough").initial
    search = search_for(state.game.batched, whimsical, simulations=60)
    first = search.run(state._batch, state._expansion)
    search.reuse(first.best, np.array([False]))
    assert search.run(state._batch, state._expansion).visits.tolist() == first.visits.tolist()


def test_uct_neither_explores_nor_doubts_a_proven_result():
    state = game("""
        (role ann) (init start) (legal ann wait) (<= (legal ann hope) (not (true start)))
        (<= (legal ann settle) (true start)) (<= (next settled) (does ann settle))
        (<= terminal (true settled)) (goal ann 50)
    """).initial
    result = analyse(state, evaluator=valuing(0.55), simulations=20, **RULES["ucb"])
    assert sorted(result.visits) == [1, 19]
    assert best_move(state, result) == "settle"  # 19 playouts do not show that 0.55 is more than a half


def test_a_gumbel_root_where_several_choose_is_searched_like_any_other():
    state, settings = game(small_games.HANDS).initial, {"dirichlet_weight": 0.5, "root": RootRule.GUMBEL}
    assert np.ptp(analyse(state, simulations=0, **settings).policy) > 0.1
    gumbel, puct = (analyse(state, simulations=200, **RULES[rule]) for rule in ("gumbel", "puct"))
    assert gumbel.visits.tolist() == puct.visits.tolist()


def test_where_several_choose_a_share_of_choices_is_drawn_from_the_prior():
    state = game(small_games.HANDS_WITH_WELL).initial
    result = analyse(state, simulations=4000, simultaneous_sampling=0.4)
    assert np.sort(result.visits[3:]) / 4000 == pytest.approx([0.1, 0.1, 0.1, 0.7], abs=0.02)


@pytest.mark.parametrize(("goal", "move"), [(80, "finish"), (50, "dawdle"), (20, "dawdle")])
def test_of_equal_results_a_good_one_is_hastened_and_any_other_delayed(goal, move):
    state = game(f"""
        (role ann) (init start) (legal ann finish) (<= (legal ann dawdle) (true start))
        (<= (next done) (does ann finish)) (<= terminal (true done)) (goal ann {goal})
    """).initial
    result = analyse(state, simulations=50)
    assert best_move(state, result) == move
    assert sorted(result.policy) == [0, 1]
