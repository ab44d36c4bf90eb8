"""A many-armed bandit as a game, on which a search's root can be compared with a bandit algorithm."""

from functools import cache

import numpy as np

from selfplay.search.search import Search
from selfplay.search.settings import SearchSettings
from tests.small_games import game

MOST_ARMS = 24

# Ann says how many arms there are and bob pulls one. After a ply with no choice, he idles for ever.
RULES = f"""
(role ann) (role bob) (init start)
{" ".join(f"(succ {n} {n + 1})" for n in range(MOST_ARMS))}
(<= (less ?a ?b) (succ ?a ?b))
(<= (less ?a ?c) (succ ?a ?b) (less ?b ?c))
(<= (legal ann (offer ?k)) (true start) (succ ?a ?k))
(<= (legal ann noop) (not (true start)))
(<= (legal bob noop) (or (true start) (true pause)))
(<= (legal bob (pull ?a)) (true (arms ?k)) (less ?a ?k))
(<= (legal bob (idle ?n)) (true (pulled ?a)) (not (true pause)) (succ ?m ?n))
(<= (next (arms ?k)) (does ann (offer ?k)))
(<= (next pause) (does bob (pull ?a)))
(<= (next (pulled ?a)) (or (does bob (pull ?a)) (true (pulled ?a))))
(<= terminal (true start) (true pause))
(<= (goal ?r 0) (role ?r))
"""


class Bandit:
    """An evaluator for which the i-th simulation through arm a is worth `rewards[a, i]` to bob."""

    def __init__(self, priors, rewards):
        self.priors, self.rewards = priors, rewards
        self.root, self.arm_by_fact = _root_with(len(priors))
        self.pulls = np.zeros(len(priors), int)

    def search(self, rng, **settings):
        """Bob's visits and policy, the arm that he would play, and his value."""
        engine, expansion = self.root.game.batched, self.root._expansion
        result = Search(engine, self, SearchSettings(**settings), rng).run(self.root._batch, expansion)
        best = expansion.legal(0, 1).tolist().index(result.best[0, 1])
        return result.visits[1:], result.policy[1:], best, result.values[0, 1]

    def __call__(self, states, expansion):
        counts = np.diff(expansion.offsets)
        priors, values = np.repeat(1 / counts, counts), np.full(len(states), 0.5)
        for row, facts in enumerate(self.root.game.batched.facts(states)):
            if pulled := facts & self.arm_by_fact.keys():
                arm = self.arm_by_fact[pulled.pop()]
                values[row] = self.rewards[arm, self.pulls[arm]]
                self.pulls[arm] += 1
            else:
                priors[1:] = self.priors
        return np.float32(priors), np.float32(np.column_stack([1 - values, values]))


@cache
def _root_with(arms):
    """Arms are numbered in the engine's order of moves."""
    root = game(RULES).initial.play(f"(offer {arms})")
    moves = map(root.game.batched.move_text, root._expansion.legal(0, 1))
    return root, {move.replace("pull", "pulled"): arm for arm, move in enumerate(moves)}
