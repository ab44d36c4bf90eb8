"""Which cells the rules join."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from operator import sub

from nets.encoding.board import Place, Point
from nets.encoding.statics import Table

MOST_NEIGHBOURS = 8  # on average; a relation with more is about lines of sight, or order

Edge = tuple[Place, Place]


@dataclass(frozen=True)
class Graph:
    edges: frozenset[Edge]  # each way round
    lines: frozenset[tuple[Place, ...]] = frozenset()  # of three cells or more, in order
    reflexive: bool = field(default=False, compare=False)  # whether the relation also joins a cell to itself

    @staticmethod
    def of(paths: Iterable[Sequence[Place]]) -> "Graph":
        given = list(paths)
        paths = [tuple(path) for path in given if len(set(path)) == len(path)]
        edges = frozenset(edge for path in paths for a, b in pairwise(path) for edge in ((a, b), (b, a)))
        return Graph(edges, frozenset(path for path in paths if len(path) > 2), len(paths) < len(given))

    @cached_property
    def neighbours(self) -> dict[Place, set[Place]]:
        neighbours = defaultdict(set)
        for one, other in sorted(self.edges):
            neighbours[one].add(other)
        return dict(neighbours)

    @property
    def is_dense(self) -> bool:
        """Whether most pairs are joined, as the gestures of a game of hands are."""
        return 3 * len(self.edges) > 2 * len(self.neighbours) * (len(self.neighbours) - 1)

    def distances(self, start: Place) -> dict[Place, int]:
        distances, reached = {start: 0}, [start]
        for place in reached:
            new = sorted(self.neighbours[place] - distances.keys())
            distances |= dict.fromkeys(new, distances[place] + 1)
            reached += new
        return distances

    def spans(self, places: Collection[Place]) -> bool:
        """Whether it joins them all up, as neighbours do."""
        sparse = self.neighbours.keys() == set(places) and len(self.edges) <= MOST_NEIGHBOURS * len(places)
        return sparse and len(self.distances(min(places))) == len(places)

    def steps(self, points: Mapping[Place, Point]) -> set[Point]:
        return {tuple(map(sub, points[other], points[one])) for one, other in self.edges}


def graphs_among(places: Collection[Place], tables: Iterable[Table]) -> list[Graph]:
    """One for each relation that joins some of the places, as `(adjacent a b)` and `(line a b c)` do."""
    graphs = (Graph.of(_places_in(row, places) for row in table) for table in tables)
    return [graph for graph in graphs if graph.edges]


def union(graphs: Iterable[Graph]) -> Graph:
    """Of those that join pairs. Rules often have a relation for each direction."""
    return Graph(frozenset().union(*(graph.edges for graph in graphs if not graph.lines)))


def coordinates_of(places: Collection[Place], tables: Iterable[Table]) -> Iterator[dict[Place, tuple[str, ...]]]:
    """From each relation that gives every place a pair of symbols of its own, as `(square a1 1 1)` does."""
    width = len(min(places))
    for table in tables:
        for named, rest in (slice(width), slice(width, None)), (slice(2, None), slice(2)):
            rows = [row for row in table if len(row) == width + 2 and row[named] in places]
            given = {row[named]: row[rest] for row in rows}
            if len(rows) == len(given) == len(set(given.values())) == len(places):
                yield given


def slant_of(steps: Collection[Point]) -> int:
    """1 or -1 if these are the six directions of a hexagon, else 0. Steps such as a knight's are passed over."""
    straight = {
        (x // math.gcd(x, y), y // math.gcd(x, y)) for x, y in steps if (x or y) and x * y in (0, x * x, -x * x)
    }
    return next((slant for slant in (1, -1) if straight == set(neighbour_steps(slant))), 0)


def neighbour_steps(slant: int) -> list[Point]:
    return [(1, 0), (0, 1), (-1, 0), (0, -1), *[(1, slant), (-1, -slant)] * bool(slant)]


def slant_of_outline(points: Collection[Point]) -> int:
    """1 or -1 if the points are a box less two opposite triangles, and so a hexagon, else 0."""
    box = [(x, y) for x in range(max(points)[0] + 1) for y in range(max(y for _, y in points) + 1)]
    for slant in (1, -1):
        used, possible = ({y - slant * x for x, y in cells} for cells in (points, box))
        cut = min(min(used) - min(possible), max(possible) - max(used))
        whole = set(points) == {(x, y) for x, y in box if min(used) <= y - slant * x <= max(used)}
        if whole and cut >= min(2, len(box) // 9):  # a large board that lacks two corners is still square
            return slant if cut else 0
    return 0


def _places_in(row: tuple[str, ...], places: Collection[Place]) -> list[Place]:
    width, found, start = len(next(iter(places))), [], 0
    while start < len(row):
        if is_place := row[start : start + width] in places:
            found.append(row[start : start + width])
        start += width if is_place else 1
    return found
