"""A game's board, for drawing it: the one that is inferred for nets, found without torch."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from engines.interface import NOBODY
from gdl.syntax.terms import to_kif
from ggp.games import Game
from nets.encoding.board import Point, Spot
from nets.encoding.layout import board_mask
from nets.encoding.pieces import piece_owners
from nets.encoding.structure import infer_structure
from nets.survey import survey_game

BLANK_WORDS = {"blank", "empty", "none", "nil", "-"}
DOUBTFUL_WORDS = {"b", "e", "free", "open", "clear"}  # blank too, unless a role owns them or they count among letters
COORDINATES = re.compile(r" _(?=[ )])| \([^\s()]+( _)+\)")  # in a kind: bare, or nested as in `(cell (at _ _) b)`
SAMPLED_STATES = 32


@dataclass(frozen=True)
class Mark:
    """Where a fact or a move lies: `(move 2 2 3 3)` is of the kind `(move _ _ _ _)`, on (1, 1) and (2, 2)."""

    kind: str  # case-folded KIF, with `_` for each coordinate
    cells: tuple[Point, ...]  # counted from 0, in the order named: a move's from and to, or a line's two ends


@dataclass(frozen=True)
class DrawnBoard:
    """Facts and moves are spelled as a `State` gives them. Those that lie on no cell are left out."""

    axes: tuple[tuple[str, ...], ...]  # the labels along each of one to three dimensions
    cells: frozenset[Point]  # those that exist: a hex board is a square that lacks two corners
    facts: Mapping[str, Mark]
    moves: Mapping[str, Mark]
    owners: Mapping[str, str]  # a kind of fact -> the role whose moves put it on the board, if one role's do
    blanks: frozenset[str]  # the kinds of fact that only say that a cell is empty, and so are not drawn

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.axes))

    def inner_kinds(self) -> set[str]:
        """Of facts that are never on a last row or column. Among dots, each names a box by its first corner."""
        marks = self.facts.values()
        at_rim = {mark.kind for mark in marks for cell in mark.cells if (np.add(cell, 1) == self.shape).any()}
        return {mark.kind for mark in marks} - at_rim


def board_of(game: Game) -> DrawnBoard | None:
    """None where no board is inferred, or the game runs on Prolog. It plays some random games, so keep the result."""
    engine = game.batched
    if engine.kind != "compiled":
        return None
    structure = infer_structure(game.rules, engine, survey := survey_game(engine))
    if structure.board is None:
        return None
    owned = zip(structure.fact_spots, piece_owners(structure).tolist(), strict=True)
    owners = {to_kif(spot.kind): game.roles[owner] for spot, owner in owned if owner != NOBODY}
    facts = _marks(engine.vocabulary.facts, structure.fact_spots)
    return DrawnBoard(
        axes=tuple(tuple(map(game.rules.spell, axis)) for axis in structure.board.axes),
        cells=frozenset(map(tuple, np.argwhere(board_mask(structure).reshape(structure.board.shape)).tolist())),
        facts=facts,
        moves=_marks(engine.vocabulary.moves, structure.move_spots),
        owners=owners,
        blanks=_blank_kinds(game, facts, owners, engine.facts(survey.states[:SAMPLED_STATES])),
    )


def words_in(term: str) -> list[str]:
    return re.findall(r"[^\s()]+", term)


def _blank_kinds(
    game: Game, facts: Mapping[str, Mark], owners: Mapping[str, str], samples: Iterable[frozenset[str]]
) -> frozenset[str]:
    """Those that are named so; failing that, nobody's kind that fills much of a board which has roles' pieces too."""
    on_one_cell = {fact: mark for fact, mark in facts.items() if len(mark.cells) == 1}
    start, *later = ([on_one_cell[f] for f in sorted(s & on_one_cell.keys())] for s in (game.initial.facts, *samples))
    cells = {mark.cells for mark in start}
    if any({mark.cells for mark in marks} != cells for marks in later):
        return frozenset()  # a blank cell would look like one that is gone
    words = {mark.kind: words_in(COORDINATES.sub("", mark.kind)) for mark in on_one_cell.values()}
    roles = {role.casefold() for role in game.roles}
    names = {kind: said[1] for kind, said in words.items() if len(said) == 2 and said[1] not in roles}
    doubtful = {word for word in DOUBTFUL_WORDS if len(word) > 1 or "c" not in names.values()}
    unowned = {kind for kind in names if kind not in owners or len(roles) == 1}
    named = {kind for kind, said in words.items() if len(said) <= 2 and said[-1] in BLANK_WORDS - roles}
    named |= {kind for kind in unowned if names[kind] in doubtful}
    if named or len(roles) == 1 or not owners:
        return frozenset(named)
    fillers = Counter(mark.kind for mark in start if mark.kind in unowned and not names[mark.kind].isdigit())
    return frozenset(kind for kind, count in fillers.most_common(1) if count > max(1, len(cells) // 4))


def _marks(terms: tuple[str, ...], spots: list[Spot]) -> dict[str, Mark]:
    return {term: Mark(to_kif(spot.kind), _cells(spot)) for term, spot in zip(terms, spots, strict=True) if spot.cell}


def _cells(spot: Spot) -> tuple[Point, ...]:
    return spot.cell, *(tuple(a + b for a, b in zip(spot.cell, offset, strict=True)) for offset in spot.offsets)
