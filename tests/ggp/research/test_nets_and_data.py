import random
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn
from torch.utils.data import DataLoader

import ggp
from tests import small_games
from tests.selfplay.running import TABLE, TINY
from tests.small_games import game

FEW = {key: value for key, value in TINY.items() if not key.startswith("net.")} | {"alphazero.batch_size": 16}


class Headed(nn.Module):
    def __init__(self, shape, width=4, gated=False):
        super().__init__()
        self.given = width, gated
        self.body = nn.Linear(shape.inputs, width)
        self.heads = nn.ModuleList(nn.Linear(width, size) for size in (shape.logits, shape.roles, shape.inputs))

    def forward(self, inputs):
        return tuple(head(self.body(inputs)) for head in self.heads)


def ending_loss(module, outputs, batch):
    assert isinstance(module, Headed) and batch.policy.shape == (len(batch.inputs), *batch.mask.shape[1:])
    return nn.functional.mse_loss(outputs[2], batch.final)


def policies(net, known):
    logits, values = net.decode(known, net.module(net.encode(known)))
    return logits.softmax(dim=-1).tolist(), values.tolist()


def test_the_module_gives_what_the_player_does(run):
    net, rng = ggp.net("gen1", run=run), random.Random(0)
    player = ggp.player("gen1:sims=0", net.game, run)
    states = [small_games.random_state(net.game.initial, plies, rng) for plies in range(6)]
    for state, shares, values in zip(states, *policies(net, states), strict=True):
        analysis = player.analyse(state)
        assert values == pytest.approx(analysis.values, abs=1e-4)
        for role, own in zip(net.game.players, shares, strict=True):
            assert own == pytest.approx([analysis.priors[role].get(m, 0) for m in net.game.moves[role]], abs=1e-4)


def test_a_search_uses_the_modules_weights_as_they_are_now(run):
    net = ggp.net(run)
    states = [net.game.initial.play("(mark 1 2)")]
    with torch.no_grad():
        for weights in net.module.parameters():
            weights.mul_(1.5)
    found, (shares, values) = ggp.search(net.game, states, net, sims=0), policies(net, states)
    assert np.allclose(found.policy, shares, atol=1e-3) and np.allclose(found.values, values, atol=1e-3)


def test_samples_are_the_runs_positions_in_the_nets_terms(run):
    data, net = ggp.dataset(run, symmetries=False), ggp.net(run)
    batch, expansion = data[:], data.game.batched.expand(data.states)
    assert len(data) == len(data.game_numbers) > 100 and torch.equal(batch.inputs, net.encode(data.states))
    assert torch.allclose(batch.policy.sum(dim=-1), torch.ones(1), atol=0.01) and not batch.policy[~batch.mask].any()
    assert batch.mask.sum(dim=-1).tolist() == [[count, 1] for count in expansion.counts.max(axis=1)]  # the mover first
    shares, values = net.decode(data.states, (batch.policy.sum(dim=1), batch.values.logit()))
    goals = data.goals[data.game_numbers] / 100
    last = [np.flatnonzero(data.game_numbers == number)[-1] for number in range(len(data.goals))]
    assert np.abs(values.numpy() - goals)[last].mean() < 0.1
    for row in (row for row in last if goals[row].max() == 1):
        state = data.game.state(data.game.batched.facts(data.states[[row]])[0])
        role = small_games.mover(state)
        best = data.game.moves[role][shares[row, data.game.players.index(role)].argmax()]
        assert best in state.legal(role) and (batch.final[row] > 0).sum() > len(state.facts)


def test_symmetries_turn_the_inputs_and_the_targets_alike(run):
    data = ggp.dataset(run)
    row = next(row for row, facts in enumerate(data.game.batched.facts(data.states)) if len(facts) == 5)
    torch.manual_seed(0)
    (batch,) = DataLoader(data, batch_size=64, sampler=[row] * 64)
    inputs = len(batch.inputs.unique(dim=0))
    assert inputs > 1 and len(torch.cat([batch.inputs, batch.mask.flatten(1)], dim=1).unique(dim=0)) == inputs
    assert len(batch.mask.unique(dim=0)) > 1 and not batch.policy[~batch.mask].any()
    torch.manual_seed(0)
    assert torch.equal(next(iter(DataLoader(data, batch_size=64, sampler=[row] * 64))).inputs, batch.inputs)
    assert len(list(data)) == len(data) and data[-1].values.shape == (2,)


def test_a_net_of_a_hidden_game_takes_views_and_sees_what_an_environment_shows(workspace):
    kuhn = game(small_games.KUHN)
    ggp.train(kuhn, generations=0)
    net, views = ggp.net("gen0", kuhn), [kuhn.view("first").after("noop", [f"(card {n})"]) for n in (1, 2, 3)]
    observed = ggp.vector_env(kuhn, 50, "planes", seed=0).reset().observation[:, 0]
    assert np.array_equal(np.unique(observed, axis=0), np.unique(net.encode(views), axis=0))
    policy = ggp.player("gen0", kuhn).analyse(views[2]).policy["first"]
    assert policies(net, views)[0][2][0] == pytest.approx([policy.get(m, 0) for m in kuhn.moves["first"]], abs=1e-4)
    with pytest.raises(ggp.GGPError, match=r"hides information, so net\.encode needs a list of View"):
        net.encode([kuhn.initial])


def test_a_hidden_games_run_keeps_the_views_of_its_last_round(workspace):
    kuhn, settings = game(small_games.KUHN), {"mmd.games": 200, "mmd.updates": 2, "evaluation.games": 0}
    data = ggp.dataset(ggp.train(kuhn, generations=3, workers=1, settings=settings).run)
    batch = data[:]
    assert len(data.goals) == 100 and len(batch.inputs.unique(dim=0)) == 12  # Kuhn poker's information sets
    assert (batch.mask.sum(dim=(1, 2)) == 2).all() and ((batch.policy > 0).sum(dim=(1, 2)) == 1).all()
    with pytest.raises(ggp.GGPError, match="no states"):
        _ = data.states


def test_what_has_no_net_or_no_games_says_so(run, workspace):
    table = ggp.train(game(small_games.NIM), generations=1, workers=1, settings=TABLE).run
    net = ggp.net(run)
    for attempt, message in [
        (lambda: ggp.net(table), "has no net"),
        (lambda: ggp.net("uct", net.game), "has no net"),
        (lambda: ggp.dataset(table), "keeps no games"),
        (lambda: ggp.dataset(ggp.train(net.game, run="new", generations=0).run), "holds no games yet"),
        (lambda: ggp.dataset("runs/missing"), "There is no run in"),
        (lambda: net.decode([net.game.initial], [torch.zeros(1, 3)] * 2), r"net.decode needs logits of shape \(1, "),
        (lambda: ggp.search(nim := game(small_games.NIM), nim.initial, net), "of other rules"),
    ]:
        with pytest.raises(ggp.GGPError, match=message):
            attempt()


def test_own_heads_loss_and_arguments_from_a_config(cli):
    Path("nim.gdl").write_text(small_games.NIM)
    Path("nim.yaml").write_text(
        f"net:\n  builder: {__name__}:Headed\n  arguments: {{width: 6, gated: true}}\n  loss: {__name__}:ending_loss\n"
    )
    flags = [f"--set={key}={value}" for key, value in FEW.items()]
    status, printed, _ = cli("train", "nim.yaml", "--generations=1", "--workers=1", *flags)
    assert status == 0 and "extra" in printed
    assert ggp.train("runs/nim", generations=2, workers=1).generations[0].losses["extra"] > 0
    before, after = (ggp.net(name, net_builder=Headed).module for name in ("gen0", "gen2"))
    assert after.given == (6, True) and (after.heads[2].bias - before.heads[2].bias).abs().max() > 1e-3
    assert "net.arguments" in cli("train", "nim.yaml", "--set=net.arguments.width=7")[2]


@pytest.mark.parametrize("method", ["dqn", "reinforce", "mmd"])
def test_every_kind_of_learner_adds_the_loss(method, workspace):
    settings = {"method": method, f"{method}.games": 60, f"{method}.updates": 2, f"{method}.batch_size": 16}
    settings |= {"evaluation.games": 0, "net.loss": lambda module, outputs, batch: 7 + 0 * outputs[0].sum()}
    rules = small_games.KUHN if method == "mmd" else small_games.NIM
    assert ggp.train(game(rules), generations=1, workers=1, settings=settings).generations[0].losses["extra"] == 7


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"net.loss": lambda m, outputs, b: outputs[1]}, r"must return a tensor of shape \(\), .* shape \(16, 2\)"),
        ({"net.loss": lambda m, outputs, b: 0.5}, "not a float"),
        ({"net.loss": lambda m, outputs, b: outputs[1].sum() * torch.nan}, r"<lambda>\(module, .* not NaN"),
        ({"net.loss": lambda m, outputs, b: outputs[9]}, r"failed: IndexError.* values \(16, 2\)"),
        ({"net.loss": "json:missing"}, "has no function 'missing'"),
        ({"net.loss": ending_loss, "net.kind": "patterns"}, "net.loss is only for a residual net"),
        ({"net.arguments": {"width": 3}}, "Name it with net.builder"),
        ({"net.builder": f"{__name__}:Headed", "net.arguments.depth": 3}, "unexpected keyword argument 'depth'"),
        ({"net.builder": Headed, "net.arguments.depth": 3}, "unexpected keyword argument 'depth'"),
        ({"net.builder": Headed, "net.arguments.width": object()}, "'net.arguments.width' must be a finite number"),
    ],
)
def test_mistakes_in_own_parts(settings, message, workspace):
    with pytest.raises(ggp.GGPError, match=message):
        ggp.train(game(small_games.NIM), generations=1, workers=1, settings=FEW | settings)
