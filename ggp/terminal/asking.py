"""Asking a person for a move."""

import io
import sys
from collections.abc import Callable

from gdl.errors import GGPError
from ggp.games import State
from ggp.players import Player
from ggp.terminal.menu import Menu
from ggp.terminal.screen import Screen
from selfplay.arena.sitting import LeftError
from selfplay.players.searching import SearchingPlayer

MENU_LINES = 8
LONGEST_LINE = 10_000
HELP = "Type a move or its number, or: moves, hint, undo, quit."


class Asker:
    """`adviser` gives the player whose moves are hints; it is not called until one is wanted."""

    def __init__(self, screen: Screen, adviser: Callable[[], Player]) -> None:
        self._screen, self._adviser = screen, adviser

    def ask(self, state: State, role: str, undo_refusal: str | None) -> str | None:
        """A legal move, or None to undo. Raises `LeftError` after `quit`, and at the end of the input."""
        screen, menu = self._screen, Menu(state.legal(role))
        lines, legal = menu.lines(screen.columns), {move.casefold() for move in state.legal(role)}
        screen.say(*lines[:MENU_LINES], *["... `moves` lists them all."] * (len(lines) > MENU_LINES))
        while True:
            typed = self._read(f"{role}> ")
            try:
                match typed.casefold():
                    case word if word in legal:  # a game may have a move called `exit`
                        return menu.find(typed)
                    case "quit" | "exit":
                        raise LeftError
                    case "undo" if undo_refusal is None:
                        return None
                    case "undo":
                        screen.say(str(undo_refusal))
                    case "moves":
                        screen.say(*lines)
                    case "hint":
                        screen.say(self._hint(state, role))
                    case "help" | "?" | "":
                        screen.say(HELP)
                    case _:
                        return menu.find(typed)
            except LeftError:
                raise
            except GGPError as error:
                screen.say(f"{error} {HELP}")

    def _read(self, prompt: str) -> str:
        self._screen.say(prompt, end="")
        if isinstance(sys.stdin, io.TextIOWrapper) and sys.stdin.errors == "strict":
            sys.stdin.reconfigure(errors="replace")
        line = sys.stdin.readline() if sys.stdin else ""
        typed = "".join(filter(str.isprintable, " ".join(line[:LONGEST_LINE].split())))
        if not line or not sys.stdin.isatty():  # nothing else will end the prompt's line
            self._screen.say(typed)
        if not line:
            raise LeftError
        return typed

    def _hint(self, state: State, role: str) -> str:
        adviser = self._adviser()
        if not isinstance(adviser._batched, SearchingPlayer):
            return f"{adviser.name} would play {adviser.choose(state, role)}."
        seat, found = state.game._seat(role), adviser._batched.analyse(adviser._batch_of(state))
        move, goal = state.game.batched.move_text(found.best[0, seat]), 100 * found.values[0, seat]
        return f"{adviser.name} would play {move}, and expects a goal of {goal:.0f} out of 100."
