"""Showing a match's games in the terminal as they are played."""

from collections.abc import Sequence

from engines.interface import NOBODY, States
from ggp.games import State
from ggp.terminal.screen import Screen
from selfplay.arena.match import Ply

CHANCE = "chance"  # where a player's name would stand


class MatchPrinter:
    """With `secret`, a person is playing who may not see the moves, so they are shown only at the end."""

    def __init__(self, screen: Screen, names: Sequence[str], secret: bool = False) -> None:
        self._screen, self._names, self._seated, self._opening_plies = screen, names, names, 0
        self._secret, self._withheld = secret, list[Ply]()

    def start(self, game: int, seating: Sequence[int], opening_plies: int) -> None:
        self._seated = [CHANCE if number == NOBODY else self._names[number] for number in seating]
        self._opening_plies, own = opening_plies, self._screen.game
        seats = (f"{self._seated[seat]} as {own.roles[seat]}" for seat in own.batched.players)
        self._screen.say(f"Game {game + 1}: {', '.join(seats)}")
        self.first_position()

    def first_position(self) -> None:
        if not self._secret:
            self._screen.position(self._screen.game.initial)

    def ply(self, ply: Ply) -> None:
        if self._secret:
            self._withheld[ply.number - 1 :] = [ply]
        else:
            self._moves(ply)
            self._screen.position(State(self._screen.game, ply.after))

    def end(self, last: States) -> None:
        self.result(last)
        self._screen.say("")

    def result(self, last: States) -> None:
        if self._withheld:
            self._screen.say("", "This is what happened:")
            for ply in self._withheld:
                self._moves(ply)
            self._screen.position(State(self._screen.game, last))
        self._screen.result(State(self._screen.game, last), self._seated)

    def _moves(self, ply: Ply) -> None:
        game = self._screen.game
        movers = ["random opening"] * len(game.roles) if ply.number <= self._opening_plies else self._seated
        self._screen.ply(ply.number, State(game, ply.before), [*map(game.batched.move_text, ply.joint[0])], movers)
