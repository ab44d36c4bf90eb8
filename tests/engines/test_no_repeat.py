import functools
import pickle
from functools import cache

import numpy as np
import pytest

from engines import history
from engines.interface import PLY_CAP
from engines.perft import perft
from gdl.errors import GGPError
from tests.engines.support import BOTH, engine_for, legal_moves, legal_names, play

# A token walks a graph and may not return to where it has been, so `d` is a dead end. Resting is allowed once.
WALK = """
(role walker) (role watcher) (no_repeat at) (init (at a))
(edge a b) (edge b a) (edge b c) (edge b d) (edge c a) (edge c b) (edge c home) (edge d a) (edge d b)
(<= (legal walker (go ?y)) (true (at ?x)) (edge ?x ?y))
(<= (legal walker rest) (true (at c)) (not (true rested)))
(legal watcher noop)
(<= (next (at ?y)) (does walker (go ?y)))
(<= (next (at ?x)) (does walker rest) (true (at ?x)))
(<= (next rested) (does walker rest))
(<= terminal (true (at home)))
(<= (goal ?r 100) (role ?r))
"""

walk = cache(lambda kind: engine_for(WALK, kind))
on_both = pytest.mark.parametrize("kind", BOTH)


def after(engine, *places):
    return play(engine, engine.initial(1), *([f"(go {place})", "noop"] for place in places))


@on_both
def test_moves_that_repeat_are_not_legal(kind):
    engine = walk(kind)
    assert legal_names(engine, after(engine, "b")) == [{"(go c)", "(go d)"}, {"noop"}]
    assert legal_names(engine, after(engine, "b", "c"))[0] == {"(go home)", "rest"}
    assert engine.expand(after(engine, "b", "d")).over.all()
    assert perft(engine, 5) == [1, 2, 2, 1, 0]


@on_both
def test_without_history_a_repeat_is_offered_and_then_reported(kind):
    engine = walk(kind)
    state = after(engine, "b", "c")
    walker, watcher = legal_moves(engine, state.without_history())
    moves = np.array([[walker[name], watcher["noop"]] for name in ("(go a)", "(go b)", "(go home)", "rest")], np.int32)
    children = engine.advance(state[[0] * 4], moves)
    assert engine.repeats(children).tolist() == [True, True, False, False]
    assert not engine.repeats(children.without_history()).any()
    assert not engine.repeats(engine.initial(1)).any()


@pytest.mark.parametrize(("kind", "n"), [("compiled", 120), ("compiled", 20_000), ("prolog", 200)])
def test_playouts_obey_the_rule_and_stay_uniform(kind, n):
    engine = walk(kind)
    result = engine.playouts(after(engine, "b")[[0] * n], 0)
    assert np.array_equal(result.decided, result.lengths > 1)
    for length, chance in {1: 1 / 2, 2: 1 / 4, 3: 1 / 4}.items():
        assert abs((result.lengths == length).mean() - chance) < 4 * np.sqrt(chance * (1 - chance) / n)
    assert result.lengths.max() == 3


@on_both
def test_a_forced_repeat_leaves_no_move(kind):
    engine = engine_for(WALK.replace("(edge b c) (edge b d)", ""), kind)
    assert legal_names(engine, after(engine, "b")) == [set(), set()]
    assert engine.playouts(engine.initial(70), 0).lengths.tolist() == [1] * 70


@on_both
def test_simultaneous_moves_are_refused(kind):
    with pytest.raises(GGPError, match="no_repeat cannot be used with simultaneous moves"):
        engine_for(WALK + "(legal watcher blink) (edge a c)", kind)
    later = engine_for(WALK + "(<= (legal watcher blink) (true (at b)))", kind)
    with pytest.raises(GGPError, match="simultaneous"):
        later.playouts(later.initial(1), 0)
    with pytest.raises(GGPError, match="simultaneous"):
        perft(later, 2)


def test_long_histories_compare_and_pickle():
    positions = np.arange(5 * PLY_CAP, dtype=np.uint64)[:, None]
    (past,) = functools.reduce(history.extend, positions[1:], history.begin(positions[0]))
    copy = pickle.loads(pickle.dumps(past))
    assert (copy, hash(copy)) == (past, hash(past))
    assert history.begin(positions[-1])[0] != past
    assert history.positions_in(past) == set(range(5 * PLY_CAP))
