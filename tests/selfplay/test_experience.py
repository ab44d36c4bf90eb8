import numpy as np
import pytest

from selfplay.experience.episodes import Episodes, Positions
from selfplay.experience.journal import Journal, lambda_returns
from selfplay.experience.replay import ReplayWindow
from selfplay.search.search import Search, SearchSettings
from tests import small_games
from tests.selfplay.test_search import clueless


def numbered(first, n):
    """Position i has i % 3 + 1 moves, each named i."""
    numbers = np.arange(first, first + n)
    counts = (numbers[:, None] % 3 + 1).astype(np.int32)
    moves, zeros = np.repeat(numbers, counts[:, 0]).astype(np.int32), np.zeros((n, 1), np.float32)
    return Positions(numbers[:, None].astype(np.uint64), counts, zeros, zeros, moves, np.ones(len(moves), np.float16))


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


def test_the_journal_gives_each_position_its_own_games_result():
    engine, rng = small_games.game(small_games.TIC_TAC_TOE).batched, np.random.default_rng(0)
    search, journal = Search(engine, clueless, SearchSettings(0), rng), Journal(5, outcome_weight=1.0)
    states, pasts, expected, parts = engine.initial(5), [[] for _ in range(5)], [], []
    for ply in range(40):
        expansion = engine.expand(states)
        journal.note(states, search.run(states, expansion), np.zeros(5, bool))
        for table in np.flatnonzero(expansion.counts.max(axis=1) > 1):
            pasts[table].append(int(states.rows[table, 0]))
        states = engine.advance(states, expansion.random_moves(rng))
        final = engine.expand(states)
        for table in np.flatnonzero(final.over):
            expected += [(row, final.goals[table, 0] / 100) for row in pasts[table]]
            pasts[table] = []
        if final.over.any():
            journal.end(final.over, final[final.over])
            states[final.over] = engine.initial(int(final.over.sum()))
        if ply % 3 == 0:
            parts.append(journal.finished(states, 2, 0))
    positions = Episodes.concatenate(parts).positions
    assert len(expected) > 100
    assert sorted(zip(positions.rows[:, 0].tolist(), positions.values[:, 0].tolist(), strict=True)) == sorted(expected)


def test_the_window_keeps_the_newest_and_stops_growing():
    window = ReplayWindow(smallest=10, largest=100)
    for first in range(0, 1000, 50):
        window.add(numbered(first, 50))
        assert len(window) <= 100
    sample = window.sample(2000, np.random.default_rng(0))
    assert set(sample.rows[:, 0].tolist()) == set(range(900, 1000))
    assert sample.moves.tolist() == np.repeat(sample.rows[:, 0], sample.counts[:, 0]).tolist()
