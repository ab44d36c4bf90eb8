"""A position from a record."""

from gdl.errors import GGPError
from gdl.paths import user_path
from gdl.syntax.text import read_text
from ggp.games import Game, State
from selfplay.arena.records import LARGEST_RECORD, games_in, replay


def recorded_state(game: Game, record: str, number: int, plies: int | None) -> State:
    """After so many plies of one game, or all. Later moves are not checked, as an edit may have made them illegal."""
    games = list(games_in(read_text(user_path(record), LARGEST_RECORD), record)) or [[]]
    if number > len(games):
        raise GGPError(f"There is no game {number} in {record}: it has {len(games)}.")
    if plies is not None and plies > len(games[number - 1]):
        raise GGPError(f"There is no ply {plies} in game {number} of {record}: it has {len(games[number - 1])}.")
    states = [State(game, batch) for _, batch, _ in replay(games[number - 1][:plies], game.batched, record)]
    return states[-1] if states else game.initial
