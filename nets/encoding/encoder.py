"""Turns an engine's states into a net's inputs, and its move ids into logit slots, under any symmetry."""

import numpy as np
from numpy.typing import NDArray

from engines.circuit.engine import CompiledEngine
from engines.interface import Engine, States
from engines.jit import inner_kernel
from nets.encoding.layout import Encoding, move_name
from nets.survey import pack


class Encoder:
    """Joins an encoding to an engine by name, so that it does not matter how the engine numbers facts and moves.

    A view is the index of the symmetry that a state is seen through.
    """

    def __init__(self, encoding: Encoding, engine: Engine) -> None:
        self.encoding = encoding
        self._engine = engine
        self._fact_index = {name: index for index, name in enumerate(encoding.facts)}
        self._move_index = {name: index for index, name in enumerate(encoding.moves)}
        symmetries = encoding.symmetries
        facts = np.arange(len(encoding.facts))
        self._moves = None
        if isinstance(engine, CompiledEngine):
            machine = engine.machine
            facts = np.array([self._fact_index.get(fact.casefold(), -1) for fact in machine.facts], np.int64)
            self._moves = self._indices(machine.move_roles, np.arange(len(machine.moves)))
        self._fact_slots = np.ascontiguousarray(encoding.fact_slots[symmetries.facts[:, facts]])
        # A fact that the encoding lacks can never hold: only a looser compiler lists it.
        self._fact_values = np.ascontiguousarray(encoding.fact_values[symmetries.facts[:, facts]] * (facts >= 0))
        self._move_slots = encoding.move_slots[symmetries.moves]
        # Each role is seen as the first role that a symmetry can turn it into: the mover's view.
        self._views = np.array(
            [np.resize(np.flatnonzero(images == images.min()), len(images)) for images in symmetries.roles.T]
        )

    def views(self, counts: NDArray[np.int64], rng: np.random.Generator | None = None) -> NDArray[np.int64]:
        """[n]: the mover's view of each state, from its legal move counts; any of the mover's views with an `rng`."""
        which = rng.integers(self._views.shape[1], size=len(counts)) if rng else 0
        return self._views[(counts > 1).argmax(axis=1), which]

    def inputs(self, states: States, views: NDArray[np.int64]) -> NDArray[np.float32]:
        """[n, input size]"""
        inputs = np.zeros((len(states), self.encoding.input_size), np.float32)
        rows = states.rows if self._moves is not None else self._rows_by_name(states)
        _scatter_facts(np.ascontiguousarray(rows).view(np.uint8), views, self._fact_slots, self._fact_values, inputs)
        return inputs

    def slots(self, counts: NDArray[np.int64], moves: NDArray[np.int32], views: NDArray[np.int64]) -> NDArray[np.int32]:
        """The logit of each legal move; `counts` [n, roles] says whose they are."""
        if self._moves is not None:
            indices = self._moves[moves]
        else:
            indices = self._indices(np.repeat(np.indices(counts.shape)[1].ravel(), counts.ravel()), moves)
        return self._move_slots[np.repeat(views, counts.sum(axis=1)), indices]

    def seats(self, views: NDArray[np.int64]) -> NDArray[np.int32]:
        """[n, roles]: which of the net's values belongs to each role."""
        return self.encoding.symmetries.roles[views]

    def _indices(self, roles: NDArray[np.integer], moves: NDArray[np.integer]) -> NDArray[np.int64]:
        engine = self._engine
        names = (move_name(engine.roles[r], engine.move_text(int(m))) for r, m in zip(roles, moves, strict=True))
        return np.array([self._move_index.get(name, 0) for name in names], np.int64)

    def _rows_by_name(self, states: States) -> NDArray[np.uint64]:
        truth = np.zeros((len(states), len(self._fact_index)), bool)
        for row, facts in zip(truth, self._engine.facts(states), strict=True):
            row[[self._fact_index[fact.casefold()] for fact in facts]] = True
        return pack(truth, len(self._fact_index) // 64 + 1)


@inner_kernel
def _scatter_facts(
    rows: NDArray[np.uint8],
    views: NDArray[np.int64],
    slots: NDArray[np.int32],
    values: NDArray[np.float32],
    inputs: NDArray[np.float32],
) -> None:
    for state in range(len(rows)):
        for byte in range(rows.shape[1]):
            bits, fact = rows[state, byte], 8 * byte
            while bits:
                if bits & 1:
                    inputs[state, slots[views[state], fact]] += values[views[state], fact]
                bits >>= 1
                fact += 1
