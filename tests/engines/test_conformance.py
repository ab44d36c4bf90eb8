"""What any engine must do."""

from functools import cache

import numpy as np
import pytest

from engines.interface import NO_GOAL, PLY_CAP, States
from engines.loading import load_engine
from engines.perft import perft
from gdl.loading import load_rules
from tests.engines.support import BOTH, engine_for, legal_names, observe, play

pytestmark = pytest.mark.parametrize("kind", BOTH)

# Three roles name a number at once; the game ends after two rounds, or when Ann says 3.
NUMBERS = """
(role Ann) (role Bob) (role Cy) (init (Round 0)) (succ 0 1) (succ 1 2)
(may ann 1) (may ann 2) (may ann 3) (may bob 1) (may bob 2) (may cy 1)
(<= (legal ?r (Say ?n)) (may ?r ?n))
(<= (next (round ?m)) (true (round ?n)) (succ ?n ?m))
(<= (next (said ?r ?n)) (does ?r (say ?n)))
(<= terminal (or (true (round 2)) (true (said ann 3))))
(points 1 10) (points 2 20) (points 3 30)
(<= (goal ?r ?p) (true (said ?r ?n)) (points ?n ?p))
(<= (score ?r 12.5) (true (said ?r 1)))
(<= (score ?r -2) (true (said ?r 2)))
(<= (score bob 7) (true (said bob 2)) (true (said ann 2)))
"""

# Each ending gives its name as the goal. `stuck` leaves no move, and `spin` never ends.
ENDINGS = """
(role solo) (init start)
(ending none) (ending both) (ending 101) (ending 007) (ending fine)
(<= (legal solo ?e) (true start) (ending ?e))
(<= (legal solo stuck) (true start))
(<= (legal solo spin) (or (true start) (true (after spin))))
(<= (next (after ?m)) (does solo ?m))
(<= terminal (true (after ?e)) (ending ?e))
(<= (goal solo 0) (true (after both)))
(<= (goal solo 100) (or (true (after both)) (true (after stuck)) (true (after spin))))
(<= (goal solo ?e) (true (after ?e)) (distinct ?e none) (distinct ?e both))
"""

# Edges are switched on and off. A ring of them must not keep itself lit once it is cut off from the source.
LAMPS = """
(role solo) (init (on a b))
(wire source a) (wire a b) (wire b c) (wire c a)
(<= (legal solo (flip ?x ?y)) (wire ?x ?y))
(<= (next (on ?x ?y)) (does solo (flip ?x ?y)) (not (true (on ?x ?y))))
(<= (next (on ?x ?y)) (true (on ?x ?y)) (not (does solo (flip ?x ?y))))
(lit source)
(<= (lit ?y) (lit ?x) (true (on ?x ?y)))
(<= (legal solo (see ?x)) (lit ?x))
(<= terminal (true over)) (goal solo 100)
"""

engine = cache(engine_for)


def test_a_game_is_described_in_its_own_spelling(kind):
    numbers = engine(NUMBERS, kind)
    assert (numbers.kind, numbers.roles, numbers.has_score) == (kind, ("Ann", "Bob", "Cy"), True)
    assert observe(numbers, numbers.initial(1)) == {
        "facts": {"(Round 0)"},
        "terminal": False,
        "legal": [{"(Say 1)", "(Say 2)", "(Say 3)"}, {"(Say 1)", "(Say 2)"}, {"(Say 1)"}],
        "goals": [NO_GOAL] * 3,
        "goal values": [(), (), ()],
        "score": [0, 0, 0],
    }
    assert observe(numbers, play(numbers, numbers.initial(1), ["(Say 3)", "(Say 2)", "(Say 1)"])) == {
        "facts": {"(Round 1)", "(said Ann 3)", "(said Bob 2)", "(said Cy 1)"},
        "terminal": True,
        "legal": [set(), set(), set()],
        "goals": [30, 20, 10],
        "goal values": [("30",), ("20",), ("10",)],
        "score": [0, -2, 12.5],
    }


def test_several_scores_count_as_zero(kind):
    numbers = engine(NUMBERS, kind)
    state = play(numbers, numbers.initial(1), ["(Say 2)", "(Say 2)", "(Say 1)"])
    assert numbers.expand(state).score.tolist() == [[-2, 0, 12.5]]


@pytest.mark.parametrize(
    ("addition", "special"),
    [
        ("(score ann many)", False),
        ("(score nobody 1)", False),
        ("(<= (score ann 1) (does ann (say 1)))", False),
        ("(kind ann 4 good) (kind bob lots bad) (<= (score ?r ?n) (kind ?r ?n good))", True),
    ],
)
def test_score_is_special_only_with_roles_and_numbers(kind, addition, special):
    numbers = engine_for(NUMBERS + addition, kind)
    assert numbers.has_score is special
    assert (numbers.expand(numbers.initial(1)).score is not None) is special


def test_a_score_that_never_holds_is_no_score(kind):
    game = engine_for("(role solo) (legal solo go) terminal (goal solo 60) (<= (score solo 1) (true never))", kind)
    assert not game.has_score


@pytest.mark.parametrize("n", [0, 1, 63, 64, 65, 200])
def test_a_batch_gives_what_its_states_give_alone(kind, n):
    numbers, rng = engine(NUMBERS, kind), np.random.default_rng(n)
    starts = numbers.initial(n)
    moves = numbers.expand(starts).random_moves(rng)
    states = numbers.advance(starts, moves)
    whole = numbers.expand(states)
    assert whole.goals.shape == whole.score.shape == (n, 3)
    assert (whole.offsets.dtype, whole.moves.dtype, whole.goals.dtype) == (np.int64, np.int32, np.int32)
    assert numbers.playouts(states, 0).goals.shape == (n, 3)
    for index in range(n):
        alone = numbers.advance(starts[[index]], moves[[index]])
        assert numbers.facts(alone) == numbers.facts(states[[index]])
        single = numbers.expand(alone)
        for field in ("terminal", "goals", "score", "offsets", "moves"):
            assert np.array_equal(getattr(whole[[index]], field), getattr(single, field))
        assert all(np.all(np.diff(whole.legal(index, role)) > 0) for role in range(3))


@pytest.mark.parametrize(
    ("ending", "goal", "values"),
    [
        ("none", NO_GOAL, ()),
        ("both", NO_GOAL, ("0", "100")),
        ("101", NO_GOAL, ("101",)),
        ("fine", NO_GOAL, ("fine",)),
        ("007", 7, ("007",)),
    ],
)
def test_only_a_single_goal_from_0_to_100_counts(kind, ending, goal, values):
    endings = engine(ENDINGS, kind)
    state = play(endings, endings.initial(1), ending)
    assert endings.expand(state).goals.tolist() == [[goal]]
    assert endings.goal_values(state) == [[values]]
    result = endings.playouts(state, 0)
    assert (result.lengths[0], result.goals[0, 0], result.decided[0]) == (0, max(goal, 0), goal != NO_GOAL)


def test_playouts_stop_without_a_move_and_at_the_cap(kind):
    endings = engine(ENDINGS, kind)
    states = States.concatenate([play(endings, endings.initial(1), move) for move in ("stuck", "spin", "007")])
    copies = np.arange(1500 if kind == "compiled" else 3) % 3
    result = endings.playouts(states[copies], 0)
    assert np.array_equal(result.lengths, np.array([0, PLY_CAP, 0])[copies])
    assert np.array_equal(result.goals[:, 0], np.array([0, 0, 7])[copies])
    assert np.array_equal(result.decided, copies == 2)


def test_playouts_are_seeded_and_uniform(kind):
    numbers, n = engine(NUMBERS, kind), 20_000 if kind == "compiled" else 600
    first, again, other = (numbers.playouts(numbers.initial(n), seed) for seed in (1, 1, 2))
    assert np.array_equal(first.goals, again.goals)
    assert not np.array_equal(first.goals, other.goals)
    assert first.decided.all()
    for observed, chance in [
        (first.lengths == 1, 1 / 3),
        (first.goals[:, 0] == 30, 5 / 9),
        ((first.goals[:, 0] == 10) & (first.goals[:, 1] == 20), 1 / 9),
    ]:
        assert abs(observed.mean() - chance) < 4 * np.sqrt(chance * (1 - chance) / n)


def test_a_cycle_does_not_support_itself(kind):
    lamps = engine(LAMPS, kind)

    def lit(state):
        return {move[5:-1] for move in legal_names(lamps, state)[0] if move.startswith("(see")}

    ring = play(lamps, lamps.initial(1), "(flip b c)", "(flip c a)")
    assert lit(ring) == {"source"}
    powered = play(lamps, ring, "(flip source a)")
    assert lit(powered) == {"source", "a", "b", "c"}
    assert lit(play(lamps, powered, "(flip source a)")) == {"source"}


def test_a_static_relation_may_negate_its_other_atoms(kind):
    text = """
    (role solo) (size 1) (size 2) (is small 1)
    (<= (is large ?n) (size ?n) (not (is small ?n)))
    (<= (init (holds ?n)) (is large ?n))
    (<= (legal solo ?n) (is large ?n))
    (<= terminal (not (true (holds 2))))
    (<= (goal solo 0) (true (holds 1)))
    (<= (goal solo 100) (not (goal solo 0)))
    """
    game = engine_for(text, kind)
    assert game.facts(game.initial(1)) == [{"(holds 2)"}]
    assert legal_names(game, game.initial(1)) == [{"2"}]
    assert game.playouts(game.initial(1), 0).goals.tolist() == [[100]]


def test_recursion_may_take_terms_apart(kind):
    text = """
    (role solo) (<= terminal (true over)) (goal solo 100)
    (list (cons a (cons b nil))) (<= (list ?rest) (list (cons ?first ?rest)))
    (<= (legal solo ?item) (list (cons ?item ?rest)))
    (<= (legal solo empty) (list nil))
    (<= (legal solo stray) (list a))
    (item a) (<= (item ?x) (wrapped ?x ?y)) (<= (wrapped ?x (box ?x)) (item ?x))
    (<= (legal solo itself) (wrapped ?x ?x))
    """
    game = engine_for(text, kind)
    assert legal_names(game, game.initial(1)) == [{"a", "b", "empty"}]


def test_symbols_mean_nothing_to_prolog(kind):
    symbols = {"halt", "o'neil", "007", "7", "a,b", "x.", "[]", "$", "_", "é", "s0", "(succ 1 2)", "(halt 1)", "a-b"}
    facts = " ".join(f"(atom {symbol})" for symbol in symbols)
    game = engine_for(
        f"(role user) {facts} (<= (legal user ?x) (atom ?x)) (<= (next (is ?x)) (does user ?x))"
        "(<= halt (true (is ?x))) (<= terminal halt) (goal user 100)",
        kind,
    )
    assert legal_names(game, game.initial(1)) == [symbols]
    for symbol in symbols:
        assert game.facts(play(game, game.initial(1), symbol)) == [{f"(is {symbol})"}]


def test_a_game_may_have_no_facts(kind):
    game = engine_for("(role solo) (legal solo go) terminal (goal solo 60)", kind)
    assert game.facts(game.initial(2)) == [set(), set()]
    assert game.playouts(game.initial(2), 0).goals.tolist() == [[60], [60]]


def test_perft(kind, monkeypatch):
    monkeypatch.setattr("engines.perft.BATCH", 5)
    assert perft(engine(NUMBERS, kind), 3) == [6, 24, 0]
    assert perft(engine(NUMBERS, kind), 0) == []
    assert perft(load_engine(load_rules("breakthrough"), kind), 2) == [22, 484]
