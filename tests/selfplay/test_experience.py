import numpy as np
import pytest

import ggp
from engines.vocabulary import pack
from nets.encoding.pieces import piece_owners
from nets.encoding.structure import infer_structure
from nets.survey import survey_game
from selfplay.config.methods import RewardSettings
from selfplay.experience.episodes import Episodes, Positions
from selfplay.experience.parallel import ParallelGames
from selfplay.experience.replay import ReplayWindow
from selfplay.experience.returns import END, discounted, lambda_returns, transitions_of
from selfplay.experience.rewards import Rewards
from tests import small_games


def numbered(first, n):
    """Position i has i % 3 + 1 moves, each named i."""
    numbers = np.arange(first, first + n)
    counts = (numbers[:, None] % 3 + 1).astype(np.int32)
    moves, zeros = np.repeat(numbers, counts[:, 0]).astype(np.int32), np.zeros((n, 1), np.float32)
    rows = numbers[:, None].astype(np.uint64)
    return Positions(rows, counts, zeros, zeros, zeros, moves, np.ones(len(moves), np.float16), rows)


@pytest.mark.parametrize(
    ("weight", "strayed", "expected"),
    [
        (1.0, [0, 0, 0, 0], [1, 0, 1, 0]),
        (0.5, [0, 0, 0, 0], [0.5, 0.4, 0.8, 0.4]),
        (0.5, [0, 0, 1, 0], [0.4, 0.4, 0.6, 0.4]),
        (1.0, [0, 0, 1, 0], [1, 0, 1, 0]),
    ],
)
def test_returns_of_two_interleaved_games(weight, strayed, expected):
    estimates, finals = np.float32([[0.2], [0.4], [0.6], [0.8]]), np.float32([[1], [0]])
    targets = lambda_returns(estimates, np.array([0, 1, 0, 1]), np.array(strayed, bool), finals, weight)
    assert targets[:, 0] == pytest.approx(expected)


def test_each_position_gets_its_own_games_result():
    engine, rng = small_games.game(small_games.TIC_TAC_TOE).batched, np.random.default_rng(0)
    parallel, pasts, expected, parts = ParallelGames(engine, 5, rng), [[] for _ in range(5)], [], []
    for ply in range(40):
        states, moves = parallel.states, parallel.expansion.random_moves(rng)
        parallel.note(np.arange(5), Positions.of(states, parallel.expansion, np.zeros(len(parallel.expansion.moves))))
        final = engine.expand(engine.advance(states, moves))
        for table, past in enumerate(pasts):
            past.append(int(states.rows[table, 0]))
            if final.over[table]:
                expected += [(row, final.goals[table, 0]) for row in past]
                past.clear()
        assert parallel.play(moves).tolist() == final.over.tolist()
        if ply % 3 == 0:
            parts.append(parallel.finished()[0])
    episodes = Episodes.concatenate(parts)
    halves = [episodes.only(np.arange(len(episodes.results)) % 2 == half) for half in (0, 1)]
    found = [zip(half.positions.rows[:, 0].tolist(), half.results.goals[half.games, 0], strict=True) for half in halves]
    assert len(expected) > 100
    assert sorted([*found[0], *found[1]]) == sorted(expected)


def test_a_transition_ends_after_the_opponents_reply():
    """Role 0 moves, role 1 moves, role 0 moves and wins; each move costs 1."""
    counts = np.int32([[2, 1], [1, 2], [2, 1]])
    to_come, zeros = np.float32([[98, -101], [99, -101], [99, -100]]), np.zeros((3, 2), np.float32)
    played = np.float16([0, 1, 0, 0, 1, 0, 1, 0, 0])
    rows = np.zeros((3, 1), np.uint64)
    positions = Positions(rows, counts, zeros, zeros, to_come, np.arange(9), played, rows)
    steps = transitions_of(Episodes(positions, np.zeros(3, np.int64), [None]))
    assert [column.tolist() for column in steps] == [[0, 1, 2], [0, 1, 0], [1, 4, 6], [-1, -101, 99], [2, END, END]]
    assert discounted(steps.rewards, steps.following, 0.5).tolist() == [48.5, -101, 99]


def test_rewards_for_a_capture():
    go = ggp.load("go3d:size=2")
    before = go.initial.play("(place 1 1 2)").play("(place 1 1 1)").play("(place 1 2 1)").play("(place 2 2 2)")
    after = before.play("(place 2 1 1)")
    pieces = piece_owners(infer_structure(go.rules, go.batched, survey_game(go.batched))) == np.arange(2)[:, None]
    rewards = Rewards(RewardSettings(step=-1, score=10, piece=1000), pack(pieces))
    assert (before.score, after.score) == ((2, 2), (4, 1))
    assert rewards.of_ply(before._batch, before._expansion, after._batch, after._expansion).tolist() == [[1029, -1030]]
    assert rewards.of_goals(np.array([0, 50, 75, 100])).tolist() == [-100, 0, 50, 100]


def test_the_window_keeps_the_newest_and_stops_growing():
    window = ReplayWindow(smallest=10, largest=100)
    for first in range(0, 1000, 50):
        window.add(numbered(first, 50))
        assert len(window) <= 100
    sample = window[np.random.default_rng(0).integers(len(window), size=2000)]
    assert set(sample.rows[:, 0].tolist()) == set(range(900, 1000))
    assert sample.moves.tolist() == np.repeat(sample.rows[:, 0], sample.counts[:, 0]).tolist()
