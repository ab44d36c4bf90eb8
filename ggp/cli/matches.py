"""`ggp match`"""

import contextlib
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from ggp.cli.options import device_option, engine_option, json_option, net_builder_option, seed_option
from ggp.cli.output import print_json, print_table, progress_bar

if TYPE_CHECKING:
    from selfplay.arena.report import MatchReport

USUAL_GAMES = 100


@click.command()
@click.argument("players", nargs=-1, required=True)
@click.option("--game", help="A bundled game or a rule file; by default the game of the run.")
@click.option("--run", metavar="DIR", help="Where generations are; by default the run last trained under runs/.")
@click.option("--games", type=int, help="How many: 100, or one in each seat with --show, a human or an address.")
@click.option("--opening-plies", type=int, metavar="N", help="Random plies that open a game; by default just enough.")
@seed_option
@click.option("--record", metavar="FILE", help="Write the games' moves to this file.")
@click.option("--show", is_flag=True, help="Draw the games as they are played.")
@click.option("--start-clock", default=30, show_default=True, help="Seconds that an address has to get ready.")
@click.option("--play-clock", default=5, show_default=True, help="Seconds that an address has for a move.")
@engine_option
@device_option
@net_builder_option
@json_option
def match(players: tuple[str, ...], as_json: bool, show: bool, games: int | None, **options: Any) -> None:
    """Play a match, with one player for each role but chance.

    The players are rotated through the seats. A player is one of:

    \b
      auto                            :seconds=S
      genN, latest, best, or a path   :sims=N or :seconds=S, :width=K, :temperature=T
      pretrained                      the same settings
      uct                             :playouts=N or :seconds=S
      heuristic                       :depth=N, :samples=N
      random, level0 to level6, perfect, human, or your own module:Name
      http://host:port                a program that speaks the GGP protocol

    \b
    Example:
      ggp match gen20 gen25
      ggp match latest:sims=0 uct:playouts=1000 --game breakthrough --games 200
      ggp match pretrained http://localhost:9147 --game reversi --show
    """
    from ggp.matches import match
    from selfplay.arena.series import LeftError
    from selfplay.players.specs import is_address, is_human

    show = show or any(map(is_human, players))
    stream = (sys.stderr if as_json else sys.stdout) if show else None
    usual = len(players) if show or any(map(is_address, players)) else USUAL_GAMES
    total = usual if games is None else games
    with contextlib.nullcontext(lambda text, fraction: None) if show else progress_bar() as bar:

        def progress(ply: int, over: int) -> None:
            bar(f"Playing: ply {ply}, with {over} of {total} games over", over / total or None)

        try:
            report = match(*players, **options, games=total, show=stream, progress=progress)
        except LeftError as left:
            click.echo(left, stream)
            return
    if as_json:
        print_json(asdict(report))
    else:
        _print_report(report)


def _print_report(report: "MatchReport") -> None:
    run = f" ({report.run})" if report.run else ""
    opening = f", each opened with {report.opening_plies} random plies" if report.opening_plies else ""
    click.echo(f"{report.game}{run}: {report.games} games, {report.distinct_games} distinct{opening}\n")
    rows = [["player", "wins", "mean goal", *(f"as {role}" for role in report.by_role)]]
    for number, player in enumerate(report.players):
        by_role = (f"{seat['wins'][number]} of {seat['games'][number]}" for seat in report.by_role.values())
        rows.append([player, str(report.wins[number]), f"{report.goals[number]:.1f}", *by_role])
    if report.draws:
        rows.append(["draws", str(report.draws), *[""] * (1 + len(report.by_role))])
    print_table(rows)
    if report.score is not None and report.interval and report.elo is not None:
        (first, second), (low, high) = report.players, report.interval
        better = "wins more often" if report.chance else "is stronger"  # at cards, the stakes may say otherwise
        verdict = f"{first if low > 0.5 else second} {better}" if low > 0.5 or high < 0.5 else "too close to call"
        click.echo(
            f"\n{first} scores {report.score:.1%} (95% interval {low:.1%} to {high:.1%}), "
            f"{report.elo:+.0f} Elo: {verdict}."
        )
    if report.chance:
        (low, high), gap = report.goal_intervals[0], "" if report.interval else "\n"
        click.echo(f"{gap}{report.players[0]} has a mean goal of {report.goals[0]:.1f} ({low:.1f} to {high:.1f}).")
    if 2 * report.distinct_games < report.games and not report.chance:
        click.echo("Most games were repeats, and the interval counts each only once. See --opening-plies.")
    for address, faults in report.faults.items():
        if counts := ", ".join(f"{count} {kind}" for kind, count in faults.items() if count):
            click.echo(f"Random moves were played for {address}: {counts}.")
    if report.undecided:
        click.echo(f"The rules gave no result in {report.undecided} games; `ggp check` says why.")
