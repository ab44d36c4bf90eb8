"""How far a state is from each goal, read from the goal's own rules.

A fact is at distance 0 if it holds, and at 1 if not. An AND adds its conditions' distances, and an OR takes the least.
That counts misplaced tiles, empty cells and broken clues without knowing of any.
"""

import numpy as np
from numpy.typing import NDArray

from engines.circuit.circuit import Circuit, Integers
from engines.jit import inner_kernel

LANES = 32  # states that are worked on side by side
UNREACHABLE = 1e6


class Distances:
    def __init__(self, circuit: Circuit, targets: Integers) -> None:
        """`targets` are wires."""
        self._circuit, self._targets, self._gates = circuit, targets, circuit.gates_behind(targets)
        read = np.concatenate([targets, *map(circuit.inputs_of, self._gates)]) >> 1
        self._facts = np.unique(read[(read > 0) & (read <= len(circuit.vocabulary.facts))]) - 1

    def __call__(self, rows: NDArray[np.uint64]) -> NDArray[np.float32]:
        """[n, targets]"""
        circuit = self._circuit
        wires = np.empty((2 * circuit.nodes, LANES), np.float32)
        distances = np.empty((len(rows), len(self._targets)), np.float32)
        inputs = circuit.first_gate, circuit.gate_offsets, circuit.gate_inputs
        _measure(np.ascontiguousarray(rows), self._facts, self._gates, *inputs, self._targets, wires, distances)
        return distances


@inner_kernel
def _measure(
    rows: NDArray[np.uint64],
    facts: Integers,
    gates: NDArray[np.int64],
    first_gate: int,
    offsets: Integers,
    inputs: Integers,
    targets: Integers,
    wires: NDArray[np.float32],
    distances: NDArray[np.float32],
) -> None:
    """Recursive rules are gone through only once, with what they have not yet derived at distance 1."""
    wires[0], wires[1] = UNREACHABLE, 0
    for first in range(0, len(rows), LANES):
        lanes = min(LANES, len(rows) - first)
        for fact in facts:
            for lane in range(LANES):
                holds = np.int64(rows[first + min(lane, lanes - 1), fact >> 6]) >> (fact & 63) & 1
                wires[2 * fact + 2, lane], wires[2 * fact + 3, lane] = 1 - holds, holds
        for gate in gates:
            wire = 2 * (first_gate + gate)
            to_true, to_false = wires[wire], wires[wire + 1]
            to_true[:], to_false[:] = 0, UNREACHABLE
            for source in inputs[offsets[gate] : offsets[gate + 1]]:
                known = source if source < wire else 0
                given, negated = wires[known], wires[known ^ 1]
                most = np.float32(UNREACHABLE if source < wire else 1)
                for lane in range(LANES):
                    to_true[lane] += min(given[lane], most)
                for lane in range(LANES):
                    to_false[lane] = min(to_false[lane], negated[lane])
        for target, wire in enumerate(targets):
            for lane in range(lanes):
                distances[first + lane, target] = wires[wire, lane]
