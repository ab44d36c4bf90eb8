"""A board, and the spot that each fact and move has on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from operator import sub
from typing import NamedTuple

from gdl.syntax.terms import Term, name_of, to_kif
from nets.encoding.families import BLANK, Family, with_arguments
from nets.encoding.orders import Order

MOST_PLANES = 512  # of one family; past that, a net is not shown its terms on the board

Place = tuple[str, ...]  # the arguments that name a cell
Point = tuple[int, ...]  # where it lies, counted from 0
Link = tuple[Point, Point]
Argument = tuple[str, int]  # of a fact or a move: its name, and a column


class Sides(NamedTuple):
    """The game ends when pieces of this kind join the two ends of this axis."""

    kind: Term
    axis: int


@dataclass(frozen=True)
class Board:
    """A box of one to three dimensions, of which only some cells need be in use."""

    axes: tuple[Order, ...]  # the labels along each dimension
    skeleton: Term  # of the facts that it was found in
    columns: tuple[int, ...]  # which of their arguments name the cell
    arranged: Mapping[Place, Point] | None = None  # where those arguments are not simply labels of the axes
    slant: int = 0  # 1 or -1 if cells are hexagons: then a cell also touches the one at the offset (1, slant)
    links: tuple[Link, ...] = ()  # the lines that join cells, where their points do not show which are neighbours
    sides: tuple[Sides, ...] = ()
    blocks: tuple[int, ...] = ()  # the shape of each of the boards within it
    unrelated: frozenset[Argument] = frozenset()  # those that have the symbols of a track, but name none of its cells

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.axes))

    @cached_property
    def points(self) -> Mapping[Place, Point]:
        return self.arranged or dict(zip(product(*self.axes), product(*map(range, self.shape)), strict=True))

    @cached_property
    def domains(self) -> list[frozenset[str]]:
        """The symbols of each of a place's arguments."""
        return [frozenset(column) for column in zip(*self.points, strict=True)]

    def rearranged(self, points: Mapping[Place, Point]) -> "Board":
        """With its cells at these points, in the smallest box that holds them."""
        spans = [range(min(along), max(along) + 1) for along in zip(*points.values(), strict=True)]
        shifted = {name: tuple(map(range.index, spans, point)) for name, point in points.items()}
        return replace(
            self, axes=tuple(tuple(str(n + 1) for n in range(len(span))) for span in spans), arranged=shifted
        )


class Spot(NamedTuple):
    """A term as a kind of thing at a cell: `(move 2 2 3 3)` is `(move _ _ _ _)` with offset (1, 1) at (1, 1)."""

    kind: Term  # the term with its coordinates blanked; all of it where it has no cell
    offsets: tuple[Point, ...] = ()  # from the cell to each further cell that the term names
    cell: Point = ()  # empty where the term is not on the board

    @property
    def plane(self) -> str:
        return " ".join([to_kif(self.kind), *(",".join(f"{step:+d}" for step in offset) for offset in self.offsets)])

    @property
    def cells(self) -> tuple[Point, ...]:
        further = (tuple(a + b for a, b in zip(self.cell, offset, strict=True)) for offset in self.offsets)
        return (self.cell, *further) if self.cell else ()


def place(terms: Sequence[Term], families: Sequence[Family], board: Board | None) -> list[Spot]:
    """The spot of each term."""
    placed = {member: spot for family in families if board for member, spot in _spots(family, board).items()}
    return [placed.get(number) or Spot(term) for number, term in enumerate(terms)]


def within_plane_limit(spots: Sequence[Spot], families: Sequence[Family]) -> list[Spot]:
    """With the families that would need too many planes taken off the board."""
    limited = list(spots)
    for family in families:
        if len({spots[member][:2] for member in family.members if spots[member].cell}) > MOST_PLANES:
            for member, arguments in zip(family.members, family.arguments, strict=True):
                limited[member] = Spot(with_arguments(family.skeleton, arguments))
    return limited


def place_columns(family: Family, board: Board) -> list[tuple[int, ...]]:
    """For each cell that the family's terms name, the arguments that name it, as in `X1 Y1 X2 Y2` or `X1 X2 Y1 Y2`."""
    places = [list(board.columns)] if family.skeleton == board.skeleton else []
    for column in range(max(board.columns) + 1 if places else 0, len(family.domains)):
        if (name_of(family.skeleton), column) in board.unrelated:
            continue
        domain = family.usual.domains[column]
        fitting = [4 * len(domain & symbols) >= 3 * len(domain) for symbols in board.domains] + [False]
        if begun := next((place for place in places if fitting[len(place)]), None):
            begun.append(column)
        elif fitting[0]:
            places.append([column])
    return [tuple(place) for place in places if len(place) == len(board.domains)]


def _spots(family: Family, board: Board) -> dict[int, Spot]:
    places, points = place_columns(family, board), board.points
    coordinates = {column for place in places for column in place}
    others = [column for column in range(len(family.domains)) if column not in coordinates]
    kinds: dict[tuple[str, ...], Term] = {}  # a game may have very many moves, but few kinds of them
    spots = {}
    for member, arguments in zip(family.members, family.arguments, strict=True) if places else ():
        try:
            cell, *further = [points[tuple([arguments[column] for column in place])] for place in places]
        except KeyError:
            continue
        if (words := tuple([arguments[column] for column in others])) not in kinds:
            blanked = (BLANK if column in coordinates else symbol for column, symbol in enumerate(arguments))
            kinds[words] = with_arguments(family.skeleton, blanked)
        spots[member] = Spot(kinds[words], tuple([tuple(map(sub, other, cell)) for other in further]), cell)
    return spots
