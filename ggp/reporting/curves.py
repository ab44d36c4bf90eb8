"""A run's history, generation by generation."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gdl.paths import printable
from selfplay.arena.elo import ELO_PER_LOGIT, Rating
from selfplay.runs.folder import Run
from selfplay.runs.ratings import TournamentResults
from selfplay.runs.reports import GenerationReport

COLUMNS = "run,generation,seconds,games,evaluations,elo,elo_low,elo_high,chained_elo,opponent,score"
SUREST_SCORE = 0.99  # a clean sweep of the generation before counts as this


@dataclass(frozen=True)
class Point:
    """The totals are those of training up to and including this generation."""

    generation: int
    seconds: float
    games: int
    evaluations: int
    rating: Rating | None  # from `ggp rate`
    chained_elo: float | None  # over gen0: the sum of each generation's lead over the one before
    report: GenerationReport | None  # None for gen0


@dataclass(frozen=True)
class Curve:
    name: str
    points: list[Point]


def curves_of(runs: Sequence[Run]) -> list[Curve]:
    return [_curve(run, [other for other in runs if _identity(other) == _identity(run)]) for run in runs]


def as_csv(curves: Sequence[Curve]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(COLUMNS.split(","))
    for curve in curves:
        for point in curve.points:
            rating, fixed = point.rating, point.report.against_opponent if point.report else None
            elos = [*((rating.elo, rating.low, rating.high) if rating else [None] * 3), point.chained_elo]
            totals = [_as_text(curve.name), point.generation, round(point.seconds, 1), point.games, point.evaluations]
            standing = [_as_text(fixed.opponent), round(fixed.score, 4)] if fixed else [None, None]
            writer.writerow([*totals, *(None if elo is None else round(elo) for elo in elos), *standing])
    return text.getvalue()


def _as_text(path: str) -> str:
    """A spreadsheet would run a cell that starts like a formula. With `./` before it, it is still the same path."""
    return f"./{path}" if path.lstrip().startswith(("=", "+", "-", "@")) else path


def _identity(run: Run) -> str:
    return str(run.header["game"]["identity"])


def _curve(run: Run, of_this_game: Sequence[Run]) -> Curve:
    ratings = TournamentResults.of(of_this_game).of_generations(run)
    points = [Point(0, 0.0, 0, 0, ratings.get(0), 0.0, None)]
    for report in run.reports(max(run.generations(), default=0)):
        last, chained = points[-1], None
        if last.chained_elo is not None and report.against_previous:
            score = np.clip(report.against_previous.score, 1 - SUREST_SCORE, SUREST_SCORE)
            chained = last.chained_elo + ELO_PER_LOGIT * float(np.log(score / (1 - score)))
        totals = last.seconds + report.seconds, last.games + report.games, last.evaluations + report.evaluations
        points.append(Point(report.generation, *totals, ratings.get(report.generation), chained, report))
    return Curve(printable(run.folder), points)
