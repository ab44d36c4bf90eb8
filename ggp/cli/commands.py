"""The `ggp` command. Each command imports what it needs only when it runs, so that `--help` is instant."""

import os
import signal
import traceback

import click

from ggp.cli.analysing import analyse
from ggp.cli.asking import query, why
from ggp.cli.authoring import balance, check, games, new, perft
from ggp.cli.benchmarking import bench
from ggp.cli.comparing import rate, report
from ggp.cli.exporting import export
from ggp.cli.matches import match
from ggp.cli.options import debug_option
from ggp.cli.playing import play, player
from ggp.cli.serving import serve
from ggp.cli.signals import FAREWELLS, Terminated
from ggp.cli.training import train


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="ggp", prog_name="ggp")
@debug_option
def ggp() -> None:
    """From a game's rules, written in GDL, to a trained player.

    \b
    Example:
      ggp train breakthrough
      ggp match gen20 gen25
    """


_FOR_RULES = (balance, check, games, new, perft, query, why)
for command in (*_FOR_RULES, analyse, bench, export, match, play, player, rate, report, serve, train):
    ggp.add_command(debug_option(command))


def run(arguments: list[str]) -> int:
    """Returns the exit status."""
    try:
        return int(ggp.main(arguments, prog_name="ggp", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except (Exception, KeyboardInterrupt) as error:
        if number := _signal_behind(error):
            click.echo(FAREWELLS[number], err=True)
            return 128 + number
        click.echo(traceback.format_exc() if "--debug" in arguments else _message(error), err=True)
        return 1


def _signal_behind(error: BaseException | None) -> signal.Signals | None:
    """click and numba both wrap Ctrl-C in errors of their own."""
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return None if error is None else signal.SIGTERM if isinstance(error, Terminated) else signal.SIGINT


def _message(error: BaseException) -> str:
    from gdl.errors import GGPError

    if isinstance(error, GGPError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory. Ask for fewer games, simulations or workers."
    if isinstance(error, OSError) and error.errno:
        return f"{f'{error.filename}: ' if error.filename else ''}{os.strerror(error.errno)}."
    return f"ggp failed unexpectedly: {type(error).__name__}: {error}. Add --debug to see where."
