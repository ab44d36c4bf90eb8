"""What is printed of a game: its positions, its moves and its result."""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import TextIO

import click

from engines.views import RoleView
from gdl.errors import GGPError
from ggp.boards import board_of, is_hidden, words_in
from ggp.boards.clicks import Cells, move_cells
from ggp.games import Game, State
from ggp.terminal.canvas import wrapped
from ggp.terminal.drawing import BoardDrawer
from ggp.terminal.menu import natural_order


class Screen:
    def __init__(self, game: Game, stream: TextIO | None = None) -> None:
        self.game, self._stream = game, stream
        self._board = board = board_of(game)
        self._drawer = BoardDrawer(game, board) if board else None
        self._last_moves: Sequence[Cells] = ()
        self.shown: State | None = None

    @property
    def columns(self) -> int:
        return shutil.get_terminal_size((100, 24)).columns - 1

    def say(self, *lines: str, end: str = "\n") -> None:
        click.echo("\n".join(lines) + end, self._stream, nl=False)

    def position(self, state: State) -> None:
        lines = self._drawn(state.facts)
        if state.score is not None:
            lines.append(f"Score: {self._by_role(state.score)}")
        self.say("", *lines, "")
        self.shown, self._last_moves = state, ()

    def view(self, view: RoleView, since: int) -> None:
        """What a role has done and seen after so many plies, and what it can tell of the state."""
        role = self.game.roles[view.role]
        for step in view.steps()[since:]:
            done = [f"plays {step.move}"] * (step.move.casefold() != "noop")
            if happened := done + [f"sees {' '.join(step.percepts)}"] * bool(step.percepts):
                self.say(f"{step.plies}. {role} {' and '.join(happened)}")
        self._last_moves = ()
        self.say("", f"As far as {role} can tell:", *self._drawn(self.game._beliefs.facts(view)), "")

    def clear(self) -> None:
        """With what has scrolled out of sight. Anywhere but in a terminal, nothing is printed."""
        self.say("\x1b[H\x1b[2J\x1b[3J", end="")

    def ply(self, number: int, before: State, joint: Sequence[str], players: Sequence[str]) -> None:
        """The moves of those who had a choice; where nobody had one, all but `noop`."""
        seats = list(zip(self.game.roles, players, joint, strict=True))
        movers = list(compress(seats, before._expansion.counts[0] > 1))
        movers = movers or [seat for seat in seats if seat[2].casefold() != "noop"] or seats
        self._last_moves = [self._cells_of(move, role, before) for role, _, move in movers]
        self.say(f"{number}. " + "; ".join(f"{role} ({player}): {move}" for role, player, move in movers))

    def result(self, state: State, players: Sequence[str]) -> None:
        self.say(click.style(self._result(state, players), bold=True))

    def _result(self, state: State, players: Sequence[str]) -> str:
        if not state.terminal:
            stuck = [role for role in self.game.roles if not state.legal(role)]
            return f"No result: {f'the rules give {stuck[0]} no legal move' if stuck else 'the game does not end'}."
        try:
            goals = state.goals
        except GGPError as error:
            return f"No result. {error}"
        seats = self.game.batched.players
        best = max(goals[seat] for seat in seats)
        if len(seats) == 1:
            return f"Game over: {'solved' if best == 100 else 'not solved'}. Goal: {best}."
        winner, *equals = (seat for seat in seats if goals[seat] == best)
        verdict = "a draw" if equals else f"{self.game.roles[winner]} ({players[winner]}) wins"
        return f"Game over: {verdict}. Goals: {self._by_role(goals)}."

    def _by_role(self, figures: Sequence[float]) -> str:
        return ", ".join(f"{self.game.roles[seat]} {figures[seat]:g}" for seat in self.game.batched.players)

    def _cells_of(self, move: str, role: str, before: State) -> Cells:
        seat = self.game.roles.index(role)
        return move_cells(self._board, seat, before.legal(role), before).get(move, ()) if self._board else ()

    def _drawn(self, facts: frozenset[str]) -> list[str]:
        drawer = self._drawer
        lines = drawer.draw(facts, self._last_moves, self.columns) if drawer else []
        rest = (fact for fact in facts if not (drawer and drawer.shows(fact)))
        return lines + self._fact_lines(fact for fact in rest if not is_hidden(fact, self.game, self._board))

    def _fact_lines(self, facts: Iterable[str]) -> list[str]:
        """A line for each role with what it has, such as its hands; then the rest, by relation."""
        held: dict[str, list[str]] = {role: [] for role in self.game.roles}
        rest = defaultdict(list)
        for fact in sorted(facts, key=natural_order):
            name, *arguments = words_in(fact)
            if len(arguments) > 1 and arguments[0] in held and fact.count("(") == 1:
                held[arguments[0]].append(" ".join([name, *arguments[1:]]))
            else:
                rest[name].append(fact)
        indent = 2 + max(map(len, held))
        lines = [
            (f"{role}:" if number == 0 else "").ljust(indent) + line
            for role, items in held.items()
            for number, line in enumerate(wrapped(items, self.columns - indent))
        ]
        groups = [group for group in rest.values() if len(group) > 1]
        groups.append([group[0] for group in rest.values() if len(group) == 1])
        return lines + [line for group in groups for line in wrapped(group, self.columns, " ")]
