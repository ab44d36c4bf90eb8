"""Game records: text with one ply on each line, and a blank line between games."""

from collections.abc import Iterator, Sequence

from engines.interface import Engine
from selfplay.arena.match import PlayedGames

HEADER = "; ggp record, version 1"


def record_text(played: PlayedGames, engine: Engine, game: str, players: Sequence[str]) -> str:
    return "\n".join([HEADER, _comment(f"game: {game}"), *_lines(played, engine, players), ""])


def _lines(played: PlayedGames, engine: Engine, players: Sequence[str]) -> Iterator[str]:
    for seating, goals, moves in zip(played.seating, played.goals, played.moves, strict=True):
        yield ""
        for role, player, goal in zip(engine.roles, seating, goals, strict=True):
            yield _comment(f"{role}: {players[player]}, goal {goal}")
        for joint in moves:
            yield " ".join(map(engine.move_text, joint))


def _comment(text: str) -> str:
    return "; " + " ".join(text.split())
