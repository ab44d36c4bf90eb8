"""The board that is inferred for nets, with all that is needed to draw it."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from os.path import commonprefix

import numpy as np

from gdl.hints import ANYTHING, is_about
from gdl.rulesheet import Rulesheet
from gdl.syntax.parser import parse_term
from gdl.syntax.terms import Term, name_of, to_kif
from ggp.boards.looks import Look, hinted, looks_of
from ggp.boards.orientation import Number, Orientation, orientation_of
from ggp.boards.words import parts_of
from ggp.games import Game
from nets.encoding.arranging import natural_key
from nets.encoding.board import Link, Point, Spot
from nets.encoding.families import BLANK, arguments_of, families_of, with_arguments
from nets.encoding.layout import board_mask
from nets.encoding.orders import Orders
from nets.encoding.structure import GameStructure, infer_structure
from nets.survey import survey_game

MOST_HINTED_CELLS = 10_000

# A relation with one of these words in its name is a note on the pieces, and is listed and not drawn.
NOTE_WORDS = {"has", "can", "last", "just", "moved", "previous", "prev", "legal", "check", "capturing"}


@dataclass(frozen=True)
class Mark:
    """Where a fact lies: `(line 2 2 2 3)` is of the kind `(line _ _ _ _)`, on (1, 1) and (1, 2)."""

    kind: str  # case-folded KIF, with `_` for each coordinate
    cells: tuple[Point, ...]  # counted from 0, in the order named


@dataclass(frozen=True)
class DrawnBoard:
    """Facts are spelled as a `State` gives them. Cells have the rules' own coordinates, until they are `turned`."""

    axes: tuple[tuple[str, ...], ...]  # the labels along each of one to three dimensions
    orientation: Orientation
    cells: frozenset[Point]  # those that exist: a hexagon is a square that lacks two corners
    names: Mapping[Point, str]  # of the cells, where the axes' labels do not give them
    slant: int  # 1 or -1 if cells are hexagons: once turned, a cell also touches the one at the offset (1, slant)
    links: Sequence[Link]  # the lines that join cells
    blocks: tuple[int, ...]  # the shape of each of the boards within it
    sides: Mapping[str, int]  # a kind of piece -> the axis, once turned, whose ends it must join
    dots: bool  # whether the cells are dots, with lines and boxes among them
    facts: Mapping[str, Mark]  # those that are drawn
    looks: Mapping[str, Look]  # by kind, the board's own relation first
    bookkeeping: frozenset[str]  # facts
    stacked: bool  # whether its layers are separate boards, which a move's coordinates do not tell apart
    cells_named: Callable[[int, str], tuple[Point, ...]]  # by a seat's move, in order

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.axes))

    def turned(self, cell: Sequence[Number]) -> tuple[Number, ...]:
        """Across, up and layer."""
        return self.orientation.turn(cell, self.shape)

    @property
    def turned_axes(self) -> list[tuple[str, ...]]:
        return [self.axes[axis][:: -1 if backwards else 1] for axis, backwards in zip(*self.orientation, strict=True)]

    def boxes(self) -> set[str]:
        """Among dots, the kinds that are never on a last row or column. Each names a box by its first corner."""
        marks = self.facts.values() if self.dots else ()
        at_rim = {mark.kind for mark in marks for cell in mark.cells if (np.add(cell, 1) == self.shape).any()}
        return {mark.kind for mark in marks} - at_rim


def board_of(game: Game) -> DrawnBoard | None:
    """None where no board is inferred, or the game runs on Prolog. It plays some random games, so keep the result."""
    engine, rules = game.batched, game.rules
    if engine.kind != "compiled" or rules.hints.shape == "none":
        return None
    structure = infer_structure(rules, engine, survey_game(engine), *_hinted_board(rules, engine.vocabulary.facts))
    return drawn_board(structure, rules) if structure.board else None


def is_hidden(fact: str, game: Game, board: DrawnBoard | None) -> bool:
    """Whether it is neither drawn nor listed."""
    hints = game.rules.hints
    return bool((board and fact in board.bookkeeping) or (hints.hidden and hints.hides(parse_term(fact))))


def drawn_board(structure: GameStructure, rules: Rulesheet) -> DrawnBoard:
    board, engine = structure.board, structure.engine
    assert board
    spots, kinds = _drawn_spots(structure, rules), defaultdict(list)
    for fact in sorted(spots, key=lambda fact: name_of(spots[fact].kind) != name_of(board.skeleton)):
        kinds[spots[fact].kind].append(fact)
    parallel = _parallel_relations(structure, list(kinds))
    looks = looks_of(structure, rules, kinds, [name_of(board.skeleton), *parallel])
    seats = {role: seat for seat, role in enumerate(rules.roles)}
    pieces = {f: looks[spot.kind] for f, spot in spots.items() if not spot.offsets and not looks[spot.kind].blank}
    orientation = orientation_of(structure, rules, {f: seats.get(look.owner or "") for f, look in pieces.items()})
    cells = set(map(tuple, np.argwhere(board_mask(structure).reshape(board.shape)).tolist()))
    own = [spot for spot in spots.values() if name_of(spot.kind) == name_of(board.skeleton)]
    slant = {"squares": 0, "hexagons": board.slant or -1}.get(rules.hints.shape or "", board.slant)

    def cells_named(seat: int, move: str) -> tuple[Point, ...]:
        number = engine.move_id(seat, move)
        return () if number is None else structure.move_spots[number].cells

    drawn = DrawnBoard(
        axes=tuple(tuple(map(rules.spell, axis)) for axis in board.axes),
        orientation=orientation,
        cells=frozenset(cells),
        names=_names(structure, rules),
        slant=slant * (-1) ** sum(orientation.backwards[:2]) if len(board.shape) > 1 else 0,
        links=board.links,
        blocks=board.blocks,
        sides={to_kif(kind): orientation.axes.index(axis) for kind, axis in board.sides if kind in looks},
        dots=len(board.shape) == 2 and bool(own) and all(_joins_neighbours(spot) for spot in own),
        facts={engine.vocabulary.facts[fact]: Mark(to_kif(spot.kind), spot.cells) for fact, spot in spots.items()},
        looks={to_kif(kind): looks[kind] for kind in kinds},
        bookkeeping=frozenset(engine.vocabulary.facts[fact] for fact in structure.bookkeeping),
        stacked=False,
        cells_named=cells_named,
    )
    return _side_by_side(drawn, parallel, rules)


def _hinted_board(rules: Rulesheet, facts: Sequence[str]) -> tuple[str | Mapping[str, Point], list[list[str]]]:
    """The board and the orders of its axes, as `infer_structure` takes them."""
    hints = rules.hints
    if hints.positions or hints.axes is None:
        return hints.positions or "auto", []
    words, orders = arguments_of(hints.axes), Orders(rules)
    skeleton = with_arguments(hints.axes, [BLANK] * len(words))
    for family in (one for one in families_of(list(map(parse_term, facts))) if one.skeleton == skeleton):
        coordinates = [domain for word, domain in zip(words, family.domains, strict=True) if word != ANYTHING]
        if math.prod(map(len, coordinates)) > MOST_HINTED_CELLS:
            break
        unordered = [sorted(domain, key=lambda s: natural_key((s,))) for domain in coordinates if not orders.of(domain)]
        return to_kif(with_arguments(skeleton, (w if w == ANYTHING else f"?{w}" for w in words))), unordered
    return "auto", []


def _drawn_spots(structure: GameStructure, rules: Rulesheet) -> dict[int, Spot]:
    """By fact. One that a hint singles out by its cell is a kind of its own."""
    assert structure.board
    hints, own, spots = rules.hints, name_of(structure.board.skeleton), {}
    relations = {name_of(family.skeleton) for family in structure.families} - {own}
    notes = {name for name in relations if NOTE_WORDS.intersection(parts_of(name, rules))}
    patterns = [subject for subject in (*hints.glyphs, *hints.colours) if isinstance(subject, tuple)]
    for fact, spot in enumerate(structure.fact_spots):
        if spot.cell and fact not in structure.bookkeeping:
            term = parse_term(structure.engine.vocabulary.facts[fact]) if patterns or hints.hidden else spot.kind
            wanted = hinted(hints.glyphs, term) or hinted(hints.colours, term)
            if not hints.hides(term) and (name_of(term) not in notes or wanted):
                singled_out = any(is_about(one, term) and not is_about(one, spot.kind) for one in patterns)
                spots[fact] = spot._replace(kind=term) if singled_out else spot
    return spots


def _names(structure: GameStructure, rules: Rulesheet) -> dict[Point, str]:
    assert structure.board
    axes, named = structure.board.axes, structure.board.arranged or {}
    spelled = all(
        len(name) == 1 and all(map(name[0].count, map(tuple.__getitem__, axes, at))) for name, at in named.items()
    )
    return {} if spelled else {point: " ".join(map(rules.spell, name)) for name, point in named.items()}


def _joins_neighbours(spot: Spot) -> bool:
    return len(spot.offsets) == 1 and sum(map(abs, spot.offsets[0])) == 1


def _parallel_relations(structure: GameStructure, kinds: Sequence[Term]) -> list[str]:
    """Such as `cell1` and `cell2`, which are boards of their own on the same coordinates."""
    assert structure.board
    own = structure.board.skeleton
    alike = {name_of(kind) for kind in kinds if len(arguments_of(kind)) == len(arguments_of(own))}
    several = (name for name in alike if len([kind for kind in kinds if name_of(kind) == name]) > 1)
    names = [name for name in several if len(commonprefix([name, name_of(own)])) >= 4]  # noqa: RUF071 - not paths
    return sorted(names, key=lambda name: natural_key((name,)))


def _side_by_side(board: DrawnBoard, relations: Sequence[str], rules: Rulesheet) -> DrawnBoard:
    """With a layer for each of these relations. All other facts lie on the first."""
    if len(relations) < 2 or len(board.shape) != 2 or board.links or board.dots:
        return board
    layers = {kind: relations.index(name) for kind in board.looks if (name := name_of(parse_term(kind))) in relations}
    facts = {
        fact: Mark(mark.kind, tuple((*cell, layers.get(mark.kind, 0)) for cell in mark.cells))
        for fact, mark in board.facts.items()
    }
    cells = frozenset(cell for mark in facts.values() for cell in mark.cells)
    return replace(
        board,
        axes=(*board.axes, tuple(map(rules.spell, relations))),
        orientation=Orientation((*board.orientation.axes, 2), (*board.orientation.backwards, False)),
        cells=cells,
        names={cell: board.names[cell[:2]] for cell in cells if board.names},
        facts=facts,
        stacked=True,
    )
