"""Finding the board: which facts lie on one, and which of their arguments name the cell."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from gdl.errors import GGPError
from gdl.syntax.terms import Term, is_variable, name_of, to_kif
from nets.encoding.arranging import spelled_coordinates
from nets.encoding.board import Board, Place, Point, place_columns
from nets.encoding.clues import Clues
from nets.encoding.families import BLANK, Family, arguments_of, with_arguments
from nets.encoding.pits import holds_counts
from nets.encoding.shaping import LONGEST_AXIS, shape_graph, shape_grid

SHORTEST_TRACK = 5  # a one-dimensional board any shorter gains nothing from convolutions
FEWEST_SPELLED = 9  # names such as `a1`, to be taken for a grid
MOST_ON_A_CELL = 3  # facts of one family, on average
WHEREABOUTS = {"at", "in", "pos", "position", "loc", "location", "cell", "square", "space"}


class _Candidate(NamedTuple):
    rank: tuple[bool, int]  # whether it is more than a track, and its cells
    board: Callable[[], Board | None]  # which may take work


def find_board(clues: Clues) -> Board | None:
    """The largest that a family of facts lies on. Of several such families, its own is the one that fills it most."""
    ranked = [
        ((*candidate.rank, round(clues.truth[:, family.members].sum(axis=1).mean()), -len(family.members)), candidate)
        for family in clues.families
        for candidate in _candidates(family, clues)
    ]
    ranked.sort(key=lambda pair: pair[0], reverse=True)
    return next(filter(None, (candidate.board() for _, candidate in ranked)), None)


def board_from_pattern(pattern: Term, clues: Clues) -> Board:
    """The board that a config names, with variables for its coordinates: `(cell ?x ?y _)`."""
    arguments = arguments_of(pattern)
    columns = [column for column, argument in enumerate(arguments) if is_variable(argument)]
    skeleton = with_arguments(pattern, [BLANK] * len(arguments))
    family = next((family for family in clues.families if family.skeleton == skeleton), None)
    if family is None:
        known = ", ".join(to_kif(family.skeleton) for family in clues.families)
        raise GGPError(f"net.board: no fact looks like {to_kif(pattern)}. The facts are {known}.")
    if not 1 <= len(columns) <= 3:
        raise GGPError("net.board: mark one to three arguments as coordinates, as in (cell ?x ?y _).")
    board = _grid(family, columns, clues)
    if board is None:
        raise GGPError(f"net.board: a coordinate of {to_kif(pattern)} has no order. List its symbols in net.axes.")
    if len(columns) == 1:
        return replace(board, unrelated=clues.statics.apart_from((name_of(skeleton), columns[0])))
    return shaped if not (shaped := shape_grid(board, family, clues)).arranged else board


def board_from_positions(positions: Mapping[str, Point], clues: Clues) -> Board | None:
    """The board whose cells have these names and points."""

    def fit(family: Family, column: int) -> tuple[int, float]:
        return len(family.domains[column] & positions.keys()), clues.truth[:, family.members].sum()

    choices = [(family, column) for family in clues.families for column in range(len(family.domains))]
    family, column = max(choices, key=lambda choice: fit(*choice), default=(None, 0))
    if family is None or not fit(family, column)[0]:
        return None
    points: dict[Place, Point] = {(name,): point for name, point in positions.items() if name in family.domains[column]}
    return shape_graph(Board((), family.skeleton, (column,)).rearranged(points), family, clues)


def _candidates(family: Family, clues: Clues) -> Iterator[_Candidate]:
    columns = _coordinate_columns(family, clues)
    if len(columns) == 4:
        yield _Candidate((True, len(family.groups(columns))), partial(_nested, family, columns, clues))
    for version in family, family.usual:  # a compiler may list facts far beyond the board, which never come about
        if 1 <= len(columns) <= 3 and (grid := _grid(version, columns, clues)):
            owners = [n for n, domain in enumerate(version.domains) if domain <= clues.roles]
            rows = owners if len(columns) == 1 and holds_counts(version, grid, clues) else []
            cells = len(version.groups(columns + rows))
            if _is_plausible(grid, cells) and not _is_crowded(version, cells, clues):
                if len(columns) > 1:
                    yield _Candidate((True, cells), partial(shape_grid, grid, version, clues))
                elif not _are_things(version.domains[columns[0]], clues):
                    yield _Candidate((False, cells), partial(shape_graph, grid, version, clues))
                break
    for column, domain in enumerate(family.domains) if len(columns) < 2 else ():
        named = [column] != columns and len(domain) >= SHORTEST_TRACK and not domain <= clues.roles
        if named and not _are_things(domain, clues):
            yield from _named(family, column, clues)


def _named(family: Family, column: int, clues: Clues) -> Iterator[_Candidate]:
    """Cells with one symbol each, which is either not ordered or looked like a value."""
    cells, board = len(family.domains[column]), Board((), family.skeleton, (column,))
    order = clues.orders.of(family.domains[column])
    if order and name_of(family.skeleton) in WHEREABOUTS and column == len(family.domains) - 1:
        if cells <= LONGEST_AXIS:
            yield _Candidate((False, cells), partial(shape_graph, replace(board, axes=(order,)), family, clues))
    elif not order and not _is_content(family, column, clues):
        names = [(name,) for name in family.domains[column]]
        spelled = spelled_coordinates(names) if cells >= FEWEST_SPELLED else None
        yield _Candidate((True, cells), partial(shape_graph, board, family, clues, spelled))


def _grid(family: Family, columns: Sequence[int], clues: Clues) -> Board | None:
    axes = [axis for column in columns if family.members and (axis := clues.orders.of(family.domains[column]))]
    return Board(tuple(axes), family.skeleton, tuple(columns)) if len(axes) == len(columns) else None


def _nested(family: Family, columns: Sequence[int], clues: Clues) -> Board | None:
    """Boards within a board, as in Sudoku, become one grid."""
    board = _grid(family, columns, clues)
    if board is None or math.prod(board.shape) > min(2 * len(family.usual.groups(columns)), LONGEST_AXIS**2):
        return None
    if not any(place_columns(moves, board) for moves in clues.move_families):
        return None
    # The usual order is the outer pair and then the inner. Rows and columns as pairs of their own show the other.
    paired = {(columns.index(a), columns.index(b)) for a, b in clues.statics.paired_columns(board.skeleton, columns)}
    digits = [(0, 1), (2, 3)] if paired >= {(0, 1), (2, 3), (0, 2)} and (1, 3) not in paired else [(0, 2), (1, 3)]
    points: dict[Place, Point] = {}
    for place, point in board.points.items():
        row, column = (point[outer] * board.shape[inner] + point[inner] for outer, inner in digits)
        points[place] = column, -row
    nested = board.rearranged(points)
    return replace(nested, blocks=tuple(board.shape[inner] for _, inner in digits[::-1]))


def _is_plausible(board: Board, cells: int) -> bool:
    long_enough = len(board.shape) > 1 or cells >= SHORTEST_TRACK
    least = math.prod(board.shape) * (0.4 if len(board.shape) < 3 else 0.15)  # a pyramid fills a sixth of its box
    return long_enough and max(board.shape) <= LONGEST_AXIS and cells >= least


def _is_crowded(family: Family, cells: int, clues: Clues) -> bool:
    """Then another of its arguments is a coordinate too, whose order is not known."""
    return bool(clues.truth[:, family.members].sum(axis=1).mean() > MOST_ON_A_CELL * cells)


def _are_things(symbols: frozenset[str], clues: Clues) -> bool:
    """Whether many facts always relate them to each other, as `(on a b)` does blocks. They are then no places."""
    words = {symbol for symbol in symbols if not symbol.lstrip("-").isdigit()}
    relations = (
        one for one in clues.families if sum(2 * len(words & domain) > len(words) for domain in one.domains) > 1
    )
    return any(3 * clues.truth[:, relation.members].sum(axis=1).min() > len(words) for relation in relations)


def _is_content(family: Family, column: int, clues: Clues) -> bool:
    """Whether the column says what a cell holds, where another one names the cell."""
    others = [other for other in range(len(family.domains)) if other != column]
    outnumbered = len(family.groups(others)) > len(family.domains[column])
    return outnumbered and int(family.occupancy([column], clues.truth).max()) > MOST_ON_A_CELL


def _coordinate_columns(family: Family, clues: Clues) -> list[int]:
    """The ordered arguments, less those that say what is at a place and not where it is."""
    ordered = [column for column, domain in enumerate(family.domains) if clues.orders.of(domain)]
    labels = [column for column in range(len(family.domains)) if column not in ordered]
    half = len(ordered) // 2
    if len(ordered) in (4, 6) and len(family.groups(ordered)) <= 4 * len(family.groups(ordered[:half])):
        return ordered[:half]  # a cell and one of its few neighbours: a line between two dots
    while ordered:
        # A value is settled by the other arguments. So is a lone token's last coordinate, but few places hold one.
        crowding = {}
        for column in ordered:
            occupancy = family.occupancy([*labels, *(other for other in ordered if other != column)], clues.truth)
            nearly_settled = (
                len(ordered) > 2 and occupancy.min() == 1 and 2 * occupancy.mean() < len(family.domains[column])
            )
            if occupancy.max() == 1 or nearly_settled:
                crowding[column] = occupancy.mean(axis=1).max()
        value = max(reversed(crowding), key=lambda column: crowding[column], default=None)
        if value is None or crowding[value] <= (0.5 if len(ordered) < 3 else 0.1):
            break
        ordered.remove(value)
    return ordered
