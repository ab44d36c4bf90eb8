"""Giving a board the shape that the rules' adjacency calls for: hexagons, rows of pits, a ring or a graph."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from gdl.syntax.terms import name_of
from nets.encoding import arranging
from nets.encoding.adjacency import Graph, coordinates_of, graphs_among, slant_of, slant_of_outline, union
from nets.encoding.board import Board, Place, Point, place, place_columns
from nets.encoding.clues import Clues
from nets.encoding.families import Family
from nets.encoding.sides import find_sides
from nets.encoding.statics import Table

LONGEST_AXIS = 32
LEAST_FILL = 0.3  # of the box that the cells' names suggest
SPARSE = 0.6  # of its box; the cells of such a board are joined by lines
FEWEST_COUNTS = 8  # that a pit can hold


def shape_grid(board: Board, family: Family, clues: Clues) -> Board:
    """Of two or three ordered coordinates."""
    used = {tuple(arguments[column] for column in board.columns) for arguments in family.arguments}
    points = {name: board.points[name] for name in used}
    if len(board.shape) == 3:
        given = (_on_grid(board, pairs, clues) for pairs in coordinates_of(used, clues.statics.tables([5])))
        return next((arranged(board, flat.arranged) for flat in given if flat and flat.arranged), board)
    if len(place_columns(family, board)) > 1:  # lines between dots
        return board
    slant, sides = find_sides(place(clues.facts, [family], board), clues.truth, clues.terminal, board.shape)
    if slant or sides:
        return replace(board, slant=slant, sides=sides)
    if slant := slant_of_outline(set(points.values())):
        return replace(board, slant=slant)
    steps, graph = _steps_of_moves(board, clues)
    if len(slants := set(map(slant_of, steps))) == 1 and (slant := slants.pop()):
        return replace(board, slant=slant)
    graphs = [graph] if steps else graphs_among(used, _tables(board, clues))
    # A relation that includes the cell itself says what covers it, as a wall does, and not what lies next to it.
    apart = (one for one in graphs if not one.reflexive)
    near = union(one for one in apart if np.abs(list(one.steps(board.points))).max(initial=0) == 1)
    if not steps and (slant := slant_of(near.steps(points))):
        return replace(board, slant=slant)
    if near.spans(used) and (hexagons := _on_hexagons(board, near)):  # whose rows are shifted in some other way
        return hexagons
    if 4 * len(used) > 3 * len(board.points) > 3 * 64:
        return board
    for graph in _spanning(used, graphs_among(used, _tables(board, clues))):
        if len(used) < SPARSE * len(board.points) and arranging.runs_straight(graph, points):
            diagonal = all(x and y for x, y in graph.steps(points))  # as on the dark squares of a chequered board
            return board if diagonal else _fitted(board, [graph], points)
        if squares := _as_nested_squares(board, graph, clues):
            return squares
    return board


def shape_track(board: Board, family: Family, clues: Clues) -> Board:
    """Of one ordered coordinate."""
    board = replace(board, unrelated=clues.statics.apart_from((name_of(board.skeleton), board.columns[0])))
    if rows := _row_for_each_role(board, family, clues):
        return rows
    return shape_graph(board, family, clues) or board


def shape_graph(
    board: Board, family: Family, clues: Clues, spelled: Mapping[Place, tuple[str, ...]] | None = None
) -> Board | None:
    """Of cells with one symbol each. They may have an order, points, or coordinates `spelled` in their names."""
    places = set(board.arranged or ((name,) for name in family.domains[board.columns[0]]))
    tables = list(_tables(board, clues))
    graphs = graphs_among(places, tables)
    numbers = all(name.lstrip("-").isdigit() for (name,) in places)
    if numbers:
        board = replace(board, unrelated=clues.statics.apart_from((name_of(board.skeleton), board.columns[0])))
    # Among numbers, most relations are arithmetic, and several together look like a lattice.
    directions = union(graph for graph in graphs if max(map(len, graph.neighbours.values())) <= 2)
    if not numbers and not board.arranged and 4 * len(joined := directions.neighbours) >= 3 * len(places):
        places = places if _spanning(places, [union(graphs), *graphs]) else set(joined)  # some may be mere scenery
    spanning = _spanning(places, graphs if numbers else [directions, union(graphs), *graphs])
    if board.arranged:
        return _fitted(board, spanning)
    if hexagons := next(filter(None, (_on_hexagons(board, graph) for graph in spanning)), None):
        return hexagons
    for pairs in [*coordinates_of(places, tables), *filter(None, [spelled])]:
        grid = _on_grid(board, pairs, clues)
        if grid and (not spanning or any(arranging.runs_straight(graph, grid.points) for graph in spanning)):
            return _fitted(grid, spanning)
    pits = holds_counts(family, board, clues)
    stores = _stores(places, board, clues) if pits else set()
    if rings := list(filter(None, map(arranging.ring_through, spanning))):
        ring = min(rings, key=lambda ring: list(map(arranging.natural_key, ring)))  # and not one that counts in fives
        if pits:
            return arranged(board, arranging.as_pits(ring, stores))
        return _linked(arranged(board, arranging.as_frame(ring)), Graph.of(pairwise([*ring, ring[0]])))
    if board.axes and len(stores) == 2:
        return arranged(board, arranging.as_pits(list(board.points), stores))
    for graph in spanning:
        if lattice := arranging.on_lattice(graph):
            return _fitted(arranged(board, lattice), [graph])
        if squares := _as_nested_squares(board, graph, clues):
            return squares
    for graph in (graph for graph in spanning if not graph.lines and not numbers):
        if path := arranging.path_through(graph):
            track = replace(board, axes=(tuple(name for (name,) in path),))
            return track if len(path) <= LONGEST_AXIS and not board.axes else None
        if free := arranging.by_distances(graph, LONGEST_AXIS):
            return _linked(arranged(board, free), graph)
    return None


def arranged(board: Board, points: Mapping[Place, Point]) -> Board:
    corner, far = np.min(list(points.values()), axis=0), np.max(list(points.values()), axis=0)
    axes = tuple(tuple(str(number + 1) for number in range(length)) for length in far - corner + 1)
    return replace(
        board, axes=axes, arranged={name: tuple((point - corner).tolist()) for name, point in points.items()}
    )


def _tables(board: Board, clues: Clues) -> Iterable[Table]:
    """Those with room for two places, or for three of one symbol. A place may also be one term, as in `(at 1 2)`."""
    flat = all(isinstance(part, str) for part in board.skeleton)
    return clues.statics.tables((4, 5, 6) if len(board.columns) == 2 and flat else (2, 3, 4))


def _spanning(places: Collection[Place], graphs: Iterable[Graph]) -> list[Graph]:
    return [graph for graph in dict.fromkeys(graphs) if graph.spans(places)]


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
    return replace(arranged(board, points), slant=slant) if slant else None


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


def _fitted(board: Board, graphs: list[Graph], points: Mapping[Place, Point] | None = None) -> Board:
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
    if not 2 < len(graph.edges) / len(graph.neighbours) < 3.5 or len(graph.neighbours) % 4 or len(graph.edges) > 200:
        return None
    if arranging.on_lattice(graph) or not (points := arranging.as_nested_squares(graph, clues.statics.mentions)):
        return None
    return _linked(arranged(board, points), graph)


def holds_counts(family: Family, board: Board, clues: Clues) -> bool:
    others = (domain for column, domain in enumerate(family.domains) if column not in board.columns)
    return any(len(domain) >= FEWEST_COUNTS and clues.orders.of(domain) for domain in others)


def _stores(places: Collection[Place], board: Board, clues: Clues) -> set[Place]:
    """The pits that some kind of move is never made from."""
    column = 0 if len(board.columns) == 1 else next(n for n, d in enumerate(board.domains) if not d <= clues.roles)
    named = (domain for moves in clues.move_families for domain in moves.domains)
    left_out = ({name for name in places if name[column] not in domain} for domain in named)
    return next((names for names in left_out if len(names) == 2), set())


def _row_for_each_role(board: Board, family: Family, clues: Clues) -> Board | None:
    """`(pit south 3 4)` lies in the row of south."""
    owners = [column for column, domain in enumerate(family.domains) if len(domain) == 2 and domain <= clues.roles]
    if len(owners) != 1 or not holds_counts(family, board, clues):
        return None
    roles = [role for role in map(str.casefold, clues.vocabulary.roles) if role in family.domains[owners[0]]]
    order = 1 if owners[0] < board.columns[0] else -1
    ring = [(role, pit)[::order] for role in roles for pit in board.axes[0]]
    rows = arranged(replace(board, columns=(owners[0], *board.columns)[::order]), arranging.as_pits(ring, ()))
    return arranged(rows, arranging.as_pits(ring, _stores(ring, rows, clues)))
