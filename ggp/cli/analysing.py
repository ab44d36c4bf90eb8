"""`ggp analyse`"""

from typing import Any

import click

from ggp.cli.options import device_option, json_option, net_builder_option, seed_option
from ggp.cli.output import print_json, print_table, progress_bar

BLUNDER = 0.25  # of a value


@click.command()
@click.argument("record")
@click.option("--game", help="A bundled game or a rule file; by default the one that the record names.")
@click.option("--record-game", type=click.IntRange(1), default=1, metavar="N", help="Which of its games, from 1.")
@click.option("--player", metavar="PLAYER", help="The analyst: this game's newest run, else pretrained, else uct.")
@click.option("--run", metavar="DIR", help="The run that analyses, and where a bare gen20 is.")
@seed_option
@device_option
@net_builder_option
@json_option
def analyse(record: str, as_json: bool, **options: Any) -> None:
    """Find the moves that lost most in a recorded game.

    Every position is searched. A move's loss is how far it lowered its own role's expected goal, out of 100.

    \b
    Example:
      ggp analyse my.record
      ggp analyse match.record --record-game 3 --player uct:seconds=1
    """
    from ggp.reviewing import analyse_record

    with progress_bar() as show:
        review = analyse_record(
            record, **options, progress=lambda done, total: show(f"Analysing: ply {done} of {total - 1}", done / total)
        )
    if as_json:
        print_json(review)
    else:
        _print_review(review)


def _print_review(review: dict[str, Any]) -> None:
    def points(value: float | None) -> str:
        return "" if value is None else f"{100 * value:.0f}"

    roles, mistakes = review["roles"], review["mistakes"]
    players = zip(roles, review["players"], strict=True)
    seated = "".join(f", {name} as {role}" for role, name in players if name not in (None, role))
    click.echo(f"{review['game']}, game {review['record_game']} of {review['record_games']}{seated}.")
    click.echo(f"Analysed by {review['analyst']}. `expects` is the mover's expected goal before its move.\n")
    rows = [["ply", "role", "move", "better", "expects", "loss"]]
    for move in review["moves"]:
        mark = ("??" if move["loss"] >= BLUNDER else "?") if move in mistakes else ""
        expected, lost = review["values"][move["ply"] - 1][roles.index(move["role"])], points(move["loss"])
        better, lost = ("", "") if lost == "0" else (move["best"], lost)
        rows.append([str(move["ply"]), move["role"], f"{move['move']} {mark}".rstrip(), better, points(expected), lost])
    print_table(rows, text_columns=4)
    click.echo("\nThe moves that lost most:" if mistakes else "\nThe analyst finds no move that lost much.")
    for move in mistakes:
        click.echo(
            f"  ply {move['ply']}: {move['role']} lost {points(move['loss'])} with {move['move']}; "
            f"{move['best']} was better."
        )
