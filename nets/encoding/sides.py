"""Connection games, in which a chain of pieces from one side of the board to the other ends the game."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gdl.syntax.terms import Term
from nets.encoding.adjacency import neighbour_steps
from nets.encoding.board import Point, Sides, Spot

Pictures = NDArray[np.bool_]  # [states, x, y]

FEWEST_ENDINGS = 4
STATES_CHECKED = 400
MOST_KINDS = 6

_DIAGONALS = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
_NEIGHBOURHOODS = [(slant, neighbour_steps(slant)) for slant in (1, -1, 0)] + [(0, neighbour_steps(0) + _DIAGONALS)]


def find_sides(
    spots: Sequence[Spot], truth: NDArray[np.bool_], terminal: NDArray[np.bool_], shape: tuple[int, ...]
) -> tuple[int, tuple[Sides, ...]]:
    """The slant of the cells, and the sides. Games that were played show both, however the rules trace a chain."""
    members: dict[Term, list[int]] = defaultdict(list)
    for fact, spot in enumerate(spots):
        members[spot.kind] += [fact] * (len(spot.cells) == 1)
    kinds = {kind: facts for kind, facts in members.items() if facts}
    ended, going = truth[terminal], truth[~terminal][:STATES_CHECKED]
    if len(ended) < FEWEST_ENDINGS or len(kinds) > MOST_KINDS:
        return 0, ()

    def joins(states: NDArray[np.bool_], sides: Sides, steps: Sequence[Point]) -> NDArray[np.bool_]:
        pictures, facts = np.zeros((len(states), *shape), bool), kinds[sides.kind]
        pictures[:, *np.transpose([spots[fact].cell for fact in facts])] = states[:, facts]
        return _joins(pictures, sides.axis, steps)

    for slant, steps in _NEIGHBOURHOODS:
        tried = {sides: joins(ended, sides, steps) for sides in (Sides(k, axis) for k in kinds for axis in (0, 1))}
        found = [sides for sides, joined in tried.items() if joined.any() and not joins(going, sides, steps).any()]
        if found and np.any([tried[sides] for sides in found], axis=0).mean() > 0.95:
            # A line of three also joins two sides, but there every piece may join any two.
            return slant, tuple(found) if len({sides.axis for sides in found}) == len(found) else ()
    return 0, ()


def _joins(pieces: Pictures, axis: int, steps: Sequence[Point]) -> NDArray[np.bool_]:
    """[states]: whether the pieces join the two ends of the axis."""
    pieces = np.pad(pieces, ((0, 0), (1, 1), (1, 1)))
    reached = pieces & (np.indices(pieces.shape[1:])[axis] == 1)
    while (grown := pieces & ~reached & np.any([np.roll(reached, step, (1, 2)) for step in steps], axis=0)).any():
        reached |= grown
    return np.asarray(reached.take(-2, axis + 1).any(axis=1))
