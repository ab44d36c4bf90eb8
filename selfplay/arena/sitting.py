"""Playing a match one game at a time, for those who follow a game from its start: people, and other programs."""

import contextlib
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from engines.interface import NO_GOAL, PLY_CAP, Engine, Expansion, States
from gdl.errors import GGPError
from selfplay.arena.match import PlayedGames, draw_fixtures
from selfplay.players.base import Player


class LeftError(GGPError):
    """A person has stopped playing."""

    def __str__(self) -> str:
        return "You left the game."


class Correspondent(Player):
    """A player that keeps its own copy of the game. It is sent every ply, and thinks while the others do."""

    @abstractmethod
    def begin(self, role: int) -> None:
        """Returns at once."""

    @abstractmethod
    def wait_until_ready(self) -> None: ...

    @abstractmethod
    def prompt(self, previous: Sequence[int] | None) -> None:
        """Returns at once. `choose` follows, even where there is only one legal move."""

    @abstractmethod
    def end(self, last: Sequence[int] | None) -> None:
        """`last` is the final joint move, or None if the game was broken off."""


class Spectator(Protocol):
    def begin(self, game: int, seating: Sequence[int], opening_plies: int) -> None: ...

    def ply(self, ply: int, before: States, joint: Sequence[int], after: States) -> None: ...

    def end(self, last: States) -> None: ...


def play_in_turn(
    engine: Engine,
    players: Sequence[Player],
    games: int,
    opening_plies: int | None,
    rng: np.random.Generator,
    on_ply: Callable[[int, int], None] | None = None,
    spectator: Spectator | None = None,
) -> PlayedGames:
    """As `play_match`, with a player for each role. If a person leaves, the games that were finished count."""
    seating, _, openings = draw_fixtures(engine, len(players), games, opening_plies, rng)
    records: list[list[list[int]]] = []
    endings: list[Expansion] = []

    def after_ply(ply: int, before: States, joint: list[int], after: States) -> None:
        if spectator:
            spectator.ply(ply, before, joint, after)
        if on_ply:
            on_ply(ply + 1, len(records))

    try:
        for game, (seats, opening) in enumerate(zip(seating.tolist(), openings.tolist(), strict=True)):
            if spectator:
                spectator.begin(game, seats, len(opening))
            moves, last = _play_game(engine, [players[number] for number in seats], opening, after_ply)
            records.append(moves)
            endings.append(engine.expand(last))
            if spectator:
                spectator.end(last)
    except LeftError:
        if not records:
            raise
    goals = np.concatenate([ending.outcomes for ending in endings])
    decided = np.array([(ending.goals != NO_GOAL).all() for ending in endings])
    return PlayedGames(seating[: len(records)], goals, decided, records, openings.shape[1])


def _play_game(
    engine: Engine,
    seated: Sequence[Player],
    opening: list[list[int]],
    after_ply: Callable[[int, States, list[int], States], None],
) -> tuple[list[list[int]], States]:
    correspondents = {role: player for role, player in enumerate(seated) if isinstance(player, Correspondent)}
    state, moves, finished = engine.initial(1), list[list[int]](), False
    with contextlib.ExitStack() as farewells:
        for role, correspondent in correspondents.items():
            farewells.callback(lambda one: one.end(moves[-1] if finished else None), correspondent)
            correspondent.begin(role)
        for correspondent in correspondents.values():
            correspondent.wait_until_ready()
        while not (expansion := engine.expand(state)).over[0] and (ply := len(moves)) < PLY_CAP:
            for correspondent in correspondents.values():
                correspondent.prompt(moves[-1] if moves else None)
            joint = expansion.moves[expansion.offsets[:-1]].tolist()
            for role, player in enumerate(seated):
                if role in correspondents or (expansion.counts[0, role] > 1 and ply >= len(opening)):
                    joint[role] = int(player.choose(state, role)[0])
            moves.append(opening[ply] if ply < len(opening) else joint)
            before, state = state, engine.advance(state, np.array(moves[-1:], np.int32))
            after_ply(ply, before, moves[-1], state)
        finished = bool(expansion.terminal[0])
    return moves, state
