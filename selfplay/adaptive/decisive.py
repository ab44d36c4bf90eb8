"""The same game, but a player who can win at once must.

That changes no state's value, and it spares both the tree and the playouts from overlooking a win. For each move, the
gates of `next` and then of the goal are simplified with that move fixed, which leaves a few gates that say if it wins.

Such a circuit may miss a win, but never claims a false one. So each old wire is given a *witness*: a wire of the
present state that implies it. The wire's negation has its own witness, and 0 is the witness that proves nothing.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.circuit.circuit import Circuit, Integers
from engines.circuit.engine import CompiledEngine
from engines.interface import NOBODY
from engines.jit import helper_kernel, inline_kernel, inner_kernel
from engines.values import goal_value
from nets.survey import survey_game

FALSE, TRUE = 0, 1  # wires
MOST_UNCHANGED = 8  # inputs of a gate that are worth repeating for every move
MOST_GROWTH = 6  # times the inputs that the circuit has
MOST_INPUTS, MOST_WORK = 50_000, 5e7  # of the circuit; and those times its moves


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


def with_decisive_moves(engine: CompiledEngine) -> CompiledEngine:
    """Its states and move ids are the engine's own. It is that engine itself where this would not pay."""
    circuit = engine.circuit
    size, moves = len(circuit.gate_inputs), len(circuit.legal)
    if circuit.no_repeat or size > MOST_INPUTS or size * moves > MOST_WORK:
        return engine
    added, legal = (
        Gates.with_room(circuit.nodes, (MOST_GROWTH + 4) * (size + circuit.nodes) + 9 * moves),
        circuit.legal.copy(),
    )
    roles, waiting = np.array(circuit.vocabulary.move_roles), _waiting_moves(engine)
    finder = _WinFinder(circuit)
    for player in engine.players:
        own, others = np.flatnonzero(roles == player), np.delete(waiting, player)
        if NOBODY in others:
            continue
        wins = []
        for move in own:
            wins.append(added.add([finder.wins(np.append(others, move), player, added), legal[move]]))
            if added.offsets[added.used[0]] > MOST_GROWTH * size:
                return engine
        alone = added.add((circuit.legal[np.setdiff1d(np.flatnonzero(roles != player), others)] ^ 1).tolist())
        must_win = added.add([alone, added.add([wire ^ 1 for wire in wins]) ^ 1])
        legal[own] = [added.add([legal[m], added.add([must_win, w ^ 1]) ^ 1]) for m, w in zip(own, wins, strict=True)]
    return engine if (legal == circuit.legal).all() else CompiledEngine(_extended(circuit, added, legal))


def _waiting_moves(engine: CompiledEngine) -> NDArray[np.int64]:
    """[roles]: the commonest move of each where it has no choice, or NOBODY."""
    expansion = survey_game(engine, games=8).expansion
    forced = (
        expansion.moves[expansion.first_items[counts == 1, role]] for role, counts in enumerate(expansion.counts.T)
    )
    return np.array([np.bincount(moves).argmax() if len(moves) else NOBODY for moves in forced])


class _WinFinder:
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

    def wins(self, joint: NDArray[np.int64], player: int, added: Gates) -> int:
        """A wire that implies that this joint move ends the game with 100 for the player."""
        circuit, scratch, facts = self._circuit, self._scratch, len(self._circuit.next)
        scratch.used[0], before = 0, np.arange(2 * circuit.nodes, dtype=np.int32)
        after, made = before.copy(), before.reshape(-1, 2)[1 + facts : circuit.first_gate]
        made[:], made[joint] = (FALSE, TRUE), (TRUE, FALSE)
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


def _extended(circuit: Circuit, added: Gates, legal: Integers) -> Circuit:
    offsets = added.offsets[: (count := added.used[0]) + 1]
    inputs = added.inputs[: offsets[-1]]
    inputs = inputs[np.lexsort((inputs & 1, np.arange(count).repeat(np.diff(offsets))))]
    return replace(
        circuit,
        legal=legal,
        gate_offsets=np.append(circuit.gate_offsets, circuit.gate_offsets[-1] + offsets[1:]),
        gate_inputs=np.append(circuit.gate_inputs, inputs),
        gate_loops=np.pad(circuit.gate_loops, (0, count)),
        gate_latches=np.pad(circuit.gate_latches, (0, count)),
    )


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
