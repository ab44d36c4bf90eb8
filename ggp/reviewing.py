"""`ggp analyse`"""

import contextlib
from collections.abc import Callable
from typing import Any

import numpy as np

from engines.budget import UNLIMITED
from engines.interface import NOBODY, PLY_CAP
from gdl.errors import GGPError
from ggp.games import generator
from ggp.opponents import default_analyst, for_a_person
from ggp.records import Record
from ggp.resolving import resolve_lineup
from selfplay.arena.match import Match
from selfplay.arena.review import assess, review_of


def analyse_record(
    path: str,
    game: str | None,
    record_game: int,
    player: str | None,
    run: str | None,
    seed: int | None,
    device: str,
    net_builder: str | None,
    progress: Callable[[int, int], None],
) -> dict[str, Any]:
    """One game of a record, as the command's JSON."""
    record = Record(path, game, run)
    if not (lines := record.lines_of(record_game)):
        raise GGPError(f"{path}:1:1: There are no moves in this record.")
    if len(lines) > PLY_CAP:
        raise GGPError(f"This game is longer than the limit of {PLY_CAP:,} plies.")
    recorded, loaded, engine = record.replayed(lines), record.game, record.game.batched
    # In a hidden game only `uct` values each move.
    usual = "uct" if loaded.hidden else default_analyst(loaded, run, net_builder is not None)
    name = for_a_person(player or usual, loaded)
    (analyst,) = resolve_lineup([name], loaded, run, net_builder=net_builder).open(generator(seed), device)
    joints = [state._moves.joint(moves) for state, moves in zip(recorded, recorded.moves, strict=False)]
    assessments = []
    with contextlib.closing(Match(engine, [], np.full((1, len(engine.roles)), NOBODY))) as match:  # it keeps the views
        for ply in range(len(recorded)):
            progress(ply, len(recorded))
            match.follow(joints[:ply])
            assessments.append(assess(analyst, engine, match.states, match.views[0], UNLIMITED))
    about = {"game": loaded.name, "analyst": name, "record_game": record_game, "record_games": len(record.games)}
    return about | {"roles": loaded.roles, "players": recorded.players, **review_of(assessments, joints, engine)}
