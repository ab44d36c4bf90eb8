"""A position from a record."""

from gdl.errors import GGPError
from ggp.games import Game, State
from ggp.records import Record


def recorded_state(game: Game, path: str, number: int, plies: int | None) -> State:
    """After so many plies of one game, or all. Later moves are not checked, as an edit may have made them illegal."""
    lines = (record := Record(path, game)).lines_of(number)
    if plies is not None and plies > len(lines):
        raise GGPError(f"There is no ply {plies} in game {number} of {path}: it has {len(lines)}.")
    return record.replayed(lines[:plies])[-1]
