"""Points for cells whose names do not say where they lie. The first coordinate runs across, and the second up."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations, pairwise

import numpy as np
from numpy.typing import NDArray

from nets.encoding.adjacency import Graph
from nets.encoding.board import Place, Point

MOST_LATTICE_CELLS = 600
MOST_FREE_CELLS = 100
RELAXATIONS = 100

Points = dict[Place, Point]


def natural_key(place: Place) -> list[tuple[int, str]]:
    """Sorts p2 before p10."""
    parts = re.findall(r"\d+|\D+", " ".join(place))
    return [(len(part), part) if part.isdigit() else (1000, part) for part in parts]


def spelled_coordinates(places: Collection[Place]) -> dict[Place, tuple[str, ...]] | None:
    """The two parts that vary in names such as `c4`, `cell_3_10` or `p23`."""
    for pattern in r"\d+|[^\W\d_]+", ".":
        parts = {place: re.findall(pattern, place[0]) for place in places}
        if len(set(map(len, parts.values()))) == 1:
            varying = [n for n, column in enumerate(zip(*parts.values(), strict=True)) if len(set(column)) > 1]
            if len(varying) == 2:
                return {place: (own[varying[0]], own[varying[1]]) for place, own in parts.items()}
    return None


def on_lattice(graph: Graph) -> Points | None:
    """If the graph is a piece of a square or triangular lattice, with the first names at the top left.

    There every cycle of four cells is a parallelogram, and a line's cells are evenly spaced. Those are linear
    equations, and their solutions are the affine images of the lattice.
    """
    places = sorted(graph.neighbours, key=natural_key)
    if len(places) > MOST_LATTICE_CELLS:
        return None
    number = {place: index for index, place in enumerate(places)}
    squares = np.ones((len(places), len(places)))  # of the equations; this first one puts the centre at the origin
    for corners in _parallelograms(graph):
        cells = [number[place] for place in corners]
        np.add.at(squares, np.ix_(cells, cells), np.outer([1, 1, -1, -1], [1, 1, -1, -1]))
    values, vectors = np.linalg.eigh(squares)
    if (values < 1e-8).sum() != 2:
        return None
    edges = sorted((number[a], number[b]) for a, b in graph.edges if number[a] < number[b])
    whole = _in_whole_steps(vectors[:, :2], edges)
    return None if whole is None else _from_zero(places, whole)


def _parallelograms(graph: Graph) -> Iterator[tuple[Place, ...]]:
    """Two opposite corners, and then the other two. Three cells in line make a flat one."""
    near = graph.neighbours
    for line in graph.lines:
        yield from ((line[n - 1], line[n + 1], line[n], line[n]) for n in range(1, len(line) - 1))
    for middle, around in () if graph.lines else near.items():
        among_squares = not any(near[one] & around for one in around)
        for one, other in combinations(around, 2):
            if len(shared := near[one] & near[other]) == 2:
                yield one, other, *shared
            elif among_squares and any(len(near[c] & near[one]) == len(near[c] & near[other]) == 2 for c in around):
                yield one, other, middle, middle


def _in_whole_steps(points: NDArray[np.float64], edges: Sequence[tuple[int, int]]) -> NDArray[np.int64] | None:
    """The step across is the one that most often leads from a name to the next. The other is the commonest left."""
    steps = np.array([points[b] - points[a] for a, b in edges])
    if np.abs(steps).max(axis=1).min() < 1e-6:
        return None
    alike = (np.abs(steps[:, None] - steps).max(axis=2) < 1e-6).astype(float)
    across = steps[(alike @ [1 + len(edges) * (b == a + 1) for a, b in edges]).argmax()]
    down = steps[(alike.sum(axis=1) * (np.abs(steps @ [across[1], -across[0]]) > 1e-9)).argmax()]
    exact = (points - points[0]) @ np.linalg.pinv([across, -down])
    whole: NDArray[np.int64] = exact.round().astype(np.int64)
    return whole if np.allclose(exact, whole, atol=1e-4) and len(np.unique(whole, axis=0)) == len(whole) else None


def path_through(graph: Graph) -> list[Place] | None:
    ends = [place for place, around in graph.neighbours.items() if len(around) == 1]
    is_path = len(ends) == 2 and len(graph.edges) == 2 * (len(graph.neighbours) - 1)
    return list(graph.distances(min(ends, key=natural_key))) if is_path else None


def ring_through(graph: Graph) -> list[Place] | None:
    """Its cells in order, if it is a ring. An edge may skip a cell, as seeds skip the opponent's store."""
    skips = {(a, b) for around in graph.neighbours.values() if len(around) == 2 for a in around for b in around}
    neighbours = Graph(graph.edges - skips).neighbours
    if len(neighbours) < len(graph.neighbours) or any(len(around) != 2 for around in neighbours.values()):
        return None
    ring = [min(neighbours, key=natural_key)]
    while onward := neighbours[ring[-1]].difference(ring):
        ring.append(min(onward, key=natural_key))
    return ring if len(ring) == len(neighbours) else None


def as_frame(ring: Sequence[Place]) -> Points:
    """Clockwise round a rectangle, from its top left corner."""
    high = len(ring) // 4
    return _from_zero(ring, np.array(_perimeter((len(ring) + 1) // 2 - high, high)[: len(ring)]))


def as_nested_squares(graph: Graph, mentions: Sequence[str]) -> Points | None:
    """If it is rings of one length, each joined to the next by spokes, as in Nine Men's Morris.

    The cell whose symbols come first in `mentions` lies at the top of the outer ring.
    """
    import networkx  # which is slow to import, and seldom needed

    order, left = {symbol: n for n, symbol in enumerate(mentions)}, networkx.Graph(sorted(graph.edges))
    rank = {place: [order.get(symbol, 0) for symbol in place] for place in graph.neighbours}
    rings: list[list[Place]] = []
    while left:
        planar, embedding = networkx.check_planarity(left)
        faces = [embedding.traverse_face(*edge) for edge in embedding.edges] if planar else []
        faces = [face for face in faces if len(set(face)) == len(face) == max(map(len, faces)) and len(face) % 4 == 0]
        fitting = [face for face in faces if not rings or _continues(face, rings[-1], graph)]
        if not fitting:
            return None
        rings.append(ring := min(fitting, key=lambda face: [rank[place] for place in face]))
        left.remove_nodes_from(ring)
    if len(rings) < 2:
        return None
    side = len(rings[0]) // 4
    spoke_first = len(graph.neighbours[rings[0][0]]) > len(graph.neighbours[rings[0][1]])
    square = np.roll(2 * np.array(_perimeter(side, side)) - side, -(side // 2) * spoke_first, axis=0)
    points = np.concatenate([square * size for size in range(len(rings), 0, -1)]) // (2 - side % 2)
    return _from_zero([place for ring in rings for place in ring], points)


def _continues(ring: Sequence[Place], outer: Sequence[Place], graph: Graph) -> bool:
    """Whether spokes join it to the outer ring, each at the same place in both."""
    spokes = [
        (n, outer.index(other)) for n, one in enumerate(ring) for other in graph.neighbours[one] if other in outer
    ]
    return len(ring) == len(outer) and len(spokes) > 1 and all(own == other for own, other in spokes)


def by_distances(graph: Graph, longest: int) -> Points | None:
    """Any graph, with its cells about as far apart as the paths between them are long (stress majorisation)."""
    places = sorted(graph.neighbours, key=natural_key)
    if len(places) > MOST_FREE_CELLS:
        return None
    wanted = np.array([[found[other] for other in places] for found in map(graph.distances, places)], float)
    centring = np.eye(len(places)) - 1 / len(places)
    values, vectors = np.linalg.eigh(-centring @ wanted**2 @ centring / 2)
    points = vectors[:, :-3:-1] * np.sqrt(np.abs(values[:-3:-1]))
    points = points * -np.sign(points[0] + 1e-6) + np.random.default_rng(0).normal(0, 0.05, points.shape)
    weights = np.divide(1, wanted**2, where=wanted > 0, out=np.zeros_like(wanted))[..., None]
    for _ in range(RELAXATIONS):
        apart = points[:, None] - points
        pulled = points + wanted[..., None] * apart / (np.linalg.norm(apart, axis=2, keepdims=True) + 1e-9)
        points = (points + (weights * pulled).sum(axis=1) / weights.sum(axis=1)) / 2
    for scale in np.arange(2, 8, 0.25):
        whole = (points * scale).round().astype(np.int64)
        if len(np.unique(whole, axis=0)) == len(whole) and np.ptp(whole, axis=0).max() < longest:
            return _from_zero(places, whole)
    return None


def runs_straight(graph: Graph, points: Mapping[Place, Point]) -> bool:
    """Whether the points bear the graph out: each edge follows a row, a column or a diagonal, and passes no cell."""
    taken = set(points.values())
    for start, end in ((points[one], points[other]) for one, other in graph.edges):
        way = _towards(start, end)
        if len(way) != max(abs(start[0] - end[0]), abs(start[1] - end[1])) or not taken.isdisjoint(way[1:]):
            return False
    return True


def _perimeter(wide: int, high: int) -> list[Point]:
    corners = [(0, high), (wide, high), (wide, 0), (0, 0), (0, high)]
    return [point for start, end in pairwise(corners) for point in _towards(start, end)]


def _towards(start: Point, end: Point) -> list[Point]:
    """The whole points on the way, but for the end."""
    (x, y), (u, v) = start, end
    steps = math.gcd(u - x, v - y)
    return [(x + (u - x) * n // steps, y + (v - y) * n // steps) for n in range(steps)]


def _from_zero(places: Sequence[Place], points: NDArray[np.int64]) -> Points:
    return dict(zip(places, map(tuple, (points - points.min(axis=0)).tolist()), strict=True))
