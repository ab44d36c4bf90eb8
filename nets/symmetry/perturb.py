"""States that random play would never reach, for rules that it would never try."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from nets.encoding.families import Family
from nets.encoding.structure import GameStructure


class Perturber:
    """Redraws cells and counters of played states, keeping facts that exclude each other exclusive."""

    def __init__(self, structure: GameStructure) -> None:
        self._truth = structure.truth
        self._tables = [table for family in structure.families for table in _alternatives(family, structure)]

    def sample(self, n: int, rng: np.random.Generator) -> NDArray[np.bool_]:
        """[n, facts]"""
        # One spare column takes the writes to "no fact", which is -1.
        truth = np.pad(self._truth[rng.integers(len(self._truth), size=n)], ((0, 0), (0, 1)))
        upheaval = rng.choice([0.03, 0.15, 0.5, 0.8, 0.95, 1.0], size=(n, 1))
        selective = rng.random(n) < 0.5
        for table, on_board in self._tables:
            places, options = table.shape
            redrawn = rng.random((n, places)) < (upheaval if on_board else 0.25)
            if on_board:
                # Half of the boards keep all but one kind of content, so that they can be near the end, not past it.
                victims = table[:, rng.integers(options, size=n)].T
                redrawn &= np.take_along_axis(truth, victims, axis=1) | (victims < 0) | ~selective[:, None]
            states, place = np.nonzero(redrawn)
            # Each state has its own mix of contents, so that some boards are bare and some are full of one colour.
            mix = rng.dirichlet(np.full(options, 0.3), size=n).cumsum(axis=1)[:, :-1]
            chosen = table[place, (rng.random((len(states), 1)) > mix[states]).sum(axis=1)]
            possible = (chosen >= 0) | (table[:, -1] < 0).all()
            truth[states[possible, None], table[place[possible]]] = False
            truth[states[possible], chosen[possible]] = True
        return truth[:, :-1]


def _alternatives(family: Family, structure: GameStructure) -> list[tuple[NDArray[np.int64], bool]]:
    """Tables [places, options] of facts, of which one in each row holds; and whether they lie on the board."""
    spots = structure.fact_spots
    if not all(spots[member].cell for member in family.members):
        groups = family.groups(range(len(family.domains) - 1))
        held = [structure.truth[:, group].sum(axis=1) for group in groups]
        return [
            (np.array([group if count.min() else [*group, -1]]), False)
            for group, count in zip(groups, held, strict=True)
            if count.max() <= 1
        ]
    kinds = {kind: column for column, kind in enumerate(dict.fromkeys(spots[member].kind for member in family.members))}
    rows: dict[object, list[int]] = defaultdict(lambda: [-1] * (len(kinds) + 1))
    for member in family.members:
        rows[spots[member].cell, spots[member].offsets][kinds[spots[member].kind]] = member
    table = np.array(list(rows.values()))
    held = np.pad(structure.truth, ((0, 0), (0, 1)))[:, table].sum(axis=2)
    if np.max(held) > 1:
        return [(np.array([[member, -1] for member in family.members]), True)]
    return [(table[:, :-1] if np.min(held) else table, True)]
