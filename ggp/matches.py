"""`ggp.match`"""

import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TextIO, TypeVar

from engines.interface import PLY_CAP
from engines.storage import write_atomically
from gdl.errors import GGPError
from gdl.paths import user_path
from gdl.percepts import CHANCE
from ggp.games import Game, generator, require_range
from ggp.protocol.messages import LONGEST_CLOCK
from ggp.protocol.remote import remote_players
from ggp.resolving import GameLike, PlayerLike, resolve_lineup
from ggp.terminal.human import HumanPlayer, usual_adviser
from ggp.terminal.screen import Screen
from ggp.terminal.watching import MatchPrinter
from nets.plugins import NetBuilder
from selfplay.arena.records import check_record_path, record_text
from selfplay.arena.report import MatchReport, report_match
from selfplay.arena.series import play_series
from selfplay.players.recipes import usual_opening
from selfplay.players.session import Session
from selfplay.players.specs import is_address, is_human

MOST_GAMES = 100_000

Item = TypeVar("Item")


def match(
    *players: PlayerLike,
    game: GameLike | None = None,
    run: str | os.PathLike[str] | None = None,
    games: int = 100,
    opening_plies: int | None = None,
    seed: int | None = None,
    record: str | os.PathLike[str] | None = None,
    engine: str = "auto",
    device: str = "auto",
    net_builder: str | NetBuilder | None = None,
    progress: Callable[[int, int], None] | None = None,
    show: TextIO | None = None,
    start_clock: int = 30,
    play_clock: int = 5,
) -> MatchReport:
    """Play one player for each of `game.players`, rotated through the seats. Each rotation gets the same
    random opening, and the same dice.

    A player is a spec such as "gen25:sims=800", or any object with a `choose(state, role)` method.
    `progress` is called at each ply, with its number and the number of games that are over. The games are
    drawn on `show` as they are played. The clocks, in seconds, are for players such as "http://localhost:9147".
    """
    require_range("The number of games", games, 1, MOST_GAMES)
    require_range("The number of opening plies", opening_plies or 0, 0, PLY_CAP)
    require_range("The start clock", start_clock, 1, LONGEST_CLOCK)
    require_range("The play clock", play_clock, 1, LONGEST_CLOCK)
    if record is not None:
        check_record_path(record := user_path(record))
    rng = generator(seed)
    external = _external(players)
    lineup = resolve_lineup([one for n, one in enumerate(players) if n not in external], game, run, engine, net_builder)
    game, names = lineup.game, _in_order([recipe.name for recipe in lineup.recipes], external)
    if (spare := _seated_as_chance(names, game)) is not None:
        own_place = spare - sum(number < spare for number in external)
        lineup = replace(lineup, recipes=[*lineup.recipes[:own_place], *lineup.recipes[own_place + 1 :]])
        names, external = [*names[:spare], *names[spare + 1 :]], _external([*players[:spare], *players[spare + 1 :]])
    if len(names) != len(game.players):
        roles = f"each of its {len(game.players)} roles" if len(game.players) > 1 else "its one role"
        roles += " beside chance" * game.chance
        raise GGPError(f"{game.name} needs one player for {roles} ({', '.join(game.players)}), not {len(names)}.")
    if opening_plies is None:
        opening_plies = 0 if external else usual_opening(lineup.recipes)
    own = lineup.open(rng, device)
    remotes = remote_players(
        [name for name in external.values() if is_address(name)], game, start_clock, play_clock, rng
    )
    screen = Screen(game, show or sys.stdout) if show or len(external) > len(remotes) else None
    adviser = partial(usual_adviser, game, str(run) if run else None, None, device, net_builder)
    humans = {name: HumanPlayer(screen, adviser) for name in external.values() if screen and is_human(name)}
    by_name: dict[str, Session] = {**humans, **remotes}
    sessions = _in_order(own, {number: by_name[name] for number, name in external.items()})
    spectator = MatchPrinter(screen, names, secret=game.hidden and bool(humans)) if screen else None
    played = play_series(game.batched, sessions, games, opening_plies, rng, progress, spectator)
    if record is not None:
        write_atomically(record, record_text(played, game.batched, game.name, names))
    report = report_match(played, game.name, game.roles, names, str(lineup.run.folder) if lineup.run else None)
    return replace(report, faults={name: remote.faults for name, remote in remotes.items()})


def _external(players: Sequence[PlayerLike]) -> dict[int, str]:
    return {number: str(one).strip() for number, one in enumerate(players) if is_human(one) or is_address(one)}


def _seated_as_chance(names: list[str], game: Game) -> int | None:
    """The player `random` may be named for that role too, though it needs none."""
    spare = [number for number, name in enumerate(names) if name.strip().casefold() == CHANCE]
    if not (game.chance and spare and len(names) == len(game.roles)):
        return None
    return game.batched.chance_role if game.batched.chance_role in spare else spare[-1]


def _in_order(others: list[Item], external: dict[int, Item]) -> list[Item]:
    """People and other programs are put back in the places where they were named."""
    rest = iter(others)
    return [external[number] if number in external else next(rest) for number in range(len(others) + len(external))]
