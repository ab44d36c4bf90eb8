"""`ggp.match`"""

import os
from collections.abc import Callable
from pathlib import Path

from engines.interface import PLY_CAP
from engines.storage import write_atomically
from gdl.errors import GGPError
from ggp.games import generator, require_range
from ggp.venue import GameLike, PlayerLike, find_venue
from selfplay.arena.match import play_match
from selfplay.arena.records import SIGNATURE, record_text
from selfplay.arena.report import MatchReport, report_match
from selfplay.players.building import NetBuilder, usual_opening

MOST_GAMES = 100_000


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
) -> MatchReport:
    """Play one player for each role, rotated through the seats. Each random opening is played in every rotation.

    A player is a spec such as "gen25:sims=800", or any object with a `choose(state, role)` method.
    `progress` is called at each ply, with its number and the number of games that are over.
    """
    require_range("The number of games", games, 1, MOST_GAMES)
    require_range("The number of opening plies", opening_plies or 0, 0, PLY_CAP)
    if record is not None:
        _check_record_path(Path(record))
    rng = generator(seed)
    venue = find_venue(players, game, run, engine, net_builder)
    game, names = venue.game, [entrant.name for entrant in venue.entrants]
    if len(names) != len(game.roles):
        roles = f"each of its {len(game.roles)} roles" if len(game.roles) > 1 else "its one role"
        raise GGPError(f"{game.name} needs one player for {roles} ({', '.join(game.roles)}), not {len(names)}.")
    plies = usual_opening(venue.entrants) if opening_plies is None else opening_plies
    played = play_match(game.batched, venue.seat(rng, device), games, plies, rng, progress)
    if record is not None:
        write_atomically(Path(record), record_text(played, game.batched, game.name, names))
    return report_match(played, game.name, game.roles, names, str(venue.run.folder) if venue.run else None)


def _check_record_path(path: Path) -> None:
    """Before the match, so that its games are not played for nothing; and no other kind of file is overwritten."""
    existing = next(place for place in (path, *path.absolute().parents) if place.exists())
    if not os.access(existing, os.W_OK) or (existing is not path and not existing.is_dir()) or path.is_dir():
        raise GGPError(f"Cannot write a record to {path}. Name a file in a folder that you can write to.")
    if path.exists():
        with path.open("rb") as file:
            start = file.read(len(SIGNATURE)) if path.is_file() else b"?"
        if start and start != SIGNATURE.encode():
            raise GGPError(f"{path} exists and is not a record, so it is left alone. Choose another --record.")
