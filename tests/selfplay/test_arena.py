from types import SimpleNamespace

import numpy as np
import pytest

import ggp
from engines.interface import PLY_CAP
from selfplay.arena.elo import PairResult, fit_elo
from selfplay.arena.records import read_openings
from selfplay.arena.report import elo_difference, score_interval
from tests import small_games
from tests.small_games import game


class First:
    def choose(self, state, role):
        return state.legal(role)[0]


class Perfect:
    def choose(self, state, role):
        return next(move for move in state.legal(role) if small_games.is_best(state, move))


def test_seats_alternate():
    report = ggp.match(Perfect(), Perfect(), game=game(small_games.NIM), games=10, opening_plies=0)
    assert (report.wins, report.draws, report.goals, report.score) == ([5, 5], 0, [50, 50], 0.5)
    assert report.by_role["ann"] == {"games": [5, 5], "wins": [5, 5], "goals": [100, 100]}
    assert report.by_role["bob"]["wins"] == [0, 0]
    assert report.distinct_games == 2


@pytest.mark.parametrize("name", ["breakthrough", "reversi"])
def test_greedy_players_get_distinct_openings_in_pairs(name, tmp_path):
    report = ggp.match(First(), First(), game=name, games=40, seed=0, record=tmp_path / "games.txt")
    assert (report.distinct_games, report.score) == (40, 0.5)
    header, *games = (tmp_path / "games.txt").read_text().strip().split("\n\n")
    assert header == f"; ggp record, version 1\n; game: {name}"
    openings = [tuple(game.splitlines()[2 : 2 + report.opening_plies]) for game in games]
    assert openings[::2] == openings[1::2]
    assert len(set(openings)) == 20


def test_three_players_take_every_seat():
    report = ggp.match(Perfect(), Perfect(), Perfect(), game=game(small_games.COUNCIL), games=6, opening_plies=0)
    assert report.wins == [2, 2, 2]
    assert report.by_role["cat"] == {"games": [2, 2, 2], "wins": [2, 2, 2], "goals": [70, 70, 70]}
    assert (report.score, report.interval, report.elo) == (None, None, None)


def test_a_puzzle_is_played_from_its_start():
    report = ggp.match("uct:playouts=300", game=game(small_games.LOCK), games=3, seed=0)
    assert (report.wins, report.draws, report.goals, report.opening_plies) == ([3], 0, [100], 0)


@pytest.mark.parametrize(("engine", "games"), [("compiled", 40), ("prolog", 1)])
def test_uct_does_not_lose_to_random(engine, games):
    report = ggp.match(
        "uct:playouts=400", "random", game=game(small_games.NIM, engine), games=games, seed=1, opening_plies=0
    )
    assert report.by_role["ann"]["wins"][0] == (games + 1) // 2
    assert report.score >= 0.5


def test_a_seed_repeats_a_match():
    reports = [ggp.match("uct:playouts=20", "random", game="reversi:size=4", games=30, seed=s) for s in (1, 1, 2)]
    assert reports[0] == reports[1] != reports[2]


def test_an_endless_game_stops_at_the_cap_as_a_draw():
    plies = []
    report = ggp.match(
        "random", "random", game=game(small_games.PING_PONG), games=2, progress=lambda p, _: plies.append(p)
    )
    assert (report.draws, report.undecided, report.goals, plies[-1]) == (2, 2, [50, 50], PLY_CAP)


def test_an_illegal_choice_is_refused():
    class Cheat:
        def choose(self, state, role):
            return "(take 10)"

    with pytest.raises(ggp.GGPError, match=r"Cheat: \(take 10\) is not legal"):
        ggp.match(Cheat(), "random", game=game(small_games.NIM))


def test_an_opening_longer_than_the_game_is_refused():
    with pytest.raises(ggp.GGPError, match="over after 10 plies"):
        ggp.match("random", "random", game=game(small_games.NIM), opening_plies=12)


@pytest.mark.parametrize("strength", [0.5, 0.8, 0.97])
def test_the_interval_covers_the_truth_even_when_pairs_agree(strength):
    rng = np.random.default_rng(0)
    matches = np.repeat(rng.random((1000, 20)) < strength, 2, axis=1).astype(float)
    intervals = np.array([score_interval(points, 2) for points in matches])
    assert 0.93 < ((intervals[:, 0] <= strength) & (strength <= intervals[:, 1])).mean() < 0.995


def test_a_record_is_read_back_and_may_be_typed_by_hand(tmp_path):
    nim, path = game(small_games.NIM), tmp_path / "games"
    ggp.match("random", "random", game=nim, games=6, record=path)
    assert len(read_openings(path, nim.batched, 2)) == 6
    path.write_text("; mine\n(TAKE 1)\n; a comment\nnoop (take 2) ; another\n(take 3)\n\n\n(take 3)\r\n")
    piles = [
        facts - {"(control ann)", "(control bob)"} for facts in nim.batched.facts(read_openings(path, nim.batched, 2))
    ]
    assert piles == [{"(pile 7)"}, {"(pile 7)"}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(take 1)\n\n(take 1)\n  (take 4)", r"games:4:3: \(take 4\) is not legal for bob"),
        ("(take 3)\n(take 3)\n(take 3)\n(take 1)\n(take 1)", "games:5:1: No move can be played: the game is over"),
        ("(take 1", "games:1:1: The parentheses"),
        ("; nothing", "games:1:1: There are no moves"),
        ("; ggp record, version 2\n", "Upgrade ggp"),
    ],
)
def test_a_faulty_record_is_located(tmp_path, text, message):
    (tmp_path / "games").write_text(text)
    with pytest.raises(ggp.GGPError, match=message):
        read_openings(tmp_path / "games", game(small_games.NIM).batched, 2)


def test_fitted_ratings_and_their_intervals_cover_the_truth():
    rng, truth, covered = np.random.default_rng(0), np.array([0, 150, 400, 420]), []
    for _ in range(200):
        pairs = [(0, 1), (1, 2), (0, 2), (2, 3)]
        odds = [1 / (1 + 10 ** ((truth[b] - truth[a]) / 400)) for a, b in pairs]
        elo, reach = fit_elo(
            4, [PairResult(*pair, 100, rng.binomial(100, p)) for pair, p in zip(pairs, odds, strict=True)]
        )
        covered.append(np.abs(elo - truth)[1:] <= reach[1:])
    assert np.mean(covered) == pytest.approx(0.95, abs=0.03)


def test_a_chain_of_clean_sweeps_has_finite_ratings():
    elo, reach = fit_elo(30, [PairResult(n + 1, n, 40, 40) for n in range(29)])
    assert np.diff(elo) == pytest.approx(400 * np.log10(40.25 / 0.25))
    assert np.isfinite(reach).all()


def test_elo():
    assert elo_difference(np.array([1, 1, 1, 0])) == pytest.approx(190.85, abs=0.01)
    assert 0 < elo_difference(np.ones(100)) == -elo_difference(np.zeros(100)) < 1100


def test_a_short_game_is_left_to_the_players():
    """A random ply or two would often lose a won game of Nim."""
    report = ggp.match("uct", "random", game=game(small_games.NIM), games=40, seed=0)
    assert (report.opening_plies, report.by_role["ann"]["wins"][0]) == (0, 20)


def test_the_same_games_again_do_not_narrow_an_interval():
    first = SimpleNamespace(choose=lambda state, role: state.legal(role)[0])
    few, many = (ggp.match(first, first, game=game(small_games.NIM), games=games) for games in (2, 400))
    assert (many.distinct_games, many.interval) == (2, pytest.approx(few.interval))
    few, many = (ggp.rate(first, game=game(small_games.HANDS), games=games, seed=0) for games in (60, 600))
    assert all(rating.high - rating.low > 400 for rating in [*few.ratings, *many.ratings] if rating.player != "random")
