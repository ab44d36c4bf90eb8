"""PUCT against a plain, slow search of linked nodes, which must spend every simulation in the same way."""

import random
import zlib

import numpy as np
import pytest

import ggp
from selfplay.search.search import Search
from selfplay.search.settings import SearchSettings
from tests import small_games
from tests.selfplay.bandit import Bandit
from tests.small_games import game, random_state


def whimsical(states, expansion):
    """Uneven priors and values that depend on the state alone."""
    priors, values = [], []
    for row, counts in zip(states.rows, expansion.counts, strict=True):
        rng = random.Random(zlib.crc32(row.tobytes()))
        for count in counts:
            weights = [rng.expovariate(1) for _ in range(count)]
            priors += [weight / sum(weights) for weight in weights]
        values.append([rng.uniform(0.1, 0.9) for _ in counts])
    return np.float32(priors), np.float32(values)


def narrowed(priors, width):
    """The best so many, or the fewest that hold such a share, scaled up."""
    ranked = np.sort(priors)[::-1]
    count = width if width >= 1 else np.searchsorted(ranked.cumsum(), width) + 1
    kept = np.where(priors >= ranked[:count][-1], priors, 0)
    return kept / kept.sum()


class Node:
    """A state of a game of turns. Moves are numbered in the engine's order."""

    def __init__(self, engine, settings, state):
        self.engine, self.settings, self.state, self.expansion = engine, settings, state, engine.expand(state)
        self.role = self.expansion.counts[0].argmax()
        self.own = slice(*self.expansion.offsets[self.role : self.role + 2])
        self.over, self.forced = self.expansion.over[0], self.expansion.counts.max() == 1
        self.children, self.visits, self.virtual_visits, self.total = {}, 0, 0, 0.0
        self.proven, self.distance = None, 0  # the exact values, and the plies to the end
        if not self.over:
            priors, (self.estimate,) = whimsical(state, self.expansion)
            self.priors = narrowed(priors[self.own], settings.width) if settings.width else priors[self.own]

    @property
    def values(self):
        return self.total / self.visits if self.proven is None else self.proven

    def joint_move(self, move):
        offsets = self.expansion.offsets[:-1].copy()
        offsets[self.role] += move
        return self.expansion.moves[offsets][None]

    def child(self, move):
        if move not in self.children:
            state = self.engine.advance(self.state, self.joint_move(move))
            self.children[move] = Node(self.engine, self.settings, state)
        return self.children[move]

    def select(self):
        """The move with the highest Q + U. A virtual visit counts as a loss."""
        if self.forced:
            return 0
        explored = sum(self.priors[move] for move, child in self.children.items() if child.visits)
        q = np.full(
            len(self.priors), self.values[self.role] - self.settings.fpu_reduction * np.sqrt(explored)
        )  # first-play urgency
        n = np.zeros(len(self.priors))
        q[self.priors == 0] = 0
        for move, child in self.children.items():
            n[move] = child.visits + child.virtual_visits
            if n[move]:
                q[move] = child.values[self.role] * child.visits / n[move] if child.visits else 0
        u = self.settings.exploration * self.priors * np.sqrt(self.visits + self.virtual_visits) / (1 + n)
        scores = np.where(self.priors > 0, q + u, 0.1 * q - 0.9)  # outside the width, only a proven loss is worse
        for move, child in self.children.items():
            if child.proven is not None:
                scores[move] = child.proven[self.role] or -1
        return int(scores.argmax())

    def best_proven_moves(self):
        """By value; then the quickest win, or else the slowest end."""
        ranks = {}
        for move, child in sorted(self.children.items()):
            if child.proven is not None:
                value = child.proven[self.role]
                ranks[move] = value, -child.distance if value > 0.5 else child.distance
        return [move for move, rank in ranks.items() if rank == max(ranks.values())]

    def try_to_prove(self):
        if self.proven is None and (moves := self.best_proven_moves()):
            best = self.children[moves[0]]
            all_proven = sum(child.proven is not None for child in self.children.values()) == len(self.priors)
            if all_proven or best.proven[self.role] == 1:
                self.proven, self.distance = best.proven, best.distance + 1


def descend(root, waiting):
    """The path to a node that is new, proven, or already waiting for its evaluation."""
    path = [root]
    while path[-1].proven is None and path[-1] not in waiting:
        move = path[-1].select()
        new = move not in path[-1].children
        path.append(path[-1].child(move))
        if new:
            break
    return path


def add_virtual_visits(path, count):
    for node in path:
        node.virtual_visits += count


def back_up(path, values):
    for node in reversed(path):
        if node.proven is not None:
            values = node.proven
        node.visits, node.total = node.visits + 1, node.total + np.float64(values)


def plain_search(root):
    if not root.visits:
        back_up([root], root.estimate)
    goal = root.visits + root.settings.simulations
    while root.visits < goal and root.proven is None:
        waiting = {}
        while len(waiting) < root.settings.leaves and root.visits + root.virtual_visits < goal:
            path = descend(root, waiting)
            if path[-1] in waiting:
                break
            if path[-1].proven is None:
                waiting[path[-1]] = path
                add_virtual_visits(path, 1)
            else:
                back_up(path, path[-1].proven)
        for leaf, path in sorted(waiting.items(), key=lambda item: not item[0].over):
            add_virtual_visits(path, -1)
            if leaf.over:
                leaf.proven = leaf.expansion.goals[0] / 100
                back_up(path, leaf.proven)
                for node in reversed(path[:-1]):
                    node.try_to_prove()
            elif not leaf.forced:  # a forced move costs no simulation
                back_up(path, leaf.estimate)


def assert_agreement(root, visits, policy, values):
    expected, shares = np.zeros(len(root.priors), int), np.zeros(len(root.priors))
    for move, child in root.children.items():
        expected[move] = child.visits
        lost = child.proven is not None and child.proven[root.role] == 0
        shares[move] = 0 if lost else child.visits
    assert visits.tolist() == expected.tolist()
    if root.proven is not None:
        shares = np.isin(range(len(shares)), root.best_proven_moves())
        assert values == pytest.approx(root.proven)
    else:
        moves = np.flatnonzero(shares)
        means = [root.children[move].values for move in moves]
        assert values == pytest.approx(np.average(means, axis=0, weights=shares[moves]), abs=1e-3)
    assert policy == pytest.approx(shares / shares.sum(), abs=1e-3)


@pytest.mark.parametrize("width", [0, 2, 0.7])
@pytest.mark.parametrize("leaves", [1, 6])
@pytest.mark.parametrize("name", ["tic-tac-toe", "dots_and_boxes:rows=2,columns=2"])
def test_searches_and_their_reuse_agree_through_whole_games(name, leaves, width):
    loaded = game(small_games.TIC_TAC_TOE) if name == "tic-tac-toe" else ggp.load(name)
    engine, rng = loaded.batched, random.Random(f"{leaves} {width}")
    for _ in range(3):
        settings = SearchSettings(
            rng.randint(20, 60),
            exploration=rng.uniform(0.3, 2),
            fpu_reduction=rng.uniform(0, 0.4),
            leaves=leaves,
            width=width,
        )
        search = Search(engine, whimsical, settings, np.random.default_rng(0))
        root = Node(engine, settings, random_state(loaded.initial, 3, rng)._batch)
        while not (root.over or root.forced):
            result = search.run(root.state, root.expansion)
            plain_search(root)
            assert_agreement(root, result.visits[root.own], result.policy[root.own], result.values[0])
            move = rng.choice([result.visits[root.own].argmax(), rng.randrange(len(root.priors))])
            search.reuse(root.joint_move(move), np.array([True]))
            root = root.child(move)


class GammaRecorder(np.random.Generator):
    def gamma(self, shape, **options):
        self.shape, self.draws = shape, super().gamma(shape, **options)
        return self.draws.copy()


@pytest.mark.parametrize("width", [0, 5])
def test_each_root_mixes_its_priors_with_its_own_dirichlet_noise(width):
    engine, trees = ggp.load("breakthrough").batched, 3
    settings = SearchSettings(50, dirichlet_alpha=0.6, dirichlet_weight=0.4, width=width)
    rng, states = GammaRecorder(np.random.PCG64(0)), engine.initial(trees)
    result = Search(engine, whimsical, settings, rng).run(states, engine.expand(states))
    assert rng.shape == 0.6
    by_tree = (array.reshape(trees, -1) for array in (rng.draws, result.visits, result.policy))
    for draws, visits, policy, values in zip(*by_tree, result.values, strict=True):
        root = Node(engine, settings, engine.initial(1))
        noise = draws[root.own] * (root.priors > 0)
        root.priors = 0.6 * root.priors + 0.4 * noise / noise.sum()
        plain_search(root)
        assert_agreement(root, visits[root.own], policy[root.own], values)


@pytest.mark.parametrize("best", [0, 1])
def test_the_higher_value_breaks_a_tie_in_visits(best):
    rewards = np.where(np.arange(2)[:, None] == best, 0.55, 0.45)
    visits, _, played, _ = Bandit(np.full(2, 0.5), rewards).search(np.random.default_rng(0), simulations=2)
    assert (visits.tolist(), played) == ([1, 1], best)
