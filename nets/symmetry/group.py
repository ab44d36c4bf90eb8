"""Groups of permutations of facts, moves and roles."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Permutation = NDArray[np.int32]  # item i becomes item permutation[i]

LARGEST_GROUP = 512


class Symmetry(NamedTuple):
    facts: Permutation
    moves: Permutation
    roles: Permutation

    @staticmethod
    def identity(facts: int, moves: int, roles: int) -> Symmetry:
        return Symmetry(*(np.arange(size, dtype=np.int32) for size in (facts, moves, roles)))

    def then(self, other: Symmetry) -> Symmetry:
        return Symmetry(other.facts[self.facts], other.moves[self.moves], other.roles[self.roles])


def _key(facts: Permutation, roles: Permutation) -> bytes:
    """Moves are left out: two that no state tells apart may be paired either way."""
    return facts.tobytes() + roles.tobytes()


@dataclass(frozen=True)
class Symmetries:
    """A whole group, the identity first."""

    generators: tuple[Symmetry, ...]
    facts: NDArray[np.int32]  # [symmetries, facts]
    moves: NDArray[np.int32]  # [symmetries, moves]
    roles: NDArray[np.int32]  # [symmetries, roles]

    @staticmethod
    def generated(identity: Symmetry, generators: Sequence[Symmetry] = ()) -> Symmetries:
        """All products of the generators. The listing is cut short once it is larger than LARGEST_GROUP."""
        elements = [identity]
        seen = {_key(identity.facts, identity.roles)}
        for element in elements:
            for product in map(element.then, generators):
                if len(elements) <= LARGEST_GROUP and (key := _key(product.facts, product.roles)) not in seen:
                    seen.add(key)
                    elements.append(product)
        return Symmetries(tuple(generators), *map(np.stack, zip(*elements, strict=True)))

    def __len__(self) -> int:
        return len(self.roles)

    def includes(self, facts: Permutation, roles: Permutation) -> bool:
        return bool(((self.facts == facts).all(axis=1) & (self.roles == roles).all(axis=1)).any())

    @property
    def keeping_seats(self) -> int:
        """How many leave every role in its seat."""
        return int((self.roles == self.roles[0]).all(axis=1).sum())

    def describe(self) -> str:
        if self.keeping_seats == len(self):
            return "none" if len(self) == 1 else str(len(self))
        return f"{self.keeping_seats}, and {len(self) - self.keeping_seats} that swap roles and give the mover's view"
