"""The names of a game's roles, facts, moves and percepts. Nets, boards and records need these, and no gates."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Vocabulary:
    roles: tuple[str, ...]
    facts: tuple[str, ...]  # KIF; fact i is bit i % 64 of word i // 64 of a state's row
    moves: tuple[str, ...]  # KIF; the index is the move id
    move_roles: tuple[int, ...]  # the role that each move belongs to, ascending
    percepts: tuple[str, ...] = ()  # KIF, with a bit each as facts have
    percept_roles: tuple[int, ...] = ()  # the role that is told each

    @property
    def fact_names(self) -> list[str]:
        """As checkpoints store them."""
        return [fact.casefold() for fact in self.facts]

    @property
    def move_names(self) -> list[str]:
        """As checkpoints store them."""
        return [move_name(self.roles[role], move) for role, move in zip(self.move_roles, self.moves, strict=True)]


def move_name(role: str, move: str) -> str:
    return f"{role} {move}".casefold()


def words_for(bits: int) -> int:
    """At least one, so that even a game without facts has rows."""
    return max(1, (bits + 63) // 64)


def unpack(rows: NDArray[np.uint64], facts: int) -> NDArray[np.bool_]:
    """[n, facts]: which facts are true in each row."""
    return np.unpackbits(np.ascontiguousarray(rows).view(np.uint8), axis=1, count=facts, bitorder="little").view(bool)


def pack(truth: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """[n, words]: the inverse of `unpack`."""
    rows = np.zeros((len(truth), 8 * words_for(truth.shape[1])), np.uint8)
    rows[:, : (truth.shape[1] + 7) // 8] = np.packbits(truth, axis=1, bitorder="little")
    return rows.view(np.uint64)
