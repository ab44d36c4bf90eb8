"""The positions of one game, and which of them is shown. Any method may wait for the engine."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engines.interface import NOBODY, PLY_CAP
from gdl.errors import GGPError
from gdl.syntax.text import normalise
from ggp.games import State
from ggp.web.game_view import GameView, ShownPosition
from selfplay.arena.match import Match
from selfplay.arena.records import games_in, players_of, replay, single_record
from selfplay.players.session import Session


@dataclass(frozen=True)
class Timeline:
    game_view: GameView
    match: Match  # stands at the last position
    positions: tuple[ShownPosition, ...]
    ply: int = 0  # the one shown
    recorded: Sequence[str | None] | None = None  # a record's players, while every move is still the record's

    @staticmethod
    def new(game_view: GameView, seats: Sequence[Session | None]) -> "Timeline":
        """A human's seat has no session: those moves arrive as messages."""
        sessions = list(filter(None, seats))
        seating = np.array([[sessions.index(seat) if seat else NOBODY for seat in seats]])
        match = Match(game_view.game.batched, sessions, seating)
        return Timeline(game_view, match, (game_view.position(game_view.game.initial, over=not len(match.playing)),))

    def loaded(self, record: str, number: int) -> tuple["Timeline", int]:
        """The end of one game of a record, and how many games that has."""
        games, timeline = list(games_in(record := normalise(record), "The record")), self
        if not games and number == 1 and record.strip():  # saved before the first move
            return self, 1
        if number > len(games):
            raise GGPError(f"There is no game {number} in this record: it has {len(games)}.")
        if len(games[number - 1]) > PLY_CAP:
            raise GGPError(f"This game is longer than the limit of {PLY_CAP:,} plies.")
        for joint, _, _ in replay(games[number - 1], self.game_view.game.batched, "record"):
            timeline = timeline._with(joint)
        players = players_of(games[number - 1], record, self.game_view.game.roles)
        return replace(timeline, recorded=players), len(games)

    @property
    def shown(self) -> ShownPosition:
        return self.positions[self.ply]

    @property
    def live(self) -> bool:
        return self.ply == len(self.positions) - 1

    def after(self, chosen: dict[int, int]) -> "Timeline":
        """The movers' moves are played from the position shown, in place of any that followed it."""
        forced = self.shown.state._expansion.forced_moves[0].tolist()
        return self._with([chosen.get(seat, move) for seat, move in enumerate(forced)])

    def at(self, ply: int) -> "Timeline":
        if not 0 <= ply < len(self.positions):
            raise GGPError(f"There is no ply {ply}: the game has {len(self.positions) - 1}.")
        return replace(self, ply=ply)

    def cut(self, ply: int) -> "Timeline":
        self.match.follow([position.joint for position in self.positions[1 : ply + 1]])
        return replace(self, positions=self.positions[: ply + 1], ply=ply)

    def restored(self) -> "Timeline":
        """Takes the match back from a timeline that was cut from this one."""
        return self.cut(len(self.positions) - 1).at(self.ply)

    def undone_to(self, humans: Collection[int]) -> int | None:
        """The ply of a human's last decision; without humans, anyone's."""
        deciding = (
            ply
            for ply in reversed(range(self.ply))
            if any(seat in humans or not humans for seat in self.positions[ply].movers)
        )
        return next(deciding, None)

    def picture(self) -> dict[str, Any]:
        steps = zip(self.positions, self.positions[1:], strict=False)
        return self.game_view.picture(self.shown, self.positions[self.ply - 1] if self.ply else None) | {
            "ply": self.ply,
            "history": [[[seat, after.played[seat]] for seat in before.movers] for before, after in steps],
        }

    def record(self, players: Sequence[str]) -> str:
        game, last = self.game_view.game, self.positions[-1].state
        goals = last._expansion.outcomes[0].tolist()
        seats = [
            f"{role}: {player}" + (f", goal {goal}" if last.terminal else "")
            for role, player, goal in zip(game.roles, players, goals, strict=True)
        ]
        return single_record(game.name, seats, [position.played for position in self.positions[1:]])

    def _with(self, joint: list[int]) -> "Timeline":
        kept, match = self.cut(self.ply).positions, self.match
        after = State(self.game_view.game, match.play(np.array([joint], np.int32)).after)
        position = self.game_view.position(after, joint, over=not len(match.playing))
        return replace(self, positions=(*kept, position), ply=len(kept), recorded=None)
