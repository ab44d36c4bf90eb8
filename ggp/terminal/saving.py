"""Saving the game that is played in the terminal."""

from collections.abc import Sequence
from pathlib import Path

from engines.storage import write_atomically
from gdl.errors import GGPError
from gdl.paths import user_path
from ggp.games import Game
from selfplay.arena.match import Match
from selfplay.arena.records import check_record_path, single_record


class Recorder:
    """Once a file is named, it is kept up to date, so that no way of leaving loses the game."""

    def __init__(self, game: Game, record: str | None) -> None:
        self._game, self.path = game, None if record is None else user_path(record)
        self._players: Sequence[str] = ()
        self._match: Match | None = None
        if self.path:
            check_record_path(self.path)

    def follow(self, match: Match, players: Sequence[str]) -> None:
        self._match, self._players = match, players

    def save_as(self, name: str) -> str:
        """Returns what to tell the person."""
        if not (name or self.path):
            raise GGPError("Name the file too, as in `save my.record`.")
        path = user_path(name.strip("\"'")) if name else self.path
        assert path
        check_record_path(path)
        if not self._game.hidden:
            self._write(path)
        self.path = path
        if self._game.hidden:
            return f"A record would give secrets away, so {path} will be written when the game ends, or you leave it."
        return f"Saved to {path}, which will be kept up to date."

    def update(self, leaving: bool = False) -> None:
        if self.path and (leaving or not self._game.hidden):
            self._write(self.path)

    def _write(self, path: Path) -> None:
        game, match = self._game, self._match
        assert match
        write_atomically(path, single_record(game.name, game.batched, self._players, match.moves[0], match.states))
