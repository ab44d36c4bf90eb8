"""Returns, which are worked out backwards, against the forward sums that define them."""

import numpy as np
import pytest

from selfplay.experience.returns import END, discounted, lambda_returns


def forward_view(estimates, strayed, final, weight):
    """The mean of a position's n-step returns, each `weight` times as heavy as the last. A random move ends them."""
    cut = np.flatnonzero(strayed) if weight < 1 else []
    steps, last = (cut[0], estimates[cut[0]]) if len(cut) else (len(estimates), final)
    return sum((1 - weight) * weight**n * estimates[n] for n in range(steps)) + weight**steps * last


@pytest.mark.parametrize("weight", [0.0, 0.3, 0.9, 1.0])
def test_lambda_returns_agree_with_the_forward_view(weight):
    rng = np.random.default_rng(0)
    games, strayed = rng.integers(4, size=60), rng.random(60) < 0.15
    estimates, finals = rng.random((60, 3), np.float32), rng.random((4, 3), np.float32)
    targets = lambda_returns(estimates, games, strayed, finals, weight)
    for position, game in enumerate(games):
        rest = position + np.flatnonzero(games[position:] == game)
        expected = forward_view(estimates[rest], strayed[rest], finals[game], weight)
        assert targets[position] == pytest.approx(expected, abs=1e-5)


def test_discounted_returns_are_sums_along_each_chain():
    rewards, following = np.float32([1, 2, 4, 8, 16]), np.array([2, 4, 3, END, END])
    assert discounted(rewards, following, 0.1) == pytest.approx([1 + 0.4 + 0.08, 2 + 1.6, 4 + 0.8, 8, 16])
