"""Which cells the rules test together, read back from the circuit.

The compiler has factored the rules: ab + ac has become a(b + c). Multiplying that out gives each rule's condition
again. A set of cells, or of moves, is an integer here, with a bit for each.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import or_

from engines.circuit.circuit import Circuit

MOST_CELLS = 8  # of a condition
TOO_WIDE = -1  # every bit
MOST_CONDITIONS = 64  # of one wire, that are passed on to its readers


class Conditions:
    """`sources` has the cells that each fact and each move stands for, in the order of the circuit's nodes."""

    def __init__(self, circuit: Circuit, sources: Sequence[int]) -> None:
        self._circuit = circuit
        self._known = {2 * node + sign: {cells} for node, cells in enumerate([0, *sources]) for sign in (0, 1)}

    def behind(self, wires: Iterable[int]) -> list[tuple[int, ...]]:
        """The conditions of these wires and of all that they read, but for those that an earlier call has covered."""
        found: set[int] = set()
        for wire, reads in _in_order(self._circuit, wires, self._known):
            conditions = _multiplied_out([self._known.get(read, {0}) for read in reads], is_or=bool(wire & 1))
            found |= conditions
            self._known[wire] = conditions if len(conditions) <= MOST_CONDITIONS else {0}
        return [tuple(members(cells)) for cells in sorted(found - {TOO_WIDE}) if cells.bit_count() <= MOST_CELLS]


def moves_behind(circuit: Circuit, wires: Sequence[int], among: Sequence[int]) -> list[int]:
    """For each wire, which of these moves can make it true."""
    first_move = 1 + len(circuit.vocabulary.facts)
    moves = dict.fromkeys(range(2 * circuit.first_gate), 0)
    moves |= {2 * (first_move + move): 1 << number for number, move in enumerate(among)}
    for wire, reads in _in_order(circuit, wires, moves):
        moves[wire] = reduce(or_, (moves.get(read, 0) for read in reads), 0)
    return [moves[wire] for wire in wires]


def members(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


def _in_order(circuit: Circuit, wires: Iterable[int], known: Iterable[int]) -> list[tuple[int, list[int]]]:
    """These wires and all behind them, with what each reads. A negated AND is the OR of its negated inputs."""
    offsets, inputs, first_gate = circuit.gate_offsets.tolist(), circuit.gate_inputs.tolist(), circuit.first_gate
    known, reads, pending = set(known), {}, list(wires)
    while pending:
        if (wire := pending.pop()) not in known and wire not in reads:
            gate = (wire >> 1) - first_gate
            reads[wire] = [read ^ (wire & 1) for read in inputs[offsets[gate] : offsets[gate + 1]]]
            pending += reads[wire]
    return sorted(reads.items())


def _multiplied_out(parts: list[set[int]], is_or: bool) -> set[int]:
    if is_or:
        return set().union(*parts)
    # Two ORs under one AND come from different rules, so their alternatives are not paired up.
    common = reduce(or_, (cells for part in parts if len(part) == 1 for cells in part), 0)
    alternatives = set().union(*(part for part in parts if len(part) > 1)) or {0}
    products = (common | cells for cells in alternatives)
    return {cells if cells.bit_count() <= MOST_CELLS else TOO_WIDE for cells in products}
