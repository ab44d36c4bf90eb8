"""The player `auto`, and its parts."""

import itertools
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ggp
from engines.budget import Budget
from engines.circuit.guidance import NO_REPLY, RAREST, URGENT, USUAL, Guide
from nets.survey import survey_game
from selfplay.adaptive.decisive import with_decisive_moves
from selfplay.adaptive.evaluator import AdaptiveEvaluator
from selfplay.adaptive.fact_values import FactValues, learn_values
from selfplay.adaptive.matrix import solve_matrix
from selfplay.adaptive.search import AdaptiveSearch, adaptive_settings
from selfplay.players import auto
from selfplay.players.pondering import Pondering
from selfplay.players.session import Turn
from selfplay.puzzles.beam import Beam
from selfplay.puzzles.orderings import STRATEGIES
from selfplay.puzzles.puzzle import Plan, Puzzle
from selfplay.puzzles.solver import PuzzleSolver
from selfplay.runs import ladder
from tests.small_games import GAMBLE, NIM, game

# Ann calls a number, and Bob wins by calling the same.
ECHO = """
(role ann) (role bob) (number 1) (number 2) (number 3) (number 4) (init (turn ann))
(<= (legal ?r (call ?n)) (true (turn ?r)) (number ?n)) (<= (legal ?r noop) (role ?r) (not (true (turn ?r))))
(<= (next (turn bob)) (true (turn ann))) (<= (next (called ?n)) (does ann (call ?n)))
(<= (next echoed) (true (called ?n)) (does bob (call ?n))) (<= (next over) (true (turn bob))) (<= terminal (true over))
(<= (goal bob 100) (true echoed)) (<= (goal bob 0) (not (true echoed)))
(<= (goal ann 0) (true echoed)) (<= (goal ann 100) (not (true echoed)))
"""
# Twelve digits must be guessed, and only all of them together earn anything.
SAFE = """
(use arithmetic) (role thief) (init (step 0))
(<= (legal thief (dial ?d)) (between 0 9 ?d))
(<= (next (step ?m)) (true (step ?n)) (less ?n 12) (plus ?n 1 ?m))
(<= (next (dialled ?n ?d)) (true (step ?n)) (does thief (dial ?d))) (<= (next (dialled ?n ?d)) (true (dialled ?n ?d)))
(<= wrong (between 0 11 ?n) (times ?n 7 ?p) (remainder ?p 10 ?d) (not (true (dialled ?n ?d))))
(<= terminal (true (step 12))) (<= (goal thief 100) (not wrong)) (<= (goal thief 0) wrong)
"""
LATIN_SQUARE = """
(use arithmetic) (role writer) (<= (index ?n) (between 1 7 ?n)) (init (cell 1 1 1))
(<= (filled ?x ?y) (true (cell ?x ?y ?n))) (<= open (index ?x) (index ?y) (not (filled ?x ?y)))
(<= (taken ?x ?y ?n) (index ?y) (true (cell ?x ?other ?n))) (<= (taken ?x ?y ?n) (index ?x) (true (cell ?other ?y ?n)))
(<= (legal writer (put ?x ?y ?n)) (index ?x) (index ?y) (index ?n) (not (filled ?x ?y)) (not (taken ?x ?y ?n)))
(<= (next (cell ?x ?y ?n)) (does writer (put ?x ?y ?n))) (<= (next (cell ?x ?y ?n)) (true (cell ?x ?y ?n)))
(<= playable (legal writer ?move)) (<= terminal (not playable))
(<= (goal writer 100) (not open)) (<= (goal writer 0) open)
"""
# Tic-tac-toe, where PLACED says that ?r has marked ?c.
LINES = """
(use arithmetic) (role cross) (role nought) (rival cross nought) (rival nought cross) (init (control cross))
(row 1 2 3) (row 4 5 6) (row 7 8 9) (row 1 4 7) (row 2 5 8) (row 3 6 9) (row 1 5 9) (row 3 5 7)
(<= (taken ?c) (true (cell ?c ?r))) (<= (empty ?c) (between 1 9 ?c) (not (taken ?c))) (<= open (empty ?c))
(<= (legal ?r (mark ?c)) (true (control ?r)) (empty ?c)) (<= (legal ?r noop) (rival ?r ?s) (true (control ?s)))
(<= (next (cell ?c ?r)) PLACED) (<= (next (cell ?c ?r)) (true (cell ?c ?r)))
(<= (next (control ?s)) (true (control ?r)) (rival ?r ?s))
(<= (line ?r) (row ?a ?b ?c) (true (cell ?a ?r)) (true (cell ?b ?r)) (true (cell ?c ?r)))
(<= won (line ?r)) (<= terminal won) (<= terminal (not open))
(<= (goal ?r 100) (line ?r)) (<= (goal ?r 0) (rival ?r ?s) (line ?s)) (<= (goal ?r 50) (role ?r) (not won))
"""


def matrix_game(ann, bob=None):
    bob = 100 - ann if bob is None else bob
    moves = [f"(legal {r} m{n})" for r, count in zip(("ann", "bob"), ann.shape, strict=True) for n in range(count)]
    goals = [
        f"(<= (goal {role} {table[i, j]}) (true (did ann m{i})) (true (did bob m{j})))"
        for role, table in (("ann", ann), ("bob", bob))
        for i, j in np.ndindex(ann.shape)
    ]
    rest = "(<= (next (did ?r ?m)) (does ?r ?m)) (<= terminal (true (did ?r ?m)))"
    return "\n".join(["(role ann) (role bob)", *moves, *goals, rest])


def maze(rng, rooms=12, steps=5):
    """Rules with random doors and prizes, and the best goal by trying every play."""
    doors, prizes = rng.integers(rooms, size=(rooms, 2)), rng.integers(100, size=rooms)
    facts = [f"(door r{a} d{d} r{b})" for (a, d), b in np.ndenumerate(doors)]
    facts += [f"(prize r{room} {prize})" for room, prize in enumerate(prizes)]
    facts += [f"(after {step} {step + 1})" for step in range(steps)]
    rules = f"""(role walker) (init (in r0)) (init (step 0)) (legal walker d0) (legal walker d1) {" ".join(facts)}
    (<= (next (in ?b)) (true (in ?a)) (does walker ?d) (door ?a ?d ?b)) (<= terminal (true (step {steps})))
    (<= (next (step ?m)) (true (step ?n)) (after ?n ?m)) (<= (goal walker ?p) (true (in ?a)) (prize ?a ?p))"""
    reached = {0}
    for _ in range(steps):
        reached = set(doors[list(reached)].ravel())
    return rules, prizes[list(reached)].max()


def guided(engine, levels=(), replies=()):
    """The logged moves of 4,096 games of ECHO, and Bob's mean goal."""
    count = len(engine.vocabulary.moves)
    guide = Guide(
        np.full(count, USUAL, np.int8), np.full(count, NO_REPLY, "i"), np.empty((9999, 2), "i"), np.ones(1, int)
    )
    for array, entries in (guide.levels, levels), (guide.replies, replies):
        for move, value in entries:
            array[move] = value
    goals = engine.guided_playouts(engine.initial(4096), 0, guide).goals
    return guide.log[: guide.logged[0]], goals[:, 1]


def calls(engine, role):
    return [engine.move_id(role, f"(call {number})") for number in (1, 2, 3, 4)]


def test_the_log_of_guided_playouts_has_the_choices_that_led_to_their_goals():
    log, goals = guided(engine := game(ECHO).batched)
    ann, bob = (dict(log[np.isin(log[:, 1], calls(engine, role))].tolist()) for role in (0, 1))
    assert ann.keys() == bob.keys() and len(ann) + len(bob) == len(log) > 2000
    assert all((engine.move_text(ann[n]) == engine.move_text(bob[n])) == (goals[n] == 100) for n in ann)
    assert goals.mean() == pytest.approx(25, abs=3)


@pytest.mark.parametrize(("level", "share"), [(URGENT, 7 / 8 + 1 / 32), (USUAL + 1, 1 / 8), (RAREST, 1 / 128)])
def test_a_level_sets_how_often_a_move_is_played(level, share):
    first, *_ = ann = calls(engine := game(ECHO).batched, 0)
    log, _ = guided(engine, levels=[(first, level)])
    assert np.mean(log[np.isin(log[:, 1], ann), 1] == first) == pytest.approx(share, abs=0.025)


def test_replies_are_urgent_and_are_learned():
    engine = game(ECHO).batched
    replies = list(zip(calls(engine, 0), calls(engine, 1), strict=True))
    assert guided(engine, replies=replies)[1].mean() == pytest.approx(90.6, abs=3)
    evaluator, states = AdaptiveEvaluator(engine, np.random.default_rng(0)), engine.initial(256)
    values = [evaluator(states, engine.expand(states))[1][:, 1].mean() for _ in range(30)]
    assert values[-1] > 0.8


def test_fact_values_find_a_count_of_pieces_and_keep_it_when_the_root_moves():
    rng = np.random.default_rng(0)
    rows, model = rng.integers(2**8, size=(20_000, 2), dtype=np.uint64), FactValues.empty(np.array([9, 0], "L"), 1)
    chances = 0.5 + np.diff(np.bitwise_count(rows).astype(float)) / 20
    learn_values(model, rows, (rng.random(chances.shape) < chances).astype("f"), np.empty(1, "f"))
    before = model.values(rows)
    model.move_root(rows[0])
    assert (before - chances).std() < chances.std() / 2
    assert model.values(rows) == pytest.approx(before, abs=1e-5)


@pytest.mark.parametrize("seed", range(20))
def test_no_reply_gains_against_the_solution_of_a_matrix(seed):
    rng = np.random.default_rng(seed)
    table = rng.random((*rng.integers(2, 9, size=2), 3))  # by the moves of two players, and of chance between them
    values = np.array(
        [[table[a, b, c], 0, 1 - table[a, b, c]] for b, c, a in np.ndindex(table.transpose(1, 2, 0).shape)]
    )
    ann, dice, bob = solve_matrix(values.astype("f"), [table.shape[0], 3, table.shape[1]], [0, 2])
    assert dice == pytest.approx([1 / 3] * 3)
    assert (table.mean(axis=2) @ bob).max() - (ann @ table.mean(axis=2)).min() < 0.002


def test_auto_mixes_its_moves_as_the_equilibrium_does():
    own = game(matrix_game(np.array([[50, 40, 100], [60, 50, 20], [0, 80, 50]])))
    found = (player := ggp.player("auto", own, seed=0)).analyse(own.initial)
    assert list(found.policy["bob"].values()) == pytest.approx([3 / 9, 5 / 9, 1 / 9], abs=0.01)
    assert found.values == pytest.approx((0.5, 0.5), abs=0.01)
    assert {player.choose(own.initial, "bob") for _ in range(60)} == {"m0", "m1", "m2"}


def test_two_of_auto_agree_on_the_best_convention():
    table = np.diag([60, 90, 90])
    assert ggp.match("auto", "auto", game=game(matrix_game(table, table)), games=6).goals == [90, 90]


@pytest.mark.parametrize("cores", [1, 3])
def test_auto_proves_a_small_game_on_any_number_of_cores(cores, monkeypatch):
    monkeypatch.setattr(auto, "usable_cores", lambda: cores)
    ours, perfect = (
        ggp.match(one, "perfect", game=game(NIM), games=4, seed=0) for one in ("auto:seconds=60", "perfect")
    )
    assert ours.by_role == perfect.by_role


def test_the_trees_of_several_cores_are_merged(monkeypatch):
    monkeypatch.setattr(auto, "usable_cores", lambda: 2)
    own = ggp.load("breakthrough:size=5")
    found = ggp.player("auto:seconds=0.05", own, seed=0).analyse(own.initial)
    assert [sum(policy.values()) for policy in found.policy.values()] == pytest.approx([1, 1])
    assert sum(found.visits["white"].values()) == found.visits["black"]["noop"] > 0


@pytest.mark.parametrize("kind", ["compiled", "prolog"])
def test_auto_plays_with_dice_and_on_either_engine(kind):
    own = game(GAMBLE, kind)
    assert ggp.player("auto:seconds=0.05", own).choose(own.initial, "ann") in own.initial.legal("ann")


@pytest.mark.parametrize("seed", range(4))
def test_a_plan_that_is_proven_is_the_best(seed):
    rules, best = maze(np.random.default_rng(seed))
    assert ggp.match("auto:seconds=60", game=game(rules), games=1).goals == [best]
    puzzle = Puzzle(engine := game(rules).batched)
    for strategy in STRATEGIES[:-1]:
        list(Beam(puzzle, plan := Plan(puzzle, engine.initial(1)), strategy, 12, np.random.default_rng(0)).run())
        assert plan.goal == best


@pytest.mark.parametrize("rules", [SAFE, LATIN_SQUARE], ids=["safe", "latin_square"])
def test_the_rules_of_the_goal_lead_to_what_random_play_never_finds(rules):
    own = game(rules)
    assert own.playouts(1000, seed=0).goals.mean() < 1
    plan, state = PuzzleSolver(own.batched, np.random.default_rng(0)).solve_repeatably(1e6), own.initial
    for move in plan.moves:
        state = state.play(own.batched.move_text(move))
    assert (state.goals, plan.proven) == ((100,), True)


def test_a_distance_counts_the_conditions_that_are_unmet():
    own = game(SAFE)
    puzzle, state = Puzzle(own.batched), own.initial.play("(dial 0)").play("(dial 1)").play("(dial 4)")
    assert puzzle.distances(state._batch.rows)[0, puzzle.goals.argmax()] == 10


def test_a_plan_gives_way_when_play_leaves_it():
    own = game(SAFE)
    player = ggp.player("auto:seconds=60", own)
    assert player.choose(own.initial, "thief") == "(dial 0)"
    late = own.state(["(step 11)"])
    assert player.choose(late, "thief") in late.legal("thief")
    assert player.choose(own.initial.play("(dial 0)"), "thief") == "(dial 7)"


def test_training_starts_from_the_solvers_plan(workspace):
    Path("safe.gdl").write_text(SAFE)
    settings = {"alphazero.positions": 3000, "alphazero.simulations": 4, "alphazero.batch_size": 64}
    ggp.train("safe.gdl", generations=1, workers=1, seed=0, settings=settings | {"evaluation.games": 0})
    assert ggp.match("gen1:sims=0", games=1).goals == [100]


def test_training_finds_a_convention(workspace):
    Path("meet.gdl").write_text(matrix_game(table := np.diag([100, 100]), table))
    settings = {"alphazero.positions": 2000, "alphazero.batch_size": 32, "evaluation.games": 0}
    ggp.train("meet.gdl", generations=3, workers=1, seed=0, settings=settings | {"alphazero.window": 500})
    priors = ggp.player("gen3:sims=0", own := ggp.load("meet.gdl")).analyse(own.initial).priors
    assert sum(priors["ann"][move] * priors["bob"][move] for move in ("m0", "m1")) > 0.9


def test_auto_takes_a_net_only_once_it_has_trained_for_long_enough(workspace, monkeypatch):
    Path("nim.gdl").write_text(NIM)
    ggp.train("nim.gdl", generations=1, workers=1, settings={"alphazero.positions": 200, "evaluation.games": 0})
    own = ggp.load("nim.gdl")
    assert ggp.player("auto", own)._recipe.helping is None
    monkeypatch.setitem(ladder.USEFUL_SECONDS, "alphazero", 0)
    player = ggp.player("auto:seconds=60", own)
    assert player._recipe.helping.path == Path("runs/nim/gen1/net.safetensors")
    assert player.choose(own.initial, "ann") == "(take 2)"


def test_pondering_grows_the_tree_of_the_next_move_until_it_is_stopped(monkeypatch):
    monkeypatch.setattr(auto, "usable_cores", lambda: 1)
    engine, slices, pondered = ggp.load("breakthrough:size=6").batched, itertools.count(), threading.Event()
    session = auto.auto_player(engine, 0.001, None, np.random.default_rng(0))
    ponder = session.ponder
    monkeypatch.setattr(
        session, "ponder", lambda *given: ponder(*given) and (next(slices) < 5 or pondered.set() or True)
    )
    player, start = Pondering(session, engine, 600), engine.initial(1)
    joint = engine.expand(start).forced_moves
    joint[:, 0] = player.choose(Turn.alone(start, 0), Budget())
    assert pondered.wait(60)
    player.stop(np.zeros(1, int))
    assert not player._thread.is_alive()
    kept, fresh = (session.analyse(state, Budget(0)).visits.max() for state in (engine.advance(start, joint), start))
    assert kept > 3 * fresh


@pytest.mark.parametrize(
    "name", ["breakthrough:size=5", "chopsticks_classic", "pig:target=10", "reversi:size=4", "nim"]
)
def test_a_move_is_decisive_only_if_it_wins_at_once(name):
    engine = (game(NIM) if name == "nim" else ggp.load(name)).batched
    decisive = with_decisive_moves(engine, survey := survey_game(engine)).tree
    states = survey.states[~survey.expansion.over]
    whole, pruned = engine.expand(states), decisive.expand(states)
    cut, (owners, joint) = (whole.counts != pruned.counts).any(axis=1), pruned.joint_moves()
    won = engine.expand(engine.advance(states[owners], joint)).goals[np.arange(len(joint)), whole.mover[owners]] == 100
    assert won[cut[owners]].all() and whole[owners].is_legal(joint).all() and not pruned.over.any()
    assert cut.any() or name not in ("breakthrough:size=5", "nim")


@pytest.mark.parametrize("placed", ["(does ?r (mark ?c))", "(does ?any (mark ?c)) (true (control ?r))"])
def test_a_threat_must_be_blocked_and_that_changes_no_value(placed):
    engine = (own := game(LINES.replace("PLACED", placed))).batched
    decisive = with_decisive_moves(engine, survey := survey_game(engine))
    states = survey.states[~survey.expansion.over][:100]

    def value(engine, state):
        """For cross, by minimax."""
        if (found := engine.expand(state)).over[0]:
            return found.goals[0, 0]
        below = (value(engine, engine.advance(state, joint[None])) for joint in found.joint_moves()[1])
        return (min if found.mover[0] else max)(below)

    late = np.flatnonzero(engine.expand(states).counts.max(axis=1) <= 5)
    assert [value(decisive.tree, states[[n]]) for n in late] == [value(engine, states[[n]]) for n in late]
    threatened = own.initial.play("(mark 1)").play("(mark 5)").play("(mark 2)")._batch
    assert [engine.move_text(move) for move in decisive.playouts.expand(threatened).legal(0, 1)] == ["(mark 3)"]


def test_a_block_is_not_forced_where_another_move_may_answer_the_threat():
    spoiling = "(<= (legal ?r spoil) (true (control ?r))) (<= spoilt (does ?r spoil)) (<= terminal (true spoilt))"
    own = game(f"{LINES.replace('PLACED', '(does ?r (mark ?c))')} {spoiling} (<= (next spoilt) spoilt)")
    threatened = own.initial.play("(mark 1)").play("(mark 5)").play("(mark 2)")._batch
    assert with_decisive_moves(own.batched, survey_game(own.batched)).tree.expand(threatened).counts[0, 1] == 7


def test_the_dice_are_never_taught_a_reply():
    engine = game(ECHO.replace("bob", "random")).batched
    evaluator, states = AdaptiveEvaluator(engine, np.random.default_rng(0)), engine.initial(256)
    values = [evaluator(states, engine.expand(states))[1][:, 0].mean() for _ in range(30)]
    assert values[-1] == pytest.approx(0.75, abs=0.06)


def test_the_root_learns_its_priors_during_the_search():
    engine = ggp.load("hex:size=5").batched
    settings = replace(adaptive_settings(survey_game(engine)), simulations=5000)
    search = AdaptiveSearch(engine, AdaptiveEvaluator(engine, rng := np.random.default_rng(0)), settings, rng)
    search.run(start := engine.initial(1), expansion := engine.expand(start))
    priors = dict(zip(map(engine.move_text, expansion.moves), search._forest.edges["prior"], strict=False))
    assert priors["(place 3 3)"] > 3 * priors["(place 1 1)"]


def test_a_search_explores_less_where_goals_lie_close_together():
    narrow = ECHO.replace(" 100)", " 70)").replace(" 0)", " 30)")
    close, wide = (adaptive_settings(survey_game(game(rules).batched)).exploration for rules in (narrow, ECHO))
    assert close == pytest.approx(0.4 * wide)
