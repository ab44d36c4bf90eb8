"""Showing a match's games in the terminal as they are played."""

from collections.abc import Sequence

from engines.interface import States
from ggp.games import State
from ggp.terminal.screen import Screen
from selfplay.arena.match import Ply


class MatchPrinter:
    def __init__(self, screen: Screen, names: Sequence[str]) -> None:
        self._screen, self._names, self._seated, self._opening_plies = screen, names, names, 0

    def start(self, game: int, seating: Sequence[int], opening_plies: int) -> None:
        self._seated, self._opening_plies = [self._names[number] for number in seating], opening_plies
        seats = (f"{name} as {role}" for name, role in zip(self._seated, self._screen.game.roles, strict=True))
        self._screen.say(f"Game {game + 1}: {', '.join(seats)}")
        self._screen.position(self._screen.game.initial)

    def ply(self, ply: Ply) -> None:
        game = self._screen.game
        movers = ["random opening"] * len(game.roles) if ply.number <= self._opening_plies else self._seated
        self._screen.ply(ply.number, State(game, ply.before), [*map(game.batched.move_text, ply.joint[0])], movers)
        self._screen.position(State(game, ply.after))

    def end(self, last: States) -> None:
        self._screen.result(State(self._screen.game, last), self._seated)
        self._screen.say("")
