"""Self-play: many games side by side, each move chosen by a search."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from engines.circuit.engine import CompiledEngine
from engines.circuit.machine import Machine
from engines.interface import PLY_CAP
from nets.checkpoint import Snapshot
from nets.inference.device import choose_device
from nets.inference.evaluator import NetEvaluator
from nets.models.model import Model
from selfplay.config.schema import AlphaZeroSettings, settled
from selfplay.experience.episodes import Episodes
from selfplay.experience.journal import Journal
from selfplay.search.analysis import Analysis
from selfplay.search.search import Search, SearchSettings


@dataclass(frozen=True)
class SelfPlayJob:
    machine: Machine
    settings: AlphaZeroSettings
    device: str
    precision: str

    def actor(self, rng: np.random.Generator) -> "SelfPlayActor":
        return SelfPlayActor(self, rng)


class SelfPlayActor:
    def __init__(self, job: SelfPlayJob, rng: np.random.Generator) -> None:
        self._job, self._settings, self._rng = job, job.settings, rng
        self._engine = CompiledEngine(job.machine)
        games = settled(job.settings.parallel_games)
        self._states = self._engine.initial(games)
        self._expansion = self._engine.expand(self._states)
        self._journal = Journal(games, settled(job.settings.outcome_weight))
        self._owed = 0  # positions; a ply of every game may overshoot one quota, and counts towards the next
        self._model: Model | None = None

    def collect(self, snapshot: Snapshot, quota: int) -> Episodes:
        self._adopt(snapshot)
        self._owed += quota
        before = self._search.evaluations
        while self._owed > 0:
            self._play_ply()
        return self._journal.finished(self._states, len(self._engine.roles), self._search.evaluations - before)

    def _adopt(self, snapshot: Snapshot) -> None:
        if self._model is not None:
            self._model.load_weights(snapshot)
            return
        self._model = Model.from_snapshot(snapshot)
        dtype = torch.bfloat16 if self._job.precision == "bf16" else torch.float32
        evaluator = NetEvaluator(self._model, self._engine, choose_device(self._job.device), self._rng, dtype)
        self._search = Search(self._engine, evaluator, search_settings(self._settings), self._rng)

    def _play_ply(self) -> None:
        analysis = self._search.run(self._states, self._expansion)
        moves, strayed = self._choose(analysis)
        self._owed -= self._journal.note(self._states, analysis, strayed)
        self._states = self._engine.advance(self._states, moves)
        self._expansion = self._engine.expand(self._states)
        ended = self._expansion.over | (self._journal.plies >= PLY_CAP)
        if ended.any():
            self._journal.end(ended, self._expansion[ended])
            self._states[ended] = self._engine.initial(int(ended.sum()))
            self._expansion = self._engine.expand(self._states)
        self._search.reuse(moves, ~ended)

    def _choose(self, analysis: Analysis) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
        """The joint moves, and which of them chance put in place of the search's."""
        early = self._journal.plies < settled(self._settings.temperature_plies)
        moves = analysis.draw(np.where(analysis.simultaneous, 1.0, early * self._settings.temperature), self._rng)
        at_random = self._rng.random((len(moves), 1)) < settled(self._settings.random_moves)
        played = np.where(at_random, self._expansion.random_moves(self._rng), moves)
        return played, (played != moves).any(axis=1)


def search_settings(settings: AlphaZeroSettings) -> SearchSettings:
    return SearchSettings(
        simulations=settled(settings.simulations),
        rule=settings.search,
        exploration=settings.exploration,
        leaves=settled(settings.leaves),
        considered=settled(settings.considered),
        dirichlet_alpha=settled(settings.dirichlet_alpha),
        dirichlet_weight=settings.dirichlet_weight,
    )
