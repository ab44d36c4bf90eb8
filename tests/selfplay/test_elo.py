"""Ratings and intervals against closed forms, and against another way to fit them."""

import itertools
import math

import numpy as np
import pytest

from selfplay.arena.elo import PairResult, fit_elo
from selfplay.arena.report import score_interval
from selfplay.runs.ratings import RatedPlayer, Result, TournamentResults

Z = 1.959964


def duel(games, points):
    """The Elo difference of one pair and its standard error, with half a drawn game added."""
    wins, losses = points + 0.25, games - points + 0.25
    return 400 * math.log10(wins / losses), 400 / math.log(10) * math.sqrt(1 / wins + 1 / losses)


def zermelo(players, pairs):
    """Bradley-Terry ratings by Zermelo's iteration, with half a drawn game added to each pair."""
    wins, strengths = np.zeros((players, players)), np.ones(players)
    for one, other, games, points in pairs:
        wins[one, other] += points + 0.25
        wins[other, one] += games - points + 0.25
    for _ in range(1000):
        strengths = wins.sum(axis=1) / ((wins + wins.T) / np.add.outer(strengths, strengths)).sum(axis=1)
    return 400 * np.log10(strengths / strengths[0])


@pytest.mark.parametrize("seed", range(5))
def test_ratings_agree_with_zermelos_iteration(seed):
    rng, pairs = np.random.default_rng(seed), []
    for pair in itertools.combinations(range(6), 2):
        games = int(rng.integers(1, 40))
        pairs.append(PairResult(*rng.permutation(pair), games, rng.integers(2 * games + 1) / 2))
    assert fit_elo(6, pairs)[0] == pytest.approx(zermelo(6, pairs), abs=1e-4)


def test_differences_and_their_variances_add_up_along_a_chain():
    results = [(10, 7), (200, 60.5), (4, 4)]
    differences, errors = np.transpose([duel(*result) for result in results])
    elo, reach = fit_elo(4, [PairResult(n + 1, n, *result) for n, result in enumerate(results)])
    assert elo == pytest.approx([0, *differences.cumsum()])
    assert reach == pytest.approx([0, *Z * np.sqrt((errors**2).cumsum())])


@pytest.mark.parametrize(("wins", "games"), [(0, 5), (3, 10), (81, 100), (20, 20)])
def test_the_interval_of_wins_and_losses_is_agresti_and_coulls(wins, games):
    centre = (wins + Z**2 / 2) / (games + Z**2)
    reach = Z * math.sqrt(centre * (1 - centre) / (games + Z**2))
    expected = max(0, centre - reach), min(1, centre + reach)
    points = np.repeat([1.0, 0.0], [wins, games - wins])
    assert score_interval(points) == pytest.approx(expected)
    assert score_interval(points.repeat(2), 2) == pytest.approx(expected)  # a pair that agrees tells no more


@pytest.mark.parametrize(("points", "pairs"), [([1, 0] * 20, 20), ([1, 0] * 20 + [0.5], 20.5)])
def test_split_pairs_add_weight_to_the_interval_but_no_variance(points, pairs):
    reach = Z * (Z / 2) / (pairs + Z**2)  # only the added samples, of weight Z squared, lie off the centre
    assert score_interval(np.array(points, float), 2) == pytest.approx((0.5 - reach, 0.5 + reach))


def tournament_of(*results):
    keys = {key for result in results for key in result[:2]}
    return TournamentResults(
        {key: RatedPlayer(key, key.title()) for key in keys},
        {str(number): Result(str(number), *result) for number, result in enumerate(results)},
    )


def test_a_tournament_pools_each_pairs_results_from_either_side():
    ratings = tournament_of(
        ("ann", "random", 10, 8), ("random", "ann", 20, 5.5), ("zoe", "ann", 12, 1), ("bob", "cat", 8, 8)
    ).ratings()
    (ann, ann_error), (gap, gap_error) = duel(30, 22.5), duel(12, 1)
    assert [(key, rating.player, rating.games) for key, rating in ratings.items()] == [
        ("ann", "Ann", 42),
        ("random", "Random", 30),
        ("zoe", "Zoe", 12),
    ]
    for key, elo, error in ("ann", ann, ann_error), ("zoe", ann + gap, math.hypot(ann_error, gap_error)):
        rating = ratings[key]
        assert (rating.low, rating.elo, rating.high) == pytest.approx((elo - Z * error, elo, elo + Z * error))


def test_nobody_is_rated_without_a_chain_of_games_to_the_anchor():
    assert tournament_of(("bob", "cat", 8, 8)).ratings() == {}


def test_a_ring_of_clean_sweeps_is_fitted_without_overshooting():
    """Full Newton steps fail here. At the most likely ratings, everyone is expected to score what they did."""
    games = np.array([1000, 1000, 100, 2, 1000, 1000, 10])
    points = np.append(games[:-1], 0)
    elo, _ = fit_elo(7, [PairResult(n, (n + 1) % 7, games[n], points[n]) for n in range(7)])
    surplus = points + 0.25 - (games + 0.5) / (1 + 10 ** ((np.roll(elo, -1) - elo) / 400))
    assert surplus == pytest.approx(np.roll(surplus, 1), abs=1e-6)
