"""Choosing the patterns: short lists of cells, whose joint contents a net looks up in tables."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import add
from statistics import fmean

from nets.encoding.board import Point
from nets.patterns.cells import Cell

LONGEST_PATTERN = 5
MOST_ENTRIES = 700  # of one table
MOST_TABLE_ROWS = 16_000  # of all tables
LOOKUPS_PER_CELL = 20  # on average
FEWEST_LOOKUPS = 1200  # that a small board is allowed all the same
NEIGHBOURS_PER_CELL = 8  # on average
FEWEST_ALIKE = 4  # patterns of one shape; rarer shapes share a table

Pattern = tuple[int, ...]
Shapes = dict[str, list[Pattern]]

# Windows on a plane. The near ones are a square, and a cell with its four neighbours.
_NEAR = {"square": ((0, 0), (0, 1), (1, 0), (1, 1)), "plus": ((0, 0), (1, -1), (1, 0), (1, 1), (2, 0))}
_FAR = {
    "cross": ((0, 0), (0, 2), (1, 1), (2, 0), (2, 2)),
    **{f"line {dx} {dy}": ((0, 0), (dx, dy), (2 * dx, 2 * dy)) for dx, dy in ((0, 1), (1, 0), (1, 1), (1, -1))},
}


def choose_patterns(cells: Sequence[Cell], sources: Mapping[str, Iterable[Pattern]]) -> Shapes:
    """The patterns by the name of their table, taken from one source after another while there is room."""
    chosen: Shapes = {}
    covered: set[Pattern] = set()
    lookups_left, rows_left = max(LOOKUPS_PER_CELL * len(cells), FEWEST_LOOKUPS), MOST_TABLE_ROWS
    for source, patterns in sources.items():
        pieces = {piece for pattern in patterns for piece in _pieces(pattern, cells)}
        for length in range(LONGEST_PATTERN, 1, -1):
            for name, alike in _by_shape(sorted(piece for piece in pieces - covered if len(piece) == length), cells):
                lookups, rows = length * len(alike), length * entries(alike[0], cells)
                if lookups <= lookups_left and rows <= rows_left:
                    chosen[f"{source}: {name}"] = alike
                    lookups_left, rows_left = lookups_left - lookups, rows_left - rows
                    covered.update(*map(_parts, alike))
    return chosen


def widest(patterns: Sequence[Pattern]) -> set[Pattern]:
    """Those that are not part of another."""
    kept = set(patterns)
    for pattern in sorted(patterns, key=len, reverse=True):
        if pattern in kept:
            kept -= _parts(pattern) - {pattern}
    return kept


def windows(cells: Sequence[Cell], slant: int = 0) -> list[Shapes]:
    """Everywhere that the near windows fit, and the far ones, among cells that have up to three coordinates.

    With a `slant`, the cells are hexagons.
    """
    index = {(cell.kind, cell.point): number for number, cell in enumerate(cells)}

    def placed(window: Sequence[Point]) -> Iterator[Pattern]:
        for cell in (cell for cell in cells if len(cell.point) <= 3):
            for steps in _orientations(window, len(cell.point)):
                found = [index.get((cell.kind, tuple(map(add, cell.point, step))), -1) for step in steps]
                yield from [tuple(sorted(found))] * (-1 not in found)

    groups = (_fans(slant, 4), _fans(slant, 3)) if slant else (_NEAR, _FAR)
    return [{name: list(placed(window)) for name, window in group.items()} for group in groups]


def _fans(slant: int, size: int) -> dict[str, tuple[Point, ...]]:
    """A hexagon with so many of its neighbours in a row. With three, two cells face each other across the other two."""
    around = [(x, slant * y) for x, y in ((1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1), (0, -1))] * 2
    return {f"fan {size} {turn}": ((0, 0), *around[turn : turn + size]) for turn in range(6)}


def choose_neighbours(cells: Sequence[Cell], patterns: Iterable[Pattern]) -> Shapes:
    """Pairs, by their shape, of each cell with itself and with those that it shares the most patterns with."""
    together: Counter[Pattern] = Counter(pair for pattern in patterns for pair in itertools.permutations(pattern, 2))
    together.update(dict.fromkeys(((cell, cell) for cell in range(len(cells))), together.total() + 1))
    shapes = defaultdict(list)
    for pair in sorted(together):
        shapes[shape_of(pair, cells)].append(pair)
    ranked = sorted(shapes, key=lambda name: -fmean(together[pair] for pair in shapes[name]))
    totals, most = itertools.accumulate(len(shapes[name]) for name in ranked), (1 + NEIGHBOURS_PER_CELL) * len(cells)
    return {name: shapes[name] for name, total in zip(ranked, totals, strict=True) if total <= most}


def entries(pattern: Pattern, cells: Sequence[Cell]) -> int:
    return math.prod(cells[cell].radix for cell in pattern)


def shape_of(pattern: Pattern, cells: Sequence[Cell]) -> str:
    """The same wherever on the board the pattern lies. A line between two dots has a pair of points."""
    members = [cells[cell] for cell in pattern]
    origin = members[0].point[: min(len(cell.point) for cell in members)]
    offsets = ([a - b for a, b in zip(cell.point, itertools.cycle(origin))] for cell in members)
    return "; ".join(f"{cell.kind} at {offset}" for cell, offset in zip(members, offsets, strict=True))


def _parts(pattern: Pattern) -> set[Pattern]:
    return {part for length in range(2, len(pattern) + 1) for part in itertools.combinations(pattern, length)}


def _pieces(pattern: Pattern, cells: Sequence[Cell]) -> Iterator[Pattern]:
    """The pattern or, if its table would be too large, its overlapping stretches."""
    for length in range(min(len(pattern), LONGEST_PATTERN), 1, -1):
        pieces = [pattern[first : first + length] for first in range(len(pattern) - length + 1)]
        if all(entries(piece, cells) <= MOST_ENTRIES for piece in pieces):
            yield from pieces
            return


def _by_shape(patterns: list[Pattern], cells: Sequence[Cell]) -> list[tuple[str, list[Pattern]]]:
    """The commonest first."""
    shapes = [shape_of(pattern, cells) for pattern in patterns]
    counts, groups = Counter(shapes), defaultdict(list)
    for pattern, shape in zip(patterns, shapes, strict=True):
        groups[shape if counts[shape] >= FEWEST_ALIKE else "; ".join(cells[c].kind for c in pattern)].append(pattern)
    return sorted(groups.items(), key=lambda group: -len(group[1]))


def _orientations(window: Sequence[Point], dimensions: int) -> list[list[Point]]:
    """In the plane of each two axes. Along a single axis, every window is a stretch of that many cells."""
    if dimensions == 1:
        return [[(step,) for step in range(len(window))]]
    planes = itertools.combinations(range(dimensions), 2)
    return [[tuple(x * (a == p) + y * (a == q) for a in range(dimensions)) for x, y in window] for p, q in planes]
