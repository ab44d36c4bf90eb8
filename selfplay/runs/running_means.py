"""Running figures, at a chosen interval of games."""

import numpy as np

from selfplay.arena.report import winners
from selfplay.experience.episodes import Results
from selfplay.runs.reports import LogEntry


class RunningMeans:
    """Of the learner's seat; in self-play, of the first player."""

    def __init__(self, interval: int | None, games_before: int, players: list[int]) -> None:
        self._interval, self._games, self._players = interval, games_before, players
        self._pending = np.zeros((0, 3))

    def add(self, results: Results) -> list[LogEntry]:
        if self._interval is None:
            return []
        own = np.arange(len(results)), np.searchsorted(self._players, results.seats)
        rewards, leads = results.rewards[:, self._players], results.leads[:, self._players]
        figures = np.column_stack([rewards[own], leads[own], winners(results.goals[:, self._players])[own]])
        self._pending, entries = np.concatenate([self._pending, figures]), []
        while len(self._pending) >= (due := self._interval - self._games % self._interval):
            self._games += due
            entries.append(LogEntry(self._games, *self._pending[:due].mean(axis=0).tolist()))
            self._pending = self._pending[due:]
        return entries
