"""The rearranged circuit against a machine's gates, evaluated one by one."""

import numpy as np
import pytest

from engines.circuit.engine import CompiledEngine
from engines.interface import States
from engines.loading import load_engine
from gdl.loading import load_rules
from tests.engines.random_rules import RandomRules
from tests.engines.support import engine_for


def plain_values(machine, facts, moves):
    """[wires, n], from facts [n, facts] and joint moves [n, roles]."""
    values = np.zeros((machine.nodes, 2, len(facts)), bool)
    values[1 : 1 + len(machine.facts), 0] = facts.T
    values[1 + len(machine.facts) + moves.T, 0, np.arange(len(facts))] = True
    values[:, 1] = ~values[:, 0]
    wires = values.reshape(-1, len(facts))

    def settle(gates):
        before = None
        while before is None or (len(gates) > 1 and not np.array_equal(before, values[machine.first_gate + gates])):
            before = values[machine.first_gate + gates]
            for gate in gates:
                value = wires[machine.gate_inputs[machine.gate_offsets[gate] : machine.gate_offsets[gate + 1]]].all(0)
                values[machine.first_gate + gate] = value, ~value

    loops = machine.gate_loops
    for gates in np.split(np.arange(len(loops)), np.flatnonzero((np.diff(loops) != 0) | (loops[1:] == 0)) + 1):
        settle(gates)
    return wires


def assert_same_as_gates(engine: CompiledEngine, n, rng):
    machine, roles = engine.machine, range(len(engine.roles))
    facts = rng.random((n, len(machine.facts))) < rng.random((n, 1))
    moves = np.column_stack([rng.choice(np.flatnonzero(machine.move_roles == role), n) for role in roles])
    padded = np.pad(facts, [(0, 0), (0, -len(machine.facts) % 64)])
    states, wires = States(np.packbits(padded, 1, "little").view(np.uint64)), plain_values(machine, facts, moves)

    successors = np.unpackbits(engine.advance(states, moves).rows.view(np.uint8), 1, len(machine.facts), "little")
    assert np.array_equal(successors, wires[machine.next].T)
    expansion = engine.expand(states)
    assert np.array_equal(expansion.terminal, wires[machine.terminal])
    owners, legal = np.nonzero((wires[machine.legal] & ~wires[machine.terminal]).T)
    assert np.array_equal(expansion.moves, legal)
    segments = owners * len(roles) + machine.move_roles[legal]
    assert np.array_equal(expansion.counts.ravel(), np.bincount(segments, minlength=n * len(roles)))


@pytest.mark.parametrize("game", ["go3d:size=3", "reversi:size=4", "abalone"])
@pytest.mark.parametrize("n", [1, 65, 700])
def test_bundled_games_in_any_state(game, n):
    assert_same_as_gates(load_engine(load_rules(game)), n, np.random.default_rng(n))


@pytest.mark.parametrize("seed", range(8))
def test_random_rules_in_any_state(seed):
    assert_same_as_gates(engine_for(RandomRules(seed).text(), "compiled"), 300, np.random.default_rng(seed))
