"""Playing a match: all its games side by side, with the players rotated through the seats."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engines.interface import NO_GOAL, PLY_CAP, Engine, Expansion, States
from gdl.errors import GGPError
from selfplay.arena.openings import draw_openings
from selfplay.players.base import Player


@dataclass(frozen=True)
class PlayedGames:
    """Each opening is played once in every rotation, and those games stand next to each other."""

    seating: NDArray[np.int64]  # [games, roles]: the player in each seat
    goals: NDArray[np.int32]  # [games, roles]
    decided: NDArray[np.bool_]  # [games]: the rules gave those goals
    moves: list[list[list[int]]]  # [games][plies][roles], the opening included
    opening_plies: int


def play_match(
    engine: Engine,
    players: Sequence[Player],
    games: int,
    opening_plies: int | None,
    rng: np.random.Generator,
    on_ply: Callable[[int, int], None] | None = None,
) -> PlayedGames:
    """There is a player for each role, or one for them all. `on_ply` is told the ply, and how many games are over."""
    roles = len(engine.roles)
    seating, states, openings = draw_fixtures(engine, len(players), games, opening_plies, rng)
    moves = openings.tolist()
    goals, decided = np.zeros((games, roles), np.int32), np.zeros(games, bool)

    playing = np.arange(games)
    for ply in range(openings.shape[1], PLY_CAP + 1):
        expansion = engine.expand(states)
        goals[playing], decided[playing] = expansion.outcomes, (expansion.goals != NO_GOAL).all(axis=1)
        going = ~expansion.over
        if on_ply:
            on_ply(ply, games - int(going.sum()))
        if ply == PLY_CAP or not going.any():
            break
        playing, states, expansion = playing[going], states[going], expansion[going]
        joint = _joint_moves(players, seating[playing], states, expansion)
        for game, played in zip(playing.tolist(), joint.tolist(), strict=True):
            moves[game].append(played)
        states = engine.advance(states, joint)
    return PlayedGames(seating, goals, decided, moves, openings.shape[1])


def draw_fixtures(
    engine: Engine, players: int, games: int, opening_plies: int | None, rng: np.random.Generator
) -> tuple[NDArray[np.int64], States, NDArray[np.int32]]:
    """For each game: the player in each seat, the state after its opening, and that opening's joint moves."""
    if engine.expand(engine.initial(1)).over[0]:
        raise GGPError("No game can be played: it is over, or a role has no legal move, in the initial state.")
    opening, rotation = np.divmod(np.arange(games), players)
    openings = draw_openings(engine, int(opening[-1]) + 1, opening_plies, rng)
    seating = (np.arange(len(engine.roles)) - rotation[:, None]) % players
    return seating, openings.states[opening], openings.moves[opening]


def _joint_moves(
    players: Sequence[Player], seating: NDArray[np.int64], states: States, expansion: Expansion
) -> NDArray[np.int32]:
    """Players are asked only where they have a choice, and none sees another's move."""
    joint = expansion.moves[expansion.offsets[:-1]].reshape(seating.shape)
    choosing = expansion.counts > 1
    for role in range(seating.shape[1]):
        for number, player in enumerate(players):
            if (asked := choosing[:, role] & (seating[:, role] == number)).any():
                joint[asked, role] = player.choose(states[asked], role)
    return joint
