"""Pattern nets: what is found in the rules, and the kernels against the plain torch that defines the net."""

from functools import cache

import numpy as np
import pytest
import torch

import ggp
from nets.encoding.encoder import Encoder
from nets.encoding.layout import lay_out
from nets.encoding.leads import score_leads
from nets.encoding.structure import infer_structure
from nets.inference.device import torch_threads
from nets.inference.running import Wanted
from nets.kernels.pattern_runner import PatternRunner
from nets.models.base import Architecture
from nets.models.model import Model
from nets.patterns.cells import find_cells
from nets.patterns.moves import find_move_cells
from nets.patterns.wiring import wire
from nets.survey import survey_game
from nets.symmetry.finding import find_symmetries
from tests import small_games

TURNS = """
(role ann) (role bob) (init (control ann))
(<= (legal ?r noop) (role ?r) (not (true (control ?r))))
(<= (next (control ?r)) (role ?r) (not (true (control ?r))))
(<= terminal (line ?r))
(<= terminal (not open))
(<= won (line ?r))
(<= (goal ?r 100) (line ?r))
(<= (goal ?r 50) (role ?r) (not won))
(<= (goal ?r 0) (role ?r) won (not (line ?r)))
"""

# A triangle of named cells, with a relation for each colour, and so nothing like a grid.
SIDES = [("top", "left", "west"), ("west", "base", "east"), ("east", "right", "top")]
TRIANGLE = f"""{TURNS} {" ".join(f"(side {' '.join(side)})" for side in SIDES)}
(<= (spot ?a) (side ?a ?b ?c)) (<= (spot ?b) (side ?a ?b ?c))
(<= (has ann ?s) (true (red ?s))) (<= (has bob ?s) (true (blue ?s)))
(<= (free ?s) (spot ?s) (not (has ann ?s)) (not (has bob ?s)))
(<= open (free ?s))
(<= (legal ?r (take ?s)) (true (control ?r)) (free ?s))
(<= (next (red ?s)) (or (true (red ?s)) (does ann (take ?s))))
(<= (next (blue ?s)) (or (true (blue ?s)) (does bob (take ?s))))
(<= (line ?r) (side ?a ?b ?c) (has ?r ?a) (has ?r ?b) (has ?r ?c))
"""

# Discs fall down four columns of three.
COLUMNS = f"""{TURNS} (succ 1 2) (succ 2 3) (column 1) (column 2) (column 3) (column 4) (right 1 2 3) (right 2 3 4)
(<= (filled ?x ?y) (true (cell ?x ?y ?r)))
(<= (lands ?x 1) (column ?x) (not (filled ?x 1)))
(<= (lands ?x ?y) (succ ?w ?y) (filled ?x ?w) (not (filled ?x ?y)))
(<= open (lands ?x ?y))
(<= (legal ?r (drop ?x)) (true (control ?r)) (lands ?x ?y))
(<= (next (cell ?x ?y ?r)) (does ?r (drop ?x)) (lands ?x ?y))
(<= (next (cell ?x ?y ?r)) (true (cell ?x ?y ?r)))
(<= (line ?r) (right ?a ?b ?c) (true (cell ?a ?y ?r)) (true (cell ?b ?y ?r)) (true (cell ?c ?y ?r)))
"""

# Two 2x2 parts, either of which may be given a quarter turn. A row across both wins.
WHEELS = f"""{TURNS} (index 1) (index 2) (part a) (part b)
(quarter 1 1 1 2) (quarter 1 2 2 2) (quarter 2 2 2 1) (quarter 2 1 1 1)
(<= (filled ?p ?x ?y) (true (cell ?p ?x ?y ?r)))
(<= (free ?p ?x ?y) (part ?p) (index ?x) (index ?y) (not (filled ?p ?x ?y)))
(<= open (free ?p ?x ?y))
(<= (legal ?r (put ?p ?x ?y)) (true (control ?r)) (free ?p ?x ?y))
(<= (legal ?r (turn ?p)) (true (control ?r)) (part ?p))
(<= (turned ?p) (does ?r (turn ?p)))
(<= (next (cell ?p ?x ?y ?r)) (does ?r (put ?p ?x ?y)))
(<= (next (cell ?p ?x ?y ?r)) (true (cell ?p ?x ?y ?r)) (not (turned ?p)))
(<= (next (cell ?p ?v ?w ?r)) (true (cell ?p ?x ?y ?r)) (turned ?p) (quarter ?x ?y ?v ?w))
(<= (line ?r) (true (cell a 1 ?y ?r)) (true (cell a 2 ?y ?r)) (true (cell b 1 ?y ?r)) (true (cell b 2 ?y ?r)))
"""

# Four 2x2 boards within a 2x2 board. A move picks the board of the next, and a diagonal wins.
NESTED = f"""{TURNS} (index 1) (index 2) (diagonal 1 1 2 2) (diagonal 1 2 2 1)
(<= (filled ?i ?j ?x ?y) (true (mark ?i ?j ?x ?y ?r)))
(<= sent (true (board ?i ?j)))
(<= (allowed ?i ?j) (index ?i) (index ?j) (or (true (board ?i ?j)) (not sent)))
(<= (free ?i ?j ?x ?y) (allowed ?i ?j) (index ?x) (index ?y) (not (filled ?i ?j ?x ?y)))
(<= open (free ?i ?j ?x ?y))
(<= (legal ?r (put ?i ?j ?x ?y)) (true (control ?r)) (free ?i ?j ?x ?y))
(<= (next (mark ?i ?j ?x ?y ?r)) (or (true (mark ?i ?j ?x ?y ?r)) (does ?r (put ?i ?j ?x ?y))))
(<= (next (board ?x ?y)) (does ?r (put ?i ?j ?x ?y)))
(<= (line ?r) (diagonal ?x ?y ?v ?w) (true (mark ?i ?j ?x ?y ?r)) (true (mark ?i ?j ?v ?w ?r)))
"""


@cache
def wired(rules):
    game = small_games.game(rules) if "(role" in rules else ggp.load(rules)
    structure = infer_structure(game.rules, game.batched, survey_game(game.batched))
    encoding = lay_out(shown := structure.without_board(), find_symmetries(structure))
    return structure, encoding, wire(shown, encoding)


def patterns_from(source, rules):
    """As sets of places, of the tables that came from this source."""
    structure, _, (wiring, names) = wired(rules)
    places, ends = [" ".join(cell.place) for cell in find_cells(structure)], np.cumsum([n for _, n in names.tables])
    found = {}
    for cell, pattern, row in zip(wiring.lookups.owners(), *wiring.lookups[1:], strict=True):
        if f", {source}:" in names.tables[np.searchsorted(ends, row, "right")][0]:
            found.setdefault(pattern, set()).add(places[cell])
    return set(map(frozenset, found.values()))


def test_the_lines_that_end_a_game_are_its_patterns():
    lines = [[(x, y) for x in "123"] for y in "123"] + [[(x, y) for y in "123"] for x in "123"]
    lines += [zip("123", ys, strict=True) for ys in ("123", "321")]
    assert patterns_from("end", small_games.TIC_TAC_TOE) == {frozenset(map(" ".join, line)) for line in lines}


def test_cells_need_no_grid_and_may_have_a_relation_for_each_colour():
    assert [cell.radix for cell in find_cells(wired(TRIANGLE)[0])] == [3] * 6
    assert patterns_from("end", TRIANGLE) >= set(map(frozenset, SIDES))


def test_the_sides_of_a_box_are_a_pattern_although_no_goal_names_them():
    box = {"1 1", "1 1 1 2", "1 1 2 1", "1 2 2 2", "2 1 2 2"}
    assert frozenset(box) in patterns_from("next", "dots_and_boxes:rows=2,columns=2")


def test_facts_that_far_outnumber_the_cells_are_not_shown():
    pairs = "(<= (next (pair ?x ?y ?v ?w ?r)) (true (cell ?x ?y ?r)) (true (cell ?v ?w ?s)))"
    rules = small_games.TIC_TAC_TOE.replace("(option size 3)", "(option size 4)")
    (_, plain, _), (_, with_pairs, (_, names)) = (wired(rules + extra) for extra in ("", pairs))
    assert (with_pairs.input_size, len(names.cells)) == (plain.input_size + 1, 16)
    assert [bool(values.any()) for values in with_pairs.fact_values] == ["pair" not in f for f in with_pairs.facts]


def test_counters_are_no_cells():
    assert find_cells(wired(small_games.NIM)[0]) == []


def move_cells(rules, move):
    structure = wired(rules)[0]
    cells = find_cells(structure)
    found = find_move_cells(structure, cells)[structure.engine.vocabulary.moves.index(move)]
    places = [" ".join(cell.place) for cell in cells]
    return [places[cell] for cell in found.cells], {places[a]: places[b] for a, b in found.shift.items()}


def test_a_move_has_the_cells_that_it_names_or_else_those_that_it_can_fill():
    assert move_cells("breakthrough:size=6", "(move 3 2 2 3)") == (["3 2", "2 3"], {})
    assert move_cells(COLUMNS, "(drop 2)") == (["2 1", "2 2", "2 3"], {})


def test_lines_that_one_turn_of_a_part_would_complete_are_patterns():
    assert move_cells(WHEELS, "(turn b)")[1] == {"b 1 2": "b 1 1", "b 2 2": "b 1 2", "b 2 1": "b 2 2", "b 1 1": "b 2 1"}
    assert frozenset({"a 1 1", "a 2 1", "b 2 1", "b 2 2"}) in patterns_from("end after a shift", WHEELS)


def test_boards_within_a_board_turn_together():
    assert wired(NESTED)[1].symmetries.keeping_seats == 8


GAMES = [WHEELS, small_games.NIM, small_games.HANDS_WITH_WELL, small_games.COUNCIL, "reversi:size=4"]


@pytest.mark.parametrize(
    ("rules", "blocks", "channels", "threads"),
    list(zip(GAMES, [2, 1, 0, 2, 3], [32] * 4 + [16], [1, 3, 1, 3, 2], strict=True)),
)
def test_the_kernels_give_the_outputs_and_gradients_that_torch_does(rules, blocks, channels, threads):
    structure, encoding, wiring = wired(rules)
    model = Model.untrained(encoding, Architecture(blocks, channels, True, patterns=True), wiring=wiring)
    net, generator = Model.from_snapshot(model.snapshot()).net, torch.Generator().manual_seed(0)
    for weights in net.parameters():
        weights.data += 0.1 * torch.randn(weights.shape, generator=generator)
    rows = np.flatnonzero(~structure.survey.expansion.over)[:50]
    expansion, encoder = structure.survey.expansion[rows], Encoder(encoding, structure.engine)
    views = encoder.views(expansion.choosing, np.random.default_rng(0))
    inputs = encoder.inputs(structure.survey.states[rows], score_leads(expansion), views)
    wanted = Wanted(expansion.offsets[:: net.roles].copy(), encoder.slots(expansion.counts, expansion.moves, views))
    legal = torch.zeros(len(rows), len(encoding.moves))
    legal[wanted.positions(), wanted.slots] = 1

    logits, *others = net(torch.from_numpy(inputs), legal)
    expected = logits[wanted.positions(), wanted.slots], *others
    errors = [torch.randn(output.shape, generator=generator) for output in expected]
    with torch_threads(threads):
        found = PatternRunner(net).with_gradient(inputs, wanted)
        gradients = torch.autograd.grad(found, list(net.parameters()), errors)
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)
    plain = torch.autograd.grad(expected, list(net.parameters()), errors, materialize_grads=True)
    torch.testing.assert_close(gradients, plain, atol=1e-3, rtol=1e-3)
