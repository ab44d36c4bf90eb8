"""The curves of several runs, overlaid in one picture."""

import io
import itertools
from collections.abc import Callable, Mapping, Sequence

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ggp.reporting.curves import Curve
from selfplay.runs.ladder import playouts_of
from selfplay.runs.reports import GenerationReport

FORMATS = ("png", "svg", "pdf")
LINE_STYLES = ("-", "--", ":", "-.", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 3)), (0, (1, 4)))

# For each panel, the named figures that it takes from a report.
PANELS: dict[str, Callable[[GenerationReport], Mapping[str, float | None]]] = {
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


def draw(curves: Sequence[Curve], file_format: str) -> bytes:
    """A colour stands for a run, and a line style for a figure."""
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
        figure.legend(runs, [curve.name for curve in curves], loc="outside upper center", ncols=4, frameon=False)
        picture = io.BytesIO()
        figure.savefig(picture, format=file_format, dpi=100)
    return picture.getvalue()


def _draw_elo(axes: Axes, curves: Sequence[Curve]) -> None:
    styles = {}
    for number, curve in enumerate(curves):
        if rated := [(point.seconds / 60, point.rating) for point in curve.points if point.rating]:
            minutes, elos, lows, highs = zip(*((x, r.elo, r.low, r.high) for x, r in rated), strict=True)
            axes.plot(minutes, elos, "o-", color=f"C{number}", markersize=4)
            axes.vlines(minutes, lows, highs, color=f"C{number}", alpha=0.4)
            styles["rated, with random at 0"] = "-"
        elif chained := [
            (point.seconds / 60, point.chained_elo) for point in curve.points if point.chained_elo is not None
        ]:
            axes.plot(*zip(*chained, strict=True), "--", color=f"C{number}")
            styles["not rated: each lead over the generation before, summed"] = "--"
    axes.set_title("Elo")
    _legend(axes, styles)


def _draw_panel(
    axes: Axes, title: str, curves: Sequence[Curve], figures: Callable[[GenerationReport], Mapping[str, float | None]]
) -> None:
    styles, unused = dict[str, object](), itertools.cycle(LINE_STYLES)
    for number, curve in enumerate(curves):
        lines: dict[str, list[tuple[float, float]]] = {}
        for point in curve.points:
            for name, value in figures(point.report).items() if point.report else ():
                if value is not None:
                    lines.setdefault(name, []).append((point.seconds / 60, value))
        for name, line in lines.items():
            style = styles[name] = styles.get(name) or next(unused)
            axes.plot(
                *zip(*line, strict=True), linestyle=style, color=f"C{number}", marker="." if len(line) < 3 else ""
            )
    axes.set_title(title)
    if title != "Losses":
        axes.set_ylim(0, 102 if title.endswith("%") else 1.1 * axes.get_ylim()[1])
    _legend(axes, {name: style for name, style in styles.items() if name})


def _legend(axes: Axes, styles: Mapping[str, object]) -> None:
    if styles:
        samples = [Line2D([], [], color="0.3", **{"linestyle": style}) for style in styles.values()]  # type: ignore[arg-type]
        axes.legend(samples, list(styles), frameon=False, fontsize="small")
