"""The encoding: which input each fact sets and which logit each move reads, all named in KIF."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engines.interface import Engine
from engines.storage import Arrays
from engines.vocabulary import move_name
from nets.checkpoint import nested, section
from nets.encoding.board import Point, within_plane_limit
from nets.encoding.leads import score_leads
from nets.encoding.recall import Recall
from nets.encoding.structure import GameStructure
from nets.symmetry.group import Symmetries, Symmetry

# Beside a board, a counter with more values than this is one number. Without a board it may be all that there is to
# see, as in Nim, and is both that number and an input for each value.
LONGEST_ONE_HOT = 4
# Dice make neighbouring values of a longer counter worth about the same, so there the number counts for more.
LONGEST_EXACT_WITH_CHANCE = 24
EXACT_COUNTS = 5  # a count on a cell is one number, and so many of its lowest values have planes too
SWAPPED = "seen with the roles swapped"
UNSEEN = "always 0"
PLANES_SHOWN = 4


@dataclass(frozen=True)
class Encoding:
    """Inputs are one vector, [cells, input planes] and then the globals; logits are [cells, move planes] and then
    the loose moves. A slot is an index into one of them."""

    roles: list[str]
    shape: list[int]  # of the board; empty where there is none
    mask: NDArray[np.bool_]  # [cells]: which cells of that box are on the board
    input_planes: list[str]
    global_inputs: list[str]
    move_planes: list[str]
    loose_moves: list[str]  # those with no cell
    facts: list[str]
    fact_slots: NDArray[np.int32]  # [facts, 2]
    fact_values: NDArray[np.float32]  # [facts, 2]: what a true fact adds to those inputs
    moves: list[str]  # each as "ROLE MOVE"
    move_slots: NDArray[np.int32]  # [moves]
    lead_slots: NDArray[np.int32]  # [roles]: the input for each role's lead in score; none if the net is not told
    lead_spread: float  # the unit of those inputs, and of the net's predicted gains
    symmetries: Symmetries
    # A swap of roles that is no symmetry: it holds only after the opening, or is kept from the net that this one
    # started as. The net is told when it is used.
    borrowed_swap: Symmetry | None
    recall: Recall | None = None  # in a hidden game; its inputs then take the place of the facts

    @property
    def role_swap(self) -> Symmetry | None:
        return self.borrowed_swap or next(
            (s for s in self.symmetries.generators if (s.roles != np.sort(s.roles)).any()), None
        )

    @property
    def views(self) -> Symmetry:
        """Stacked: the symmetries that a state can be seen through, and then each followed by any borrowed swap."""
        views = Symmetry(self.symmetries.facts, self.symmetries.moves, self.symmetries.roles)
        if self.borrowed_swap:
            return Symmetry(*map(np.concatenate, zip(views, views.then(self.borrowed_swap), strict=True)))
        return views

    @property
    def board_inputs(self) -> int:
        return len(self.mask) * len(self.input_planes)

    @property
    def input_size(self) -> int:
        return self.board_inputs + len(self.global_inputs)

    @property
    def logits(self) -> int:
        return len(self.mask) * len(self.move_planes) + len(self.loose_moves)

    def describe_board(self) -> str:
        if not self.shape:
            return "none"
        cells = "" if self.mask.all() else f" ({self.mask.sum()} cells in use)"
        return f"{'x'.join(map(str, self.shape))}{cells}, with planes {', '.join(self.input_planes[:PLANES_SHOWN])}" + (
            f" and {len(self.input_planes) - PLANES_SHOWN} more" if len(self.input_planes) > PLANES_SHOWN else ""
        )

    def describe_symmetries(self) -> str:
        return self.symmetries.describe() + ", and a swap of roles that gives the mover's view" * bool(
            self.borrowed_swap
        )

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        if recall := values.pop("recall"):
            values["recall"] = asdict(recall)
        arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
        permutations = {f"symmetry{n}": generator for n, generator in enumerate(values.pop("symmetries").generators)}
        if swap := values.pop("borrowed_swap"):
            permutations["swap"] = swap
        for prefix, permutation in permutations.items():
            arrays |= nested(prefix, permutation._asdict())
        return {name: value for name, value in values.items() if name not in arrays}, arrays

    @staticmethod
    def from_stored(header: Mapping[str, Any], arrays: Arrays) -> "Encoding":
        own: dict[str, Any] = {name: array for name, array in arrays.items() if "." not in name}
        stored = (section(arrays, f"symmetry{number}") for number in itertools.count())
        generators = [Symmetry(**parts) for parts in itertools.takewhile(bool, stored)]
        identity = Symmetry.identity(len(header["facts"]), len(header["moves"]), len(header["roles"]))
        swap = Symmetry(**parts) if (parts := section(arrays, "swap")) else None
        if "recall" in header:
            header = {**header, "recall": Recall(**header["recall"])}
        return Encoding(**header, **own, symmetries=Symmetries.generated(identity, generators), borrowed_swap=swap)


def lay_out(
    structure: GameStructure, symmetries: Symmetries, score_input: bool = True, borrowed_swap: Symmetry | None = None
) -> Encoding:
    vocabulary = structure.engine.vocabulary
    shape = structure.board.shape if structure.board else ()
    inputs, fact_values = _fact_inputs(structure)
    logits = moves = vocabulary.move_names
    move_cells: list[Point] = [()] * len(moves)
    if structure.board:
        owners = (vocabulary.roles[role] for role in vocabulary.move_roles)
        spots = within_plane_limit(structure.move_spots, structure.move_families)
        logits = [move_name(role, spot.plane) for role, spot in zip(owners, spots, strict=True)]
        move_cells = [spot.cell for spot in spots]
    leads = [f"lead of {role}".casefold() for role in vocabulary.roles if score_input and structure.engine.has_score]
    others = leads + [SWAPPED] * bool(borrowed_swap)
    shown = (() if fact in structure.bookkeeping else spot.cell for fact, spot in enumerate(structure.fact_spots))
    cells = [cell for cell in shown for _ in range(2)] + [()] * len(others)
    input_planes, global_inputs, input_slots = _slots(inputs + others, cells, shape)
    move_planes, loose_moves, move_slots = _slots(logits, move_cells, shape)
    return Encoding(
        roles=list(vocabulary.roles),
        shape=list(shape),
        mask=board_mask(structure),
        input_planes=input_planes,
        global_inputs=global_inputs,
        move_planes=move_planes,
        loose_moves=loose_moves,
        facts=vocabulary.fact_names,
        fact_slots=input_slots[: len(inputs)].reshape(-1, 2),
        fact_values=fact_values,
        moves=moves,
        move_slots=move_slots,
        lead_slots=input_slots[len(inputs) :][: len(leads)],
        lead_spread=max(1.0, float(score_leads(structure.survey.expansion).std())),
        symmetries=symmetries,
        borrowed_swap=borrowed_swap,
    )


def lay_out_views(engine: Engine, recall: Recall) -> Encoding:
    names, moves = recall.names, engine.vocabulary.move_names
    return Encoding(
        roles=list(engine.roles),
        shape=[],
        mask=np.zeros(0, bool),
        input_planes=[],
        global_inputs=names,
        move_planes=[],
        loose_moves=moves,
        facts=names,
        fact_slots=np.arange(len(names), dtype=np.int32).repeat(2).reshape(-1, 2),
        fact_values=np.tile(np.array([1, 0], np.float32), (len(names), 1)),
        moves=moves,
        move_slots=np.arange(len(moves), dtype=np.int32),
        lead_slots=np.zeros(0, np.int32),
        lead_spread=1.0,
        symmetries=Symmetries.generated(Symmetry.identity(len(names), len(moves), len(engine.roles))),
        borrowed_swap=None,
        recall=recall,
    )


def _fact_inputs(structure: GameStructure) -> tuple[list[str], NDArray[np.float32]]:
    """The names of each fact's two inputs, in a row, and what it adds to them; mostly 1 to the first, and no more."""
    names = [[spot.plane] * 2 for spot in structure.fact_spots]
    values = np.tile(np.array([1, 0], np.float32), (len(names), 1))
    for fact in structure.bookkeeping:
        names[fact], values[fact] = [UNSEEN] * 2, 0
    for fact, count in structure.counts.items():
        exact = f"is value {count.rank}" if count.rank < EXACT_COUNTS else "is higher"
        names[fact], values[fact, 1] = [f"{count.kind} {exact}", count.kind], count.rank / EXACT_COUNTS
    for counter, run in structure.counters.items():
        if len(run) > LONGEST_ONE_HOT and not any(structure.fact_spots[fact].cell for fact in run):
            values[run] = np.column_stack([[not structure.board] * len(run), np.linspace(-1, 1, len(run))])
            if structure.engine.chance and len(run) > LONGEST_EXACT_WITH_CHANCE:
                values[run] *= (LONGEST_EXACT_WITH_CHANCE / len(run)) ** 2, 2
            for fact in run:
                names[fact] = [counter if structure.board else names[fact][0], counter]
    return [name for pair in names for name in pair], values


def _slots(
    names: Sequence[str], cells: Sequence[Point], shape: tuple[int, ...]
) -> tuple[list[str], list[str], NDArray[np.int32]]:
    """The names that are planes, those that are not, and the slot of each item."""
    planes = sorted({name for name, cell in zip(names, cells, strict=True) if cell})
    others = sorted({name for name, cell in zip(names, cells, strict=True) if not cell})
    plane_index = {name: index for index, name in enumerate(planes)}
    other_slot = {name: index for index, name in enumerate(others, start=math.prod(shape) * len(planes))}
    cell_index = {cell: index for index, cell in enumerate(np.ndindex(shape))}
    slots = [
        cell_index[cell] * len(planes) + plane_index[name] if cell else other_slot[name]
        for name, cell in zip(names, cells, strict=True)
    ]
    return planes, others, np.array(slots, np.int32)


def board_mask(structure: GameStructure) -> NDArray[np.bool_]:
    """[cells]: those that some fact or move names."""
    if not structure.board:
        return np.zeros(0, bool)
    mask = np.zeros(structure.board.shape, bool)
    for cell in {cell for spot in structure.fact_spots for cell in spot.cells}:
        mask[cell] = True
    for cell in () if mask.all() else {spot.cell for spot in structure.move_spots if spot.cell}:
        mask[cell] = True
    return mask.ravel()
