"""Printing, and writing files. Names from users' files are shown as they are, never read as markup."""

import contextlib
import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from selfplay.arena.elo import Rating

TO_STDOUT = "-"


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))


def print_topics(topics: Mapping[str, str]) -> None:
    width = max(map(len, topics)) + 2
    for topic, line in topics.items():
        # `sys.stdout` is named, as a progress bar may have taken it over.
        click.echo(click.style(topic.ljust(width), bold=True) + line, sys.stdout)


def print_table(rows: Sequence[Sequence[str]], text_columns: int = 1) -> None:
    """The first row is the heading. Columns after `text_columns` hold figures, and are aligned right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for number, row in enumerate(rows):
        click.secho(table_line(row, widths, text_columns), bold=number == 0)


def print_ratings(ratings: Sequence["Rating"]) -> None:
    rows = (
        [r.player, f"{r.elo:.0f}", f"{r.low:.0f} to {r.high:.0f}" if r.low < r.high else "", str(r.games)]
        for r in ratings
    )
    print_table([["player", "Elo", "95% interval", "games"], *rows])


def table_line(cells: Sequence[str], widths: Sequence[int], text_columns: int = 0, gap: str = "  ") -> str:
    aligned = (
        cell.ljust(width) if column < text_columns else cell.rjust(width)
        for column, (cell, width) in enumerate(zip(cells, widths, strict=True))
    )
    return gap.join(aligned).rstrip()


def duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"


def write_text(target: str, suffix: str, text: str) -> None:
    from engines.storage import write_atomically
    from gdl.paths import user_path

    if target == TO_STDOUT:
        click.echo(text, nl=False)
    else:
        require_suffix(target, suffix)
        write_atomically(user_path(target), text)
        click.echo(f"Wrote {target}.")


def require_suffix(target: str, suffix: str) -> None:
    """So that a slip overwrites no other kind of file."""
    from gdl.errors import GGPError

    if not target.lower().endswith(suffix):
        raise GGPError(f"Cannot write {target}: the name must end in {suffix}.")


@contextlib.contextmanager
def progress_bar(lines: bool = True) -> Iterator[Callable[[str, float | None], None]]:
    """Yields a function that shows a text and a fraction: as a bar in a terminal, and elsewhere in `lines`."""
    if not (sys.stdout.isatty() and sys.stderr.isatty()):
        from gdl.progress import announced

        with announced("") as describe:
            yield lambda text, fraction: describe(text * lines)
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn

    with Progress(
        SpinnerColumn(),
        BarColumn(),
        TextColumn("{task.description}", markup=False),
        console=Console(soft_wrap=True),
        transient=True,
    ) as bar:
        task = bar.add_task("starting", total=None)
        yield lambda text, fraction: bar.update(task, description=text, completed=fraction, total=fraction and 1)
