"""The Gumbel root against "Policy improvement by planning with Gumbel" (Danihelka and others, 2022), in its names."""

import math

import numpy as np
import pytest

from selfplay.search.search import Search
from selfplay.search.settings import RootRule, SearchSettings
from tests.selfplay.bandit import MOST_ARMS, Bandit
from tests.small_games import game

C_VISIT, C_SCALE = 50, 0.1


class GumbelRecorder(np.random.Generator):
    def standard_exponential(self, *arguments, **options):
        draws = super().standard_exponential(*arguments, **options)
        self.g = -np.log(draws[1:])  # the first is for the role that waits
        return draws


def softmax(logits):
    weights = np.exp(logits - logits.max())
    return weights / weights.sum()


def argtop(scores, actions, count):
    return sorted(actions, key=lambda a: -scores[a])[:count]


class PlainRoot:
    # ggp departs from the paper on purpose, in that:
    # - v_mix leaves out the net's own value of the root, and is only the mean of the visited q, weighted by the prior;
    # - q is divided by its range, as in the authors' mctx, but by no less than 0.02, lest noise be blown up;
    # - as in mctx, a round's actions are picked a batch at a time, each by the latest sigma, and a round that the
    #   budget cuts short leaves only the actions that it reached. A batch of m or more halves at once, as in the paper.

    def __init__(self, logits, rewards):
        self.logits, self.rewards = logits, rewards
        self.N = np.zeros(len(logits), int)

    def completed_q(self):
        visited = np.flatnonzero(self.N)
        if not len(visited):
            return np.zeros(len(self.N))
        q = {a: self.rewards[a, : self.N[a]].mean() for a in visited}
        v_mix = softmax(self.logits[visited]) @ list(q.values())
        return np.array([q.get(a, v_mix) for a in range(len(self.N))])

    def sigma(self, q):
        return (C_VISIT + self.N.max()) * C_SCALE * q / max(np.ptp(q), 0.02)

    def improved_logits(self):
        return self.logits + self.sigma(self.completed_q())

    def sequential_halving(self, g, m, n, batch_size):
        """Spend n simulations on m actions that are drawn without replacement, and return the one to play."""
        remaining = argtop(g + self.logits, np.flatnonzero(np.isfinite(self.logits)), m)
        m = len(remaining)
        phases = max(1, math.ceil(math.log2(m)))
        while self.N.sum() < n:
            for _ in range(max(1, n // (phases * m))):
                if count := min(m, n - self.N.sum()):
                    remaining = self.visit_best(g, remaining, count, batch_size)
            m = m // 2 if m > 3 else min(m, 2)
        return argtop(g + self.improved_logits(), remaining, 1)[0]

    def visit_best(self, g, actions, count, batch_size):
        visited = []
        while len(visited) < count:
            batch = argtop(g + self.improved_logits(), set(actions) - {*visited}, min(batch_size, count - len(visited)))
            self.N[batch] += 1
            visited += batch
        return visited


@pytest.mark.parametrize("leaves", [1, 3, MOST_ARMS])
def test_visits_move_and_improved_policy_are_the_papers(leaves):
    for seed in range(80):
        rng = GumbelRecorder(np.random.PCG64([leaves, seed]))
        k, m, n = (int(rng.integers(*bounds)) for bounds in [(2, MOST_ARMS + 1), (1, 20), (1, 65)])
        logits = rng.normal(0, rng.choice([0.3, 2]), k)
        spread = rng.choice([0.01, 0.2, 1])
        rewards = 0.5 + spread * (rng.uniform(-0.2, 0.2, (k, 1)) + rng.uniform(-0.3, 0.3, (k, n)))
        width = int(rng.integers(1, k + 1)) if seed % 4 == 0 else k
        visits, policy, best, value = Bandit(softmax(logits), rewards).search(
            rng, root=RootRule.GUMBEL, considered=m, simulations=n, leaves=leaves, width=width, dirichlet_weight=0.25
        )

        plain = PlainRoot(np.where(logits >= np.sort(logits)[-width], logits, -np.inf), rewards)
        assert best == plain.sequential_halving(rng.g, m, n, leaves), seed
        assert visits.tolist() == plain.N.tolist(), seed
        assert policy == pytest.approx(softmax(plain.improved_logits()), abs=1e-3), seed
        weights = softmax(plain.improved_logits()) * (plain.N > 0)
        assert value == pytest.approx(np.average(plain.completed_q(), weights=weights), abs=1e-4), seed


# Ann may resign at once. Anything else goes on for ever.
RESIGNING = """
(role ann) (legal ann resign) (legal ann wait) (legal ann hope)
(<= (next resigned) (does ann resign))
(<= terminal (true resigned))
(goal ann 0)
"""


@pytest.mark.parametrize("root", list(RootRule))
def test_a_move_that_is_proven_lost_is_neither_played_nor_taught(root):
    state = game(RESIGNING).initial
    engine = state.game.batched

    def despairing(states, expansion):
        priors = [0.9998 if engine.move_text(move) == "resign" else 0.0001 for move in expansion.moves]
        return np.float32(priors), np.full((len(states), 1), 0.001, np.float32)

    search = Search(engine, despairing, SearchSettings(simulations=3, root=root), np.random.default_rng(0))
    result = search.run(state._batch, state._expansion)
    resign = [*map(engine.move_text, state._expansion.moves)].index("resign")
    assert result.visits[resign] > 0
    assert result.policy[resign] == pytest.approx(0)
    assert engine.move_text(result.best[0, 0]) != "resign"
