"""Game records: text with one ply on each line, and a blank line between games. Comments start with `;`."""

import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path

import numpy as np

from engines.interface import NOBODY, Engine, Expansion, States
from engines.storage import NewerFormatError
from gdl.errors import GGPError
from gdl.percepts import CHANCE
from gdl.syntax.parser import parse_term
from gdl.syntax.terms import arguments_of, to_kif
from gdl.syntax.text import read_text, text_of
from selfplay.arena.notation import LegalMoves
from selfplay.arena.series import PlayedGames

VERSION = 1
SIGNATURE = "; ggp record"
LARGEST_RECORD = 200_000_000  # bytes

Lines = list[tuple[int, str]]  # of one game, with their numbers


def record_text(played: PlayedGames, engine: Engine, game: str, players: Sequence[str]) -> str:
    return "\n".join([*_header(game), *_lines(played, engine, players), ""])


def single_record(
    game: str, engine: Engine, players: Sequence[str], moves: Sequence[Sequence[int]], last: States
) -> str:
    """Of one game, which need not be finished. There is one of `players` for each role."""
    end = engine.expand(last)
    goals = (f", goal {goal}" * bool(end.terminal[0]) for goal in end.outcomes[0].tolist())
    seats = (
        _comment(f"{role}: {player}{goal}") for role, player, goal in zip(engine.roles, players, goals, strict=True)
    )
    return "\n".join([*_header(game), "", *seats, *(" ".join(map(engine.move_text, joint)) for joint in moves), ""])


def read_openings(path: Path, engine: Engine, plies: int) -> States:
    """The state after so many plies of each game, or its last before the end. Every move in the file is checked."""
    openings = []
    for game in games_in(read_text(path, LARGEST_RECORD), str(path)):
        opening = engine.initial(1)
        for ply, (_, state, expansion) in enumerate(replay(game, engine, str(path))):
            opening = state if ply < plies and not expansion.over[0] else opening
        openings.append(opening)
    if not openings:
        raise GGPError(f"{path}:1:1: There are no moves in this record.")
    return States.concatenate(openings)


def is_record(path: Path) -> bool:
    """Whether a file begins as ggp's own records do, in whatever encoding it was saved since."""
    with path.open("rb") as file, contextlib.suppress(GGPError):
        return text_of(file.read(4 * len(SIGNATURE)), str(path)).startswith(SIGNATURE)
    return False


def check_record_path(path: Path) -> None:
    """Before play, so that the games are not played for nothing; and no other kind of file is overwritten."""
    existing = next(place for place in (path, *path.absolute().parents) if place.exists())
    if not os.access(existing, os.W_OK) or (existing is not path and not existing.is_dir()) or path.is_dir():
        raise GGPError(f"Cannot write a record to {path}. Name a file in a folder that you can write to.")
    if path.exists() and not (path.is_file() and (not path.stat().st_size or is_record(path))):
        raise GGPError(f"{path} exists and is not a record, so it is left alone. Choose another name.")


def games_in(text: str, origin: str) -> Iterator[Lines]:
    if (stated := re.match(rf"{SIGNATURE}, version (\d{{1,9}})", text)) and int(stated[1]) > VERSION:
        raise NewerFormatError(
            f"{origin} has record format {stated[1]}, but this ggp reads up to {VERSION}. Upgrade ggp."
        )
    game: Lines = []
    for number, line in enumerate([*text.split("\n"), ""], start=1):
        if (moves := line.partition(";")[0]).strip():
            game.append((number, moves))
        elif game and not line.strip():
            yield game
            game = []


def game_named_in(text: str) -> str | None:
    named = re.search(r"(?im)^[ \t]*;[ \t]*game:[ \t]*(\S.*?)[ \t]*$", text)
    return named and named[1]


def players_of(game: Lines, lines: Sequence[str], roles: Sequence[str]) -> list[str | None]:
    """Who played each role, as far as the comments right above this game say, among all the record's `lines`."""
    earlier = (lines[index] for index in reversed(range(game[0][0] - 1 if game else 0)))
    above = list(takewhile(lambda line: line.startswith(";"), earlier))
    remarks = (re.search(rf"(?im)^; {re.escape(role)}: (.+?)(, goal \S+)?$", "\n".join(above)) for role in roles)
    return [remark and remark[1] for remark in remarks]


def replay(game: Lines, engine: Engine, origin: str) -> Iterator[tuple[list[int], States, Expansion]]:
    """Each joint move, checked, with the state that it leads to."""
    state = engine.initial(1)
    expansion = engine.expand(state)
    for number, line in game:
        try:
            joint = LegalMoves(engine, expansion).joint(moves_on(line))
        except GGPError as error:
            raise GGPError(f"{origin}:{number}:{len(line) - len(line.lstrip()) + 1}: {error}") from None
        state = engine.advance(state, np.array([joint], np.int32))
        expansion = engine.expand(state)
        yield joint, state, expansion


def _header(game: str) -> list[str]:
    return [f"{SIGNATURE}, version {VERSION}", _comment(f"game: {game}")]


def moves_on(line: str) -> str | list[str]:
    """One move, or one for each role."""
    if line.count("(") != line.count(")"):
        raise GGPError("The parentheses on this line do not match.")
    moves = [to_kif(move) for move in arguments_of(parse_term(f"(moves {line})"))]
    return moves[0] if len(moves) == 1 else moves


def _lines(played: PlayedGames, engine: Engine, players: Sequence[str]) -> Iterator[str]:
    for seating, goals, moves in zip(played.seating, played.goals, played.moves, strict=True):
        yield ""
        for role, player, goal in zip(engine.roles, seating, goals, strict=True):
            yield _comment(f"{role}: {CHANCE if player == NOBODY else players[player]}, goal {goal}")
        for joint in moves:
            yield " ".join(map(engine.move_text, joint))


def _comment(text: str) -> str:
    return "; " + " ".join(text.split())
