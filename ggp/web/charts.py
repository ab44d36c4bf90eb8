"""The curves of `ggp report`, as figures for the page to draw."""

import math
import time
from collections import defaultdict
from typing import Any

from ggp.reporting.curves import Curve, curves_of
from ggp.reporting.plots import PANELS
from ggp.web.catalogue import Catalogue
from selfplay.runs.finding import _finished

# A run counts as training until its next generation is this many times later than its last one took.
PATIENCE = 3


def runs_described(catalogue: Catalogue) -> list[dict[str, Any]]:
    runs, described = catalogue.runs(), []
    for (name, run), curve in zip(runs.items(), curves_of(list(runs.values())), strict=True):
        last, idle = curve.points[-1], time.time() - _finished(run)
        described.append(
            {
                "id": name,
                "label": run.header["game"]["label"],
                "game": catalogue.game_of(run),
                "options": run.header["game"]["options"],
                "generation": last.generation,
                "minutes": last.seconds / 60,
                "games": last.games,
                "training": idle < max(30.0, PATIENCE * last.report.seconds if last.report else 0),
                "panels": _panels(curve),
            }
        )
    return described


def _panels(curve: Curve) -> dict[str, dict[str, list[list[float]]]]:
    """By panel and line: points of minutes, value and generation, and for a rating its interval."""
    panels: dict[str, dict[str, list[list[float]]]] = {title: defaultdict(list) for title in ("Elo", *PANELS)}
    rated = any(point.rating for point in curve.points)
    for point in curve.points:
        minutes, rating = point.seconds / 60, point.rating
        if rating:
            panels["Elo"]["rated, with random at 0"].append(
                [minutes, rating.elo, point.generation, rating.low, rating.high]
            )
        elif not rated and point.chained_elo is not None:
            panels["Elo"]["estimated, over gen0"].append([minutes, point.chained_elo, point.generation])
        for title, figures in PANELS.items():
            for line, value in figures(point.report).items() if point.report else ():
                if value is not None and math.isfinite(value):
                    panels[title][line].append([minutes, value, point.generation])
    return panels
