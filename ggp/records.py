"""`ggp.read_record`"""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from gdl.errors import GGPError
from gdl.loading import USUAL_SUFFIXES, bundled_games, load_rules, split_spec
from gdl.paths import user_path
from gdl.syntax.text import read_text
from ggp.games import Game, State
from ggp.resolving import GameLike, load_game, resolve_lineup
from nets.checkpoint import rules_of
from selfplay.arena.records import LARGEST_RECORD, Lines, game_named_in, games_in, players_of, replay
from selfplay.runs.finding import trained_runs


class RecordedGame(list[State]):
    """A game's states, from the initial one to the last. `moves[i]` is the joint move that was played in state i."""

    moves: list[tuple[str, ...]]
    players: list[str | None]  # in role order, as far as the record names them


def read_record(path: str | os.PathLike[str], game: GameLike | None = None) -> list[RecordedGame]:
    """Each game of a record, as a list of states. Without `game`, the rules are those that the record names."""
    record = Record(path, game)
    return [*map(record.replayed, record.games)]


class Record:
    """Its games are checked only as they are replayed."""

    def __init__(
        self, path: str | os.PathLike[str], game: GameLike | None, run: str | os.PathLike[str] | None = None
    ) -> None:
        if not isinstance(path, str | os.PathLike):
            raise GGPError(f"A record is named by its path, not by {path!r}.")
        self._path = user_path(path)
        text = read_text(self._path, LARGEST_RECORD)
        self.games, self._lines, self._guessed = list(games_in(text, str(self._path))), text.split("\n"), ""
        if game is None and run is None:
            self.game = _find_game(name := game_named_in(text), self._path)
            self._guessed = f" The rules were taken to be those of {name}; if they are others, name the game."
        else:
            self.game = resolve_lineup([], game, run).game

    def lines_of(self, number: int) -> Lines:
        """Of one game, counting from 1. A record that was saved before the first move has one game, with no lines."""
        if number > len(games := self.games or [[]]):
            raise GGPError(f"There is no game {number} in {self._path}: it has {len(games)}.")
        return games[number - 1]

    def replayed(self, lines: Lines) -> RecordedGame:
        game, engine = self.game, self.game.batched
        recorded = RecordedGame([game.initial])
        recorded.moves, recorded.players = [], players_of(lines, self._lines, game.roles)
        try:
            for joint, state, _ in replay(lines, engine, str(self._path)):
                recorded.append(State(game, state))
                recorded.moves.append(tuple(map(engine.move_text, joint)))
        except GGPError as error:
            raise GGPError(f"{error}{self._guessed}") from None
        return recorded


def _find_game(label: str | None, record: Path) -> Game:
    """A record has the game's name and options, but not the path of its rules."""
    if label is None:
        raise GGPError(f"{record} does not say which game it is of. Name the game, as with --game.")
    name, options = split_spec(label)
    for rules in _rule_files(Path(name).name, record):
        return load_game(load_rules(rules, options), "auto", ())
    for run in trained_runs():
        if run.header["game"]["label"] == label:
            return load_game(rules_of(run.header["game"]), "auto", [run])
    raise GGPError(f"{record} is of {label}, whose rules are not beside it. Name them, as with --game.")


def _rule_files(name: str, record: Path) -> Iterator[str | Path]:
    if name.casefold() in bundled_games():
        yield name
    with contextlib.suppress(OSError):
        files = (folder / f"{name}{suffix}" for folder in (record.parent, Path()) for suffix in USUAL_SUFFIXES)
        yield from filter(Path.is_file, files)
