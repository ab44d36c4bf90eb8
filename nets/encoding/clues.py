"""All that a board is inferred from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engines.vocabulary import Vocabulary
from gdl.syntax.parser import parse_term
from gdl.syntax.terms import Term
from nets.encoding.families import Family, families_of
from nets.encoding.orders import Orders
from nets.encoding.statics import Statics

MOST_MOVES = 8000  # that are looked at; a game may have very many


@dataclass(frozen=True)
class Clues:
    vocabulary: Vocabulary
    facts: list[Term]
    families: list[Family]  # of the facts
    truth: NDArray[np.bool_]  # [states, facts]: a sample of random play
    terminal: NDArray[np.bool_]  # [states]
    orders: Orders
    statics: Statics

    @cached_property
    def roles(self) -> frozenset[str]:
        return frozenset(role.casefold() for role in self.vocabulary.roles)

    @cached_property
    def move_ids(self) -> list[int]:
        """All of them, or a sample."""
        return sorted(np.random.default_rng(0).permutation(len(self.vocabulary.moves))[:MOST_MOVES].tolist())

    @cached_property
    def moves(self) -> list[Term]:
        return [parse_term(self.vocabulary.moves[move]) for move in self.move_ids]

    @cached_property
    def move_families(self) -> list[Family]:
        return families_of(self.moves)
