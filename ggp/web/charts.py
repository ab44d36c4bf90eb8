"""The curves of `ggp report`, as figures for the page to draw."""

import contextlib
import functools
import math
from collections import defaultdict
from pathlib import Path
from typing import Any

from engines.storage import StorageError
from ggp.reporting.curves import Curve, curves_of
from ggp.reporting.plots import PANELS
from ggp.web.catalogue import Catalogue
from selfplay.runs.finding import time_finished
from selfplay.runs.folder import Run

_PANELS = {"Exploitability, goal points": lambda report: {"lower is better": report.exploitability}, **PANELS}


def runs_described(catalogue: Catalogue) -> list[dict[str, Any]]:
    """The last trained first. The runs of a game are read together, as they share their ratings."""
    runs, described = catalogue.runs(), {}
    by_game = defaultdict(list)
    for name, run in runs.items():
        by_game[run.header["game"]["identity"]].append(name)
    for names in by_game.values():
        with contextlib.suppress(StorageError, OSError):  # one game's damaged files need not hide the others
            curves = _curves(tuple((runs[name].folder, _version(runs[name])) for name in names))
            for name, curve in zip(names, curves, strict=True):
                game = catalogue.game_of(name, runs[name])
                described[name] = {"id": name, "game": game, **_summary(runs[name], curve)}
    return [described[name] for name in runs if name in described]


@functools.lru_cache(32)
def _curves(versions: tuple[tuple[Path, object], ...]) -> list[Curve]:
    return curves_of([Run(folder) for folder, _ in versions])


def _version(run: Run) -> object:
    """Changes with a new generation, and with new ratings, which are moved into the folder."""
    return time_finished(run), run.folder.stat().st_mtime_ns


def _summary(run: Run, curve: Curve) -> dict[str, Any]:
    last = curve.points[-1]
    return {
        "label": run.header["game"]["label"],
        "options": run.header["game"]["options"],
        "generation": last.generation,
        "minutes": last.seconds / 60,
        "games": last.games,
        "training": run.training,
        "panels": _panels(curve),
    }


def _panels(curve: Curve) -> dict[str, dict[str, list[list[float]]]]:
    """By panel and line: points of minutes, value and generation, and for a rating its interval."""
    panels: dict[str, dict[str, list[list[float]]]] = {title: defaultdict(list) for title in ("Elo", *_PANELS)}
    rated = any(point.rating for point in curve.points)
    for point in curve.points:
        minutes, rating = point.seconds / 60, point.rating
        if rating:
            panels["Elo"]["rated, with random at 0"].append(
                [minutes, rating.elo, point.generation, rating.low, rating.high]
            )
        elif not rated and point.chained_elo is not None:
            panels["Elo"]["estimated, over gen0"].append([minutes, point.chained_elo, point.generation])
        for title, figures in _PANELS.items():
            for line, value in figures(point.report).items() if point.report else ():
                if value is not None and math.isfinite(value):
                    panels[title][line].append([minutes, value, point.generation])
    return panels
