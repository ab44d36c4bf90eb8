"""What a match shows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from selfplay.arena.series import PlayedGames
from selfplay.tables import Row, Tabular

Z_95 = 1.959964


class SeatRecord(TypedDict):
    """How each player fared in one role."""

    games: list[int]
    wins: list[int]
    goals: list[float | None]  # means; None for a player who never had this role


class Faults(TypedDict):
    """How often a player at an address gave no legal move in time, so that a random one was played for it."""

    illegal: int
    late: int
    unreachable: int


@dataclass(frozen=True)
class MatchReport(Tabular):
    """Lists are by player. `score`, `interval` and `elo` are the first player's, and None unless there are two."""

    game: str
    run: str | None  # where bare generations were found
    players: list[str]
    games: int
    wins: list[int]
    draws: int  # games in which several roles share the highest goal
    goals: list[float]  # means
    distinct_games: int
    undecided: int  # games that the rules gave no result
    opening_plies: int
    by_role: dict[str, SeatRecord]
    score: float | None  # from 0 to 1, a draw counting half
    interval: tuple[float, float] | None  # 95%, with each opening's pair of games as one sample
    elo: float | None
    faults: dict[str, Faults] = field(default_factory=dict)  # by address
    goal_intervals: list[tuple[float, float]] = field(default_factory=list)  # 95%, of the mean goals
    chance: bool = False

    def _rows(self) -> list[Row]:
        return [
            {"player": player, "games": self.games, "wins": self.wins[number], "draws": self.draws}
            | {"goal": self.goals[number], "goal_low": low, "goal_high": high}
            | {"wins_as": {role: seat["wins"][number] for role, seat in self.by_role.items()}}
            for number, (player, (low, high)) in enumerate(zip(self.players, self.goal_intervals, strict=True))
        ]

    def _caption(self) -> str:
        if self.score is None or self.interval is None:
            return self.game
        low, high = self.interval
        return f"{self.game}: {self.players[0]} scores {self.score:.1%} (95% interval {low:.1%} to {high:.1%})"


def winners(goals: NDArray[np.int32]) -> NDArray[np.bool_]:
    """[games, roles]: a role wins with the highest goal, unshared; the one role of a puzzle, with 100."""
    top = goals == (goals.max(axis=1, keepdims=True) if goals.shape[1] > 1 else 100)
    return np.asarray(top & (top.sum(axis=1, keepdims=True) == 1))


def drawn(goals: NDArray[np.int32]) -> NDArray[np.bool_]:
    """[games]: several roles share the highest goal."""
    return np.asarray((goals == goals.max(axis=1, keepdims=True)).sum(axis=1) > 1)


def points(goals: NDArray[np.int32]) -> NDArray[np.float64]:
    """[games, roles]: 1 for a win, a half for sharing the highest goal; in a puzzle, the goal as a share of 100."""
    if goals.shape[1] == 1:
        return goals / 100
    return (goals == goals.max(axis=1, keepdims=True)) * np.where(drawn(goals), 0.5, 1.0)[:, None]


def report_match(
    played: PlayedGames, game: str, roles: Sequence[str], players: Sequence[str], run: str | None = None
) -> MatchReport:
    seats = played.seating[:, played.players].argsort(axis=1)  # [games, players]
    goals, roles = played.goals_by_player, [roles[player] for player in played.players]
    won = winners(goals)
    score = interval = elo = None
    if len(roles) == 2:
        earned = points(goals)[:, 0]
        score, interval, elo = float(earned.mean()), score_interval(earned, 2, played.evidence), elo_difference(earned)
    return MatchReport(
        game=game,
        run=run,
        players=list(players),
        games=len(goals),
        wins=won.sum(axis=0).tolist(),
        draws=int(drawn(goals).sum()),
        goals=goals.mean(axis=0).tolist(),
        distinct_games=played.distinct,
        undecided=int((~played.decided).sum()),
        opening_plies=played.opening_plies,
        by_role={role: _seat_record(seats == seat, won, goals) for seat, role in enumerate(roles)},
        score=score,
        interval=interval,
        elo=elo,
        goal_intervals=[_goal_interval(own, len(roles), played.evidence) for own in goals.T],
        chance=len(roles) < played.seating.shape[1],
    )


def _goal_interval(goals: NDArray[np.int32], group: int, evidence: int) -> tuple[float, float]:
    low, high = score_interval(goals / 100, group, evidence)
    return 100 * low, 100 * high


def _seat_record(seated: NDArray[np.bool_], won: NDArray[np.bool_], goals: NDArray[np.int32]) -> SeatRecord:
    means = [float(own[taken].mean()) if taken.any() else None for own, taken in zip(goals.T, seated.T, strict=True)]
    return SeatRecord(games=seated.sum(axis=0).tolist(), wins=(won & seated).sum(axis=0).tolist(), goals=means)


def score_interval(points: NDArray[np.floating], group: int = 1, distinct: int | None = None) -> tuple[float, float]:
    """A 95% interval for the mean of points from 0 to 1, of which each `group` in a row are one sample.

    As in Agresti and Coull's interval, about two samples of 0 and two of 1 are added, so a clean sweep has a width.
    If only so many games are `distinct`, they are all the evidence that there is.
    """
    groups = np.arange(len(points)) // group
    samples = np.append(np.bincount(groups, points) / np.bincount(groups), [0, 1])
    weights = np.append(np.bincount(groups) / group * (distinct or len(points)) / len(points), [Z_95**2 / 2] * 2)
    centre = np.average(samples, weights=weights)
    reach = Z_95 * math.sqrt(np.average((samples - centre) ** 2, weights=weights) / weights.sum())
    return max(0.0, float(centre - reach)), min(1.0, float(centre + reach))


def elo_difference(points: NDArray[np.floating]) -> float:
    """Finite even after a clean sweep, which counts as a quarter of a point dropped."""
    total = float(np.clip(points.sum(), 0.25, len(points) - 0.25))
    return 400 * math.log10(total / (len(points) - total))
