"""Exported nets, run as the example does: with onnxruntime, numpy and their description alone."""

import json
import random
import runpy
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import ggp
from nets.checkpoint import Checkpoint, describe_game
from nets.encoding.layout import lay_out
from nets.encoding.structure import infer_structure
from nets.models.base import Architecture
from nets.models.model import Model
from nets.patterns.wiring import wire
from nets.plugins import Plugin
from nets.survey import survey_game
from nets.symmetry.finding import find_symmetries, no_symmetries
from tests import small_games
from tests.nets.support import study

ROOT = Path(__file__).parents[2]
EXAMPLE = str(ROOT / "examples/exported_net.py")
STORED = ROOT / "tests/stored/version-1"
SMALL = Architecture(blocks=1, channels=4, pooling=True)

# Three roles fill a row of cells, two of them at once. Not all of it is in lower case.
ROW = f"""
(role Ann) (role bob) (role cat) {" ".join(f"(succ {n} {n + 1})" for n in range(1, 7))}
{" ".join(f"(init (Cell {n} blank))" for n in range(1, 8))} (init (control Ann))
(<= (moves ?r) (true (control ?r)))
(<= (moves cat) (true (control bob)))
(<= (legal ?r (Mark ?n)) (moves ?r) (true (cell ?n blank)))
(<= (legal ?r noop) (role ?r) (not (moves ?r)))
(<= (taken ?n) (does ?r (mark ?n)))
(<= (next (cell ?n ?r)) (does ?r (mark ?n)))
(<= (next (cell ?n ?x)) (true (cell ?n ?x)) (not (taken ?n)))
(<= (next (control bob)) (true (control ann)))
(<= (next (control ann)) (true (control bob)))
(<= open (true (cell ?n blank)))
(<= terminal (not open))
(<= (goal ?r 100) (role ?r) (true (cell 2 ?r)))
(<= (goal ?r 0) (role ?r) (not (true (cell 2 ?r))))
"""


def save_net(game, encoding, architecture=SMALL, builder=None, wiring=None):
    """Shaken, as an untrained net says much the same of every state and move."""
    model, generator = Model.untrained(encoding, architecture, 0, builder, wiring), torch.Generator().manual_seed(0)
    for weights in model.net.parameters():
        weights.data += 0.1 * torch.randn(weights.shape, generator=generator)
    Checkpoint(Path("net.safetensors"), describe_game(game.rules), model.snapshot()).write()


def assert_exported_as_it_plays(cli, game, builder=None):
    flags = ["--net-builder", builder] if builder else []
    status, _, errors = cli("export", "net.safetensors", "--onnx", "net.onnx", *flags)
    assert (status, errors) == (0, "")
    net = runpy.run_path(EXAMPLE)["ExportedNet"]("net.onnx")
    player, rng = ggp.player("net.safetensors:sims=0", game, net_builder=builder), random.Random(0)
    states = [small_games.random_state(game.initial, plies % 4, rng) for plies in range(12)]
    seen = set()
    for state in (state for state in states if any(len(state.legal(role)) > 1 for role in game.roles)):
        legal = {role: [move.lower() for move in state.legal(role)] for role in game.roles}
        policies, values = net.evaluate({fact.lower() for fact in state.facts}, legal, state.score)
        analysis = player.analyse(state)
        assert values == pytest.approx(analysis.values, abs=1e-5)
        for role, priors in analysis.priors.items():
            assert policies[role] == pytest.approx({move.lower(): p for move, p in priors.items()}, abs=1e-5)
        seen.add(round(values[0], 3))
    assert len(seen) > 2
    return net


@pytest.mark.parametrize(("name", "dimensions"), [(ROW, 1), ("go3d:size=2", 3)], ids=["row", "cube"])
def test_a_board_net(cli, name, dimensions):
    game, encoding = study(name)
    assert len(encoding.shape) == dimensions
    save_net(game, encoding)
    assert_exported_as_it_plays(cli, game)


def test_a_net_that_reads_the_score_through_a_borrowed_swap(cli):
    game, symmetric = study("reversi:size=4")
    structure = infer_structure(game.rules, game.batched, survey_game(game.batched), "auto", ())
    encoding = lay_out(structure, no_symmetries(structure), borrowed_swap=symmetric.role_swap)
    assert len(encoding.shape) == 2 and encoding.borrowed_swap
    save_net(game, encoding, replace(SMALL, blocks=2))  # the second block pools
    assert list(assert_exported_as_it_plays(cli, game).description["inputs"]) == ["facts", "legal", "score"]


def test_twin_nets_without_a_board_and_what_is_written(cli, capsys, monkeypatch):
    game, encoding = study("chopsticks")
    assert not encoding.shape
    save_net(game, encoding, replace(SMALL, twin=True))
    net = assert_exported_as_it_plays(cli, game)
    assert json.loads(Path("net.onnx.json").read_text()) == net.description
    assert str(ROOT).encode() not in Path("net.onnx").read_bytes()
    described = net.description["inputs"] | net.description["outputs"]
    tensors = net.session.get_inputs() + net.session.get_outputs()
    assert {tensor.name: tensor.shape for tensor in tensors} == {name: one["shape"] for name, one in described.items()}

    ended = {tensor.name: np.zeros((70, tensor.shape[1]), np.float32) for tensor in net.session.get_inputs()}
    assert net.session.run(["policy"], ended)[0].tolist() == ended["legal"].tolist()

    monkeypatch.setattr(sys, "argv", [EXAMPLE, "net.onnx", "chopsticks"])
    runpy.run_path(EXAMPLE, run_name="__main__")
    move = ggp.player("net.safetensors:sims=0", game).choose(game.initial, game.roles[0])
    assert f"{game.roles[0]} plays {move}," in capsys.readouterr().out


def test_a_net_of_ones_own(cli, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    game, encoding = study("reversi:size=4")
    save_net(game, encoding, replace(SMALL, builder="own_net:Tower"), Plugin("own_net:Tower"))
    assert "--net-builder own_net:Tower" in cli("export", "net.safetensors", "--onnx", "net.onnx")[2]
    assert_exported_as_it_plays(cli, game, "own_net:Tower")


class Moody(torch.nn.Module):
    """It branches on its inputs' values, which no traced graph can do."""

    def __init__(self, shape):
        super().__init__()
        self.logits, self.values = (torch.nn.Linear(shape.inputs, size) for size in (shape.logits, shape.roles))

    def forward(self, inputs):
        return self.logits(inputs if inputs.sum() > 3 else -inputs), self.values(inputs)


def test_a_net_that_cannot_be_converted_gets_one_line(cli):
    name = f"{__name__}:Moody"
    save_net(*study("chopsticks"), replace(SMALL, builder=name), Moody)
    status, output, errors = cli("export", "net.safetensors", "--onnx", "net.onnx", "--net-builder", name)
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert errors.startswith("Cannot convert the net in net.safetensors to ONNX")
    assert not Path("net.onnx").exists()


@pytest.mark.parametrize(
    ("arguments", "status", "complaint"),
    [
        (["latest", "--run", STORED / "net"], 2, "Give either --onnx"),
        (["latest", "--run", STORED / "net", "--onnx", "a.onnx", "--json"], 2, "Give either --onnx"),
        (["latest", "--run", STORED / "net", "--onnx", "rules.gdl"], 1, "must end in .onnx"),
        (["latest", "--run", STORED / "net", "--json"], 1, "holds a net. Write it with --onnx"),
        (["latest", "--run", STORED / "table", "--onnx", "a.onnx"], 1, "holds a table"),
        (["latest", "--run", STORED / "net", "--game", "reversi", "--onnx", "a.onnx"], 1, "not reversi"),
        (["pretrained", "--onnx", "a.onnx"], 1, "Name it with --game"),
        (["pretrained", "--game", "reversi:size=4", "--onnx", "a.onnx"], 1, "no pretrained net for reversi:size=4"),
    ],
)
def test_mistakes_are_named(cli, workspace, arguments, status, complaint):
    result = cli("export", *arguments)
    assert result[0] == status and complaint in result[2]
    assert list(workspace.iterdir()) == []


def test_a_missing_extra_gets_the_install_command(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxscript", None)
    status, _, errors = cli("export", STORED / "net", "--onnx", "net.onnx")
    assert status == 1 and errors.endswith('pip install ".[onnx]"\n') and errors.count("\n") == 1


@pytest.mark.parametrize("rules", [ROW, small_games.NIM], ids=["cells", "no cells"])
def test_a_pattern_net(cli, rules):
    game = small_games.game(rules)
    structure = infer_structure(game.rules, game.batched, survey_game(game.batched))
    encoding = lay_out(structure.without_board(), find_symmetries(structure))
    save_net(game, encoding, Architecture(1, 32, True, patterns=True), wiring=wire(structure, encoding))
    assert_exported_as_it_plays(cli, game)
