"""Joining stored names to an engine, so that it does not matter how the engine numbers facts and moves."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engines.interface import Engine, States
from engines.vocabulary import move_name, pack, unpack
from gdl.errors import GGPError


class Numbering:
    """A looser compiler may list facts and moves that have no stored name, but those can never occur."""

    def __init__(self, facts: Sequence[str], moves: Sequence[str], engine: Engine) -> None:
        self._engine = engine
        self._fact_index = {name: index for index, name in enumerate(facts)}
        self._move_index = {name: index for index, name in enumerate(moves)}
        self._facts = self._moves = None
        self._same_facts = self._same_moves = False
        if engine.kind == "compiled":
            self._facts = np.array([self._fact_index.get(name, -1) for name in engine.vocabulary.fact_names], np.int64)
            self._moves = np.array([self._move_index.get(name, -1) for name in engine.vocabulary.move_names], np.int32)
            self._same_facts = np.array_equal(self._facts, np.arange(len(facts)))
            self._same_moves = np.array_equal(self._moves, np.arange(len(moves)))

    def rows(self, states: States) -> NDArray[np.uint64]:
        """With one bit for each stored fact."""
        if self._same_facts:
            return states.rows
        truth = np.zeros((len(states), len(self._fact_index) + 1), bool)  # the last column takes the unnamed facts
        if self._facts is not None:
            truth[:, self._facts] = unpack(states.rows, len(self._facts))
        else:
            for row, facts in zip(truth, self._engine.facts(states), strict=True):
                row[[self._fact_index.get(fact.casefold(), -1) for fact in facts]] = True
        return pack(truth[:, :-1])

    def moves(self, counts: NDArray[np.integer], moves: NDArray[np.int32]) -> NDArray[np.int32]:
        """The stored index of each legal move; `counts` [n, roles] says whose they are."""
        if self._same_moves:
            return moves
        if self._moves is not None:
            stored = self._moves[moves]
        else:
            roles = np.repeat(np.tile(self._engine.roles, len(counts)), counts.ravel())
            names = map(move_name, roles.tolist(), map(self._engine.move_text, moves.tolist()))
            stored = np.array([self._move_index.get(name, -1) for name in names], np.int32)
        if len(unknown := moves[stored < 0]):
            move = self._engine.move_text(int(unknown[0]))
            raise GGPError(f"The move {move} is legal here, but the rules that this player learned have no such move.")
        return stored
