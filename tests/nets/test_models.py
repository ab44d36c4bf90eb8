import copy
import random

import numpy as np
import pytest
import torch

import ggp
from nets.checkpoint import Checkpoint, describe_game, rules_of
from nets.inference import device as devices
from nets.inference.device import choose_device
from nets.inference.evaluator import NetEvaluator
from nets.inference.precision import choose_precision
from nets.models.base import Architecture
from nets.models.growing import grown
from nets.models.model import Model
from nets.models.transfer import transfer_weights
from nets.training.losses import LegalLogits, policy_loss
from nets.training.optimiser import Optimiser, orthogonalised
from tests import small_games
from tests.nets.support import study

SMALL = Architecture(blocks=2, channels=8, pooling=True)
CPU = torch.device("cpu")


def model_for(name, seed=0):
    game, encoding = study(name)
    return game, Model.untrained(encoding, SMALL, seed)


def opinion(model, state, device=CPU, dtype=torch.float32):
    engine = state.game.batched
    priors, values = NetEvaluator(copy.deepcopy(model), engine, device, dtype=dtype)(state._batch, state._expansion)
    return dict(zip(map(engine.move_text, state._expansion.moves), priors.tolist(), strict=True)) | dict(
        zip(engine.roles, values[0].tolist(), strict=True)
    )


@pytest.mark.parametrize("name", ["breakthrough", "abalone", "go3d:size=3", "chopsticks", "dots_and_boxes"])
def test_a_checkpoint_describes_itself(name, tmp_path):
    game, model = model_for(name)
    Checkpoint(tmp_path / "net", describe_game(game.rules), model.snapshot()).write()
    checkpoint = Checkpoint.read(tmp_path / "net")
    state = small_games.random_state(game.initial, 1, random.Random(0))
    assert opinion(Model.from_snapshot(checkpoint.snapshot), state) == opinion(model, state)
    assert rules_of(checkpoint.game).identity == game.rules.identity
    with pytest.raises(ggp.GGPError, match=f"trained on {name}, not reversi"):
        checkpoint.require_rules(ggp.load("reversi").rules)


def test_a_net_does_not_depend_on_how_an_engine_numbers_things():
    game, model = model_for(small_games.TIC_TAC_TOE)
    states = (g.initial.play("(mark 1 2)") for g in (game, small_games.game(small_games.TIC_TAC_TOE, "prolog")))
    compiled, interpreted = (opinion(model, state) for state in states)
    assert compiled == pytest.approx(interpreted)
    assert len(set(compiled.values())) > 5


@pytest.mark.parametrize(
    ("small", "large"),
    [("breakthrough:size=5", "breakthrough"), ("go3d:size=2", "go3d:size=3"), ("reversi:size=4", "reversi")],
)
def test_a_small_boards_net_fits_a_larger_board(small, large):
    source, target = model_for(small, seed=1)[1].net, model_for(large, seed=2)[1].net
    assert transfer_weights(source, target) == []
    assert all(map(torch.equal, source.parameters(), target.parameters()))


@pytest.mark.parametrize("name", ["breakthrough:size=5", "chopsticks"])
def test_a_grown_net_plays_as_before(name):
    game, model = model_for(name)
    for weights in model.net.parameters():
        weights.data += 0.1 * torch.randn_like(weights)
    larger = grown(model, Architecture(blocks=5, channels=24, pooling=True), seed=1)
    assert opinion(larger, game.initial) == pytest.approx(opinion(model, game.initial), abs=1e-5)
    assert larger.net.multiplications > 5 * model.net.multiplications


def test_priors_survive_extreme_logits():
    game, model = model_for("chopsticks")
    model.net.loose.bias.data = torch.linspace(-3e4, 3e4, len(model.net.loose.bias))
    priors = [value for key, value in opinion(model, game.initial).items() if key.startswith("(")]
    assert sum(priors) == pytest.approx(1)


def test_bf16_agrees_with_fp32():
    game, model = model_for("reversi:size=4")
    assert opinion(model, game.initial, dtype=torch.bfloat16) == pytest.approx(opinion(model, game.initial), abs=0.01)


def test_pooling_does_not_overflow_in_fp16():
    _, model = model_for("reversi:size=4")
    model.net.stem.bias.data += 5000  # the sum of 16 such cells is beyond fp16
    assert model.net.half()(torch.zeros(1, model.encoding.input_size).half()).values.isfinite().all()


def test_gradients_are_right_in_the_chosen_precision_on_a_thin_3d_board():
    _, model = model_for("go3d:size=2")
    inputs, gradients = torch.rand(16, model.encoding.input_size), []
    for precision in ("fp32", choose_precision("auto", CPU, model.encoding.shape)):
        with torch.autocast("cpu", torch.bfloat16, enabled=precision == "bf16"):
            logits = model.net(inputs).logits
        gradients.append(torch.autograd.grad(logits.float().square().sum(), model.net.stem.weight)[0])
    assert (gradients[0] - gradients[1]).norm() < 0.2 * gradients[0].norm()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_agrees_with_the_cpu():
    game, model = model_for("reversi")
    assert opinion(model, game.initial, choose_device()) == pytest.approx(opinion(model, game.initial), abs=0.01)


def test_a_missing_gpu_is_named():
    with pytest.raises(ggp.GGPError, match=r"cuda:99 is not available.*--device cpu"):
        choose_device("cuda:99")


def test_a_gpu_that_torch_counts_but_cannot_use_is_missing(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(ggp.GGPError, match="cuda is not available"):
        choose_device("cuda")


def test_the_policy_loss_is_the_cross_entropy_over_legal_moves():
    logits = torch.randn(2, 6, generator=torch.manual_seed(0)) * 50
    counts, slots = torch.tensor([[3, 1], [2, 2]]), torch.tensor([0, 2, 4, 5, 1, 0, 5, 3])
    targets = torch.tensor([0.2, 0.3, 0.5, 1, 0.9, 0.1, 0, 1])
    spans = (0, slice(0, 3)), (0, slice(3, 4)), (1, slice(4, 6)), (1, slice(6, 8))
    expected = sum(torch.nn.functional.cross_entropy(logits[row, slots[span]], targets[span]) for row, span in spans)
    legal = LegalLogits.of(logits[[0] * 4 + [1] * 4, slots], counts)
    assert policy_loss(legal, targets) == pytest.approx(expected / 2)


def test_orthogonalising_evens_out_singular_values():
    matrices = torch.randn(3, 8, 40, generator=torch.manual_seed(0)) * torch.logspace(0, 1.5, 8)[:, None]
    assert torch.linalg.svdvals(orthogonalised(matrices)).numpy() == pytest.approx(1, abs=0.35)


@pytest.mark.parametrize("kind", ["muon", "adamw", "sgd"])
def test_a_restored_optimiser_takes_the_same_steps(kind):
    _, model = model_for("reversi:size=4")
    inputs = torch.rand(4, model.encoding.input_size)

    def step(net, optimiser):
        optimiser.step(sum(part.square().sum() for part in net(inputs)))

    optimiser = Optimiser(model.net, 0.01, 0.1, kind)
    for _ in range(3):
        step(model.net, optimiser)
    twin = copy.deepcopy(model.net)
    restored = Optimiser(twin, 0.01, 0.1, kind)
    restored.restore(
        {name: np.ascontiguousarray(array).reshape(array.shape) for name, array in optimiser.save().items()}
    )
    step(model.net, optimiser)
    step(twin, restored)
    assert all(map(torch.equal, model.net.parameters(), twin.parameters()))


def test_weight_decay_shrinks_every_weight():
    net = model_for("reversi:size=4")[1].net
    before = copy.deepcopy(net)
    Optimiser(net, learning_rate=0.5, weight_decay=1).step(sum(p.sum() for p in net.parameters()) * 0)
    for old, new in zip(before.parameters(), net.parameters(), strict=True):
        assert torch.allclose(new, old * 0.99, rtol=1e-4)  # the first step of the warm-up has a fiftieth of the rate


@pytest.mark.parametrize("name", ["auto", "cuda"])
def test_a_card_that_torch_cannot_run_on_is_passed_over_or_named(name, monkeypatch, caplog):
    def too_old(device):
        raise RuntimeError("CUDA error: no kernel image is available\nand many more lines")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(devices, "_try_out", too_old)
    monkeypatch.setattr(devices, "_usual_device", devices._usual_device.__wrapped__)
    if name == "auto":
        assert choose_device(name).type == "cpu" and "no kernel image is available). Nets run on the CPU" in caplog.text
    else:
        with pytest.raises(ggp.GGPError, match=r"no kernel image is available\). Use --device cpu"):
            choose_device(name)
