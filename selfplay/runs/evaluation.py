"""Playing each new generation against the one before, a fixed opponent, `uct` and, with a gate, the best so far."""

import contextlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engines.budget import UNLIMITED, StoppedError
from nets.checkpoint import Snapshot
from selfplay.arena.duel import Duel, duel
from selfplay.config.resolving import size_of
from selfplay.config.section import settled
from selfplay.hidden.tree import GameTree, UnsolvableError
from selfplay.methods.base import Task
from selfplay.players.recipes import PlayerRecipe, usual_opening
from selfplay.players.searching import trained_player, uct_player
from selfplay.players.session import Session, ViewPlayer
from selfplay.players.specs import PlayerSpec
from selfplay.runs.ladder import next_rung
from selfplay.runs.reports import MatchScore

LONG_MATCH = 5  # times the usual number of games
LONG_MATCH_SIMULATIONS = 16
LADDER_SHARE = 1 / 30  # of the time of self-play


@dataclass
class MatchScores:
    against_previous: MatchScore | None = None
    against_opponent: MatchScore | None = None
    against_uct: MatchScore | None = None
    against_best: MatchScore | None = None
    best: int | None = None
    exploitability: float | None = None


class GenerationMatches:
    def __init__(
        self, task: Task, opponent: PlayerRecipe, newest: Snapshot, best: tuple[int, Snapshot], rung: MatchScore | None
    ) -> None:
        """`rung` is the last result on the ladder."""
        self.best_generation, self.best = best
        self._against_uct = rung
        self._task, self._settings = task, task.config.evaluation
        self._spec = PlayerSpec.parse(f"latest:sims={self._settings.simulations}")
        self._previous, self._opponent_name = newest, opponent.name
        self._opening_plies = usual_opening([opponent])
        self._opponent = opponent.open(task.rules, task.engine, task.rng.spawn(1)[0], task.config.device)

    def play(self, generation: int, snapshot: Snapshot, evaluations: int) -> MatchScores:
        """`evaluations` is what a whole generation's self-play takes. A match that is broken off has no score."""
        scores = MatchScores()
        with contextlib.suppress(StoppedError):
            if self._tree:
                scores.exploitability = _exploitability(self._tree, self._player(snapshot))
            if self._settings.games:
                self._play(generation, snapshot, evaluations, scores)
        scores.best = None if self._settings.gate is None else self.best_generation
        return scores

    @cached_property
    def _tree(self) -> GameTree | None:
        with contextlib.suppress(UnsolvableError):
            return GameTree(self._task.engine) if self._task.engine.hidden else None
        return None

    def _play(self, generation: int, snapshot: Snapshot, evaluations: int, scores: MatchScores) -> None:
        task = self._task
        player, previous, self._previous = self._player(snapshot), self._player(self._previous), snapshot

        def score(name: str, opponent: Session, opening_plies: int | None = None, games: int = 0) -> MatchScore:
            result = self._duel(player, opponent, games or self._settings.games, opening_plies)
            figures = result.points, result.goals, result.opposing_goals
            return MatchScore(name, *(float(figure.mean()) for figure in figures))

        scores.against_previous = score(f"gen{generation - 1}", previous)
        scores.against_opponent = score(self._opponent_name, self._opponent, self._opening_plies)
        if task.model and not task.engine.hidden:
            seconds = LADDER_SHARE * evaluations * size_of(task.model).seconds / settled(task.config.workers)
            rung = next_rung(self._against_uct, task.survey, seconds, self._settings.games)
            uct = uct_player(task.engine, PlayerSpec.parse(rung.name), task.rng)
            scores.against_uct = self._against_uct = score(rung.name, uct, games=rung.games)
        if self._settings.gate is not None:
            if self.best_generation == generation - 1:
                scores.against_best = scores.against_previous
            else:
                scores.against_best = score(f"gen{self.best_generation}", self._player(self.best))
            if scores.against_best.score >= self._settings.gate:
                self.best_generation, self.best = generation, snapshot

    def score_against(self, earlier: Snapshot) -> float:
        """Of the generation last played, in a longer match. Both search, as values go on improving after policies."""
        spec = PlayerSpec.parse(f"latest:sims={max(LONG_MATCH_SIMULATIONS, self._settings.simulations)}")
        players = self._player(self._previous, spec), self._player(earlier, spec)
        return float(self._duel(*players, LONG_MATCH * self._settings.games).points.mean())

    def _duel(self, one: Session, other: Session, games: int, opening_plies: int | None = None) -> Duel:
        task = self._task
        return duel(task.engine, one, other, games, task.rng, opening_plies, task.config.longest_game)

    def _player(self, snapshot: Snapshot, spec: PlayerSpec | None = None) -> Session:
        task = self._task
        return trained_player(task.engine, snapshot, spec or self._spec, task.config.device, task.net_builder, task.rng)


def _exploitability(tree: GameTree, player: Session) -> float:
    assert isinstance(player, ViewPlayer)
    opinions = (player.opinions(own.views, UNLIMITED) if own.views else [] for own in tree.players)
    return tree.exploitability([np.concatenate([[1], *(opinion.policy for opinion in own)]) for own in opinions])
