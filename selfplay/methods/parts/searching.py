"""Self-play: many games side by side, each move chosen by a search."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from selfplay.config.methods import SelfPlaySettings
from selfplay.config.section import settled
from selfplay.experience.episodes import Episodes, Positions
from selfplay.experience.returns import lambda_returns
from selfplay.experience.tables import Tables
from selfplay.methods.base import Task
from selfplay.methods.parts.imitation import sizes
from selfplay.methods.parts.models import FirstNet
from selfplay.search.analysis import Analysis
from selfplay.search.search import Search, SearchSettings

Settings = TypeVar("Settings", bound=SelfPlaySettings)


def with_defaults(settings: Settings, task: Task, first: FirstNet, other_evaluations: float = 0) -> Settings:
    """Worked out from the game's size, branching and length."""
    survey, board = task.survey, bool(first.model.encoding.shape)
    # Visit counts, which PUCT and simultaneous moves learn from, say little until there are many.
    by_visits = settings.search == "puct" or survey.simultaneous
    simulations = settings.simulations or (48 if by_visits else 16 if board else 32)
    amounts = sizes(settings, task, first, simulations + other_evaluations, fewest=2000)
    # More games fill the net's batches, but each then takes longer to end, and to be learned from.
    games = np.clip(amounts["positions"] / settings.updates / survey.decisions, 12, 64 if board else 256)
    return settings.filled(
        simulations=simulations,
        considered=int(np.clip(simulations // 2, 2, 32)),
        leaves=int(np.clip(simulations // (8 if by_visits else 2), 1, 16)),
        parallel_games=256 if first.config.device != "cpu" else int(games),
        dirichlet_alpha=round(min(1.0, 10 / survey.branching), 3),
        temperature_plies=max(1, round(survey.length / 6)),
        random_moves=round(min(0.1, 1 / survey.decisions), 4),
        outcome_weight=round(max(0.5, 1 - 4 / survey.decisions), 3),
        **amounts,
    )


def describe_search(settings: SelfPlaySettings) -> str:
    width = f", width {settings.width:g}" if settings.width else ""
    return (
        f"{settings.search}, {settings.simulations} simulations{width}, {settings.positions:,} positions a generation"
    )


def search_settings(settings: SelfPlaySettings) -> SearchSettings:
    return SearchSettings(
        simulations=settled(settings.simulations),
        rule=settings.search,
        exploration=settings.exploration,
        leaves=settled(settings.leaves),
        considered=settled(settings.considered),
        dirichlet_alpha=settled(settings.dirichlet_alpha),
        dirichlet_weight=settings.dirichlet_weight,
        width=settings.width,
        proofs=settings.proofs,
    )


class SearchedGames:
    def __init__(self, tables: Tables, search: Search, settings: SelfPlaySettings, rng: np.random.Generator) -> None:
        self.tables = tables
        self._search, self._settings, self._rng = search, settings, rng
        self._owed = 0  # positions; a ply at every table may overshoot one quota, and counts towards the next

    def play(self, positions: int) -> Episodes:
        self._owed += positions
        while self._owed > 0:
            self._play_ply()
        episodes, strayed = self.tables.finished()
        noted, results, weight = episodes.positions, episodes.results, settled(self._settings.outcome_weight)
        values = lambda_returns(noted.values, episodes.games, strayed, (results.goals / 100).astype(np.float32), weight)
        leads = lambda_returns(noted.leads, episodes.games, np.zeros_like(strayed), results.leads, weight)
        return episodes.with_targets(values=values, gains=leads - noted.leads)

    def _play_ply(self) -> None:
        tables = self.tables
        states, expansion = tables.states, tables.expansion
        # An opponent's turns are searched and learned too: a net that only ever saw a losing side's turns would take
        # the mover to be lost, and its search would make nonsense of that.
        choosing = np.asarray((expansion.counts > 1).any(axis=1))
        analysis = self._search.run(states, expansion, wanted=choosing)
        moves, strayed = self._choose(analysis)
        kept = np.flatnonzero(choosing)
        tables.note(kept, Positions.of(states, expansion, analysis.policy, analysis.values).take(kept), strayed[kept])
        self._owed -= max(1, len(kept))
        self._search.reuse(moves, ~tables.play(moves))

    def _choose(self, analysis: Analysis) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
        """The joint moves, and which of them chance put in place of the search's."""
        early = self.tables.plies < settled(self._settings.temperature_plies)
        moves = analysis.draw(np.where(analysis.simultaneous, 1.0, early * self._settings.temperature), self._rng)
        at_random = self._rng.random((len(moves), 1)) < settled(self._settings.random_moves)
        played = np.where(at_random, analysis.expansion.random_moves(self._rng), moves)
        return played, np.asarray((played != moves).any(axis=1))
