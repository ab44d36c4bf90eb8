"""What default training chooses for a game, and what it says about the player's strength."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import ggp
from engines.budget import UNLIMITED
from ggp.config_files import read_request
from ggp.verdict import strength_of
from nets.inference.valuation import playout_values
from nets.survey import survey_game
from selfplay.experience.episodes import Episodes
from selfplay.methods.parts.playout_share import PlayoutShare
from selfplay.runs.diagnostics import STALLED, diagnose
from selfplay.runs.folder import Run
from selfplay.runs.ladder import next_rung
from selfplay.runs.reports import MatchScore
from selfplay.search.evaluators import PlayoutEvaluator
from selfplay.search.search import Search
from selfplay.search.settings import SearchSettings
from tests import small_games
from tests.selfplay.running import QUICK


def train(game="reversi:size=4", run="run", generations=1, source=None, **settings):
    settings = QUICK | {key.replace("__", "."): value for key, value in settings.items()}
    return ggp.train(game, run=run, generations=generations, workers=1, seed=0, settings=settings, start_from=source)


def is_pattern_net(run):
    return Run(Path(run)).checkpoint(0).snapshot.description["architecture"]["patterns"]


@pytest.mark.parametrize(
    ("settings", "patterns"),
    [
        ({}, True),
        ({"net__kind": "patterns", "net__blocks": 1}, True),
        ({"net__blocks": 1}, False),
        ({"net__kind": "residual"}, False),
        ({"alphazero__ownership_weight": 1}, False),
    ],
)
def test_the_kind_of_net(workspace, settings, patterns):
    train(generations=0, **settings)
    assert is_pattern_net("run") == patterns


@pytest.mark.parametrize(("key", "value"), [("net.inference", "int8"), ("net.channels", 20), ("method", "two_nets")])
def test_what_a_pattern_net_lacks_is_refused_by_its_key(workspace, key, value):
    with pytest.raises(ggp.GGPError, match=f"{key}.*(residual|pattern) net"):
        ggp.train("reversi:size=4", generations=0, settings={"net.kind": "patterns", key: value})


def test_a_pattern_net_carries_over_to_a_larger_board(workspace):
    train()
    train("reversi:size=6", "larger", 0, "run/gen1")
    small, large = (Run(Path(run)).checkpoint(n).snapshot.arrays for run, n in (("run", 1), ("larger", 0)))
    assert np.array_equal(small["weights.mixers"], large["weights.mixers"])
    assert {row.tobytes() for row in small["weights.tables"]} & {row.tobytes() for row in large["weights.tables"]}
    assert large["weights.pool_scales"].any(axis=1).all()  # or the new cells would count for nothing


def test_the_utility_of_the_score_stays_out_of_value_targets(workspace):
    """Nobody can win, so every value is a half, however far ahead in score a role gets."""
    counting = " ".join(f"(succ {n} {n + 1})" for n in range(20))
    Path("race.gdl").write_text(f"""
        (role ann) (role bob) {counting} (init (step 0)) (legal ann walk) (legal ann run) (legal bob noop)
        (<= (next (step ?n)) (true (step ?m)) (succ ?m ?n)) (<= terminal (true (step 20)))
        (<= (score ann ?n) (true (step ?n))) (score bob 0) (<= (goal ?r 50) (role ?r))""")
    train("race.gdl", generations=2, alphazero__score_utility=1, alphazero__outcome_weight=0.5)
    assert Episodes.read(Path("run/replay/gen2.safetensors")).positions.values == pytest.approx(0.5, abs=0.1)


def test_playout_values_are_means_of_random_games():
    game = small_games.game(small_games.TIC_TAC_TOE)
    values = playout_values(game.batched, game.batched.initial(2), 20_000, seed=0)
    assert values == pytest.approx(np.array([[0.648, 0.352]] * 2), abs=0.01)  # 58.5% wins and 12.7% draws


@pytest.mark.parametrize(("truth", "expected"), [(1, 1), (0.6, 0.6), (0.1, 0), (-1, 0)])
def test_playouts_get_the_share_that_best_predicts_results(truth, expected):
    share, (net, playouts) = PlayoutShare(), np.random.default_rng(0).random((2, 100, 2))
    assert share.value == 1
    share.add(net, playouts, net + truth * (playouts - net))
    assert share.value == pytest.approx(expected)


def test_a_search_goes_on_from_the_tree_below_a_later_state():
    game, rng = ggp.load("reversi:size=6"), np.random.default_rng(0)
    engine = game.batched
    search = Search(engine, PlayoutEvaluator(engine, rng), SearchSettings(500), rng)

    def visits(state):
        search.reuse_state(state._batch)
        return search.run(state._batch, state._expansion, UNLIMITED).visits.sum() // 2

    later = game.initial.play(game.initial.legal("black")[0])
    later = later.play(later.legal("white")[0])
    assert (visits(game.initial), visits(later) > 500, visits(game.initial)) == (500, True, 500)
    assert visits(game.initial) == 1000
    search.forget()
    assert visits(game.initial) == 500


def test_the_ladder_follows_the_score_as_far_as_its_time_allows():
    survey = replace(survey_game(small_games.game(small_games.NIM).batched), decisions=20, playout_seconds=8e-6)

    def rung(score, seconds):  # a game costs 100 microseconds for each playout a move
        return tuple(next_rung(MatchScore("uct:playouts=80", score, 0, 0), survey, seconds, 40))

    assert [rung(score, 10) for score in (0.1, 0.5, 0.7, 0.9)] == [(40, 40), (80, 40), (160, 40), (320, 40)]
    assert (rung(0.9, 0.33), rung(0.9, 0.07), rung(0.9, 0.001)) == ((320, 10), (160, 4), (80, 4))


def test_a_run_ends_with_a_sentence_on_its_strength(workspace):
    report, request = train(), read_request("reversi:size=4", {}, {})
    score = report.generations[0].against_uct.score
    assert (
        strength_of(report, request, contest=True)
        == f"With no search, gen1 scored {score:.0%} against uct with 10 playouts a move.\n"
    )
    assert strength_of(replace(report, seconds=30), request, True).startswith("With 5 ms a move for each, gen1 scored")


@pytest.mark.parametrize(("against_half", "stalled"), [(0.5, True), (0.6, False)])
def test_a_run_that_beats_the_net_of_half_its_training_has_not_stalled(against_half, stalled):
    even = MatchScore("gen", 0.5, 50, 50)
    reports = [
        SimpleNamespace(
            generation=n, games=1, wins={}, best=None, remarks=[], against_previous=even, exploitability=None
        )
        for n in range(1, 41)
    ]
    remarks = diagnose(reports, {20: against_half}.__getitem__)
    assert any(remark.startswith(STALLED) for remark in remarks) == stalled
