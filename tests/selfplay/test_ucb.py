"""UCB1 at the root against the bandit algorithm, written plainly."""

import numpy as np
import pytest

from selfplay.search.settings import InteriorRule, RootRule
from tests.selfplay.bandit import Bandit

UCT = {"root": RootRule.LOWER_BOUND, "interior": InteriorRule.UCB1}


def means_of(rewards, pulls):
    return np.array([own[:count].mean() for own, count in zip(rewards, pulls, strict=True)])


def plain_ucb1(rewards, budget, exploration, batch_size):
    """How often each arm is pulled. A virtual pull narrows its arm's bound, and lowers its mean by up to a quarter."""
    pulls = np.ones(len(rewards), int)
    while pulls.sum() < budget:
        means, tries = means_of(rewards, pulls), pulls.copy()
        for _ in range(min(batch_size, budget - pulls.sum())):
            bounds = means - 0.25 * (tries - pulls) / tries + exploration * np.sqrt(np.log(tries.sum() + 1) / tries)
            tries[bounds.argmax()] += 1
        pulls = tries
    return pulls


@pytest.mark.parametrize("leaves", [1, 6])
def test_visits_and_move_are_those_of_plain_ucb1(leaves):
    for seed in range(30):
        rng = np.random.default_rng([leaves, seed])
        budget, exploration = int(rng.integers(6, 60)), rng.uniform(0.1, 1.5)
        rewards = rng.uniform(0, 0.3, (6, 1)) + rng.uniform(0, 0.7, (6, budget))
        bandit = Bandit(np.full(6, 1 / 6), rewards)
        visits, _, best, _ = bandit.search(rng, **UCT, simulations=budget, exploration=exploration, leaves=leaves)

        pulls = plain_ucb1(rewards, budget, exploration, leaves)
        assert visits.tolist() == pulls.tolist(), seed
        assert best == np.argmax(means_of(rewards, pulls) - 0.7 / np.sqrt(pulls)), seed


def test_untried_moves_are_taken_in_random_order():
    def first_pull(seed):
        bandit = Bandit(np.full(4, 1 / 4), np.ones((4, 1)))
        return bandit.search(np.random.default_rng(seed), **UCT, simulations=1)[0].argmax()

    assert {*map(first_pull, range(30))} == {0, 1, 2, 3}
