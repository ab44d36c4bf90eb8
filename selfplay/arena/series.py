"""A series of games from random openings, with the players rotated through the seats."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from engines.interface import NO_GOAL, NOBODY, PLY_CAP, Engine, States
from gdl.errors import GGPError
from selfplay.arena.match import Match, Ply
from selfplay.arena.openings import draw_openings
from selfplay.players.session import Session

MOST_HIDDEN_GAMES = 256  # at once; players keep what they have worked out for only so many views


class LeftError(GGPError):
    """A person has stopped playing."""


class Spectator(Protocol):
    def start(self, game: int, seating: Sequence[int], opening_plies: int) -> None: ...
    def ply(self, ply: Ply) -> None: ...
    def end(self, last: States) -> None: ...


@dataclass(frozen=True)
class PlayedGames:
    """Each opening, with its dice, is played once in every rotation, and those games stand next to each other."""

    seating: NDArray[np.int64]  # [games, roles]: the player in each seat, and NOBODY for chance
    goals: NDArray[np.int32]  # [games, roles]
    decided: NDArray[np.bool_]  # [games]: the rules gave those goals
    moves: list[list[list[int]]]  # [games][plies][roles], the opening included
    opening_plies: int

    @property
    def players(self) -> list[int]:
        """The roles that are not chance."""
        return np.flatnonzero(self.seating[0] != NOBODY).tolist()

    @property
    def goals_by_player(self) -> NDArray[np.int32]:
        """[games, players]"""
        return np.take_along_axis(self.goals[:, self.players], self.seating[:, self.players].argsort(axis=1), axis=1)

    @property
    def evidence(self) -> int:
        """How many games say something new. With chance they all do, as a repeat shows what is likely."""
        return self.distinct if len(self.players) == self.seating.shape[1] else len(self.moves)

    @property
    def distinct(self) -> int:
        return len({repr(game) for game in zip(self.seating.tolist(), self.moves, strict=True)})


def play_series(
    engine: Engine,
    sessions: Sequence[Session],
    games: int,
    opening_plies: int | None,
    rng: np.random.Generator,
    on_ply: Callable[[int, int], None] | None = None,
    spectator: Spectator | None = None,
    longest: int = PLY_CAP,
) -> PlayedGames:
    """There is a session for each player, or one for them all. `on_ply` is told the ply, and how many games are over.

    The games are played side by side, unless somebody must follow them one by one.
    If a person leaves, those that ended count.
    """
    if engine.expand(engine.initial(1)).over[0]:
        raise GGPError("No game can be played: it is over, or a role has no legal move, in the initial state.")
    opening, rotation = np.divmod(np.arange(games), len(sessions))
    openings = draw_openings(engine, int(opening[-1]) + 1, opening_plies, rng).moves[opening]
    seating = np.full((games, len(engine.roles)), NOBODY)
    seating[:, engine.players] = (np.arange(len(engine.players)) - rotation[:, None]) % len(sessions)
    luck = (rng.integers(2**63, size=games) if engine.chance else np.zeros(games))[opening].astype(np.uint64)
    at_once = MOST_HIDDEN_GAMES if engine.hidden else engine.largest_batch
    if spectator or not all(session.batched for session in sessions):
        at_once = 1
    ended: list[Match] = []
    try:
        for first in range(0, games, at_once):
            if spectator:
                spectator.start(first, seating[first].tolist(), openings.shape[1])
            batch = slice(first, first + at_once)
            with contextlib.closing(Match(engine, sessions, seating[batch], longest, luck[batch])) as match:
                for ply in match.plies(openings[batch]):
                    if spectator:
                        spectator.ply(ply)
                    if on_ply:
                        on_ply(ply.number, first + len(match.seating) - len(match.playing))
            ended.append(match)
            if spectator:
                spectator.end(match.states)
    except LeftError:
        if not ended:
            raise
    moves = [moves for match in ended for moves in match.moves]
    finals = [engine.expand(match.states) for match in ended]
    goals = np.concatenate([final.outcomes for final in finals])
    decided = np.concatenate([(final.goals != NO_GOAL).all(axis=1) for final in finals])
    return PlayedGames(seating[: len(moves)], goals, decided, moves, openings.shape[1])
