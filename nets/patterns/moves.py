"""What moves have to do with cells: which they name, which they change, and which they shift."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.circuit.engine import circuit_of
from engines.vocabulary import unpack
from gdl.syntax.parser import parse_term
from gdl.syntax.terms import Term, to_kif
from nets.encoding.families import BLANK, arguments_of, with_arguments
from nets.encoding.structure import GameStructure
from nets.patterns.cells import Cell
from nets.patterns.choosing import shape_of
from nets.patterns.conditions import members, moves_behind

MOST_CELLS = 16  # of one move
MOST_UNNAMED_MOVES = 512  # with more, their cells are not looked for
FEWEST_SAMPLES, MOST_SAMPLES = 32, 256  # of one move


class MoveCells(NamedTuple):
    kind: str  # moves of one kind share their weights
    cells: list[int]
    named: bool  # whether its arguments name those cells
    shift: dict[int, int]  # for each cell that it gives another's content, as when a row is pushed: that other


def find_move_cells(structure: GameStructure, cells: Sequence[Cell]) -> list[MoveCells]:
    """`(move 2 2 3 3)` is a diagonal step, and names two cells. `(drop 3)` names none, but can fill a column."""
    terms = [parse_term(move) for move in structure.engine.vocabulary.moves]
    found = named_cells(terms, cells)
    unnamed = [move for move, own in enumerate(found) if not own.named]
    for move, own in _fillable(structure, cells, unnamed).items() if len(unnamed) <= MOST_UNNAMED_MOVES else ():
        before, after = _sample(move, structure, cells)
        own = own if len(own) <= MOST_CELLS else np.flatnonzero((before != after).any(axis=1)).tolist()
        if 0 < len(own) <= MOST_CELLS:
            kind = with_arguments(terms[move], (BLANK if s.isdigit() else s for s in arguments_of(terms[move])))
            found[move] = MoveCells(f"{to_kif(kind)} on {len(own)} cells", own, False, dict(_shift(before, after)))
    return found


def named_cells(moves: Sequence[Term], cells: Sequence[Cell]) -> list[MoveCells]:
    at = defaultdict(list)
    for number, cell in enumerate(cells):
        at[cell.place].append(number)
    lengths, shortest = sorted({*map(len, at)}, reverse=True), min((len(cell.point) for cell in cells), default=0)

    @cache
    def split(arguments: tuple[str, ...]) -> tuple[tuple[str, ...], list[int]]:
        """With their places blanked, and the cells there."""
        if not arguments:
            return (), []
        length = next((n for n in lengths if n <= len(arguments) and arguments[:n] in at), 0)
        rest, named = split(arguments[length or 1 :])
        return ((BLANK,) * length + rest, at[arguments[:length]] + named) if length else ((arguments[0], *rest), named)

    # A game may have very many moves, but few shapes of them.
    pair_shape, spell = cache(lambda *pair: shape_of(pair, cells).rpartition("; ")[2]), cache(to_kif)
    found = []
    for move in moves:
        blanked, named = split(arguments_of(move))
        if not named:
            found.append(MoveCells(to_kif(move), [], False, {}))
            continue
        alike = all(len(cells[cell].point) == shortest for cell in named)
        shape = "; ".join([pair_shape(named[0], cell) for cell in named]) if alike else shape_of(tuple(named), cells)
        found.append(MoveCells(f"{spell(with_arguments(move, blanked))} {shape}", named[:MOST_CELLS], True, {}))
    return found


def _fillable(structure: GameStructure, cells: Sequence[Cell], moves: list[int]) -> dict[int, list[int]]:
    """For these moves, the cells whose `next` rules can fire on them."""
    circuit, found = circuit_of(structure.engine), defaultdict(set)
    owners = {fact: number for number, cell in enumerate(cells) for fact in cell.codes}
    causes = moves_behind(circuit, circuit.next[list(owners)].tolist(), moves)
    for cell, own in zip(owners.values(), causes, strict=True):
        for number in members(own):
            found[moves[number]].add(cell)
    return {move: sorted(own) for move, own in found.items()}


def _sample(move: int, structure: GameStructure, cells: Sequence[Cell]) -> list[NDArray[np.int64]]:
    """[cells, samples]: the codes before and after the move, in states from random play."""
    survey, engine = structure.survey, structure.engine
    segments = np.searchsorted(survey.expansion.offsets, np.flatnonzero(survey.expansion.moves == move), "right") - 1
    states = segments[:MOST_SAMPLES] // len(engine.roles)
    states = states[~survey.expansion.over[states]]
    joint = survey.expansion[states].forced_moves
    joint[:, engine.vocabulary.move_roles[move]] = move
    following = unpack(engine.advance(survey.states[states], joint).rows, len(structure.fact_spots))
    return [
        np.array([truth[:, list(cell.codes)] @ list(cell.codes.values()) for cell in cells])
        for truth in (structure.truth[states], following)
    ]


def _shift(before: NDArray[np.int64], after: NDArray[np.int64]) -> Iterator[tuple[int, int]]:
    for target in np.flatnonzero((before != after).sum(axis=1) >= FEWEST_SAMPLES).tolist():
        if len(sources := np.flatnonzero((before == after[target]).all(axis=1))) == 1:
            yield target, int(sources[0])
