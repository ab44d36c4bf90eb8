"""Permutations of facts that might be symmetries: the board's geometry, combined with swaps of symbols."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations, islice, pairwise, permutations, product

import numpy as np
from numpy.typing import NDArray

from gdl.syntax.terms import Term
from nets.encoding.board import Point
from nets.encoding.families import BLANK, arguments_of
from nets.encoding.structure import GameStructure
from nets.symmetry.group import Permutation

MOST_SWAPS = 8  # pairs of symbols that are combined
MOST_RENAMINGS = 64

Matrix = NDArray[np.int64]
Swap = tuple[str, str]


@dataclass(frozen=True)
class Renaming:
    symbols: Mapping[str, str] = field(default_factory=dict)
    within: str | None = None  # only in facts with this argument: one player's left and right hands

    def __call__(self, term: Term) -> Term:
        return term if self.within and self.within not in arguments_of(term) else self._rename(term)

    def _rename(self, term: Term) -> Term:
        return self.symbols.get(term, term) if isinstance(term, str) else tuple(map(self._rename, term))


@dataclass(frozen=True)
class Plane:
    """The facts of one kind, across the board. A fact off the board is a plane of its own."""

    kind: Term
    offsets: tuple[Point, ...]
    facts: NDArray[np.int32]  # [k]
    cells: NDArray[np.int64]  # [k, dimensions], with no dimensions off the board

    def turned(self, matrix: Matrix) -> tuple[bytes, NDArray[np.int32]]:
        """The outline of the turned plane, wherever it lies, and its facts in the reading order of that outline."""
        if not self.cells.size:
            return b"", self.facts
        cells = self.cells @ matrix.T
        order = np.lexsort(cells.T)
        return (cells[order] - cells.min(axis=0)).tobytes(), self.facts[order]


def propose(structure: GameStructure) -> Iterator[tuple[Permutation, Permutation]]:
    """Pairs of a permutation of the facts and one of the roles."""
    planes = planes_of(structure)
    roles = [role.casefold() for role in structure.engine.roles]
    matrices = _isometries(len(structure.board.axes) if structure.board else 0)
    on_board_first = sorted(planes, key=lambda plane: not plane.cells.size)  # as a turn can only misfit those
    turned = [[plane.turned(matrix) for plane in on_board_first] for matrix in matrices]
    targets = defaultdict(list)
    for plane, (outline, facts) in zip(on_board_first, turned[0], strict=True):
        targets[plane.kind, outline].append(facts)
    for renaming in _renamings(structure, planes, roles):
        kinds = [renaming(plane.kind) for plane in on_board_first]
        seats = [role if renaming.within else renaming.symbols.get(role, role) for role in roles]
        for images in turned[: 1 if renaming.within else None]:
            permutation = _pair_planes(kinds, images, targets, len(structure.fact_spots))
            if permutation is not None and set(seats) == set(roles):
                yield permutation, np.array([roles.index(seat) for seat in seats], np.int32)


def planes_of(structure: GameStructure) -> list[Plane]:
    members = defaultdict(list)
    for fact, spot in enumerate(structure.fact_spots):
        members[spot.kind, spot.offsets].append(fact)
    return [
        Plane(
            kind, offsets, np.array(facts, np.int32), np.array([structure.fact_spots[f].cell for f in facts], np.int64)
        )
        for (kind, offsets), facts in members.items()
    ]


def _pair_planes(
    kinds: list[Term],
    images: list[tuple[bytes, NDArray[np.int32]]],
    targets: Mapping[tuple[Term, bytes], list[NDArray[np.int32]]],
    facts: int,
) -> Permutation | None:
    """Lay each turned and renamed plane on one of that kind and outline. Matching outlines, and not cells, is what
    moves a box or a line to its mirrored corner."""
    free: dict[tuple[Term, bytes], Iterator[NDArray[np.int32]]] = {}
    paired = []
    for kind, (outline, _) in zip(kinds, images, strict=True):
        key = kind, outline
        if (target := next(free.setdefault(key, iter(targets.get(key, ()))), None)) is None:
            return None
        paired.append(target)
    permutation = np.empty(facts, np.int32)
    if paired:
        permutation[np.concatenate([sources for _, sources in images])] = np.concatenate(paired)
    return permutation


def _isometries(dimensions: int) -> list[Matrix]:
    """The turns and mirrorings of a box, the identity first, and in two dimensions those of a hexagon too."""
    unit = np.eye(dimensions, dtype=np.int64)
    matrices = [
        unit[list(order)] * np.array(signs, np.int64)
        for order in permutations(range(dimensions))
        for signs in product((1, -1), repeat=dimensions)
    ]
    if dimensions == 2:
        # A hex grid is stored skewed, along either diagonal. A sixth of a turn and the box's mirrors give a hexagon's
        # symmetries, and a triangle needs a third of a turn.
        sixths = [np.array([[1, -1], [1, 0]]), np.array([[1, 1], [-1, 0]])]
        matrices += [*sixths, *(sixth @ sixth for sixth in sixths)]
    return matrices


def _renamings(structure: GameStructure, planes: list[Plane], roles: list[str]) -> Iterator[Renaming]:
    swaps = _likely_swaps(structure, planes, roles)
    disjoint = (
        {old: new for a, b in chosen for old, new in ((a, b), (b, a))}
        for size in range(len(swaps) + 1)
        for chosen in combinations(swaps, size)
        if len({symbol for swap in chosen for symbol in swap}) == 2 * size
    )
    yield from map(Renaming, islice(disjoint, MOST_RENAMINGS))
    yield from islice(
        (Renaming({a: b, b: a}, within) for a, b in swaps for within in _companions(a, planes) if within != b),
        MOST_RENAMINGS,
    )


def _companions(symbol: str, planes: list[Plane]) -> list[str]:
    kinds = [arguments for plane in planes if symbol in (arguments := arguments_of(plane.kind))]
    return sorted({other for arguments in kinds for other in arguments if other != symbol and _is_word(other)})


def _likely_swaps(structure: GameStructure, planes: list[Plane], roles: list[str]) -> list[Swap]:
    """Pairs of players, then pairs of words that stand in the same places, those about equally often true first."""
    players = [roles[player] for player in structure.engine.players]
    frequency = structure.truth.mean(axis=0)
    places: dict[str, Counter[tuple[int, int]]] = defaultdict(Counter)
    weight: dict[str, float] = defaultdict(lambda: 1e-6)
    for plane in planes:
        name = plane.kind if isinstance(plane.kind, str) else str(plane.kind[0])
        symbols = (name, *arguments_of(plane.kind))
        for column, symbol in enumerate(symbols):
            if _is_word(symbol) and symbol not in roles:
                places[symbol][len(symbols), column] += len(plane.facts)
                weight[symbol] += frequency[plane.facts].sum()
    alike = defaultdict(list)
    for symbol in sorted(places, key=lambda symbol: weight[symbol]):
        alike[frozenset(places[symbol].items())].append(symbol)
    pairs = [pair for symbols in alike.values() for pair in pairwise(symbols)]
    pairs.sort(key=lambda pair: weight[pair[1]] / weight[pair[0]])
    return [*islice(combinations(players, 2), MOST_SWAPS // 2), *pairs][:MOST_SWAPS]


def _is_word(symbol: str) -> bool:
    return symbol != BLANK and not symbol[0].isdigit()
