"""The commands that ask the rules about a position: `query` and `why`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from ggp.cli.options import json_option
from ggp.cli.output import print_json

if TYPE_CHECKING:
    from ggp.explaining import Question

_PARAMETERS = (
    click.argument("game"),
    click.argument("goal"),
    click.option("--after", multiple=True, metavar="MOVE", help="Play this first: one move, or one for each role."),
    click.option("--record", metavar="FILE", help="Start from the end of a game in this record."),
    click.option("--record-game", type=click.IntRange(1), metavar="N", help="Which of its games, counting from 1."),
    click.option("--ply", type=click.IntRange(0), metavar="N", help="Take only the record's first N plies."),
    click.option("--move", metavar="MOVE", help="What is being played there, for `does`, `next` and `sees`."),
    json_option,
)


def _asking(command: Callable[..., None]) -> click.Command:
    for parameter in reversed(_PARAMETERS):
        command = parameter(command)
    return click.command()(command)


@_asking
def query(as_json: bool, **asked: Any) -> None:
    """List the instances of GOAL that hold.

    \b
    Example:
      ggp query breakthrough '(legal black ?move)' --after '(move 1 2 1 3)'
    """
    from ggp.terminal.menu import natural_order

    question = _question(**asked)
    if caveat := question.caveat():
        click.echo(caveat, err=True)
    if as_json:
        print_json({"answers": question.answers()})
    elif question.answers():
        click.echo("\n".join(sorted(question.answers(), key=natural_order)))
    else:
        click.echo("There are no answers. `ggp why` with the same arguments says why.", err=True)


@_asking
def why(as_json: bool, **asked: Any) -> None:
    """Explain why GOAL holds, or why not.

    \b
    Example:
      ggp why breakthrough '(legal black (move 1 7 1 5))' --after '(move 1 2 1 3)'
    """
    found = _question(**asked).explanation()
    if as_json:
        print_json({"goal": found.goal, "holds": found.holds, "lines": found.lines, "text": str(found)})
        return
    click.secho(found.verdict, bold=True)
    for row in found.rows:
        click.secho(str(row), fg={"holds": "green", "fails": "red"}.get(row.kind), dim=row.kind == "remark")


def _question(
    game: str,
    goal: str,
    after: tuple[str, ...],
    record: str | None,
    record_game: int | None,
    ply: int | None,
    move: str | None,
) -> Question:
    from gdl.errors import GGPError
    from gdl.loading import load_rules
    from ggp.authoring.positions import recorded_state
    from ggp.explaining import Question
    from ggp.games import game_of
    from selfplay.arena.records import moves_on

    if record is None and (record_game, ply) != (None, None):
        raise click.UsageError("--record-game and --ply need a --record.")
    rules = load_rules(game)
    # Prolog answers at once after an edit, but is slow to find the moves that repeat a position.
    loaded = game_of(rules, "auto" if rules.no_repeat else "prolog")
    state = loaded.initial if record is None else recorded_state(loaded, record, record_game or 1, ply)
    for number, moves in enumerate(after, start=1):
        try:
            state = state.play(moves_on(moves))
        except GGPError as error:
            raise GGPError(f"Move {number} of --after: {error}") from None
    return Question(state, goal, None if move is None else moves_on(move))
