"""The commands for someone who writes a game: `new`, `games`, `check`, `perft` and `balance`."""

from __future__ import annotations

import shlex
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from ggp.cli.options import engine_option, json_option, net_builder_option, seed_option
from ggp.cli.output import print_json, print_table, print_topics, progress_bar

if TYPE_CHECKING:
    from ggp.authoring.balance import Estimate
    from ggp.authoring.check import CheckReport


@click.command()
@click.argument("name")
def new(name: str) -> None:
    """Write NAME.gdl, a small game that already works.

    \b
    Example:
      ggp new my_game
    """
    from ggp.authoring.template import write_template

    path = shlex.quote(str(write_template(name)))
    steps = (f"  ggp {command} {path}" for command in ("check", "serve", "balance", "train"))
    click.echo("\n".join([f"Wrote {path}. Edit it, then:", *steps]))


@click.command()
@json_option
def games(as_json: bool) -> None:
    """List the bundled games and their options.

    \b
    Example:
      ggp games
    """
    from gdl.loading import bundled_games, load_rules

    listed = [load_rules(name) for name in bundled_games()]
    if as_json:
        print_json(
            [
                {"name": r.name, "description": r.description, "roles": r.roles, "options": r.option_values}
                for r in listed
            ]
        )
        return
    for rules in listed:
        click.echo(f"{click.style(rules.name.ljust(20), bold=True)}{rules.description}")
        for option, (default, *others) in rules.option_values.items():
            shown = others if len(others) < 12 else [*others[:3], "...", others[-1]]
            click.echo(f"{'':22}{option}={default}" + (f" (or {', '.join(shown)})" if others else ""))
    click.echo("\nOptions follow the name, as in go3d:size=4,komi=2.5.")


@click.command()
@click.argument("game")
@click.option(
    "--seconds", type=float, metavar="S", help="Hunt for rare faults for S seconds, and as long for invariants."
)
@seed_option
@json_option
def check(game: str, seconds: float | None, seed: int | None, as_json: bool) -> int:
    """Find the mistakes in a rule file.

    Reads the rules, compiles them, plays them on both engines, runs their tests, and shows what a net would see. The
    exit status is 1 if there is an error; warnings do not count.

    \b
    Example:
      ggp check my_game.gdl
    """
    from ggp.authoring.check import check

    with progress_bar() as show:
        report = check(game, seed or 0, lambda stage: show(stage, None), seconds)
    if as_json:
        print_json(report.as_json())
    else:
        _print_check(report)
    return 0 if report.ok else 1


def _print_check(report: CheckReport) -> None:
    if report.summary:
        print_topics(report.summary)
        click.echo()
    for problem in report.problems:
        click.echo(f"{problem}\n", err=not report.ok)
    counts = {kind: sum(problem.severity == kind for problem in report.problems) for kind in ("error", "warning")}
    found = " and ".join(f"{count} {kind}{'s' * (count > 1)}" for kind, count in counts.items() if count)
    click.echo(f"Found {found or 'no problems'}.", file=sys.stdout if report.ok else sys.stderr)


@click.command()
@click.argument("game")
@click.argument("depth", type=int)
@engine_option
@json_option
def perft(game: str, depth: int, engine: str, as_json: bool) -> None:
    """Count move sequences of 1 to DEPTH plies.

    \b
    Example:
      ggp perft breakthrough 4
    """
    from engines.perft import perft
    from ggp.games import DEEPEST_PERFT, load, require_range

    require_range("The depth", depth, 1, DEEPEST_PERFT)
    loaded = load(game, engine)
    with progress_bar() as show:
        counts = perft(loaded.batched, depth, lambda n: show(f"Counting: {n:,} sequences of {depth} plies", None))
    if as_json:
        print_json({"game": loaded.name, "engine": loaded.engine, "perft": counts})
    else:
        print_table(
            [["depth", "sequences"], *([str(ply), f"{n:,}"] for ply, n in enumerate(counts, 1))], text_columns=0
        )


@click.command()
@click.argument("game")
@click.option("--run", metavar="DIR", help="Also measure the play of this run's newest net.")
@click.option("--games", type=int, help="Games of uct and of trained play; by default 200, or fewer of a slow game.")
@click.option("--playouts", type=int, metavar="N", help="uct's playouts a move; by default 1000, or fewer likewise.")
@click.option("--seconds", type=float, metavar="S", help="Stop after S seconds; 60 unless you set games or playouts.")
@seed_option
@net_builder_option
@json_option
def balance(game: str, as_json: bool, **options: Any) -> None:
    """Measure who wins, how often, and how soon.

    Every role is played at random, then by uct, and with --run by a trained net. A small game is also solved.

    \b
    Example:
      ggp balance my_game.gdl --run runs/my_game
    """
    from ggp.authoring.balance import balance

    with progress_bar() as show:
        report = balance(game, **options, progress=show)
    if as_json:
        print_json(asdict(report))
        return

    def percent(share: Estimate) -> str:
        return f"{share.mean:.0%} ({100 * share.low:.0f}-{100 * share.high:.0f})"

    rows = [["play", "games", *(f"{role} wins" for role in report.roles), "draws", "mean goals", "plies"]]
    for level in report.levels:
        plies = f"{level.length.mean:.1f} ({level.length.low:.1f}-{level.length.high:.1f})"
        goals = ", ".join(f"{goal:.0f}" for goal in level.goals.values())
        rows.append(
            [level.player, f"{level.games:,}", *map(percent, level.wins.values()), percent(level.draws), goals, plies]
        )
    click.echo(f"{report.game}, with 95% intervals\n")
    print_table(rows)
    click.echo("\n" + "\n".join(report.conclusions))
