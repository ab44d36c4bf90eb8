"""The positions of one game, which of them is shown, and to whom. Any method may wait for the engine."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from engines.interface import NOBODY, PLY_CAP, Percepts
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
    seats: Sequence[Session | None]  # a human's has no session: those moves arrive as messages
    luck: int  # decides all of chance's moves
    match: Match  # stands at the last position
    positions: tuple[ShownPosition, ...]
    ply: int = 0  # the one shown
    recorded: Sequence[str | None] | None = None  # a record's players, while every move is still the record's
    handed_to: int | None = None  # of several humans, the last to ask for the screen

    @staticmethod
    def new(game_view: GameView, seats: Sequence[Session | None], luck: int | None = None) -> "Timeline":
        match = _match(game_view, seats, luck := secrets.randbits(64) if luck is None else luck)
        first = game_view.position(game_view.game.initial, (), match.views[0], over=not len(match.playing))
        return Timeline(game_view, seats, luck, match, (first,))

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
            timeline = timeline.followed_by(joint)
        players = players_of(games[number - 1], record.split("\n"), self.game_view.game.roles)
        return replace(timeline, recorded=players), len(games)

    @property
    def shown(self) -> ShownPosition:
        return self.positions[self.ply]

    @property
    def live(self) -> bool:
        return self.ply == len(self.positions) - 1

    @property
    def humans(self) -> list[int]:
        return [seat for seat, machine in enumerate(self.seats) if machine is None]

    @property
    def secret(self) -> bool:
        """Whether nothing may be shown but a human's view."""
        return self.game_view.game.hidden and bool(self.humans) and not self.positions[-1].over

    @property
    def final(self) -> bool:
        """Whether moves must stand, because all has been revealed or another human relies on them."""
        return self.game_view.game.hidden and len(self.humans) > (1 if self.secret else 0)

    @property
    def viewer(self) -> int | None:
        """The human whose view is shown, while the game is secret."""
        if not self.secret:
            return None
        return self.humans[0] if len(self.humans) == 1 else self.handed_to

    @property
    def known_movers(self) -> list[int]:
        return [seat for seat in self.shown.movers if not self.secret or seat == self.viewer]

    def is_forced(self, seat: int, ply: int | None = None) -> bool:
        """Whether a player's only move is played for it. Among humans with secrets, that would give one away."""
        position = self.positions[self.ply if ply is None else ply]
        secrets_kept = self.game_view.game.hidden and len(self.humans) > 1
        return not secrets_kept and position.state._expansion.counts[0, seat] == 1

    def after(self, chosen: dict[int, int]) -> "Timeline":
        """The movers' moves and chance's are played from the position shown, in place of any that followed it."""
        timeline, engine = self.cut(self.ply), self.game_view.game.batched
        joint = self.shown.state._expansion.forced_moves[0].tolist()
        if engine.chance:
            joint[engine.chance_role] = int(self.match.choose(engine.chance_role)[0])
        return timeline.followed_by([chosen.get(seat, move) for seat, move in enumerate(joint)])

    def followed_by(self, joint: list[int]) -> "Timeline":
        """One ply after the last position."""
        kept, match = self.positions, self.match
        after = State(self.game_view.game, match.play(np.array([joint], np.int32)).after)
        position = self.game_view.position(after, joint, match.views[0], over=not len(match.playing))
        return replace(self, positions=(*kept, position), ply=len(kept), recorded=None)

    def handed(self, seat: int | None) -> "Timeline":
        return replace(self, handed_to=seat)

    def at(self, ply: int) -> "Timeline":
        if not 0 <= ply < len(self.positions):
            raise GGPError(f"There is no ply {ply}: the game has {len(self.positions) - 1}.")
        return replace(self, ply=ply)

    def cut(self, ply: int) -> "Timeline":
        self.match.follow([position.joint for position in self.positions[1 : ply + 1]])
        return replace(self, positions=self.positions[: ply + 1], ply=ply)

    def restored(self) -> "Timeline":
        """With a new match, since another timeline has had the sessions."""
        match = _match(self.game_view, self.seats, self.luck)
        return replace(self, match=match).cut(len(self.positions) - 1).at(self.ply)

    def undone_to(self) -> int | None:
        """The ply of a human's last decision; without humans, anyone's, and chance's too."""
        for ply in reversed(range(self.ply)):
            actors = self.positions[ply].actors
            if any(not self.humans or (seat in self.humans and not self.is_forced(seat, ply)) for seat in actors):
                return ply
        return None

    def picture(self) -> dict[str, Any]:
        game_view, viewer, steps = self.game_view, self.viewer, list(pairwise(self.positions))
        seen: list[Percepts] | None = None
        if not self.secret:
            drawn = game_view.picture(self.shown, self.positions[self.ply - 1] if self.ply else None)
        elif viewer is None:
            drawn, seen = game_view.blank_picture(), [() for _ in steps]
        else:
            drawn = game_view.view_picture(self.shown.views[viewer])
            seen = [after.views[viewer].percepts for _, after in steps]
        history = [
            [[seat, after.played[seat]] for seat in before.actors if not self.secret or seat == viewer]
            for before, after in steps
        ]
        known = {"movers": self.known_movers, "history": history, "viewer": viewer, "seen": seen}
        return drawn | known | {"ply": self.ply, "final": self.final}

    def record(self, players: Sequence[str]) -> str:
        if self.secret:
            raise GGPError("A record would give this game's secrets away. Save it when it is over.")
        game, moves = self.game_view.game, [position.joint for position in self.positions[1:]]
        return single_record(game.name, game.batched, players, moves, self.positions[-1].state._batch)


def _match(game_view: GameView, seats: Sequence[Session | None], luck: int) -> Match:
    sessions = list(filter(None, seats))
    seating = np.array([[sessions.index(seat) if seat else NOBODY for seat in seats]])
    return Match(game_view.game.batched, sessions, seating, luck=np.array([luck], np.uint64))
