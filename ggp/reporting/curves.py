"""A run's history, generation by generation."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gdl.paths import printable
from selfplay.arena.elo import ELO_PER_LOGIT, Rating
from selfplay.runs.folder import Run
from selfplay.runs.groups import Group, across_seeds
from selfplay.runs.ratings import TournamentResults
from selfplay.runs.reports import GenerationReport

COLUMNS = (
    "run,generation,seconds,games,evaluations,elo,elo_low,elo_high,chained_elo,opponent,score,"
    "seeds,score_low,score_high"
)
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


class Estimate(NamedTuple):
    seconds: float
    value: float
    low: float | None = None  # of the 95% interval across seeds
    high: float | None = None


@dataclass(frozen=True)
class GroupCurve:
    """Of one run, or of several seeds."""

    name: str
    seeds: list[Curve]

    @property
    def rated(self) -> bool:
        return all(any(point.rating for point in curve.points) for curve in self.seeds)

    def line(self, figure: Callable[[Point], float | None]) -> dict[int, Estimate]:
        """By generation, over those that every seed has reached. Where only some have the figure, such as a rating,
        it is interpolated for the others."""
        known = [{p.generation: (p.seconds, x) for p in c.points if (x := figure(p)) is not None} for c in self.seeds]
        if len(known) == 1 or not all(known):
            return {generation: Estimate(*pair) for generation, pair in known[0].items() if len(known) == 1}
        first, last = max(map(min, known)), min(map(max, known))
        shared = sorted({generation for own in known for generation in own if first <= generation <= last})
        seconds, values = (
            [np.interp(shared, [*own], [pair[n] for pair in own.values()]) for own in known] for n in (0, 1)
        )
        columns = zip(shared, np.mean(seconds, axis=0).tolist(), np.transpose(values).tolist(), strict=True)
        return {generation: Estimate(time, *across_seeds(figures)) for generation, time, figures in columns}


def curves_of(runs: Sequence[Run]) -> list[Curve]:
    return [_curve(run, [other for other in runs if _identity(other) == _identity(run)]) for run in runs]


def grouped_curves(groups: Sequence[Group]) -> list[GroupCurve]:
    curves = iter(curves_of([run for group in groups for run in group.runs]))
    return [GroupCurve(printable(group.folder), [next(curves) for _ in group.runs]) for group in groups]


def as_csv(groups: Sequence[GroupCurve]) -> str:
    """The rows of a group's seeds are followed by those of their means."""
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS.split(","), lineterminator="\n")
    writer.writeheader()
    for group in groups:
        rows = [_row(curve.name, point) for curve in group.seeds for point in curve.points]
        for row in rows + (_mean_rows(group) if len(group.seeds) > 1 else []):
            writer.writerow({column: _cell(column, value) for column, value in row.items() if value is not None})
    return text.getvalue()


def _row(name: str, point: Point) -> dict[str, Any]:
    rating, fixed = point.rating, point.report.against_opponent if point.report else None
    return (
        {"run": name, **{key: value for key, value in vars(point).items() if key not in ("rating", "report")}}
        | ({"elo": rating.elo, "elo_low": rating.low, "elo_high": rating.high} if rating else {})
        | ({"opponent": fixed.opponent, "score": fixed.score} if fixed else {})
    )


def _mean_rows(group: GroupCurve) -> list[dict[str, Any]]:
    opponents = {point.generation: _row("", point).get("opponent") for point in group.seeds[0].points}
    rows: dict[int, dict[str, Any]] = {}
    for column in "seconds", "games", "evaluations", "elo", "chained_elo", "score":
        for generation, estimate in group.line(lambda point: _row("", point).get(column)).items():  # noqa: B023
            about = {"run": group.name, "generation": generation, "opponent": opponents.get(generation)}
            row = rows.setdefault(generation, about | {"seeds": len(group.seeds)})
            row[column] = estimate.value
            if column in ("elo", "score"):
                row |= {f"{column}_low": estimate.low, f"{column}_high": estimate.high}
    return list(rows.values())


def _cell(column: str, value: str | float) -> str | float:
    if isinstance(value, str):
        return _as_text(value)
    return round(value, 4 if column.startswith("score") else 1 if column == "seconds" else None)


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
