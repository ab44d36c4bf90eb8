"""Looking back over a game: what each position was worth, and how much each move gave away."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from engines.budget import Budget
from engines.interface import Engine, States
from engines.views import RoleView
from gdl.errors import GGPError
from selfplay.players.session import Session

MISTAKES = 5  # that are marked, at most
LEAST_MISTAKE = 0.05  # of a value, below which a search's own noise could explain it
_NO_ANALYSIS = "This player does not search, so it cannot analyse a game. Try `uct`, or a net."


class Choice(NamedTuple):
    best: int  # a move id
    move_values: dict[int, float]  # of the moves that were searched, for the role that chooses


class Assessment(NamedTuple):
    """Of one position."""

    values: list[float | None]  # [roles], from 0 to 1; in a hidden game, only of the roles that choose
    choices: dict[int, Choice]  # by role
    decisive: bool = False  # whether one role's move alone decides the next position, and everyone sees that


def assess(
    analyst: Session, engine: Engine, state: States, views: Mapping[int, RoleView], budget: Budget
) -> Assessment:
    """In a hidden game, each role's choice is judged by its own view, and so without hindsight."""
    expansion = engine.expand(state)
    if expansion.over[0]:
        return Assessment((expansion.outcomes[0] / 100).tolist(), {})
    choosers, choices = np.flatnonzero(expansion.choosing[0]).tolist(), {}
    if engine.hidden:
        values: list[float | None] = [None] * len(engine.roles)
        for role in choosers:
            if (opinion := analyst.weigh(views[role], budget)) is None:
                raise GGPError(_NO_ANALYSIS)
            if (own := opinion.move_values) is None:
                raise GGPError("This player does not value each move of a hidden game. Try `uct`.")
            moves = views[role].moves
            values[role] = float(opinion.values[role])
            choices[role] = Choice(int(moves[own.argmax()]), _known(moves, own))
        return Assessment(values, choices)
    if (found := analyst.analyse(state, budget)) is None:
        raise GGPError(_NO_ANALYSIS)
    move_values = found.trees.move_values()
    for role in choosers:
        span = slice(*found.expansion.offsets[role : role + 2])
        choices[role] = Choice(int(found.best[0, role]), _known(found.expansion.moves[span], move_values[span]))
    return Assessment(found.values[0].tolist(), choices, len(choosers) == 1 and expansion.chances[0] == 1)


def review_of(assessments: Sequence[Assessment], joints: Sequence[Sequence[int]], engine: Engine) -> dict[str, Any]:
    """As JSON: the values, every choice between two assessed positions, and those that lost most, the worst first."""
    moves: list[dict[str, Any]] = [
        {"ply": ply, "role": engine.roles[role], "move": engine.move_text(joint[role])}
        | {"best": engine.move_text(choice.best), "loss": _loss(before, after, role, joint[role])}
        for ply, (before, after, joint) in enumerate(zip(assessments, assessments[1:], joints, strict=False), start=1)
        for role, choice in before.choices.items()
    ]
    costly = sorted((move for move in moves if (move["loss"] or 0) >= LEAST_MISTAKE), key=lambda move: -move["loss"])
    return {"values": [assessment.values for assessment in assessments], "moves": moves, "mistakes": costly[:MISTAKES]}


def _known(moves: np.ndarray, values: np.ndarray) -> dict[int, float]:
    pairs = zip(moves.tolist(), values.tolist(), strict=True)
    return {move: value for move, value in pairs if not np.isnan(value)}


def _loss(before: Assessment, after: Assessment, role: int, move: int) -> float | None:
    """The next position had a whole search, and so values the move best, unless luck or others also led to it."""
    best, move_values = before.choices[role]
    if move == best:
        return 0.0
    if before.decisive:
        could, did = before.values[role], after.values[role]
    else:
        could, did = move_values.get(best), move_values.get(move)
    return None if could is None or did is None else max(0.0, could - did)
