"""Boards that are no plain grid, their symmetries, and what a net is not shown."""

import random
from itertools import combinations, product

import numpy as np
import pytest

from gdl.loading import load_rules
from nets.encoding import arranging
from nets.encoding.adjacency import Graph, neighbour_steps, slant_of, slant_of_outline
from nets.encoding.layout import lay_out
from nets.encoding.structure import infer_structure
from nets.patterns.cells import find_cells
from nets.patterns.wiring import wire
from nets.survey import survey_game
from nets.symmetry import verifying
from nets.symmetry.finding import find_symmetries
from nets.symmetry.opening import swap_after_opening
from tests import small_games
from tests.board_games import HEX, LABELLED, MORRIS, PITS, STONES, on_graph
from tests.nets.support import study

TOUCHING = """
(<= (wins ?r) (true (cell ?x ?y ?r)) (near ?x ?y ?u ?v) (true (cell ?u ?v ?r)))
(<= (near ?x ?y ?u ?y) (succ ?x ?u) (index ?y))
(<= (near ?x ?y ?x ?v) (succ ?y ?v) (index ?x))
"""
RISING = "(<= (near ?x ?y ?u ?v) (succ ?x ?u) (succ ?y ?v))"
FALLING = "(<= (near ?x ?y ?u ?v) (succ ?x ?u) (succ ?v ?y))"
COVERING = """
(<= (wins ?r) (true (cell ?x ?y ?r)) (covers ?x ?y ?u ?v) (true (cell ?u ?v ?r)) (distinct ?x ?u))
(<= (covers ?x ?y ?u ?v) (span ?x ?u) (span ?y ?v)) (<= (span ?x ?x) (index ?x)) (<= (span ?x ?u) (succ ?x ?u))
"""
ZIGZAG = f"(odd 1) (odd 3) {RISING[:-1]} (odd ?x)) {FALLING[:-1]} (not (odd ?x)))"


def structure_of(text):
    game = small_games.game(text)
    return infer_structure(game.rules, game.batched, survey_game(game.batched))


def test_hex_has_hexagons_and_sides_and_keeps_its_symmetries_under_the_swap_rule():
    structure = structure_of(HEX)
    assert structure.board.slant == -1
    assert {sides.kind[-1]: sides.axis for sides in structure.board.sides} == {"red": 0, "blue": 1}
    symmetries, words = find_symmetries(structure), structure.engine.vocabulary
    assert len(symmetries) == symmetries.keeping_seats == 2
    assert words.facts[symmetries.facts[1, words.facts.index("(cell 1 2 red)")]] == "(cell 4 3 red)"
    swap, moves = swap_after_opening(structure, symmetries), words.move_names
    assert moves[swap.moves[moves.index("red (place 1 2)")]] in ("blue (place 2 1)", "blue (place 3 4)")
    assert moves[swap.moves[moves.index("blue swap")]] == "blue swap"


def test_in_a_connection_game_a_patterns_cells_are_one_hexagon_and_its_neighbours():
    structure = structure_of(HEX)
    wiring, _ = wire(structure, lay_out(structure.without_board(), find_symmetries(structure)))
    points = np.array([cell.point for cell in find_cells(structure)])
    for pattern in range(wiring.digits.targets.max() + 1):
        cells = points[wiring.digits.owners()[wiring.digits.targets == pattern]]
        assert any({*map(tuple, cells - centre)} <= {(0, 0), *neighbour_steps(-1)} for centre in cells)


def test_hex_with_named_cells_is_found_too():
    cells = {(x, y): f"{'abcd'[x]}{y + 1}" for x, y in product(range(4), repeat=2)}
    pairs = [
        f"{cells[a]} {cells[b]}" for a, b in combinations(cells, 2) if tuple(np.subtract(a, b)) in neighbour_steps(-1)
    ]
    rims = (
        f"(first red a{n + 1}) (last red d{n + 1}) (first blue {c}1) (last blue {c}4)" for n, c in enumerate("abcd")
    )
    chains = """
    (<= (linked ?r ?c) (first ?r ?c) (true (cell ?c ?r)))
    (<= (linked ?r ?c) (true (cell ?c ?r)) (or (edge ?c ?d) (edge ?d ?c)) (linked ?r ?d))
    (<= (pair ?r) (last ?r ?c) (linked ?r ?c))"""
    board = structure_of(on_graph(*pairs).replace("(<= (pair ?r)", "(<= (unused ?r)") + " ".join(rims) + chains).board
    for kind, axis in board.sides:
        rim = [name for name in cells.values() if name[kind[-1] == "blue"] in "a1"]
        assert len({board.points[name,][axis] for name in rim}) == 1
    assert (bool(board.slant), len(board.sides)) == (True, 2)


def test_roles_that_differ_after_the_opening_are_not_swapped():
    structure = structure_of(f"{HEX} (<= (wins red) (true (cell 2 2 red)) (true (cell 3 3 red)))")
    assert swap_after_opening(structure, find_symmetries(structure)) is None


@pytest.mark.parametrize(
    ("diagonals", "hexagons", "rearranged"),
    [
        ("", False, False),
        (RISING, True, False),
        (RISING + FALLING, False, False),
        (ZIGZAG, True, True),
        (COVERING, False, False),
    ],
)
def test_cells_are_hexagons_if_the_rules_give_them_six_neighbours(diagonals, hexagons, rearranged):
    board = structure_of(f"{STONES} {TOUCHING} {diagonals}").board
    assert (bool(board.slant), bool(board.arranged), board.sides) == (hexagons, rearranged, ())


def test_a_board_that_lacks_two_corners_is_still_square():
    cells = set(product(range(8), repeat=2))
    assert slant_of_outline(cells - {(0, 7), (7, 0)}) == 0
    assert slant_of_outline({(x, y) for x, y in cells if abs(x - y) < 5}) == 1


@pytest.mark.parametrize("seed", range(12))
def test_a_lattice_is_recovered_whatever_its_cells_are_called(seed):
    rng, steps = random.Random(seed), neighbour_steps(seed % 2)
    boxes = [product(range(x, x + rng.randint(3, 5)), range(y, y + rng.randint(3, 5))) for x, y in ((0, 0), (1, 1))]
    cells = sorted(set().union(*boxes))
    names = dict(zip(cells, [(f"n{number}",) for number in rng.sample(range(99), len(cells))], strict=True))
    graph = Graph.of((names[a], names[b]) for a, b in combinations(cells, 2) if (a[0] - b[0], a[1] - b[1]) in steps)
    points = arranging.on_lattice(graph)
    slant = slant_of(graph.steps(points))
    assert bool(slant) == seed % 2
    touching = {
        (a, b) for a in points for b in points if tuple(np.subtract(points[a], points[b])) in neighbour_steps(slant)
    }
    assert touching == graph.edges


@pytest.mark.parametrize(
    ("text", "shape", "links", "symmetries"),
    [
        (MORRIS, (5, 5), 20, 8),
        (on_graph("a1 a2 a3", "b1 b2 b3", "c1 c2 c3", "a1 b1 c1", "a2 b2 c2", "a3 b3 c3"), (3, 3), 0, 8),
        (on_graph("ash elm oak fir yew bay box fig ash"), (3, 3), 8, 8),
        (on_graph("ash elm oak fir yew bay"), (6,), 0, 2),
    ],
)
def test_graphs_are_boards(text, shape, links, symmetries):
    structure = structure_of(text)
    assert (structure.board.shape, len(structure.board.links)) == (shape, links)
    assert find_symmetries(structure).keeping_seats >= symmetries


def test_any_graph_gets_a_point_for_each_cell_and_a_line_for_each_edge():
    board = structure_of(on_graph("ash elm oak fir yew ash", "ash bay box", "bay fig oak")).board
    assert (len(set(board.points.values())), len(board.links)) == (8, 9)


def test_things_that_are_all_related_are_no_board():
    assert structure_of(on_graph("ash elm oak fir yew ash oak yew elm fir ash")).board is None


def test_pits_lie_in_two_rows_and_a_count_is_a_few_planes():
    structure = structure_of(PITS)
    points = structure.board.points
    assert [points["red", pit] for pit in "1234"] == [(1, 0), (2, 0), (3, 0), (4, 1)]
    assert [points["blue", pit] for pit in "1234"] == [(3, 2), (2, 2), (1, 2), (0, 1)]
    encoding = lay_out(structure, find_symmetries(structure))
    assert (len(encoding.input_planes), len(encoding.symmetries), len(encoding.loose_moves)) == (7, 2, 2)
    for run in (run for name, run in structure.counters.items() if name.startswith("(pit")):
        assert (np.diff(encoding.fact_values[run, 1]) > 0).all()


def test_labels_are_bookkeeping():
    structure = structure_of(LABELLED)
    hidden = {structure.engine.vocabulary.facts[fact].split()[0] for fact in structure.bookkeeping}
    assert hidden == {"(label", "(labeller"}
    assert lay_out(structure, find_symmetries(structure)).input_planes == ["(cell _ _ blue)", "(cell _ _ red)"]


@pytest.mark.parametrize("rule", ["", "(<= (next (cell 1 3 white)) (does white (move 1 2 2 3)))"])
def test_moves_that_are_carried_by_their_cells_give_the_same_symmetries(rule, monkeypatch):
    game, encoding = study(load_rules("breakthrough").text.replace("(option size 8)", "(option size 5)") + rule)
    monkeypatch.setattr(verifying, "MANY_MOVES", 0)
    found = find_symmetries(infer_structure(game.rules, game.batched, survey_game(game.batched)))
    assert len(found) == (1 if rule else 4)
    assert np.array_equal(found.moves, encoding.symmetries.moves)
