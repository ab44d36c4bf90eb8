"""The positions of one game, and which of them is shown. Any method may wait for the engine."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from engines.interface import PLY_CAP
from gdl.errors import GGPError
from gdl.syntax.text import normalise
from ggp.games import State
from ggp.web.stage import Position, Stage
from selfplay.arena.records import games_in, replay, single_record


@dataclass(frozen=True)
class Timeline:
    stage: Stage
    positions: tuple[Position, ...]
    ply: int = 0  # the one shown

    @staticmethod
    def new(stage: Stage) -> "Timeline":
        return Timeline(stage, (stage.position(stage.game.initial),))

    @staticmethod
    def loaded(stage: Stage, record: str, number: int) -> tuple["Timeline", int]:
        """The end of one game of a record, and how many games that has."""
        games, game = list(games_in(normalise(record), "The record")), stage.game
        if not games and number == 1 and record.strip():  # saved before the first move
            return Timeline.new(stage), 1
        if number > len(games):
            raise GGPError(f"There is no game {number} in this record: it has {len(games)}.")
        if len(games[number - 1]) > PLY_CAP:
            raise GGPError(f"This game is longer than the limit of {PLY_CAP:,} plies.")
        timeline = Timeline.new(stage)
        for joint, states, _ in replay(games[number - 1], game.batched, "record"):
            timeline = timeline._with(State(game, states), [*map(game.batched.move_text, joint)])
        return timeline, len(games)

    @property
    def shown(self) -> Position:
        return self.positions[self.ply]

    @property
    def live(self) -> bool:
        return self.ply == len(self.positions) - 1

    def after(self, chosen: dict[int, str]) -> "Timeline":
        """The movers' moves are played from the position shown, in place of any that followed it."""
        state = self.shown.state
        joint = [chosen.get(seat) or state.legal(role)[0] for seat, role in enumerate(state.game.roles)]
        return self._with(state.play(joint), joint)

    def at(self, ply: int) -> "Timeline":
        if not 0 <= ply < len(self.positions):
            raise GGPError(f"There is no ply {ply}: the game has {len(self.positions) - 1}.")
        return replace(self, ply=ply)

    def cut(self, ply: int) -> "Timeline":
        return Timeline(self.stage, self.positions[: ply + 1], ply)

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
        return self.stage.picture(self.shown, self.positions[self.ply - 1] if self.ply else None) | {
            "ply": self.ply,
            "history": [[[seat, after.played[seat]] for seat in before.movers] for before, after in steps],
        }

    def record(self, players: Sequence[str]) -> str:
        game, last = self.stage.game, self.positions[-1].state
        goals = last._expansion.outcomes[0].tolist()
        seats = [
            f"{role}: {player}" + (f", goal {goal}" if last.terminal else "")
            for role, player, goal in zip(game.roles, players, goals, strict=True)
        ]
        return single_record(game.name, seats, [position.played for position in self.positions[1:]])

    def _with(self, state: State, joint: Sequence[str]) -> "Timeline":
        position = self.stage.position(state, joint)
        if self.ply + 1 >= PLY_CAP:
            position = replace(position, movers=(), over=True)
        return Timeline(self.stage, (*self.positions[: self.ply + 1], position), self.ply + 1)
