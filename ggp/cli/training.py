"""`ggp train`"""

from __future__ import annotations

import contextlib
import shlex
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import click

from ggp.cli.options import seed_option
from ggp.cli.output import duration, print_ratings, print_topics, progress_bar, table_line
from ggp.cli.signals import stopping_promptly

if TYPE_CHECKING:
    from ggp.config_files import TrainingRequest
    from selfplay.runs.reports import Event, GenerationReport, MatchScore, Started, TrainingReport

LOSSES_SHOWN = 3  # so that a row fits 80 columns; `ggp report` has them all
PROFILE_LINES = 25


def _settings(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if malformed := [setting for setting in given if "=" not in setting]:
        raise click.BadParameter(f"write KEY=VALUE, such as net.blocks=2, not '{malformed[0]}'.")
    return dict(setting.split("=", 1) for setting in given)


@click.command()
@click.argument("config")
@click.option("--run", metavar="DIR", help="The run's folder; by default runs/NAME.")
@click.option("--generations", type=int, metavar="N", help="Train until genN exists.")
@click.option("--minutes", type=float, metavar="M", help="Train for M minutes from now.")
@click.option(
    "--set", "settings", multiple=True, metavar="KEY=VALUE", callback=_settings, help="Override a config key."
)
@click.option("--workers", type=int, metavar="N", help="Self-play processes; by default one for each core.")
@click.option("--ray", metavar="ADDRESS", help="Run the workers on this Ray cluster: HOST:PORT, or auto.")
@click.option("--device", help="cpu, cuda, cuda:N or mps (untested); by default CUDA where it works.")
@seed_option
@click.option(
    "--seeds", type=int, metavar="N", help="Train N seeds in turn, as one group; by default in runs/NAME-seeds."
)
@click.option("--from", "start_from", metavar="CHECKPOINT", help="Start from this net, even one of other rules.")
@click.option("--dry-run", is_flag=True, help="Show what would be trained and with which settings; write nothing.")
@click.option("--profile", is_flag=True, help="Train with one worker, and show where the time went.")
def train(
    config: str,
    run: str | None,
    settings: dict[str, str],
    start_from: str | None,
    ray: str | None,
    dry_run: bool,
    profile: bool,
    seeds: int | None,
    **flags: Any,
) -> None:
    """Train a player by self-play.

    CONFIG is a YAML file, a run's folder, a bundled config's name, or a rule file, which is trained for 10 minutes
    with all defaults. The same command again resumes.

    \b
    Example:
      ggp train configs/breakthrough.yaml
      ggp train go3d:size=4 --minutes 5 --set net.blocks=2
      ggp train reversi --minutes 5 --seeds 3
    """
    if profile and ray is not None:
        raise click.UsageError("--profile trains in this process alone, so it cannot go with --ray.")
    with stopping_promptly():
        from ggp.config_files import read_request
        from ggp.seeds import group_folder, seed_requests

        request = read_request(config, settings, flags | {"workers": 1} if profile else flags, ray)
        if (seeds := request.seeds if seeds is None else seeds) is None:
            closing = _closing(_train(request, run, start_from, dry_run, profile))
        else:
            for number, one in enumerate(seed_requests(request, group := group_folder(request, run), seeds), start=1):
                click.secho(f"Seed {one.config.seed} ({number} of {seeds})", bold=True)
                _train(one, None, start_from, dry_run, profile)
                click.echo()
            folder = shlex.quote(str(group))
            closing = f"The seeds are in {group}. Try: ggp rate {folder} && ggp report {folder}"
    click.echo("This was a dry run: nothing was written." if dry_run else closing)


def _train(
    request: TrainingRequest, run: str | None, start_from: str | None, dry_run: bool, profile: bool
) -> TrainingReport:
    from ggp.training import carry_out
    from ggp.verdict import strength_of

    with _profiled() if profile else contextlib.nullcontext(), progress_bar(lines=False) as show_progress:
        report = carry_out(request, run, start_from, dry_run, display := Display(show_progress, dry_run))
        show_progress("playing uct", None)
        verdict = strength_of(report, request, display.run.contest)
    if report.ratings:
        click.echo()
        print_ratings(report.ratings)
    click.echo(f"\n{verdict}", nl=False)
    return report


class Display:
    """Prints a row for each generation."""

    def __init__(self, show_progress: Callable[[str, float | None], None], with_config: bool) -> None:
        self._show_progress, self._with_config = show_progress, with_config
        self._seconds = 0.0
        self._left: float | None = None
        self._headings: list[str] = []
        self._widths: list[int] = []
        self._told_of_undecided = False

    def __call__(self, event: Event) -> None:
        from selfplay.runs.reports import LogEntry, Notice, Progress, Started

        if isinstance(event, Started):
            self.run = event
            print_topics(event.summary)
            if self._with_config:
                click.echo(f"\n{event.config}", sys.stdout, nl=False)
        elif isinstance(event, Progress):
            self._seconds, self._left = event.seconds, event.seconds_left
            left = "" if self._left is None else f", about {duration(self._left)} left"
            self._show_progress(f"gen{event.generation}{left}", event.fraction or None)
        elif isinstance(event, Notice):
            print(event.text, file=sys.stderr)
        elif isinstance(event, LogEntry):
            figures = f"reward {event.reward:.1f}, score lead {event.score_lead:+.1f}, wins {event.win_rate:.0%}"
            print(f"       {event.games:,} games: {figures}", flush=True)
        else:
            self._print_row(_cells(event, self.run) | self._times())
            for remark in event.remarks:
                print(remark, flush=True)
            if event.undecided and not self._told_of_undecided:
                self._told_of_undecided = True
                print(f"The rules gave no result in {event.undecided} games; `ggp check` says why.", file=sys.stderr)

    def _times(self) -> dict[str, str]:
        return {"time": duration(self._seconds), "left": duration(self._left or 0)}

    def _print_row(self, cells: dict[str, str]) -> None:
        # `print` and not `click.echo`, which would go around the progress bar's hold on stdout.
        if not self._widths:
            self._headings = list(cells)
            tops, _, bottoms = zip(*(heading.rpartition(" ") for heading in cells), strict=True)
            self._widths = [max(*map(len, column), 5) for column in zip(tops, bottoms, cells.values(), strict=True)]
            self._widths[0] = 3
            print("", *(table_line(line, self._widths, gap=" ") for line in (tops, bottoms)), sep="\n")
        row = [cells.get(heading, "-") for heading in self._headings]  # the last matches may be broken off
        print(table_line(row, self._widths, gap=" "), flush=True)


def _cells(report: GenerationReport, run: Started) -> dict[str, str]:
    from selfplay.runs.ladder import playouts_of

    def share(count: int) -> str:
        return f"{count / report.games:.0%}" if report.games else "-"

    def loss(losses: dict[str, float], name: str) -> str:
        return f"{losses[name]:.3f}" if name in losses else "-"

    def standing(result: MatchScore) -> str:
        return f"{result.score:.0%}" if run.contest else f"{result.goal:.0f} : {result.opponent_goal:.0f}"

    losses = run.losses[:LOSSES_SHOWN]
    cells = {
        "gen": str(report.generation),
        "games": f"{report.games:,}",
        "evals/s": f"{report.evaluations_per_second:,.0f}",
        **{f"{name} loss": loss(report.losses, name) for name in losses},
        **{f"{name} unseen": loss(report.held_out_losses, name) for name in losses if run.held_out},
        **{f"{role} wins": share(wins) for role, wins in report.wins.items()},
        **({"draws": share(report.draws)} if len(run.roles) > 1 else {}),
    }
    if report.against_previous:
        cells["vs prev"] = standing(report.against_previous)
    if report.against_opponent and not (report.against_uct and report.against_opponent.opponent == "random"):
        cells["vs fixed"] = standing(report.against_opponent)
    if report.against_uct:
        cells |= {"uct size": f"{playouts_of(report.against_uct):,}", "vs uct": standing(report.against_uct)}
    if report.exploitability is not None:
        cells["exploit- ability"] = f"{report.exploitability:.2f}"
    if report.against_best:
        cells |= {"vs best": f"{report.against_best.score:.0%}", "best": f"gen{report.best}"}
    return cells


def _closing(report: TrainingReport) -> str:
    if not report.generations:
        return f"{report.run} has gen{report.generation}. To train on, raise --generations, or give --minutes."
    others = ["uct"] * (len(report.generations[-1].wins) - 1)
    command = shlex.join(["ggp", "match", f"gen{report.generation}", *others, "--run", str(report.run)])
    return f"Trained up to gen{report.generation} in {duration(report.seconds)}. Try: {command}"


@contextlib.contextmanager
def _profiled() -> Iterator[None]:
    import cProfile
    import pstats

    with cProfile.Profile() as profiler:
        yield
    pstats.Stats(profiler).strip_dirs().sort_stats("tottime").print_stats(PROFILE_LINES)
