"""Playing each new generation against the one before, a fixed opponent and, with a gate, the best so far."""

from typing import NamedTuple

from nets.checkpoint import Snapshot
from selfplay.arena.duel import duel
from selfplay.methods.base import Task
from selfplay.players.recipes import PlayerRecipe, usual_opening
from selfplay.players.searching import trained_player
from selfplay.players.session import Session
from selfplay.players.specs import PlayerSpec
from selfplay.runs.reports import MatchScore

LONG_MATCH = 5  # times the usual number of games


class MatchScores(NamedTuple):
    against_previous: MatchScore | None = None
    against_opponent: MatchScore | None = None
    against_best: MatchScore | None = None
    best: int | None = None


class GenerationMatches:
    def __init__(self, task: Task, opponent: PlayerRecipe, newest: Snapshot, best: tuple[int, Snapshot]) -> None:
        self.best_generation, self.best = best
        self._task, self._settings = task, task.config.evaluation
        self._spec = PlayerSpec.parse(f"latest:sims={self._settings.simulations}")
        self._previous, self._opponent_name = newest, opponent.name
        self._opening_plies = usual_opening([opponent])
        self._opponent = opponent.open(task.rules, task.engine, task.rng.spawn(1)[0], task.config.device)

    def play(self, generation: int, snapshot: Snapshot) -> MatchScores:
        if not self._settings.games:
            return MatchScores()
        player, previous, self._previous = self._player(snapshot), self._player(self._previous), snapshot

        def score(name: str, opponent: Session, opening_plies: int | None = None) -> MatchScore:
            result = duel(self._task.engine, player, opponent, self._settings.games, self._task.rng, opening_plies)
            return MatchScore(name, *(float(figure.mean()) for figure in (result.points, *result)))

        against_previous = score(f"gen{generation - 1}", previous)
        against_opponent = score(self._opponent_name, self._opponent, self._opening_plies)
        if self._settings.gate is None:
            return MatchScores(against_previous, against_opponent)
        against_best = against_previous
        if self.best_generation != generation - 1:
            against_best = score(f"gen{self.best_generation}", self._player(self.best))
        if against_best.score >= self._settings.gate:
            self.best_generation, self.best = generation, snapshot
        return MatchScores(against_previous, against_opponent, against_best, self.best_generation)

    def score_against(self, earlier: Snapshot) -> float:
        """Of the generation last played, in a longer match."""
        players = self._player(self._previous), self._player(earlier)
        return float(duel(self._task.engine, *players, LONG_MATCH * self._settings.games, self._task.rng).points.mean())

    def _player(self, snapshot: Snapshot) -> Session:
        task = self._task
        return trained_player(task.engine, snapshot, self._spec, task.config.device, task.net_builder, task.rng)
