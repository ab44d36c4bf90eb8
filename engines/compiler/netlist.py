"""Putting built gates into their final form and order."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from engines.circuit.circuit import Integers
from engines.compiler.gates import Gates


class Netlist:
    """The gates that `outputs` need, numbered after `sources`, in an order that suits the evaluator."""

    def __init__(self, gates: Gates, sources: list[int], outputs: list[int]) -> None:
        self._gates = gates
        self._inputs = self._needed(outputs)
        self._merge_nested(outputs)
        self._order = self._schedule()
        self._numbers = {node: number for number, node in enumerate([0, *sources, *self._order])}

    def wires(self, wires: Iterable[int]) -> Integers:
        return np.array([2 * self._numbers[w >> 1] + (w & 1) for w in map(self._resolved, wires)], np.int32)

    def arrays(self) -> dict[str, np.ndarray]:
        """The gate fields of a Circuit."""
        inputs = [sorted(self._inputs[node], key=lambda wire: (wire & 1, wire)) for node in self._order]
        return {
            "gate_offsets": np.cumsum([0, *map(len, inputs)], dtype=np.int32),
            "gate_inputs": np.array([2 * self._numbers[w >> 1] + (w & 1) for w in chain(*inputs)], np.int32),
            "gate_loops": np.array([self._gates.loops[node] for node in self._order], np.int32),
            "gate_latches": np.array([node in self._gates.latches for node in self._order], bool),
        }

    def _resolved(self, wire: int) -> int:
        """A set of one move is that move. A larger set's node becomes the gate "none of these moves"."""
        if wire >> 1 not in self._gates.move_sets:
            return wire
        _, moves = self._gates.move_sets[wire >> 1]
        return wire ^ 1 if len(moves) > 1 else 2 * min(moves) + (wire & 1)

    def _needed(self, outputs: list[int]) -> dict[int, list[int]]:
        inputs: dict[int, list[int]] = {}
        pending = list(map(self._resolved, outputs))
        while pending:
            node = pending.pop() >> 1
            if node in inputs:
                continue
            if node in self._gates.move_sets:
                inputs[node] = [2 * move + 1 for move in self._gates.move_sets[node][1]]
            elif self._gates.inputs[node]:
                inputs[node] = list(map(self._resolved, self._gates.inputs[node]))
                pending += inputs[node]
        return dict(sorted(inputs.items()))

    def _merge_nested(self, outputs: list[int]) -> None:
        """An AND that only one other AND reads becomes part of it."""
        readers = Counter(wire >> 1 for wire in chain(outputs, *self._inputs.values()))
        loops, latches = self._gates.loops, self._gates.latches
        for node in [node for node in self._inputs if node not in latches]:
            merged: list[int] = []
            for wire in self._inputs[node]:
                inner = wire >> 1
                private = not wire & 1 and readers[inner] == 1 and inner in self._inputs and inner not in latches
                merged += self._inputs.pop(inner) if private and loops[inner] == loops[node] else [wire]
            self._inputs[node] = merged

    def _schedule(self) -> list[int]:
        """Level by level, so that gates of one shape stand together. A loop stays whole, at one level."""
        loops = self._gates.loops
        members = defaultdict(list)
        for node in self._inputs:
            members[loops[node]].append(node)
        units = [[node] for node in members.pop(0, [])] + [list(self._loop_order(nodes)) for nodes in members.values()]
        levels: dict[int, int] = {}
        # A loop may read gates that were built after its latches, but none built after its last member's input.
        for unit in sorted(units, key=self._completed_at):
            level = 1 + max(levels.get(wire >> 1, 0) for node in unit for wire in self._inputs[node])
            levels.update(dict.fromkeys(unit, level))
        units.sort(key=lambda unit: (levels[unit[0]], loops[unit[0]], self._shape(unit[0])))
        return list(chain.from_iterable(units))

    def _completed_at(self, unit: list[int]) -> tuple[int, bool]:
        if not self._gates.loops[unit[0]]:
            return unit[0], False
        return max(max(unit), max(wire >> 1 for node in unit for wire in self._inputs[node])), True

    def _loop_order(self, nodes: list[int]) -> Iterator[int]:
        """Each latch comes right after the gate that feeds it, so that later gates see its new value."""

        def place(node: int) -> tuple[int, bool]:
            return (self._inputs[node][0] >> 1, True) if node in self._gates.latches else (node, False)

        return iter(sorted(nodes, key=place))

    def _shape(self, node: int) -> tuple[int, int]:
        return len(self._inputs[node]), sum(wire & 1 for wire in self._inputs[node])
