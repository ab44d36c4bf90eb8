"""Turns an engine's states into a net's inputs, and its move ids into logit slots, under any symmetry."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from engines.interface import Engine, States
from engines.jit import inner_kernel
from nets.encoding.layout import SWAPPED, Encoding
from nets.encoding.numbering import Numbering


class Encoder:
    """A view is the index of the symmetry that a state is seen through."""

    def __init__(self, encoding: Encoding, engine: Engine) -> None:
        self.encoding = encoding
        self._numbering = Numbering(encoding.facts, encoding.moves, engine)
        symmetries = encoding.views
        self._seats = symmetries.roles
        self._fact_slots = np.ascontiguousarray(encoding.fact_slots[symmetries.facts])
        self._fact_values = np.ascontiguousarray(encoding.fact_values[symmetries.facts])
        self._move_slots = np.ascontiguousarray(encoding.move_slots[symmetries.moves])
        # Each role is seen as the first role that a symmetry can turn it into: the mover's view.
        self._views = np.array(
            [np.resize(np.flatnonzero(images == images.min()), len(images)) for images in symmetries.roles.T]
        )

    def views(self, choosing: NDArray[np.bool_], rng: np.random.Generator | None = None) -> NDArray[np.int64]:
        """[n]: the mover's view of each state, given who is choosing; with an `rng`, any of the mover's views."""
        which = rng.integers(self._views.shape[1], size=len(choosing)) if rng else 0
        return self._views[choosing.argmax(axis=1), which]

    def inputs(self, states: States, leads: NDArray[np.float32], views: NDArray[np.int64]) -> NDArray[np.float32]:
        """[n, input size]"""
        inputs = np.zeros((len(states), self.encoding.input_size), np.float32)
        rows = states.rows if self.encoding.recall else self._numbering.rows(states)
        _scatter_facts(np.ascontiguousarray(rows), views, self._fact_slots, self._fact_values, inputs)
        if len(self.encoding.lead_slots):
            # Squashed, so that a lead far beyond any in training still looks like a large one.
            seen = np.arcsinh(leads / self.encoding.lead_spread)
            inputs[np.arange(len(states))[:, None], self.encoding.lead_slots[self.seats(views)]] = seen
        if self.encoding.borrowed_swap:
            slot = self.encoding.board_inputs + self.encoding.global_inputs.index(SWAPPED)
            inputs[:, slot] = views >= len(self.encoding.symmetries)
        return inputs

    def slots(self, counts: NDArray[np.int64], moves: NDArray[np.int32], views: NDArray[np.int64]) -> NDArray[np.int32]:
        """The logit of each legal move; `counts` [n, roles] says whose they are."""
        slots = np.empty(len(moves), np.int32)
        _find_slots(counts, self._numbering.moves(counts, moves), views, self._move_slots, slots)
        return slots

    def seats(self, views: NDArray[np.int64]) -> NDArray[np.int32]:
        """[n, roles]: which of the net's values belongs to each role."""
        return self._seats.take(views, axis=0)


@inner_kernel
def _scatter_facts(
    rows: NDArray[np.uint64],
    views: NDArray[np.int64],
    slots: NDArray[np.int32],
    values: NDArray[np.float32],
    inputs: NDArray[np.float32],
) -> None:
    for state in range(len(rows)):
        view = views[state]
        for word in range(rows.shape[1]):
            bits = np.int64(rows[state, word])
            while bits:
                fact = 64 * word + trailing_zeros(bits)
                for which in range(2):
                    inputs[state, slots[view, fact, which]] += values[view, fact, which]
                bits &= bits - 1


@inner_kernel
def _find_slots(
    counts: NDArray[np.int64],
    moves: NDArray[np.int32],
    views: NDArray[np.int64],
    move_slots: NDArray[np.int32],
    slots: NDArray[np.int32],
) -> None:
    end = 0
    for state in range(len(counts)):
        start, seen = end, move_slots[views[state]]
        for count in counts[state]:
            end += count
        own, found = moves[start:end], slots[start:end]
        for item in range(len(own)):
            found[item] = seen[np.uint32(own[item])]
