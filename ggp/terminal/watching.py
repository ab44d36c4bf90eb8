"""A match in the terminal: its games as they are played, and a person in one of its seats."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from engines.interface import States
from ggp.games import State
from ggp.players import Player as Adviser
from ggp.players import player
from ggp.terminal.asking import Asker
from ggp.terminal.screen import Screen
from ggp.terminal.session import usual_player
from selfplay.players.base import Player
from selfplay.players.building import NetBuilder


class Commentary:
    """Prints a match's games."""

    def __init__(self, screen: Screen, names: Sequence[str]) -> None:
        self._screen, self._names = screen, names
        self._seated: list[str] = []
        self._opening_plies = 0

    def begin(self, game: int, seating: Sequence[int], opening_plies: int) -> None:
        self._opening_plies = opening_plies
        self._seated = [self._names[number] for number in seating]
        seats = (f"{name} as {role}" for name, role in zip(self._seated, self._screen.game.roles, strict=True))
        self._screen.say(f"Game {game + 1}: {', '.join(seats)}")
        self._screen.position(self._screen.game.initial)

    def ply(self, ply: int, before: States, joint: Sequence[int], after: States) -> None:
        game = self._screen.game
        movers = ["random opening"] * len(joint) if ply < self._opening_plies else self._seated
        self._screen.ply(ply + 1, State(game, before), [*map(game.batched.move_text, joint)], movers)
        self._screen.position(State(game, after))

    def end(self, last: States) -> None:
        self._screen.result(State(self._screen.game, last), self._seated)
        self._screen.say("")


class HumanPlayer(Player):
    def __init__(self, screen: Screen, run: str | None, device: str, net_builder: str | NetBuilder | None) -> None:
        """The last three are for the player that gives hints."""

        def adviser() -> Adviser:
            spec = usual_player(screen.game, run, net_builder is not None)
            return player(spec, screen.game, device=device, net_builder=net_builder)

        self._screen, self._asker = screen, Asker(screen, cache(adviser))

    def choose(self, states: States, role: int) -> NDArray[np.int32]:
        game = self._screen.game
        return np.array([self._choose(State(game, states[[row]]), role) for row in range(len(states))], np.int32)

    def _choose(self, state: State, role: int) -> int:
        if state != self._screen.shown:
            self._screen.position(state)
        move = self._asker.ask(state, state.game.roles[role], "Moves can be taken back only in `ggp play`.")
        return state._moves.id_of(role, str(move))
