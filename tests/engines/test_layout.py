"""The rearranged circuit against a circuit's gates, evaluated one by one."""

import numpy as np
import pytest

from engines.circuit.engine import CompiledEngine
from engines.interface import States
from engines.loading import load_engine
from gdl.loading import load_rules
from tests.engines.random_rules import RandomRules
from tests.engines.support import engine_for


def plain_values(circuit, facts, moves):
    """[wires, n], from facts [n, facts] and joint moves [n, roles]."""
    values = np.zeros((circuit.nodes, 2, len(facts)), bool)
    values[1 : 1 + len(circuit.vocabulary.facts), 0] = facts.T
    values[1 + len(circuit.vocabulary.facts) + moves.T, 0, np.arange(len(facts))] = True
    values[:, 1] = ~values[:, 0]
    wires = values.reshape(-1, len(facts))

    def settle(gates):
        before = None
        while before is None or (len(gates) > 1 and not np.array_equal(before, values[circuit.first_gate + gates])):
            before = values[circuit.first_gate + gates]
            for gate in gates:
                value = wires[circuit.gate_inputs[circuit.gate_offsets[gate] : circuit.gate_offsets[gate + 1]]].all(0)
                values[circuit.first_gate + gate] = value, ~value

    loops = circuit.gate_loops
    for gates in np.split(np.arange(len(loops)), np.flatnonzero((np.diff(loops) != 0) | (loops[1:] == 0)) + 1):
        settle(gates)
    return wires


def assert_same_as_gates(engine: CompiledEngine, n, rng):
    circuit, roles = engine.circuit, range(len(engine.roles))
    facts = rng.random((n, len(circuit.vocabulary.facts))) < rng.random((n, 1))
    move_roles = np.array(circuit.vocabulary.move_roles)
    moves = np.column_stack([rng.choice(np.flatnonzero(move_roles == role), n) for role in roles])
    padded = np.pad(facts, [(0, 0), (0, -len(circuit.vocabulary.facts) % 64)])
    states, wires = States(np.packbits(padded, 1, "little").view(np.uint64)), plain_values(circuit, facts, moves)

    successors = np.unpackbits(
        engine.advance(states, moves).rows.view(np.uint8), 1, len(circuit.vocabulary.facts), "little"
    )
    assert np.array_equal(successors, wires[circuit.next].T)
    expansion = engine.expand(states)
    assert np.array_equal(expansion.terminal, wires[circuit.terminal])
    owners, legal = np.nonzero((wires[circuit.legal] & ~wires[circuit.terminal]).T)
    assert np.array_equal(expansion.moves, legal)
    segments = owners * len(roles) + move_roles[legal]
    assert np.array_equal(expansion.counts.ravel(), np.bincount(segments, minlength=n * len(roles)))


@pytest.mark.parametrize("game", ["go3d:size=3", "reversi:size=4", "abalone"])
@pytest.mark.parametrize("n", [1, 65, 700])
def test_bundled_games_in_any_state(game, n):
    assert_same_as_gates(load_engine(load_rules(game)), n, np.random.default_rng(n))


@pytest.mark.parametrize("seed", range(8))
def test_random_rules_in_any_state(seed):
    assert_same_as_gates(engine_for(RandomRules(seed).text(), "compiled"), 300, np.random.default_rng(seed))
