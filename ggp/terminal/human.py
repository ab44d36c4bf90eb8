"""A person at the keyboard, as a player."""

import io
import sys
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from engines.budget import UNLIMITED, Budget
from gdl.errors import GGPError
from ggp.games import Game, State, generator
from ggp.opponents import default_opponent, for_a_person
from ggp.resolving import resolve_lineup
from ggp.terminal.menu import Menu
from ggp.terminal.screen import Screen
from nets.plugins import NetBuilder
from selfplay.arena.series import LeftError
from selfplay.players.session import Games, Session, Turn

MENU_LINES = 8
LONGEST_LINE = 10_000
LEFT = "You left the game."
HELP = "Type a move or its number, or: moves, hint, undo, quit."


Adviser = tuple[str, Session]  # the player whose moves are hints, with its name


class UndoError(Exception):
    """The person wants to go back to the position after `plies` plies."""

    def __init__(self, plies: int) -> None:
        self.plies = plies


def usual_adviser(
    game: Game, run: str | None, seed: int | None, device: str, net_builder: str | NetBuilder | None
) -> Adviser:
    name = for_a_person(default_opponent(game, run, net_builder is not None), game)
    return name, resolve_lineup([name], game, run, net_builder=net_builder).open(generator(seed), device)[0]


class HumanPlayer(Session):
    """`adviser` is not called until a hint is wanted."""

    batched = False

    def __init__(self, screen: Screen, adviser: Callable[[], Adviser], may_undo: bool = False) -> None:
        self._screen, self._adviser, self._may_undo = screen, cache(adviser), may_undo
        self._plies, self._decisions = 0, set[int]()

    def start(self, games: Games, seats: NDArray[np.bool_]) -> None:
        self._plies = 0

    def observe(self, games: Games, joint: NDArray[np.int32]) -> None:
        self._plies += 1

    def choose(self, turn: Turn, budget: Budget) -> NDArray[np.int32]:
        state = State(self._screen.game, turn.states)
        if state != self._screen.shown:
            self._screen.position(state)
        self._decisions = {plies for plies in self._decisions if plies < self._plies}
        move = self._ask(state, state.game.roles[turn.role])
        self._decisions.add(self._plies)
        return np.array([state._moves.id_of(turn.role, move)], np.int32)

    def _ask(self, state: State, role: str) -> str:
        """A legal move. Raises `LeftError` after `quit`, and at the end of the input."""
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
                        raise LeftError(LEFT)
                    case "undo" if not self._may_undo:
                        screen.say("Moves can be taken back only in `ggp play`.")
                    case "undo" if not self._decisions:
                        screen.say("There is nothing to undo.")
                    case "undo":
                        raise UndoError(max(self._decisions))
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
            raise LeftError(LEFT)
        return typed

    def _hint(self, state: State, role: str) -> str:
        (name, adviser), seat, engine = self._adviser(), state.game._seat(role), state.game.batched
        if (found := adviser.analyse(state._batch, UNLIMITED)) is None:
            return (
                f"{name} would play {engine.move_text(adviser.choose(Turn.alone(state._batch, seat), UNLIMITED)[0])}."
            )
        move, goal = engine.move_text(found.best[0, seat]), 100 * found.values[0, seat]
        return f"{name} would play {move}, and expects a goal of {goal:.0f} out of 100."
