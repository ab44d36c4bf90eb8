"""A game's board, for drawing it: the one that is inferred for nets, found without torch."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engines.circuit.engine import CompiledEngine
from gdl.syntax.terms import to_kif
from ggp.games import Game
from nets.encoding.anatomy import dissect
from nets.encoding.board import Point, Spot
from nets.encoding.layout import board_mask
from nets.encoding.pieces import NOBODY, piece_owners
from nets.survey import survey_game


@dataclass(frozen=True)
class Mark:
    """Where a fact or a move lies: `(move 2 2 3 3)` is of the kind `(move _ _ _ _)`, on (1, 1) and (2, 2)."""

    kind: str  # case-folded KIF, with `_` for each coordinate
    cells: tuple[Point, ...]  # counted from 0, in the order named: a move's from and to, or a line's two ends


@dataclass(frozen=True)
class Board:
    """Facts and moves are spelled as a `State` gives them. Those that lie on no cell are left out."""

    axes: tuple[tuple[str, ...], ...]  # the labels along each of one to three dimensions
    cells: frozenset[Point]  # those that exist: a hex board is a square that lacks two corners
    facts: Mapping[str, Mark]
    moves: Mapping[str, Mark]
    owners: Mapping[str, str]  # a kind of fact -> the role whose moves put it on the board, if one role's do

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.axes))

    def inner_kinds(self) -> set[str]:
        """Of facts that are never on a last row or column. Among dots, each names a box by its first corner."""
        marks = self.facts.values()
        at_rim = {mark.kind for mark in marks for cell in mark.cells if (np.add(cell, 1) == self.shape).any()}
        return {mark.kind for mark in marks} - at_rim


def board_of(game: Game) -> Board | None:
    """None where no board is inferred, or the game runs on Prolog. It plays some random games, so keep the result."""
    engine = game.batched
    if not isinstance(engine, CompiledEngine):
        return None
    anatomy = dissect(game._rules, engine, survey_game(engine))
    if anatomy.board is None:
        return None
    owners = zip(anatomy.fact_spots, piece_owners(anatomy).tolist(), strict=True)
    return Board(
        axes=tuple(tuple(map(game._rules.spell, axis)) for axis in anatomy.board.axes),
        cells=frozenset(map(tuple, np.argwhere(board_mask(anatomy).reshape(anatomy.board.shape)).tolist())),
        facts=_marks(engine.machine.facts, anatomy.fact_spots),
        moves=_marks(engine.machine.moves, anatomy.move_spots),
        owners={to_kif(spot.kind): game.roles[owner] for spot, owner in owners if owner != NOBODY},
    )


def _marks(terms: tuple[str, ...], spots: list[Spot]) -> dict[str, Mark]:
    return {term: Mark(to_kif(spot.kind), _cells(spot)) for term, spot in zip(terms, spots, strict=True) if spot.cell}


def _cells(spot: Spot) -> tuple[Point, ...]:
    return spot.cell, *(tuple(a + b for a, b in zip(spot.cell, offset, strict=True)) for offset in spot.offsets)
