"""`ggp.match`"""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from engines.interface import PLY_CAP
from engines.storage import write_atomically
from gdl.errors import GGPError
from ggp.games import Game, generator, require_range
from ggp.players import Chooser, OneByOne, Player
from ggp.venue import find_venue
from selfplay.arena.match import play_match
from selfplay.arena.records import HEADER, record_text
from selfplay.arena.report import MatchReport, report_match
from selfplay.players import base
from selfplay.players.building import build_player
from selfplay.players.specs import PlayerSpec

MOST_GAMES = 100_000


def match(
    *players: str | os.PathLike[str] | Chooser,
    game: Game | str | os.PathLike[str] | None = None,
    run: str | os.PathLike[str] | None = None,
    games: int = 100,
    opening_plies: int | None = None,
    seed: int | None = None,
    record: str | os.PathLike[str] | None = None,
    engine: str = "auto",
    device: str = "auto",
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
    entrants = [PlayerSpec.parse(os.fspath(p)) if isinstance(p, str | os.PathLike) else _checked(p) for p in players]
    if game is None:
        game = next((entrant._game for entrant in entrants if isinstance(entrant, Player)), None)
    venue = find_venue([entrant for entrant in entrants if isinstance(entrant, PlayerSpec)], game, run, engine)
    _require_one_for_each_role(venue.game, entrants)

    names: list[str] = []
    seated: list[base.Player] = []
    for entrant, own_rng in zip(entrants, rng.spawn(len(entrants)), strict=True):
        if isinstance(entrant, PlayerSpec):
            names.append(entrant.text)
            seated.append(build_player(entrant, venue.snapshots.get(entrant.name), venue.game.batched, own_rng, device))
        else:
            names.append(str(getattr(entrant, "name", type(entrant).__name__)))
            ours = isinstance(entrant, Player) and entrant._game._shares_states_with(venue.game)
            seated.append(entrant._batched if ours and isinstance(entrant, Player) else OneByOne(entrant, venue.game))
    played = play_match(venue.game.batched, seated, games, opening_plies, rng, progress)
    if record is not None:
        write_atomically(Path(record), record_text(played, venue.game.batched, venue.game.name, names))
    return report_match(played, venue.game.name, venue.game.roles, names, str(venue.run.folder) if venue.run else None)


def _checked(player: Chooser) -> Chooser:
    if not callable(getattr(player, "choose", None)):
        raise GGPError(
            f"{player!r} is not a player. Give each as its own argument: a name, or an object with `choose`."
        )
    return player


def _require_one_for_each_role(game: Game, entrants: Sequence[object]) -> None:
    if len(entrants) != len(game.roles):
        raise GGPError(
            f"{game.name} needs one player for each of its {len(game.roles)} roles ({', '.join(game.roles)}), "
            f"not {len(entrants)}."
        )


def _check_record_path(path: Path) -> None:
    """Before the match, so that its games are not played for nothing; and no other kind of file is overwritten."""
    existing = next(place for place in (path, *path.absolute().parents) if place.exists())
    if not os.access(existing, os.W_OK) or (existing is not path and not existing.is_dir()) or path.is_dir():
        raise GGPError(f"Cannot write a record to {path}. Name a file in a folder that you can write to.")
    if path.exists():
        with path.open("rb") as file:
            start = file.read(len(HEADER)) if path.is_file() else b"?"
        if start and not start.startswith(HEADER.rpartition(" ")[0].encode()):
            raise GGPError(f"{path} exists and is not a record, so it is left alone. Choose another --record.")
