"""Keeping the mover's view of a net whose game has been edited so that the roles are no longer alike."""

import numpy as np

from engines.circuit.machine import Machine
from nets.encoding.layout import Encoding
from nets.encoding.numbering import move_names
from nets.symmetry.group import Permutation, Symmetry


def borrow_swap(donor: Encoding, machine: Machine) -> Symmetry | None:
    """The donor's swap of roles, on this game's facts and moves; None if it has none, or they do not fit it."""
    swap, facts = donor.role_swap, [fact.casefold() for fact in machine.facts]
    if swap is None or [role.casefold() for role in donor.roles] != [role.casefold() for role in machine.roles]:
        return None
    on_facts, on_moves = (
        _renamed(swap.facts, donor.facts, facts),
        _renamed(swap.moves, donor.moves, move_names(machine)),
    )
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
