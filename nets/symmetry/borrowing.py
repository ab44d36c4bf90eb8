"""Keeping the mover's view of a net whose game has been edited so that the roles are no longer alike."""

import numpy as np

from engines.vocabulary import Vocabulary
from nets.encoding.layout import Encoding
from nets.symmetry.group import Permutation, Symmetry


def borrow_swap(source: Encoding, vocabulary: Vocabulary) -> Symmetry | None:
    """The source's swap of roles, on this game's facts and moves; None if it has none, or they do not fit it."""
    swap = source.role_swap
    if swap is None or [role.casefold() for role in source.roles] != [role.casefold() for role in vocabulary.roles]:
        return None
    on_facts = _renamed(swap.facts, source.facts, vocabulary.fact_names)
    on_moves = _renamed(swap.moves, source.moves, vocabulary.move_names)
    if on_facts is None or on_moves is None:
        return None
    return Symmetry(on_facts, on_moves, swap.roles)


def _renamed(permutation: Permutation, old: list[str], new: list[str]) -> Permutation | None:
    """New names stay where they are, as long as there are few."""
    image = {name: old[target] for name, target in zip(old, permutation.tolist(), strict=True)}
    index = {name: number for number, name in enumerate(new)}
    targets = [index.get(image.get(name, name), -1) for name in new]
    fits = -1 not in targets and 10 * len(index.keys() - image.keys()) <= len(new)
    return np.array(targets, np.int32) if fits else None
