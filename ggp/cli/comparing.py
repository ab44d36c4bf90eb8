"""The commands that look at finished training: `rate` and `report`."""

from dataclasses import asdict
from typing import Any

import click

from ggp.cli.options import device_option, json_option, net_builder_option, seed_option
from ggp.cli.output import TO_STDOUT, print_json, print_ratings, print_table, progress_bar, write_text


@click.command()
@click.argument("players", nargs=-1)
@click.option("--run", multiple=True, metavar="DIR", help="A run that takes part; by default the one last trained.")
@click.option("--game", help="A bundled game or a rule file; by default the game of the run.")
@click.option("--games", type=int, default=40, show_default=True, help="Games for each pair that meets.")
@click.option("--sims", type=int, default=50, show_default=True, help="Simulations for nets that name no limit.")
@seed_option
@device_option
@net_builder_option
@json_option
def rate(players: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Rate generations and other players in Elo.

    `random` always plays, and is 0. A run from which no generation is named enters up to eight of its own. The
    results are stored in the runs, and later calls add to them. A group of seeds also gets one rating of its own.

    \b
    Example:
      ggp rate
      ggp rate gen10 gen20 uct:playouts=1000
      ggp rate runs/first runs/second level3
    """
    from ggp.tournament import rate

    with progress_bar() as show:
        report = rate(
            *players, **options, progress=lambda done, pairs: show(f"Playing: pair {done + 1} of {pairs}", done / pairs)
        )
    if as_json:
        print_json(asdict(report))
    else:
        click.echo(f"{report.game}, " + (f"stored in {', '.join(report.runs)}\n" if report.runs else "not stored\n"))
        print_ratings(report.ratings)
    if report.groups and not as_json:
        rows = ([g.group, f"{g.elo:.0f}", f"{g.low:.0f} to {g.high:.0f}", str(g.seeds)] for g in report.groups)
        click.echo("\nThe mean of each group's newest generations:\n")
        print_table([["group", "Elo", "95% interval across seeds", "seeds"], *rows])


@click.command()
@click.argument("runs", nargs=-1)
@click.option("--output", "-o", metavar="FILE", help="A .png, .svg or .pdf; by default report.png in the first run.")
@click.option("--csv", is_flag=False, flag_value=TO_STDOUT, metavar="[FILE]", help="Write the figures, and no picture.")
def report(runs: tuple[str, ...], output: str | None, csv: str | None) -> None:
    """Plot how training went, with several runs overlaid.

    The picture has Elo, losses, wins by role, game length and speed against time. Without RUNS, it is of the run
    last trained. A group of seeds is drawn as its mean, in a band that is the 95% interval across the seeds.

    \b
    Example:
      ggp report runs/first runs/second
      ggp report runs/first --csv strength.csv
    """
    from engines.storage import write_atomically
    from gdl.errors import GGPError
    from gdl.paths import user_path
    from ggp.reporting.curves import as_csv, grouped_curves
    from selfplay.runs.finding import last_trained
    from selfplay.runs.groups import Group

    if csv and user_path(csv).is_dir():  # as in `ggp report --csv RUN`
        runs, csv = (csv, *runs), TO_STDOUT
    opened = [Group.opened(user_path(run)) for run in runs] or [Group.around(last_trained())]
    curves = grouped_curves(opened)
    if csv:
        write_text(csv, ".csv", as_csv(curves))
    if output or not csv:
        from ggp.reporting.plots import FORMATS, draw

        path = user_path(output) if output else opened[0].folder / "report.png"
        if path.suffix.lower()[1:] not in FORMATS:
            raise GGPError(f"Cannot draw {path}: the name must end in .png, .svg or .pdf.")
        write_atomically(path, draw(curves, path.suffix.lower()[1:]))
        click.echo(f"Wrote {path}.", err=csv == TO_STDOUT)
        for curve in (curve for curve in curves if not curve.rated):
            click.echo(f"{curve.name} is not rated, so its Elo is a rough estimate; see `ggp rate`.", err=True)
