"""Follows the game of `ggp new` from a rule to a training sample: the values in docs/architecture.md.

It reaches into ggp's internals, which may change in any release.
"""

import numpy as np

import ggp
from engines.circuit.engine import circuit_of
from ggp.authoring.template import TEMPLATE
from nets.encoding.encoder import Encoder
from nets.encoding.layout import lay_out
from nets.encoding.leads import score_leads
from nets.encoding.structure import infer_structure
from nets.survey import survey_game
from nets.symmetry.finding import find_symmetries
from selfplay.experience.episodes import Positions
from selfplay.search.evaluators import PlayoutEvaluator
from selfplay.search.search import Search
from selfplay.search.settings import RootRule, SearchSettings

game = ggp.load(TEMPLATE)
engine, circuit = game.batched, circuit_of(game.batched)
facts, moves = engine.vocabulary.facts, engine.vocabulary.move_names


def describe(wire: int) -> str:
    node, gate = wire >> 1, (wire >> 1) - circuit.first_gate
    if gate < 0:
        return "not " * (wire & 1) + ("false", *facts, *moves)[node]
    inputs = circuit.gate_inputs[circuit.gate_offsets[gate] : circuit.gate_offsets[gate + 1]]
    return "not " * (wire & 1) + f"gate {gate} [{' AND '.join(map(describe, inputs))}]"


print(f"{len(facts)} facts, {len(moves)} moves, {len(circuit.gate_loops)} gates")
print("(legal cross (mark 1 3)) =", describe(circuit.legal[moves.index("cross (mark 1 3)")]))

state = game.initial.play("(mark 1 1)").play("(mark 2 2)").play("(mark 3 3)")
states, expansion = state._batch, engine.expand(state._batch)
print("bits:", {facts.index(fact): fact for fact in sorted(state.facts)}, f"row: {states.rows[0, 0]:020b}")

structure = infer_structure(game.rules, engine, survey_game(engine))
encoding = lay_out(structure, find_symmetries(structure))
encoder = Encoder(encoding, engine)
inputs = encoder.inputs(states, score_leads(expansion), encoder.views(expansion.choosing))[0]
for plane, name in enumerate(encoding.input_planes):
    print(name, inputs[: encoding.board_inputs].reshape(3, 3, -1)[..., plane].astype(int).tolist())
print(dict(zip(encoding.global_inputs, inputs[encoding.board_inputs :].tolist(), strict=True)))

rng = np.random.default_rng(0)
found = Search(engine, PlayoutEvaluator(engine, rng), SearchSettings(64, RootRule.GUMBEL), rng).run(states, expansion)
for move, prior, visits, share in zip(expansion.moves, found.priors, found.visits, found.policy, strict=True):
    print(f"{moves[move]:20} prior {prior:.2f}  visits {visits:2}  improved policy {share:.2f}")
print(Positions.of(states, expansion, found.policy, found.values))
