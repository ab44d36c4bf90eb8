"""Which way up a board is drawn. Rules do not say, but they give it away."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from engines.vocabulary import unpack
from gdl.hints import ANYTHING
from gdl.rulesheet import Rulesheet
from gdl.syntax.parser import parse_term
from gdl.syntax.terms import Term, is_variable, name_of
from ggp.boards.words import direction_in, parts_of
from nets.encoding.board import Board, Point, Spot
from nets.encoding.families import arguments_of
from nets.encoding.statics import atoms_of, subject_of
from nets.encoding.structure import GameStructure

STATES_SAMPLED = 500
MOST_DIRECTED_MOVES = 8000
_ROWS, _COLUMNS = ("row", "rank"), ("col", "file")

Number = TypeVar("Number", int, float)


class Orientation(NamedTuple):
    """The board's axes in the order across, up and layer, and whether each runs backwards there."""

    axes: tuple[int, ...]
    backwards: tuple[bool, ...]

    def turn(self, cell: Sequence[Number], shape: Point) -> tuple[Number, ...]:
        pairs = zip(self.axes, self.backwards, strict=True)
        return tuple(shape[axis] - 1 - cell[axis] if backwards else cell[axis] for axis, backwards in pairs)


def orientation_of(structure: GameStructure, rules: Rulesheet, pieces: Mapping[int, int | None]) -> Orientation:
    """`pieces` has the facts that put something on one cell, each with its owner's seat."""
    board = structure.board
    assert board
    named = [word for word in arguments_of(rules.hints.axes or ANYTHING) if word != ANYTHING]
    if len(named) == len(board.shape) and not board.arranged:
        order = sorted(range(len(named)), key=lambda axis: ("across", "up", "down", "layer").index(named[axis]))
        return Orientation(tuple(order), tuple(named[axis] == "down" for axis in order))
    if len(board.shape) == 1 or board.arranged:
        return Orientation(tuple(range(len(board.shape))), (False,) * len(board.shape))
    layer = _layer_axis(board.shape)
    plane = [axis for axis in range(len(board.shape)) if axis not in layer]
    cells = {fact: np.take(structure.fact_spots[fact].cell, plane) for fact in pieces}
    found = (
        _by_numbered_tiles(rules, board, plane)
        or _by_compass(structure, rules, cells)
        or _by_gravity(structure, cells, plane)
        or _by_names(rules, board, plane, _first_role_is_low(structure, cells, pieces))
    )
    return Orientation((*(plane[axis] for axis in found.axes), *layer), (*found.backwards, *[False] * len(layer)))


def _layer_axis(shape: Point) -> list[int]:
    """The one that is not as long as the other two, or else the shortest."""
    return sorted(range(3), key=lambda axis: (shape.count(shape[axis]), shape[axis], -axis))[:1] if shape[2:] else []


def _by_numbered_tiles(rules: Rulesheet, board: Board, plane: list[int]) -> Orientation | None:
    """A rule that asks for tiles 1, 2, 3... on given cells has them in reading order."""
    for rule in rules.rules:
        tiles = {}
        for arguments in _on_board(map(subject_of, atoms_of(rule)), board):
            cell = board.points.get(tuple(arguments[column] for column in board.columns))
            rest = [symbol for column, symbol in enumerate(arguments) if column not in board.columns]
            if cell and len(rest) == 1 and rest[0].isdecimal() and len(rest[0]) < 4:
                tiles[int(rest[0])] = np.take(cell, plane)
        steps = Counter(tuple(tiles[n + 1] - tiles[n]) for n in tiles if n + 1 in tiles)
        for step, count in steps.most_common(1):
            if count > max(2, len(tiles) / 2) and np.abs(step).sum() == 1:
                across = int(step[0] == 0)
                downwards = tiles[max(tiles)][1 - across] > tiles[min(tiles)][1 - across]
                return Orientation((across, 1 - across), (bool(step[across] < 0), bool(downwards)))
    return None


def _by_compass(
    structure: GameStructure, rules: Rulesheet, cells: Mapping[int, NDArray[np.int64]]
) -> Orientation | None:
    """A move such as `(go north)` shifts pieces up."""
    engine, survey = structure.engine, structure.survey
    if len(engine.vocabulary.moves) > MOST_DIRECTED_MOVES:
        return None
    parts = [parts_of(parse_term(move), rules) for move in engine.vocabulary.moves]
    initials = {part for own in parts for part in own}.issuperset("nsew")
    directions = np.array([direction_in(own, initials) or (0, 0) for own in parts])
    if not directions.any(axis=0).all():
        return None
    going = np.flatnonzero(~survey.expansion.over)[:STATES_SAMPLED]
    joint = survey.expansion[going].random_moves(np.random.default_rng(0))
    after = unpack(engine.advance(survey.states[going], joint).rows, len(structure.fact_spots))
    changes, shifts = after.astype(int) - structure.truth[going], np.zeros((len(going), 2))
    for facts in _by_kind(structure.fact_spots, cells):
        kept = changes[:, facts].sum(axis=1, keepdims=True) == 0  # none was placed or taken
        shifts += kept * changes[:, facts] @ [cells[fact] for fact in facts]
    meant = directions[joint].sum(axis=1)
    agreement = meant.T @ shifts / np.maximum(1, np.outer(*(np.linalg.norm(one, axis=0) for one in (meant, shifts))))
    across, up = max((0, 1), (1, 0), key=lambda axes: np.abs(agreement[[0, 1], axes]).sum())
    clear = np.abs(agreement[[0, 1], [across, up]]).min() > 0.3
    return Orientation((across, up), (bool(agreement[0, across] < 0), bool(agreement[1, up] < 0))) if clear else None


def _by_gravity(
    structure: GameStructure, cells: Mapping[int, NDArray[np.int64]], plane: list[int]
) -> Orientation | None:
    """Pieces that always rest on another, or on one edge, have fallen towards it."""
    assert structure.board
    truth = structure.truth[:STATES_SAMPLED]
    filled = np.zeros((len(truth), *np.take(structure.board.shape, plane)), bool)
    for fact, (x, y) in cells.items():
        filled[:, x, y] |= truth[:, fact]
    falls = []
    for up, backwards in (0, False), (0, True), (1, False), (1, True):
        columns = np.moveaxis(filled, up + 1, 0)[:: -1 if backwards else 1]
        if not (columns[1:] & ~columns[:-1]).any():
            falls.append(Orientation((1 - up, up), (False, backwards)))
    return falls[0] if len(falls) == 1 else None


def _by_names(rules: Rulesheet, board: Board, plane: list[int], upwards: bool) -> Orientation:
    """If the first coordinate is called a row, or the second a column, the board is a table with row 1 at the top."""
    votes = 2 * sum(sign for sign, axis in zip((1, -1), plane, strict=True) if board.axes[axis][0][:1] == "r")
    for rule in rules.rules:
        atoms = atoms_of(rule)
        for arguments in _on_board(map(subject_of, atoms), board):
            first, second = (arguments[board.columns[axis]] for axis in plane)
            for sign, own, other in (1, first, second), (-1, second, first):
                about = [atom for atom in atoms if own in arguments_of(atom) and other not in arguments_of(atom)]
                for name in [own, *map(name_of, about)] if is_variable(own) else ():
                    votes += sign * (_is_called(name, _ROWS) - _is_called(name, _COLUMNS))
    return Orientation((1, 0), (False, not upwards)) if votes > 0 else Orientation((0, 1), (False, False))


def _is_called(name: str, words: Sequence[str]) -> bool:
    return any(word in name for word in words) and not any(word in name for word in ("colo", "rrow", "hrow", "grow"))


def _first_role_is_low(
    structure: GameStructure, cells: Mapping[int, NDArray[np.int64]], owners: Mapping[int, int | None]
) -> bool:
    """Whether its pieces all start on lower first coordinates than the second role's. It then sits at the bottom."""
    start = unpack(structure.engine.initial(1).rows, len(structure.fact_spots))[0]
    first, second = ([cells[f][0] for f in cells if start[f] and owners[f] == seat] for seat in (0, 1))
    return bool(first and second and max(first) < min(second))


def _on_board(terms: Iterator[Term], board: Board) -> Iterator[tuple[str, ...]]:
    """The arguments of those that are shaped like the board's facts."""
    shape = name_of(board.skeleton), len(arguments_of(board.skeleton))
    return (arguments_of(term) for term in terms if (name_of(term), len(arguments_of(term))) == shape)


def _by_kind(spots: Sequence[Spot], facts: Mapping[int, object]) -> list[list[int]]:
    kinds = defaultdict(list)
    for fact in facts:
        kinds[spots[fact].kind].append(fact)
    return list(kinds.values())
