"""The wiring of a pattern net: which rows of its weights each input, cell and move reads."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.circuit.circuit import Circuit, Integers
from engines.circuit.engine import circuit_of
from engines.storage import Arrays
from engines.vocabulary import move_name
from nets.checkpoint import section
from nets.encoding.board import Board
from nets.encoding.layout import Encoding
from nets.encoding.structure import GameStructure
from nets.patterns.cells import Cell, find_cells
from nets.patterns.choosing import Shapes, choose_neighbours, choose_patterns, entries, widest, windows
from nets.patterns.conditions import Conditions
from nets.patterns.moves import MoveCells, find_move_cells

MOST_MOVE_ROWS = 8192  # with more moves than this, those of one kind share all their weights
LARGEST_CIRCUIT = 200_000  # nodes; in a larger one, reading `legal` and `next` would take many seconds


class Links(NamedTuple):
    """For each of some owners, a list of targets, each with the row of weights that it is read through."""

    starts: Integers  # [owners + 1]
    targets: Integers
    rows: Integers

    @staticmethod
    def of(owners: int, links: Iterable[tuple[int, ...]]) -> "Links":
        """From an owner, a target and a row for each link."""
        table = np.array(list(links), np.int32).reshape(-1, 3)
        table = table[np.lexsort(table.T[::-1])]
        return Links(np.searchsorted(table[:, 0], np.arange(owners + 1)).astype(np.int32), *table.T[1:].copy())

    def owners(self) -> NDArray[np.int64]:
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))


class Wiring(NamedTuple):
    input_cells: Integers  # [inputs]: an input that is on no cell has the number of cells
    input_codes: Integers  # [inputs]
    digits: Links  # from cells to their patterns; a row is here the place value of the cell's code
    lookups: Links  # from cells to the same patterns; the row is the first of that cell's table
    neighbours: Links  # from cells to cells
    move_cells: Links  # from moves to cells
    move_kinds: Integers  # [moves]
    move_rows: Integers  # [moves]
    move_roles: Integers  # [moves]
    role_tables: Integers  # [roles]: the first row of the tables that are used when that role is to move

    def stored(self) -> Arrays:
        parts = self._asdict().items()
        links = {f"{name}.{k}": v for name, part in parts if isinstance(part, Links) for k, v in part._asdict().items()}
        return links | {name: part for name, part in parts if not isinstance(part, Links)}

    @staticmethod
    def from_stored(arrays: Arrays) -> "Wiring":
        parts: list[Any] = [arrays[n] if n in arrays else Links(**section(arrays, n)) for n in Wiring._fields]
        return Wiring(*parts)


class WiringNames(NamedTuple):
    """Of the rows of weights, so that they can be carried over to other rules."""

    cells: list[str]
    tables: list[tuple[str, int]]  # with their rows
    neighbours: list[str]
    move_cells: list[str]
    move_kinds: list[str]
    move_rows: list[str]


def wire(structure: GameStructure, encoding: Encoding) -> tuple[Wiring, WiringNames]:
    """`encoding` has no board, and so an input for each fact and a logit for each move."""
    cells = find_cells(structure)
    moves = find_move_cells(structure, cells)
    tables, neighbours = _patterns(circuit_of(structure.engine), cells, moves, structure.board)
    digits, lookups, sizes = _lay_out_tables(tables, cells)
    input_cells, input_codes = np.full(encoding.input_size, len(cells)), np.zeros(encoding.input_size)
    for number, cell in enumerate(cells):
        slots = encoding.fact_slots[list(cell.codes), 0]
        input_cells[slots], input_codes[slots] = number, list(cell.codes.values())

    by_slot = np.argsort(encoding.move_slots)
    roles, moves = np.take(structure.engine.vocabulary.move_roles, by_slot), [moves[move] for move in by_slot]
    kinds = [move_name(encoding.roles[role], move.kind) for role, move in zip(roles, moves, strict=True)]
    links = [(slot, cell, number) for slot, move in enumerate(moves) for number, cell in enumerate(move.cells)]
    link_names, link_rows = _numbered([f"{kinds[slot]}, cell {number}" for slot, _, number in links])
    kind_names, move_kinds = _numbered(kinds)
    row_names, move_rows = _numbered(kinds if len(kinds) > MOST_MOVE_ROWS else encoding.loose_moves)
    # Each seat that a mover is seen in has tables of its own.
    seats, role_seats = np.unique(encoding.views.roles.min(axis=0), return_inverse=True)
    wiring = Wiring(
        input_cells=input_cells.astype(np.int32),
        input_codes=input_codes.astype(np.int32),
        digits=digits,
        lookups=lookups,
        neighbours=Links.of(len(cells), ((*p, row) for row, alike in enumerate(neighbours.values()) for p in alike)),
        move_cells=Links.of(len(moves), ((*link[:2], row) for link, row in zip(links, link_rows, strict=True))),
        move_kinds=move_kinds,
        move_rows=move_rows,
        move_roles=roles.astype(np.int32),
        role_tables=(sum(sizes.values()) * role_seats).astype(np.int32),
    )
    named_tables = [(f"{encoding.roles[seat]}, {name}", size) for seat in seats for name, size in sizes.items()]
    named_cells = [f"{cell.kind} at {' '.join(cell.place)}" for cell in cells]
    return wiring, WiringNames(named_cells, named_tables, list(neighbours), link_names, kind_names, row_names)


def _patterns(
    circuit: Circuit, cells: Sequence[Cell], moves: Sequence[MoveCells], board: Board | None
) -> tuple[Shapes, Shapes]:
    """The patterns of the tables, and the pairs of neighbours."""
    if board and board.sides:  # a chain may take any course, so the rules' own conditions are of every shape
        cells = [replace(cell, point=board.points.get(cell.place, cell.point)) for cell in cells]
        near, far = windows(cells, board.slant)
        tables = choose_patterns(cells, near | far)
        return tables, choose_neighbours(cells, [pattern for alike in tables.values() for pattern in alike])
    fact_cells = {fact: 1 << number for number, cell in enumerate(cells) for fact in cell.codes}
    sources = [fact_cells.get(fact, 0) for fact in range(len(circuit.vocabulary.facts))]
    sources += [sum(1 << cell for cell in set(move.cells)) * move.named for move in moves]
    conditions = Conditions(circuit, sources)
    outputs = [circuit.terminal], circuit.legal.tolist(), circuit.goal_wires.tolist(), circuit.next.tolist()
    if circuit.nodes > LARGEST_CIRCUIT:
        outputs = outputs[0], [], outputs[2], []
    # A test of all the cells, such as whether a small board is full, would swallow the others.
    found = [[one for one in conditions.behind(wires) if len(one) < len(cells)] for wires in outputs]
    ending, legal, goals, following = ([one for one in widest(patterns) if len(one) > 2] for patterns in found)
    shifts = [move.shift for move in moves if move.shift]
    shifted = {tuple(sorted({shift.get(cell, cell) for cell in pattern})) for shift in shifts for pattern in ending}
    near, far = windows(cells)
    chosen = {"end": ending, "end after a shift": shifted, **near, "legal": legal, "goal": goals, **far}
    tables = choose_patterns(cells, chosen | {"next": following})
    pairs = {pattern for patterns in found for pattern in patterns if len(pattern) == 2}
    return tables, choose_neighbours(cells, [*(pattern for alike in tables.values() for pattern in alike), *pairs])


def _lay_out_tables(tables: Shapes, cells: Sequence[Cell]) -> tuple[Links, Links, dict[str, int]]:
    """Each of a pattern's cells has its own stretch of the table, with a row for each entry. Also returns the sizes."""
    digits, lookups, sizes, number = [], [], dict[str, int](), 0
    for name, alike in tables.items():
        count = entries(alike[0], cells)
        for pattern in alike:
            for position, cell in enumerate(pattern):
                digits.append((cell, number, entries(pattern[:position], cells)))
                lookups.append((cell, number, sum(sizes.values()) + position * count))
            number += 1
        sizes[name] = len(alike[0]) * count
    return Links.of(len(cells), digits), Links.of(len(cells), lookups), sizes


def _numbered(names: Sequence[str]) -> tuple[list[str], Integers]:
    numbers = {name: number for number, name in enumerate(sorted(set(names)))}
    return list(numbers), np.array([numbers[name] for name in names], np.int32)
