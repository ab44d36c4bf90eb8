"""What a match tells and asks its sessions, the budget that it passes on, and who has a choice."""

import math
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

from engines.budget import UNLIMITED, Budget, StoppedError, raise_if_stopped
from engines.interface import NOBODY, SEVERAL, Expansion
from selfplay.arena.match import Match
from selfplay.players.session import Session
from tests import small_games
from tests.small_games import game


@pytest.fixture
def nim():
    return game(small_games.NIM).batched


class Taker(Session):
    """Takes so many counters, or else all that are left, and notes every call."""

    def __init__(self, engine, count=3):
        self.engine, self.count, self.calls = engine, count, []

    def start(self, games, seats):
        self.calls.append(("start", games.tolist(), seats.tolist()))

    def observe(self, games, joint):
        self.calls.append(("observe", games.tolist(), joint.tolist()))

    def choose(self, turn, budget):
        self.calls.append(("choose", turn.games.tolist(), turn.role))
        self.budget, expansion = budget, self.engine.expand(turn.states)
        legal = (sorted(expansion.legal(row, turn.role), key=self.engine.move_text) for row in range(len(turn.games)))
        return np.int32([moves[: self.count][-1] for moves in legal])

    def stop(self, games):
        self.calls.append(("stop", games.tolist()))


def takes(*counts):
    """The joint moves of a game of nim."""
    state, moves = game(small_games.NIM).initial, []
    for count in counts:
        ids = {state.game.batched.move_text(move): move for move in state._expansion.moves.tolist()}
        joint = [ids[f"(take {count})"], ids["noop"]]
        moves.append(joint[::-1] if len(moves) % 2 else joint)
        state = state.play(f"(take {count})")
    return moves


def observed(moves):
    return [("observe", [0], [joint]) for joint in moves]


def test_a_session_sees_every_move_and_is_asked_only_where_it_has_a_choice(nim):
    ann, bob, moves = Taker(nim), Taker(nim), takes(3, 3, 3, 1)
    match = Match(nim, [ann, bob], np.array([[0, 1]]))
    assert [(ply.number, *ply.joint.tolist()) for ply in match.plies()] == list(enumerate(moves, 1))
    first, second, third, last = observed(moves)
    ask_ann, ask_bob, stop = ("choose", [0], 0), ("choose", [0], 1), ("stop", [0])
    assert ann.calls == [("start", [0], [[True, False]]), ask_ann, first, second, ask_ann, third, last, stop]
    assert bob.calls == [("start", [0], [[False, True]]), first, ask_bob, second, third, last, stop]
    assert match.moves == [moves]
    assert nim.expand(match.states).goals.tolist() == [[0, 100]]


def test_each_game_is_played_from_its_own_seats_and_stopped_once(nim):
    greedy, modest = Taker(nim, 3), Taker(nim, 1)
    match = Match(nim, [greedy, modest], np.array([[0, 1], [1, 0]]))
    assert len(list(match.plies())) == 6
    match.close()
    assert match.moves == [takes(3, 1, 3, 1, 2), takes(1, 3, 1, 3, 1, 1)]
    assert greedy.calls[-3:] == [("stop", [0]), ("observe", [1], match.moves[1][-1:]), ("stop", [1])]


def test_a_session_in_two_seats_is_told_everything_once(nim):
    both = Taker(nim)
    match = Match(nim, [both, both], np.array([[0, 1]]))
    match.follow(takes(1))
    match.close()
    assert both.calls == [("start", [0], [[True, True]]), *observed(takes(1)), ("stop", [0])]


def test_nobody_is_asked_during_the_opening(nim):
    session = Taker(nim)
    match = Match(nim, [session], np.array([[0, 0]]))
    list(match.plies(np.int32([takes(1, 2)])))
    assert session.calls[1:4] == [*observed(takes(1, 2)), ("choose", [0], 0)]
    assert match.moves == [takes(1, 2, 3, 3, 1)]


def test_following_further_moves_does_not_restart_the_sessions(nim):
    session = Taker(nim)
    match = Match(nim, [session], np.array([[0, 0]]))
    for moves in takes(1), takes(1), takes(1, 2, 3):
        match.follow(moves)
    assert session.calls[1:] == observed(takes(1, 2, 3))


@pytest.mark.parametrize("counts", [(), (1,), (1, 3), (2, 2, 1)])
def test_following_a_take_back_restarts_the_sessions(nim, counts):
    session = Taker(nim)
    match = Match(nim, [session], np.array([[0, 0]]))
    match.follow(takes(1, 2))
    match.follow(takes(*counts))
    assert session.calls[3:] == [("stop", [0]), ("start", [0], [[True, True]]), *observed(takes(*counts))]
    assert match.moves == [takes(*counts)]


def test_the_others_are_stopped_if_a_session_cannot_start(nim):
    class Absent(Taker):
        def start(self, games, seats):
            raise ConnectionError

    present = Taker(nim)
    with pytest.raises(ConnectionError):
        Match(nim, [present, Absent(nim)], np.array([[0, 1]]))
    assert present.calls == [("start", [0], [[True, False]]), ("stop", [0])]


def test_a_game_that_never_ends_is_stopped_at_the_cap():
    engine = game(small_games.PING_PONG).batched
    session = Taker(engine)
    assert len(list(Match(engine, [session], np.array([[0, 0]]), longest=5).plies())) == 5
    assert session.calls[-1] == ("stop", [0])


def test_a_session_is_given_the_budget(nim):
    session, budget = Taker(nim), Budget(5)
    Match(nim, [session], np.array([[0, 0]])).choose(0, budget)
    assert session.budget is budget


@pytest.fixture
def clock(monkeypatch):
    """The budgets' time, which moves only when it is set."""
    clock = SimpleNamespace(now=100.0, monotonic=lambda: clock.now)
    monkeypatch.setattr("engines.budget.time", clock)
    return clock


def test_a_budget_is_spent_at_its_deadline(clock):
    budget = Budget(5)
    clock.now += 3
    assert (budget.timed, budget.seconds_left, budget.spent) == (True, 2, False)
    clock.now += 2
    budget.check()  # a search that is out of time must still be able to answer
    assert budget.spent
    assert (UNLIMITED.timed, UNLIMITED.seconds_left, UNLIMITED.spent) == (False, math.inf, False)


def test_a_budget_within_another_ends_with_the_earlier_of_the_two(clock):
    budget = Budget(5)
    clock.now += 1
    assert [budget.within(seconds).seconds_left for seconds in (3, 9)] == [3, 4]


def test_a_stopped_budget_makes_engines_raise_only_where_it_is_enforced(nim):
    budget, start = Budget(), nim.initial(1)
    with budget.enforced(), ThreadPoolExecutor(1) as other_thread:
        assert not nim.expand(start).over[0]
        budget.stop()
        assert other_thread.submit(raise_if_stopped).exception() is None
        with pytest.raises(StoppedError):
            nim.expand(start)
    assert not nim.expand(start).over[0]


def test_the_chooser_is_the_one_role_with_more_than_one_move():
    choosers = {
        (0, 0, 0): NOBODY,
        (1, 1, 1): NOBODY,
        (2, 1, 1): 0,
        (1, 5, 1): 1,
        (1, 1, 2): 2,
        (2, 1, 2): SEVERAL,
        (2, 3, 1): SEVERAL,
        (2, 2, 2): SEVERAL,
    }
    counts = np.array(list(choosers))
    offsets, moves = np.append(0, counts.cumsum()), np.zeros(counts.sum(), np.int32)
    expansion = Expansion(~counts.any(axis=1), np.zeros(counts.shape, np.int32), None, offsets, moves)
    assert expansion.chooser.tolist() == list(choosers.values())
