"""An evaluator that needs no training: it plays out each leaf, and learns from those playouts as it goes."""

import numpy as np
from numpy.typing import NDArray

from engines.circuit.engine import CompiledEngine
from engines.circuit.guidance import NO_REPLY, USUAL, Guide
from engines.circuit.lanes import WIDE
from engines.interface import Expansion, States
from selfplay.adaptive.fact_values import FactValues, learn_values
from selfplay.adaptive.move_statistics import MoveStatistics, learn_from_log, priors_of, weigh_moves

LOG_LENGTH = 100_000  # moves that are learned from, of a batch
MOST_REPEATS = 8  # playouts from one leaf, where too few leaves would leave the engine's lanes idle
FACTS_SHARE = 0.45  # of a leaf's value, beside its playouts


class AdaptiveEvaluator:
    def __init__(self, engine: CompiledEngine, rng: np.random.Generator) -> None:
        self._engine, self._rng = engine, rng
        roles = np.array(engine.vocabulary.move_roles, np.int32)
        self._first_moves = roles.searchsorted(range(len(engine.roles) + 1)).tolist()
        levels, replies = np.full(len(roles), USUAL, np.int8), np.full(len(roles), NO_REPLY, np.int32)
        self._guide = Guide(levels, replies, np.empty((LOG_LENGTH, 2), np.int32), np.zeros(1, np.int64))
        self._moves, self._weights = MoveStatistics.empty(roles), np.ones(len(roles), np.float32)
        self._facts = FactValues.empty(engine.initial(1).rows[0], len(engine.roles))

    def move_root(self, state: States) -> None:
        if (state.rows[0] != self._facts.root).any():
            self._facts.move_root(state.rows[0])
            self._moves.move_root()

    def priors(self, offsets: NDArray[np.int64], moves: NDArray[np.int32]) -> NDArray[np.float32]:
        priors_of(self._weights, offsets, moves, priors := np.empty(len(moves), np.float32))
        return priors

    def __call__(self, states: States, expansion: Expansion) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        rows = np.ascontiguousarray(states.rows)
        expected = self._facts.values(rows).clip(0, 1)
        results = self._play_out(rows, expected)
        learn_values(self._facts, rows, results, np.empty(len(self._engine.roles), np.float32))
        return self.priors(expansion.offsets, expansion.moves), results + np.float32(FACTS_SHARE) * (expected - results)

    def _play_out(self, rows: NDArray[np.uint64], expected: NDArray[np.float32]) -> NDArray[np.float32]:
        """[n, roles]: the mean results. The moves that were played guide the next playouts."""
        guide, repeats = self._guide, min(MOST_REPEATS, max(1, WIDE // len(rows)))
        starts, seed = States(rows.repeat(repeats, axis=0)), int(self._rng.integers(2**63))
        results = self._engine.guided_playouts(starts, seed, guide).goals.astype(np.float32) / np.float32(100)
        surprises, scratch = results - expected.repeat(repeats, axis=0), np.empty(len(results), np.int32)
        learn_from_log(self._moves, guide.log[: guide.logged[0]], surprises, scratch, guide.replies)
        if self._engine.chance:  # which must stay fair
            guide.replies[self._moves.roles[guide.replies] == self._engine.chance_role] = NO_REPLY
        for role in self._engine.players:
            weigh_moves(self._moves, self._first_moves[role], self._first_moves[role + 1], guide.levels, self._weights)
        return np.asarray(np.add.reduceat(results, np.arange(0, len(results), repeats)) / repeats, np.float32)
