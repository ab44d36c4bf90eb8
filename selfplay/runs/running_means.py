"""Running figures, at a chosen interval of games."""

import numpy as np

from selfplay.arena.report import winners
from selfplay.experience.episodes import Results
from selfplay.runs.reports import LogEntry


class RunningMeans:
    """Of the learner's seat; in self-play, of the first role."""

    def __init__(self, interval: int | None, games_before: int) -> None:
        self._interval, self._games = interval, games_before
        self._pending = np.zeros((0, 3))

    def add(self, results: Results) -> list[LogEntry]:
        if self._interval is None:
            return []
        own = np.arange(len(results)), np.maximum(results.seats, 0)
        figures = np.column_stack([results.rewards[own], results.leads[own], winners(results.goals)[own]])
        self._pending, entries = np.concatenate([self._pending, figures]), []
        while len(self._pending) >= (due := self._interval - self._games % self._interval):
            self._games += due
            entries.append(LogEntry(self._games, *self._pending[:due].mean(axis=0).tolist()))
            self._pending = self._pending[due:]
        return entries
