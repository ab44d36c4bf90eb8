"""Gates that say whether a move wins at once: those of `next` and then of the goal, simplified with that move fixed.

They may miss a win, but never claim a false one. So each old wire is given a *witness*: a wire of the present state
that implies it. The wire's negation has its own witness, and 0 is the witness that proves nothing.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.circuit.circuit import Circuit, Integers
from engines.jit import helper_kernel, inline_kernel, inner_kernel
from engines.values import goal_value

FALSE, TRUE = 0, 1  # wires
MOST_UNCHANGED = 8  # inputs of a gate that are worth repeating for every move


class Gates(NamedTuple):
    first: int  # the node of the first gate
    offsets: Integers
    inputs: Integers
    used: NDArray[np.int64]  # [1]: gates
    settled: Integers = np.empty(0, np.int32)  # for the first wires: the wire itself, or the constant that it equals

    @staticmethod
    def with_room(first: int, inputs: int) -> "Gates":
        return Gates(first, np.zeros(inputs + 1, np.int32), np.empty(inputs, np.int32), np.zeros(1, np.int64))

    def add(self, wires: list[int]) -> int:
        start = self.offsets[self.used[0]]
        self.inputs[start : start + len(wires)] = wires
        return int(_close(self, start + len(wires)))

    def inputs_of(self, wire: int) -> list[int]:
        gate = wire // 2 - self.first
        return list(self.inputs[self.offsets[gate] : self.offsets[gate + 1]].tolist())


class WinFinder:
    def __init__(self, circuit: Circuit) -> None:
        self._circuit, first = circuit, circuit.first_gate
        self._old = Gates(first, circuit.gate_offsets, circuit.gate_inputs, np.array([len(circuit.gate_loops)]))
        self._scratch = Gates.with_room(circuit.nodes, 4 * len(circuit.gate_inputs) + 2 * circuit.nodes)
        settled, while_playing = np.arange(2 * circuit.nodes, dtype=np.int32), circuit.implied_by(circuit.terminal ^ 1)
        settled[while_playing], settled[while_playing ^ 1] = TRUE, FALSE
        self._scratch = self._scratch._replace(settled=settled)
        self._successor = circuit.gates_behind(circuit.next)
        self._ending = circuit.gates_behind(np.append(circuit.goal_wires, circuit.terminal))
        self._winning = np.array([goal_value(goal) == 100 for goal in circuit.goals], bool)

    def wins(self, joint: NDArray[np.int64], player: int, assumed: Integers, added: Gates) -> int:
        """A wire that implies that this joint move ends the game with 100 for the player, if these wires are true."""
        circuit, scratch, facts = self._circuit, self._scratch, len(self._circuit.next)
        scratch.used[0], before = 0, np.arange(2 * circuit.nodes, dtype=np.int32)
        after, made = before.copy(), before.reshape(-1, 2)[1 + facts : circuit.first_gate]
        made[:], made[joint] = (FALSE, TRUE), (TRUE, FALSE)
        before[assumed], before[assumed ^ 1] = TRUE, FALSE
        _find_witnesses(self._old, circuit.gate_loops, self._successor, len(before), before, scratch)
        after.reshape(-1, 2)[1 : 1 + facts] = before[circuit.next[:, None] ^ [0, 1]]
        _find_witnesses(self._old, circuit.gate_loops, self._ending, MOST_UNCHANGED, after, scratch)
        goals = after[circuit.goal_wires[self._winning & (circuit.goal_roles == player)]]
        won = scratch.add([after[circuit.terminal], scratch.add((goals ^ 1).tolist()) ^ 1])
        return _copied(won, scratch, added)


def _copied(root: int, source: Gates, target: Gates) -> int:
    """With the gates of `source` that it needs."""
    needed, waiting = set[int](), [root]
    while waiting:
        if (wire := waiting.pop() & ~1) >= 2 * source.first and wire not in needed:
            needed.add(wire)
            waiting += source.inputs_of(wire)
    copies: dict[int, int] = {}
    for wire in sorted(needed):
        copies[wire] = target.add([copies.get(read & ~1, read & ~1) ^ (read & 1) for read in source.inputs_of(wire)])
    return copies.get(root & ~1, root & ~1) ^ (root & 1)


@inner_kernel
def _find_witnesses(
    old: Gates, loops: Integers, gates: NDArray[np.int64], most_unchanged: int, witnesses: Integers, new: Gates
) -> None:
    """For these gates, in order. A gate with more unchanged inputs stands in for them by its own present value."""
    for gate in gates:
        wire, inputs, unchanged = 2 * (old.first + gate), old.inputs[old.offsets[gate] : old.offsets[gate + 1]], 0
        for read in inputs:
            unchanged += _is_unchanged(witnesses, read)
        if loops[gate]:
            witnesses[wire] = witnesses[wire + 1] = FALSE
        elif unchanged < len(inputs):
            wide = unchanged > most_unchanged
            witnesses[wire] = _all_of(inputs, 0, wide, wire if wide else TRUE, witnesses, new)
            witnesses[wire + 1] = _all_of(inputs, 1, wide, TRUE, witnesses, new) ^ 1


@helper_kernel
def _all_of(inputs: Integers, negated: int, only_changed: bool, extra: int, witnesses: Integers, new: Gates) -> int:
    """The AND of the inputs' witnesses or, `negated`, of their negations' witnesses' negations."""
    end = new.offsets[new.used[0]]
    for read in inputs:
        if not (only_changed and _is_unchanged(witnesses, read)):
            new.inputs[end] = witnesses[read ^ negated] ^ negated
            end += 1
    new.inputs[end] = extra
    return _close(new, end + 1)


@inner_kernel
def _close(gates: Gates, end: int) -> int:
    """The wire of the AND of the inputs that have been written up to `end`. It takes a gate only if it needs one."""
    start = kept = gates.offsets[gates.used[0]]
    for given in gates.inputs[start:end]:
        wire = gates.settled[given] if given < len(gates.settled) else given
        if wire == FALSE:
            return FALSE
        if wire != TRUE and (kept == start or wire != gates.inputs[kept - 1]):
            gates.inputs[kept] = wire
            kept += 1
    if kept - start < 2:
        return gates.inputs[start] if kept > start else TRUE
    gates.used[0] += 1
    gates.offsets[gates.used[0]] = kept
    return 2 * (gates.first + gates.used[0] - 1)


@inline_kernel
def _is_unchanged(witnesses: Integers, wire: int) -> bool:
    return witnesses[wire] == wire and witnesses[wire ^ 1] == wire ^ 1
