"""The curves of several runs, overlaid in one picture."""

import io
import itertools
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ggp.reporting.curves import Estimate, GroupCurve, Point
from selfplay.runs.ladder import playouts_of
from selfplay.runs.reports import GenerationReport

FORMATS = ("png", "svg", "pdf")
LINE_STYLES = ("-", "--", ":", "-.", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 3)), (0, (1, 4)))

Figures = Callable[[GenerationReport], Mapping[str, float | None]]

# For each panel, the named figures that it takes from a report.
PANELS: dict[str, Figures] = {
    "Score against the fixed opponent, %": lambda r: (
        {r.against_opponent.opponent: 100 * r.against_opponent.score} if r.against_opponent else {}
    ),
    "Playouts of uct on the ladder": lambda r: {"": playouts_of(r.against_uct)} if r.against_uct else {},
    "Losses": lambda r: r.losses | {f"{name}, held out": loss for name, loss in r.held_out_losses.items()},
    "Wins by role, %": lambda r: {
        name: 100 * n / r.games for name, n in (r.wins | {"(draws)": r.draws}).items() if r.games
    },
    "Game length, plies": lambda r: {"": r.length},
    "Speed, evaluations/s a core": lambda r: {"": r.evaluations_per_second or None},
}


def draw(curves: Sequence[GroupCurve], file_format: str) -> bytes:
    """A colour stands for a run or a group of seeds, and a line style for a figure."""
    with matplotlib.rc_context({"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}):
        figure = Figure(figsize=(17, 8), layout="constrained")
        first, *others = figure.subplot_mosaic("aabc;defg").values()
        _draw_elo(first, curves)
        for axes, (title, figures) in zip(others, PANELS.items(), strict=True):
            _draw_panel(axes, title, curves, figures)
        for axes in figure.axes:
            axes.set_xlabel("minutes of training")
            axes.set_xlim(left=0)
            axes.grid(alpha=0.25)
        runs = [Line2D([], [], color=f"C{number}", linewidth=3) for number in range(len(curves))]
        names = [
            c.name + f" (mean of {len(c.seeds)} seeds, with its 95% interval)" * (len(c.seeds) > 1) for c in curves
        ]
        figure.legend(runs, names, loc="outside upper center", ncols=4, frameon=False)
        picture = io.BytesIO()
        figure.savefig(picture, format=file_format, dpi=100)
    return picture.getvalue()


def _draw_elo(axes: Axes, curves: Sequence[GroupCurve]) -> None:
    styles = {}
    for number, curve in enumerate(curves):
        if curve.rated:
            _draw_line(
                axes, curve.line(lambda point: point.rating.elo if point.rating else None), number, "-", marker="o"
            )
            styles["rated, with random at 0"] = "-"
        elif chained := curve.line(lambda point: point.chained_elo):
            _draw_line(axes, chained, number, "--")
            styles["not rated: each lead over the generation before, summed"] = "--"
        for point in curve.seeds[0].points if len(curve.seeds) == 1 else ():
            if point.rating:
                axes.vlines(point.seconds / 60, point.rating.low, point.rating.high, color=f"C{number}", alpha=0.4)
    axes.set_title("Elo")
    _legend(axes, styles)


def _draw_line(axes: Axes, line: Mapping[int, Estimate], colour: int, style: Any, marker: str = "") -> None:
    if not line:
        return
    seconds, values, lows, highs = np.array(list(line.values()), float).T
    marker = marker or "." * (len(line) < 3)
    axes.plot(seconds / 60, values, linestyle=style, color=f"C{colour}", marker=marker, markersize=4)
    axes.fill_between(seconds / 60, lows, highs, color=f"C{colour}", alpha=0.15)


def _draw_panel(axes: Axes, title: str, curves: Sequence[GroupCurve], figures: Figures) -> None:
    def figure(name: str, point: Point) -> float | None:
        return figures(point.report).get(name) if point.report else None

    styles, unused = dict[str, object](), itertools.cycle(LINE_STYLES)
    for number, curve in enumerate(curves):
        reports = (point.report for seed in curve.seeds for point in seed.points if point.report)
        for name in dict.fromkeys(name for report in reports for name in figures(report)):
            if line := curve.line(partial(figure, name)):
                styles[name] = styles.get(name) or next(unused)
                _draw_line(axes, line, number, styles[name])
    axes.set_title(title)
    if title != "Losses":
        axes.set_ylim(0, 102 if title.endswith("%") else 1.1 * axes.get_ylim()[1])
    _legend(axes, {name: style for name, style in styles.items() if name})


def _legend(axes: Axes, styles: Mapping[str, object]) -> None:
    if styles:
        samples = [Line2D([], [], color="0.3", **{"linestyle": style}) for style in styles.values()]  # type: ignore[arg-type]
        axes.legend(samples, list(styles), frameon=False, fontsize="small")
