"""Facts such as `(same_group 1 2 3 4)`, which rules keep to spare themselves a search.

They add nothing to the cells, and each is so rare that a net would use it only to recognise its training games.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nets.encoding.board import Board, place_columns
from nets.encoding.families import Family

LEAST_RATIO = 6  # of their number to that of the board's own facts


def find_bookkeeping(families: Sequence[Family], board: Board, truth: NDArray[np.bool_]) -> frozenset[int]:
    """Facts that give each cell one of about as many labels as there are cells, and facts about those labels."""
    own = next(family for family in families if family.skeleton == board.skeleton)
    least = max(LEAST_RATIO * len(own.members), len(board.points) ** 2 // 2)
    labelling = [
        family
        for family in families
        if len(family.members) >= least
        and place_columns(family, board)
        and len(family.usual.members) > max(2 * len(own.usual.members), 4 * len(board.points))
        and _holds_several(family, truth)
    ]
    labels = [domain for family in labelling for domain in family.domains if 2 * len(domain) >= len(board.points)]
    about_labels = [
        family
        for family in families
        if family is not own
        and any(2 * len(domain & label) > len(domain | label) for domain in family.domains for label in labels)
        and truth[:, family.members].sum(axis=1).max() > len(board.points) / 4
    ]
    return frozenset(fact for family in labelling + about_labels for fact in family.members)


def _holds_several(family: Family, truth: NDArray[np.bool_]) -> bool:
    """More than a record of the last move would."""
    return bool(truth[:, family.members].sum(axis=1).max() > 2)
