"""Wide games and endless ones, within limits of memory and time. Clocks are simulated."""

import itertools
from pathlib import Path

import numpy as np
import pytest

import ggp
from engines.circuit.engine import CompiledEngine
from engines.interface import MOVES_AT_ONCE
from ggp.authoring.balance import balance
from selfplay.runs.clock import AwakeClock
from tests.selfplay.running import QUICK, TABLE
from tests.small_games import PING_PONG

# Each turn has 1,000 moves, which all lead to different states.
DIALS = f"""
(role ann) (role bob) {" ".join(f"(digit {n})" for n in range(10))}
(succ 1 2) (succ 2 3) (succ 3 4) (succ 4 5) (init (step 1)) (init (turn ann))
(<= (legal ?p (set ?a ?b ?c)) (true (turn ?p)) (digit ?a) (digit ?b) (digit ?c))
(<= (legal ?p noop) (role ?p) (not (true (turn ?p))))
(<= (next (dial 1 ?a)) (does ?p (set ?a ?b ?c)))
(<= (next (dial 2 ?b)) (does ?p (set ?a ?b ?c)))
(<= (next (dial 3 ?c)) (does ?p (set ?a ?b ?c)))
(<= (next (before ?n ?a)) (true (dial ?n ?a)))
(<= (next (step ?n)) (true (step ?m)) (succ ?m ?n))
(<= (next (turn ?p)) (role ?p) (not (true (turn ?p))))
(<= terminal (true (step 5)))
(<= matched (true (before 1 ?a)) (true (dial 3 ?a)))
(<= (goal bob 100) matched) (<= (goal ann 0) matched) (<= (goal bob 0) (not matched)) (<= (goal ann 100) (not matched))
"""


@pytest.fixture
def batches(workspace, monkeypatch):
    """The number of legal moves in each expansion."""
    Path("dials.gdl").write_text(DIALS)
    sizes, expand = [], CompiledEngine.expand

    def counted(engine, states):
        sizes.append(len((expansion := expand(engine, states)).moves))
        return expansion

    monkeypatch.setattr(CompiledEngine, "expand", counted)
    return sizes


@pytest.fixture
def seconds(monkeypatch):
    """A clock on which each expansion takes a hundredth of a second."""
    now, expand = [0.0], CompiledEngine.expand

    def slowly(engine, states):
        now[0] += 0.01
        return expand(engine, states)

    monkeypatch.setattr(CompiledEngine, "expand", slowly)
    monkeypatch.setattr(AwakeClock, "__call__", lambda clock: now[0])
    return now


@pytest.mark.parametrize(
    "command",
    ["match random random --game=dials.gdl --games=20000", "perft dials.gdl 3", "balance dials.gdl --games=2"],
)
def test_batches_are_sized_by_their_moves(cli, batches, command):
    assert cli(*command.split())[0] == 0
    assert max(batches) <= MOVES_AT_ONCE < sum(batches)


def test_perfect_names_its_limit_before_it_has_followed_the_moves(batches):
    with pytest.raises(ggp.GGPError, match="with 20,000,000 moves"):
        ggp.match("perfect", "random", game="dials.gdl", games=1)
    assert sum(batches) < 10**8  # of over a billion


def test_a_search_that_cannot_fit_is_refused_unless_it_is_timed(batches, monkeypatch):
    monkeypatch.setattr("selfplay.search.search.free_memory", lambda: 0)
    monkeypatch.setattr("selfplay.search.search.LEAST_BYTES", 10**7)
    game = ggp.load("dials.gdl")
    with pytest.raises(ggp.GGPError, match=r"1,000,000 simulations needs more than .* free memory"):
        ggp.player("uct:playouts=1000000", game).choose(game.initial, "ann")
    assert ggp.player("uct:seconds=3600", game).choose(game.initial, "ann") in game.initial.legal("ann")


@pytest.mark.parametrize("settings", [QUICK | {"alphazero.positions": 10**6}, TABLE | {"evaluation.games": 4}])
def test_minutes_hold_in_a_game_that_never_ends(train, seconds, settings):
    Path("endless.gdl").write_text(PING_PONG)
    report = train(None, "endless.gdl", settings, minutes=0.5)
    assert report.generation == 1 and 30 <= seconds[0] < 38
    assert train(None, "endless.gdl", settings, minutes=0.5).generation == 2


@pytest.mark.parametrize("method", ["alphazero", "q_learning", "expert_iteration"])
def test_training_stops_games_at_the_longest(train, seconds, method):
    Path("endless.gdl").write_text(PING_PONG)
    own = {"alphazero": QUICK, "q_learning": TABLE}.get(
        method, {"expert_iteration.positions": 20, "expert_iteration.first_rollouts": 20}
    )
    settings = own | {"method": method, "longest_game": 7, "evaluation.games": 4}
    (report,) = train(1, "endless.gdl", settings).generations
    assert report.length == 7 and report.undecided == report.games > 0
    assert seconds[0] < 60  # and one game of 2,000 plies would take 20 s


def test_balance_keeps_the_games_that_end_in_its_time(seconds, monkeypatch):
    monkeypatch.setattr("engines.budget.time.monotonic", lambda: seconds[0])
    report = balance("reversi:size=6", games=1000, playouts=2, seconds=3, seed=0)
    assert 4 <= report.levels[1].games < 1000 and seconds[0] < 3.2
    assert "the time ran out" in report.conclusions[2]


def test_two_actors_share_an_order(train, monkeypatch):
    from selfplay.methods.base import Job
    from selfplay.workers.pool import TwoActors

    plain, depth = Job.actor, itertools.count()
    monkeypatch.setattr(Job, "actor", lambda job, rng: plain(job, rng) if next(depth) else TwoActors(job, rng))
    reports = train(2, settings={"alphazero.parallel_games": 8}).generations
    assert next(depth) == 3
    assert np.mean([report.positions for report in reports]) == pytest.approx(400, abs=60)
