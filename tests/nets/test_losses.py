"""Each loss against its formula, an item at a time."""

import math

import pytest
import torch

from nets.training.losses import LegalLogits, gain_loss, ownership_loss, policy_loss, value_loss


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def cross_entropy(logits, targets):
    """Of independent yes-or-no predictions, summed."""
    chances = logits.double().sigmoid()
    return -(targets * chances.log() + (1 - targets) * (1 - chances).log()).sum().item()


@pytest.mark.parametrize("offset", [-200, 0, 200])  # far beyond what exp() can hold, either way
def test_the_policy_loss_pulls_each_legal_logit_from_its_probability_to_its_target(offset):
    positions, roles, slots = 5, 3, 4  # each role has slots of its own
    logits = (torch.randn(positions, roles * slots) + offset).requires_grad_()
    counts = torch.randint(1, slots + 1, (positions, roles))
    legal, targets, loss, gradient = [], [], 0.0, torch.zeros_like(logits)
    for position in range(positions):
        for role in range(roles):
            own = role * slots + torch.randperm(slots)[: counts[position, role]]
            target, policy = torch.randn(len(own)).softmax(0), logits.detach()[position, own].softmax(0)
            loss -= (target @ policy.log()).item() / positions
            gradient[position, own] = (policy - target) / positions
            legal.append(logits[position, own])
            targets.append(target)

    found = policy_loss(LegalLogits.of(torch.cat(legal), counts), torch.cat(targets))
    found.backward()
    assert found.item() == pytest.approx(loss, rel=1e-5)
    assert logits.grad.numpy() == pytest.approx(gradient.numpy(), abs=1e-6)


def test_the_value_loss_is_summed_over_roles_and_averaged_over_positions_with_a_target():
    logits, targets = torch.randn(5, 3, requires_grad=True), torch.rand(5, 3)
    targets[[1, 4]] = math.nan
    loss = value_loss(logits, targets)
    loss.backward()
    assert loss.item() == pytest.approx(cross_entropy(logits[[0, 2, 3]], targets[[0, 2, 3]]) / 3, rel=1e-5)
    assert not logits.grad[[1, 4]].any()
    assert value_loss(logits[[1, 4]], targets[[1, 4]]) == 0


def test_the_gain_loss_is_quadratic_up_to_an_error_of_one_and_then_linear():
    targets, errors = torch.randn(3, 2), torch.tensor([[0.5, -0.2], [3, -2], [0, 0.8]])
    expected = ((0.5**2 + 0.2**2 + 0.8**2) / 2 + (3 - 0.5) + (2 - 0.5)) / 3
    assert gain_loss(targets + errors, targets).item() == pytest.approx(expected, rel=1e-5)


def test_the_ownership_loss_is_summed_over_planes_and_averaged_over_cells():
    positions, planes, cells = 4, 3, 5
    logits, targets = torch.randn(positions, planes * cells), torch.randint(-1, 3, (positions, planes * cells))
    expected = cross_entropy(logits, (targets > 0).double()) / (positions * cells)
    assert ownership_loss(logits, targets.float(), cells).item() == pytest.approx(expected, rel=1e-5)
