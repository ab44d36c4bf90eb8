"""Giving a board the shape that the rules' adjacency calls for: hexagons, rows of pits, a ring or a graph."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from gdl.syntax.terms import name_of
from nets.encoding import arranging
from nets.encoding.adjacency import Graph, coordinates_of, graphs_among, slant_of, slant_of_outline, union
from nets.encoding.board import Board, Place, Point, place, place_columns
from nets.encoding.clues import Clues
from nets.encoding.families import Family
from nets.encoding.pits import as_pits
from nets.encoding.sides import find_sides
from nets.encoding.statics import Table

LONGEST_AXIS = 32
LEAST_FILL = 0.3  # of the box that the cells' names suggest
SPARSE = 0.6  # of its box; the cells of such a board are joined by lines
MOST_RING_CELLS = 64  # of nested squares


def shape_grid(board: Board, family: Family, clues: Clues) -> Board:
    """Of two or three ordered coordinates."""
    used = (tuple(arguments[column] for column in board.columns) for arguments in family.arguments)
    points = {name: board.points[name] for name in used}
    if len(board.shape) == 3:  # which a table may lay flat, as it does the quadrants of Pentago
        given = (_on_grid(board, pairs, clues) for pairs in coordinates_of(points, clues.statics.tables([5])))
        return next((board.rearranged(flat.points) for flat in given if flat), board)
    if len(place_columns(family, board)) > 1:  # lines between dots
        return board
    shaped = _with_sides(board, family, clues) or _of_hexagons(board, points, clues) or _of_lines(board, points, clues)
    return shaped or board


def shape_graph(
    board: Board, family: Family, clues: Clues, spelled: Mapping[Place, tuple[str, ...]] | None = None
) -> Board | None:
    """Of cells with one symbol each. They may have an order, points, or coordinates `spelled` in their names."""
    places: set[Place] = set(board.arranged or ((name,) for name in family.domains[board.columns[0]]))
    numbers = all(name.lstrip("-").isdigit() for (name,) in places)
    if numbers or (board.axes and not board.arranged):
        board = replace(board, unrelated=clues.statics.apart_from((name_of(board.skeleton), board.columns[0])))
    graphs = graphs_among(places, _tables(board, clues))
    # Among numbers, most relations are arithmetic, and several together look like a lattice.
    graphs = _spanning(places, graphs) if numbers else _spanning_together(places, graphs)
    if board.arranged:
        return _fitted(board, [graph for graph in graphs if graph.spans(places)])
    shaped = next(filter(None, _arrangements(board, family, clues, graphs, spelled, not numbers)), None)
    return (shaped and (_with_sides(shaped, family, clues) or shaped)) or (board if board.axes else None)


def _arrangements(
    board: Board,
    family: Family,
    clues: Clues,
    graphs: Sequence[Graph],
    spelled: Mapping[Place, tuple[str, ...]] | None,
    any_shape: bool,
) -> Iterator[Board | None]:
    """The likeliest first."""
    yield from (_on_hexagons(board, graph) for graph in graphs)
    places = {(name,) for name in family.domains[board.columns[0]]}
    for pairs in [*coordinates_of(places, _tables(board, clues)), *filter(None, [spelled])]:
        grid = _on_grid(board, pairs, clues)
        if grid and (not graphs or any(arranging.runs_straight(graph, grid.points) for graph in graphs)):
            yield _fitted(grid, graphs)
    rings = filter(None, map(arranging.ring_through, graphs))
    ring = min(rings, key=lambda ring: list(map(arranging.natural_key, ring)), default=None)  # not one in fives
    yield as_pits(board, family, clues, ring)
    if ring:
        yield _linked(board.rearranged(arranging.as_frame(ring)), Graph.of(pairwise([*ring, ring[0]])))
    for graph in graphs:
        lattice = arranging.on_lattice(graph)
        yield _fitted(board.rearranged(lattice), [graph]) if lattice else _as_nested_squares(board, graph, clues)
    for graph in (graph for graph in graphs if any_shape and not graph.lines):
        if path := arranging.path_through(graph):
            track = replace(board, axes=board.axes or (tuple(name for (name,) in path),))
            yield track if len(path) <= LONGEST_AXIS else None
        elif not graph.is_dense and (free := arranging.by_distances(graph, LONGEST_AXIS)):
            yield _linked(board.rearranged(free), graph)


def _with_sides(board: Board, family: Family, clues: Clues) -> Board | None:
    if len(board.shape) != 2 or board.links:
        return None
    slant, sides = find_sides(place(clues.facts, [family], board), clues.truth, clues.terminal, board.shape)
    return replace(board, slant=slant, sides=sides) if slant or sides else None


def _of_hexagons(board: Board, points: Mapping[Place, Point], clues: Clues) -> Board | None:
    """By its outline, by the steps of its pieces or, if they take none, by the relations between its cells."""
    if slant := slant_of_outline(set(points.values())):
        return replace(board, slant=slant)
    steps, near = _steps_of_moves(board, clues)
    if not steps:
        # A relation that includes the cell itself says what covers it, as a wall does, and not what lies next to it.
        graphs = (graph for graph in graphs_among(points, _tables(board, clues)) if not graph.reflexive)
        near = union(graph for graph in graphs if np.abs(list(graph.steps(points))).max() == 1)
    if len(slants := set(map(slant_of, steps or [near.steps(points)]))) == 1 and (slant := slants.pop()):
        return replace(board, slant=slant)
    return _on_hexagons(board, near) if near.spans(points) else None  # its rows may be shifted in some other way


def _of_lines(board: Board, points: Mapping[Place, Point], clues: Clues) -> Board | None:
    """A board of points on lines is written either sparsely, or as rings and the places round them."""
    sparse = len(points) < SPARSE * len(board.points)
    if not sparse and len(points) > MOST_RING_CELLS:
        return None
    for graph in _spanning(points, graphs_among(points, _tables(board, clues))):
        if sparse and arranging.runs_straight(graph, points):
            diagonal = all(x and y for x, y in graph.steps(points))  # as on the dark squares of a chequered board
            return None if diagonal else _fitted(board, [graph], points)
        if squares := _as_nested_squares(board, graph, clues):
            return squares
    return None


def _tables(board: Board, clues: Clues) -> Iterable[Table]:
    """Those with room for two places, or for three of one symbol. A place may also be one term, as in `(at 1 2)`."""
    flat = all(isinstance(part, str) for part in board.skeleton)
    return clues.statics.tables((4, 5, 6) if len(board.columns) == 2 and flat else (2, 3, 4))


def _spanning(places: Collection[Place], graphs: Iterable[Graph]) -> list[Graph]:
    return [graph for graph in dict.fromkeys(graphs) if graph.spans(places)]


def _spanning_together(places: Collection[Place], graphs: Sequence[Graph]) -> list[Graph]:
    """Also of several relations, such as one for each direction. Those may leave out a few cells, as scenery."""
    directions = union(graph for graph in graphs if max(map(len, graph.neighbours.values())) <= 2)
    joined = directions.neighbours if 4 * len(directions.neighbours) >= 3 * len(places) else places
    return _spanning(places, [directions, union(graphs), *graphs]) or _spanning(joined, [directions])


def _steps_of_moves(board: Board, clues: Clues) -> tuple[list[set[Point]], Graph]:
    """For each role whose moves lead from cell to cell, their steps; and the cells that single steps join."""
    steps, single = defaultdict(set), []
    names = {point: name for name, point in board.points.items()}
    leading = [moves for moves in clues.move_families if len(place_columns(moves, board)) > 1]
    commonest = sorted(leading, key=lambda moves: len(moves.members))[-1:]  # a rarer kind may place a wall
    for move, spot in zip(clues.move_ids, place(clues.moves, commonest, board), strict=True):
        if spot.offsets:
            steps[clues.vocabulary.move_roles[move]].add(step := spot.offsets[0])
            single += [[names[cell] for cell in spot.cells[:2]]] * (max(map(abs, step)) == 1)
    return list(steps.values()), Graph.of(single)


def _on_hexagons(board: Board, graph: Graph) -> Board | None:
    if graph.lines or max(map(len, graph.neighbours.values())) != 6 or not (points := arranging.on_lattice(graph)):
        return None
    slant = slant_of(graph.steps(points))
    return replace(board.rearranged(points), slant=slant) if slant else None


def _on_grid(board: Board, pairs: Mapping[Place, tuple[str, ...]], clues: Clues) -> Board | None:
    """With these two coordinates for each place."""
    domains = [frozenset(column) for column in zip(*pairs.values(), strict=True)]
    letters = [tuple(sorted(domain)) if all(len(symbol) == 1 for symbol in domain) else () for domain in domains]
    axes = tuple(clues.orders.of(domain) or spelling for domain, spelling in zip(domains, letters, strict=True))
    across, up = map(len, axes)
    if not 1 < min(across, up) <= max(across, up) <= LONGEST_AXIS or len(pairs) < LEAST_FILL * across * up:
        return None
    return replace(
        board, axes=axes, arranged={name: (axes[0].index(x), axes[1].index(y)) for name, (x, y) in pairs.items()}
    )


def _fitted(board: Board, graphs: Sequence[Graph], points: Mapping[Place, Point] | None = None) -> Board:
    """With lines between its cells, unless the graph only joins those that touch, and all of them."""
    points = points or board.points
    graph = next((one for one in graphs if arranging.runs_straight(one, points)), next(iter(graphs), None))
    if graph is None:
        return board
    steps, cells = graph.steps(points), set(points.values())
    joined = {(points[one], points[other]) for one, other in graph.edges}
    touching = {((x, y), (x + u, y + v)) for x, y in cells for u, v in ((0, 1), (1, 0)) if (x + u, y + v) in cells}
    if np.abs(list(steps)).max() == 1 and joined >= touching:
        return replace(board, slant=slant_of(steps))
    return _linked(board, graph)


def _linked(board: Board, graph: Graph) -> Board:
    pairs = ((board.points[one], board.points[other]) for one, other in graph.edges)
    return replace(board, links=tuple(sorted((start, end) for start, end in pairs if start < end)))


def _as_nested_squares(board: Board, graph: Graph, clues: Clues) -> Board | None:
    cells = len(graph.neighbours)
    if cells % 4 or cells > MOST_RING_CELLS or not 2 * cells < len(graph.edges) < 3.5 * cells:
        return None
    if arranging.on_lattice(graph) or not (points := arranging.as_nested_squares(graph, clues.statics.mentions)):
        return None
    return _linked(board.rearranged(points), graph)
