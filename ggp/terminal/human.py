"""A person at the keyboard, as a player."""

import io
import sys
from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from engines.budget import UNLIMITED, Budget
from engines.views import RoleView
from gdl.errors import GGPError
from ggp.explaining import SECRET
from ggp.games import Game, State, generator
from ggp.opponents import default_opponent
from ggp.resolving import resolve_lineup
from ggp.terminal.menu import Menu
from ggp.terminal.screen import Screen
from ggp.terminal.why import why
from nets.plugins import NetBuilder
from selfplay.arena.notation import legal_move_id
from selfplay.arena.series import LeftError
from selfplay.players.session import Games, Session, Turn

MENU_LINES = 8
LONGEST_LINE = 10_000
LEFT = "You left the game."
HELP = "Type a move or its number, or: moves, hint, why, undo, save, quit."


Adviser = tuple[str, Session]  # the player whose moves are hints, with its name
Hint = Callable[[], str]
Why = Callable[[str], str]  # from what was typed to its explanation


class UndoError(Exception):
    """The person wants to go back to the position after `plies` plies."""

    def __init__(self, plies: int) -> None:
        self.plies = plies


def usual_adviser(
    game: Game, run: str | None, seed: int | None, device: str, net_builder: str | NetBuilder | None
) -> Adviser:
    name = default_opponent(game, run)
    return name, resolve_lineup([name], game, run, net_builder=net_builder).open(generator(seed), device)[0]


class HumanPlayer(Session):
    """`adviser` is not called until a hint is wanted."""

    batched = False

    def __init__(
        self,
        screen: Screen,
        adviser: Callable[[], Adviser],
        may_undo: bool = False,
        save: Callable[[str], str] | None = None,
    ) -> None:
        self._save = save
        self._screen, self._adviser, self._may_undo = screen, cache(adviser), may_undo
        self._plies, self._decisions = 0, set[int]()
        self._last_seen: RoleView | None = None
        self._shares_screen = False  # with another person, from whom the game has secrets

    def start(self, games: Games, seats: NDArray[np.bool_]) -> None:
        self._plies, self._last_seen, self._shares_screen = 0, None, seats.sum() > 1

    def observe(self, games: Games, joint: NDArray[np.int32]) -> None:
        self._plies += 1

    def choose(self, turn: Turn, budget: Budget) -> NDArray[np.int32]:
        state = State(self._screen.game, turn.states)
        if state != self._screen.shown:
            self._screen.position(state)
        legal = state._expansion.legal(0, turn.role)
        return self._move(turn.role, legal, partial(self._hint, state, turn.role), partial(why, state, turn.role))

    def decide(self, views: Sequence[RoleView], budget: Budget) -> NDArray[np.int32]:
        (view,), screen, last = views, self._screen, self._last_seen
        same_person = last is not None and last.role == view.role
        if self._shares_screen and not same_person:
            screen.clear()
            self._read(f"Hand over to {screen.game.roles[view.role]}, and press Enter. ")
        screen.view(view, since=last.plies if last and same_person else 0)
        self._last_seen, self._plies = view, view.plies
        return self._move(view.role, view.moves, partial(self._hint_from, view), lambda typed: SECRET)

    def _move(self, seat: int, legal: NDArray[np.int32], hint: Hint, why: Why) -> NDArray[np.int32]:
        engine = self._screen.game.batched
        self._decisions = {plies for plies in self._decisions if plies < self._plies}
        move = self._ask(engine.roles[seat], sorted(map(engine.move_text, legal.tolist())), hint, why)
        self._decisions.add(self._plies)
        return np.array([legal_move_id(engine, seat, legal, move)], np.int32)

    def _ask(self, role: str, moves: Sequence[str], hint: Hint, why: Why) -> str:
        """A legal move. Raises `LeftError` after `quit`, and at the end of the input."""
        screen, menu = self._screen, Menu(moves)
        lines, legal = menu.lines(screen.columns), {move.casefold() for move in moves}
        screen.say(*lines[:MENU_LINES], *["... `moves` lists them all."] * (len(lines) > MENU_LINES))
        refused = ""
        while True:
            typed = self._read(f"{role}> ")
            try:
                match typed.casefold():
                    case word if word in legal:  # a game may have a move called `exit`
                        return menu.find(typed)
                    case "quit" | "exit":
                        raise LeftError(LEFT)
                    case "undo" if not self._may_undo:
                        screen.say("Moves can be taken back only in `ggp play`, and not where people keep secrets.")
                    case "undo" if not self._decisions:
                        screen.say("There is nothing to undo.")
                    case "undo":
                        raise UndoError(max(self._decisions))
                    case word if word.split()[:1] == ["save"] and f"({word})" not in legal:
                        only_in_play = "A match is saved with --record."
                        screen.say(self._save(typed[len("save") :].strip()) if self._save else only_in_play)
                    case "moves":
                        screen.say(*lines)
                    case "hint":
                        screen.say(hint())
                    case "help" | "?" | "":
                        screen.say(HELP)
                    case "why" if not refused:
                        screen.say("Type `why` after a move that is refused, or `why` and a move or a goal.")
                    case words if words.split()[0] == "why":
                        screen.say(why(typed[len("why") :].strip() or refused))
                    case _:
                        refused = typed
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

    def _hint(self, state: State, seat: int) -> str:
        _, adviser = self._adviser()
        if (found := adviser.analyse(state._batch, UNLIMITED)) is None:
            return self._advice(adviser.choose(Turn.alone(state._batch, seat), UNLIMITED)[0])
        return self._advice(found.best[0, seat], found.values[0, seat])

    def _hint_from(self, view: RoleView) -> str:
        _, adviser = self._adviser()
        opinion = adviser.weigh(view, UNLIMITED)
        return self._advice(adviser.decide([view], UNLIMITED)[0], opinion and opinion.values[view.role])

    def _advice(self, move: int, value: float | None = None) -> str:
        expected = "" if value is None else f", and expects a goal of {100 * value:.0f} out of 100"
        return f"{self._adviser()[0]} would play {self._screen.game.batched.move_text(move)}{expected}."
