"""What a notebook shows of states and of training."""

import html
import io
from collections.abc import Callable
from functools import lru_cache

from rich.console import Console
from rich.text import Text

from ggp.cli.output import duration
from ggp.games import Game, State, View
from ggp.terminal.screen import Screen
from selfplay.runs.reports import Event, GenerationReport, Progress

_PREFORMATTED = '<pre style="line-height: 1.25">{code}</pre>'


class _Page(Screen):
    """Keeps what a terminal would show."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.text = ""

    def say(self, *lines: str, end: str = "\n") -> None:
        self.text += "\n".join(lines) + end


_page_of = lru_cache(16)(_Page)  # it infers the board


def drawing_of(known: State | View) -> str:
    """As HTML."""
    page = _page_of(known.game)
    page.text = ""
    if isinstance(known, View):
        page.view(known._view, since=0)
    else:
        page.position(known)
    console = Console(file=io.StringIO(), record=True, force_jupyter=False)
    console.print(Text.from_ansi(page.text.strip("\n")), soft_wrap=True)
    return console.export_html(code_format=_PREFORMATTED, inline_styles=True)


def training_bar(title: str) -> Callable[[Event], None]:
    """Follows one run's training. Anywhere but in a notebook, it shows nothing."""
    return _TrainingBar(title) if Console().is_jupyter else lambda event: None


class _TrainingBar:
    """It needs no widgets, and so also works in a notebook that is run from a script."""

    def __init__(self, title: str) -> None:
        from IPython.display import DisplayHandle

        self._title, self._handle, self._shown, self._losses = title, DisplayHandle(), False, ""
        self._progress: Progress | None = None

    def __call__(self, event: Event) -> None:
        if isinstance(event, Progress):
            self._progress = event
        elif isinstance(event, GenerationReport):
            self._losses = "".join(f", {name} loss {loss:.3f}" for name, loss in event.losses.items())
        if now := self._progress:
            left = f", about {duration(now.seconds_left)} left" if now.seconds_left else ""
            text = html.escape(f"{self._title}: gen{now.generation}, {duration(now.seconds)}{left}{self._losses}")
            bar = f'<progress value="{now.fraction:.3f}"></progress> {text}'
            (self._handle.update if self._shown else self._handle.display)({"text/html": bar}, raw=True)
            self._shown = True
