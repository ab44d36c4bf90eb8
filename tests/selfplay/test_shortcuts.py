"""What makes self-play go further: the final board as a target, quick searches, resignation and growing nets."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import ggp
from engines.interface import NOBODY, States
from nets.encoding.encoder import Encoder
from nets.models.model import Model
from selfplay.config.methods import SelfPlaySettings
from selfplay.experience.parallel import ParallelGames
from selfplay.methods.parts.resigning import FEWEST_CHECKED, PATIENCE, PLAYED_OUT, Resignation
from selfplay.methods.parts.searching import Ramp, SearchedGames
from selfplay.runs.folder import Run
from selfplay.search.evaluators import PlayoutEvaluator
from selfplay.search.settings import InteriorRule, SearchSettings
from tests import small_games


def self_play(positions, **changes):
    engine, rng = small_games.game(small_games.NIM).batched, np.random.default_rng(0)
    settings = SelfPlaySettings(**{"temperature_plies": 1, "random_moves": 0, "outcome_weight": 1} | changes)
    search = SearchSettings(200, interior=InteriorRule.UCB1, leaves=4)
    return engine, SearchedGames(
        ParallelGames(engine, 16, rng), PlayoutEvaluator(engine, rng), search, settings, rng
    ).play(positions)


def test_each_position_knows_the_state_that_its_game_ended_in():
    engine, episodes = self_play(300, random_moves=0.3)
    final = engine.expand(States(episodes.positions.endings))
    assert final.terminal.all()
    assert len(np.unique(final.goals, axis=0)) == 2
    assert np.array_equal(final.goals, episodes.results.goals[episodes.games])


@pytest.mark.parametrize("name", ["dots_and_boxes:rows=3,columns=3", "go3d:size=2"])
def test_games_end_early_and_steadily_though_many_are_played_at_once(name):
    engine, rng = ggp.load(name).batched, np.random.default_rng(0)
    settings = SelfPlaySettings(
        temperature_plies=1, random_moves=0.2, outcome_weight=1, parallel_games=100, positions=800, resign=0.05
    )
    ramp, search = (
        Ramp.fitting(settings, 1, SimpleNamespace(length=24, decisions=24)),
        SearchSettings(4, interior=InteriorRule.UCB1),
    )
    games = SearchedGames(
        ParallelGames(engine, ramp.first, rng), PlayoutEvaluator(engine, rng), search, settings, rng, ramp
    )
    rounds = [games.play(400) for _ in range(12)]
    assert all(len(episodes.results) for episodes in rounds)
    assert len(games.parallel.states) == 100
    for episodes in rounds:
        assert (np.bincount(episodes.games, minlength=len(episodes.results)) <= episodes.results.lengths).all()


def test_quick_searches_are_not_learned_from():
    full, mixed = (self_play(600, quick_share=share)[1] for share in (0, 0.6))
    assert len(mixed.positions) / len(mixed.results) < 0.6 * len(full.positions) / len(full.results)


def test_a_resigned_game_ends_early_with_the_result_that_best_play_gives():
    engine, episodes = self_play(600, resign=0.05)
    resigned = ~engine.expand(States(episodes.positions.endings)).terminal
    assert resigned.mean() > 0.1
    assert episodes.results.decided.all()
    game = small_games.game(small_games.NIM)
    for position in np.flatnonzero(resigned)[:20]:
        ending = ggp.State(game, States(episodes.positions.endings[[position]]))
        assert small_games.best_goals(ending) == tuple(episodes.results.goals[episodes.games[position]])


@pytest.mark.parametrize(("comebacks", "share"), [(0, 1 - PLAYED_OUT), (1, 1 - PLAYED_OUT), (2, 0)])
def test_nobody_resigns_until_that_has_proved_safe(comebacks, share):
    resignation, everywhere = Resignation(0.1, np.random.default_rng(0)), np.ones(1000, bool)

    def resigning():
        verdicts = [resignation.losers(np.tile([0.97, 0.03], (1000, 1)), everywhere) for _ in range(PATIENCE + 2)]
        assert (np.delete(verdicts, PATIENCE - 1, axis=0) == NOBODY).all()
        return (verdicts[PATIENCE - 1] == 1).mean()

    assert resigning() == 0
    goals = np.array([[50, 50]] * comebacks + [[100, 0]] * (1000 - comebacks))
    resignation.note_endings(np.arange(1000), goals, resigned=np.arange(1000) >= FEWEST_CHECKED)
    assert resigning() == pytest.approx(share, abs=0.04)


def test_a_growing_net_learns_the_final_board(workspace):
    Path("game.gdl").write_text(small_games.TIC_TAC_TOE)
    method = {"positions": 1200, "simulations": 8, "ownership_weight": 1, "batch_size": 32}
    method["growth"] = [{"generation": 2, "blocks": 2, "channels": 24}]
    settings = {"alphazero": method, "net": {"blocks": 1, "channels": 16}, "evaluation.games": 0}
    reports = ggp.train("game.gdl", generations=3, workers=1, seed=0, settings=settings).generations
    assert reports[-1].losses["ownership"] < reports[0].losses["ownership"]
    game, model = ggp.load("game.gdl"), Model.from_snapshot(Run(Path("runs/game")).checkpoint(3).snapshot)
    assert (model.architecture.blocks, model.architecture.channels) == (2, 24)
    # A mark stays where it is, so the net should expect it there at the end.
    state, encoder = game.initial.play("(mark 1 2)").play("(mark 3 3)"), Encoder(model.encoding, game.batched)
    inputs = torch.from_numpy(encoder.inputs(state._batch, np.zeros((1, 2), np.float32), np.zeros(1, np.int64)))
    expected = model.net.with_ownership(inputs)[1][0].sigmoid().view(9, -1)
    marks = inputs[0, : model.encoding.board_inputs].view(9, -1) > 0
    marks[:, ["blank" in plane for plane in model.encoding.input_planes]] = False
    assert marks.sum() == 2
    assert expected[marks].min() > 0.7
