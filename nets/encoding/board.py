"""Finding the board in a game's ground facts, and the spot that each fact and move has on it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gdl.errors import GGPError
from gdl.syntax.terms import Term, is_variable, to_kif
from nets.encoding.families import BLANK, Family, arguments_of, with_arguments
from nets.encoding.orders import Order, Orders

LONGEST_AXIS = 32
SHORTEST_TRACK = 5  # a one-dimensional board any shorter gains nothing from convolutions
MOST_PLANES = 512  # of one family; past that, its terms are left off the board

Point = tuple[int, ...]


@dataclass(frozen=True)
class Board:
    axes: tuple[Order, ...]  # the symbols along each dimension
    skeleton: Term  # of the facts that it was found in
    columns: tuple[int, ...]  # which of their arguments are the coordinates

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.axes))


@dataclass(frozen=True)
class Spot:
    """A term as a kind of thing at a cell: `(move 2 2 3 3)` is `(move _ _ _ _)` with offset (1, 1) at (1, 1)."""

    kind: Term  # the term with its coordinates blanked; all of it where it has no cell
    offsets: tuple[Point, ...] = ()  # from the cell to each further cell that the term names
    cell: Point = ()  # counted from 0; empty where the term is not on the board

    @property
    def plane(self) -> str:
        return " ".join([to_kif(self.kind), *(",".join(f"{step:+d}" for step in offset) for offset in self.offsets)])


def find_board(facts: Sequence[Family], truth: NDArray[np.bool_], orders: Orders) -> Board | None:
    """The largest grid that a family of facts lies on. `truth` [states, facts] is a sample of random play."""
    found = []
    for family in facts:
        columns = _coordinate_columns(family, truth, orders)
        board = _board_of(family, columns, orders)
        if board and 1 <= len(columns) <= 3 and _is_plausible(board, cells := len(family.groups(columns))):
            found.append(((len(columns) > 1, cells, len(family.members)), board))
    return max(found, key=lambda candidate: candidate[0])[1] if found else None


def board_from_pattern(pattern: Term, facts: Sequence[Family], orders: Orders) -> Board:
    """The board that a config names, with variables for its coordinates: `(cell ?x ?y _)`."""
    arguments = arguments_of(pattern)
    columns = [column for column, argument in enumerate(arguments) if is_variable(argument)]
    skeleton = with_arguments(pattern, [BLANK] * len(arguments))
    family = next((family for family in facts if family.skeleton == skeleton), None)
    if family is None:
        known = ", ".join(to_kif(family.skeleton) for family in facts)
        raise GGPError(f"net.board: no fact looks like {to_kif(pattern)}. The facts are {known}.")
    if not 1 <= len(columns) <= 3:
        raise GGPError("net.board: mark one to three arguments as coordinates, as in (cell ?x ?y _).")
    board = _board_of(family, columns, orders)
    if board is None:
        raise GGPError(f"net.board: a coordinate of {to_kif(pattern)} has no order. List its symbols in net.axes.")
    return board


def _board_of(family: Family, columns: Sequence[int], orders: Orders) -> Board | None:
    axes = [axis for column in columns if (axis := orders.of(family.domains[column]))]
    return Board(tuple(axes), family.skeleton, tuple(columns)) if len(axes) == len(columns) else None


def _is_plausible(board: Board, cells: int) -> bool:
    long_enough = len(board.shape) > 1 or cells >= SHORTEST_TRACK
    return long_enough and max(board.shape) <= LONGEST_AXIS and cells >= 0.4 * math.prod(board.shape)


def _coordinate_columns(family: Family, truth: NDArray[np.bool_], orders: Orders) -> list[int]:
    """The ordered arguments, less those that say what is at a place and not where it is."""
    ordered = [column for column, domain in enumerate(family.domains) if orders.of(domain)]
    labels = [column for column in range(len(family.domains)) if column not in ordered]
    half = len(ordered) // 2
    if len(ordered) in (4, 6) and len(family.groups(ordered)) <= 4 * len(family.groups(ordered[:half])):
        return ordered[:half]  # a cell and one of its few neighbours: a line between two dots
    while ordered:
        # A value is settled by the other arguments. So is a lone token's last coordinate, but few places hold one.
        crowding = {}
        for column in ordered:
            occupancy = family.occupancy([*labels, *(other for other in ordered if other != column)], truth)
            if occupancy.max() == 1:
                crowding[column] = occupancy.mean(axis=1).max()
        value = max(reversed(crowding), key=lambda column: crowding[column], default=None)
        if value is None or crowding[value] <= (0.5 if len(ordered) < 3 else 0.1):
            break
        ordered.remove(value)
    return ordered


def place(terms: Sequence[Term], families: Sequence[Family], board: Board | None) -> list[Spot]:
    """The spot of each term."""
    spots = [Spot(term) for term in terms]
    if board is None:
        return spots
    ranks = [{symbol: rank for rank, symbol in enumerate(axis)} for axis in board.axes]
    for family in families:
        points = _point_columns(family, board)
        placed = {
            member: spot
            for member, arguments in zip(family.members, family.arguments, strict=True)
            if points and (spot := _spot(family.skeleton, arguments, points, ranks))
        }
        if len({(spot.kind, spot.offsets) for spot in placed.values()}) <= MOST_PLANES:
            for member, spot in placed.items():
                spots[member] = spot
    return spots


def _point_columns(family: Family, board: Board) -> list[tuple[int, ...]]:
    """For each cell that the family's terms name, the arguments that are its coordinates."""
    points = [board.columns] if family.skeleton == board.skeleton else []
    point: list[int] = []
    for column in range(max(points[0]) + 1 if points else 0, len(family.domains)):
        domain = family.domains[column]
        if 4 * len(domain.intersection(board.axes[len(point)])) >= 3 * len(domain):
            point.append(column)
        if len(point) == len(board.axes):
            points.append(tuple(point))
            point = []
    # Along a single axis, a second number is more often an amount than a place.
    return points[:1] if len(board.axes) == 1 else points


def _spot(
    skeleton: Term, arguments: tuple[str, ...], points: list[tuple[int, ...]], ranks: list[dict[str, int]]
) -> Spot | None:
    try:
        cell, *others = [tuple(rank[arguments[c]] for rank, c in zip(ranks, point, strict=True)) for point in points]
    except KeyError:
        return None
    coordinates = {column for point in points for column in point}
    kind = with_arguments(skeleton, (BLANK if c in coordinates else symbol for c, symbol in enumerate(arguments)))
    return Spot(kind, tuple(tuple(b - a for a, b in zip(cell, other, strict=True)) for other in others), cell)
