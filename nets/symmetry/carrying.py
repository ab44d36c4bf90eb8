"""The images of moves that name their cells, in a game with too many moves to tell apart by playing them."""

import numpy as np
from numpy.typing import NDArray

from nets.encoding.structure import GameStructure
from nets.symmetry.group import Permutation


class MovesByCells:
    def __init__(self, structure: GameStructure) -> None:
        assert structure.board
        shape, spots = structure.board.shape, structure.move_spots
        numbers = {cell: number for number, cell in enumerate(np.ndindex(shape), start=1)}  # 0 is no cell
        self._fact_cells = np.array([0 if spot.offsets else numbers.get(spot.cell, 0) for spot in structure.fact_spots])
        self._cells = len(numbers)
        kinds = {kind: number for number, kind in enumerate(dict.fromkeys(spot.kind for spot in spots))}
        self._kinds = np.array([kinds[spot.kind] for spot in spots])
        self._roles = np.array(structure.engine.vocabulary.move_roles)
        self._named = np.zeros((1 + max(len(spot.offsets) for spot in spots), len(spots)), np.int64)
        strides = {offset: _stride(offset, shape) for offset in {offset for spot in spots for offset in spot.offsets}}
        self._named[0] = [numbers.get(spot.cell, 0) for spot in spots]
        for n in range(len(self._named) - 1):
            steps = np.array([strides[spot.offsets[n]] if n < len(spot.offsets) else np.nan for spot in spots])
            self._named[n + 1] = np.nan_to_num(self._named[0] + steps)

    def images(self, facts: Permutation, roles: Permutation) -> Permutation | None:
        """Each move becomes the one of its kind whose cells are the images of its own, if there always is one."""
        cells = np.arange(self._cells + 1)
        cells[self._fact_cells] = self._fact_cells[facts]
        before = np.vstack([cells[self._named], self._kinds, roles[self._roles]])
        after = np.vstack([self._named, self._kinds, self._roles])
        sources, targets = np.lexsort(before), np.lexsort(after)
        moves: NDArray[np.int32] = np.empty(len(sources), np.int32)
        moves[sources] = targets
        return moves if np.array_equal(before[:, sources], after[:, targets]) else None


def _stride(offset: tuple[int, ...], shape: tuple[int, ...]) -> int:
    """How far the offset leads among cells that are numbered in reading order."""
    return int(np.dot(offset, np.cumprod([1, *shape[:0:-1]])[::-1]))
