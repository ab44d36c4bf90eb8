"""What each player remembers, in a batch of hidden games."""

import numpy as np
from numpy.typing import NDArray

from engines.circuit.engine import CompiledEngine
from engines.interface import States
from engines.vocabulary import unpack
from nets.encoding.recall import Bits, Recall

Rows = NDArray[np.int64] | slice
ALL = slice(None)


class Memories:
    """A player's memory is made from its own moves and percepts alone."""

    def __init__(self, engine: CompiledEngine, recall: Recall) -> None:
        self._engine, self._recall, words = engine, recall, engine.vocabulary
        self._move_events = np.array([(recall.numbers("does", [move]) or [0])[0] for move in words.moves])
        self._percepts = {role: np.flatnonzero(np.equal(words.percept_roles, role)) for role in engine.players}
        self._percept_events = {
            role: recall.numbers("sees", (words.percepts[percept] for percept in own))
            for role, own in self._percepts.items()
        }
        self._memories: dict[int, Bits] = {}

    def start(self, games: int) -> None:
        self._memories = {role: self._recall.start(role, games) for role in self._engine.players}

    def restart(self, rows: Rows) -> None:
        for role, memory in self._memories.items():
            memory[rows] = self._recall.start(role)

    def keep(self, games: NDArray[np.bool_]) -> None:
        self._memories = {role: memory[games] for role, memory in self._memories.items()}

    def add(self, states: States, joint: NDArray[np.int32], rows: Rows = ALL) -> None:
        """These joint moves are played in those games, from these states."""
        told = unpack(self._engine.percept_bits(states, joint), len(self._engine.vocabulary.percepts))
        for role, memory in self._memories.items():
            events = np.zeros((len(joint), len(self._recall.events)), bool)
            events[:, self._percept_events[role]] = told[:, self._percepts[role]]
            events[np.arange(len(joint)), self._move_events[joint[:, role]]] = True
            memory[rows] = self._recall.after(memory[rows], events)

    def inputs(self, role: int, rows: Rows, owners: NDArray[np.int64], moves: NDArray[np.int32]) -> Bits:
        """A net's inputs in those games. The role's legal `moves` each belong to the game that `owners` numbers."""
        return self._recall.with_legal(self._memories[role][rows], owners, self._move_events[moves])
