"""A value for each fact, fitted to the results of playouts. It finds such heuristics as a count of pieces."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from engines.jit import inline_kernel, inner_kernel

DOUBT, MEMORY = 30, 2000  # results: a weight's step is one over those that it has seen, within these bounds
KEPT = 100  # results that a weight still counts for, once the root has moved
STEADY_FACTS = 8  # where more than this many weights change at once, their steps shrink


class FactValues(NamedTuple):
    """A state is valued by how it differs from the root, which takes few facts. The last weight is the root's."""

    root: NDArray[np.uint64]  # [words]
    weights: NDArray[np.float32]  # [64 * words + 1, roles]
    counts: NDArray[np.float32]  # [64 * words + 1]

    @staticmethod
    def empty(root: NDArray[np.uint64], roles: int) -> "FactValues":
        weights = np.zeros((64 * len(root) + 1, roles), np.float32)
        weights[-1] = 0.5
        return FactValues(root.copy(), weights, np.zeros(len(weights), np.float32))

    def values(self, rows: NDArray[np.uint64]) -> NDArray[np.float32]:
        """[n, roles]"""
        values = np.empty((len(rows), self.weights.shape[1]), np.float32)
        _evaluate(self, rows, values)
        return values

    def move_root(self, root: NDArray[np.uint64]) -> None:
        self.weights[-1], self.counts[-1] = self.values(root[None])[0], 0
        self.root[:], self.counts[:] = root, self.counts.clip(0, KEPT)


@inner_kernel
def learn_values(
    model: FactValues, rows: NDArray[np.uint64], results: NDArray[np.float32], errors: NDArray[np.float32]
) -> None:
    """One step of least mean squares for each state in turn. `errors` [roles] is scratch."""
    for state in range(len(rows)):
        share = np.float32(STEADY_FACTS / max(STEADY_FACTS, _value(model, rows[state], errors)))
        for role in range(len(errors)):
            errors[role] = (results[state, role] - errors[role]) * share
        _step(model, len(model.counts) - 1, np.float32(1), errors)
        for word in range(rows.shape[1]):
            changed = np.int64(rows[state, word] ^ model.root[word])
            while changed:
                bit = trailing_zeros(changed)
                _step(model, 64 * word + bit, _sign(rows[state, word], bit), errors)
                changed &= changed - 1


@inner_kernel
def _evaluate(model: FactValues, rows: NDArray[np.uint64], values: NDArray[np.float32]) -> None:
    for state in range(len(rows)):
        _value(model, rows[state], values[state])


@inline_kernel
def _value(model: FactValues, row: NDArray[np.uint64], values: NDArray[np.float32]) -> int:
    """Returns the number of facts in which the state differs from the root."""
    count = 0
    for role in range(len(values)):
        values[role] = model.weights[-1, role]
    for word in range(len(row)):
        changed = np.int64(row[word] ^ model.root[word])
        while changed:
            bit = trailing_zeros(changed)
            for role in range(len(values)):
                values[role] += _sign(row[word], bit) * model.weights[64 * word + bit, role]
            changed, count = changed & (changed - 1), count + 1
    return count


@inline_kernel
def _step(model: FactValues, fact: int, sign: np.float32, errors: NDArray[np.float32]) -> None:
    model.counts[fact] = min(model.counts[fact] + 1, MEMORY)
    step = sign / (model.counts[fact] + np.float32(DOUBT))
    for role in range(len(errors)):
        model.weights[fact, role] += step * errors[role]


@inline_kernel
def _sign(word: np.uint64, bit: int) -> np.float32:
    """1 for a fact that has become true, and -1 for one that has become false."""
    return np.float32(2 * (np.int64(word) >> bit & 1) - 1)
