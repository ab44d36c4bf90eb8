"""Gumbel root selection (Danihelka and others, 2022): sequential halving among moves drawn without replacement."""

import math

import numpy as np
from numpy.typing import NDArray

from engines.jit import helper_kernel, inline_kernel
from selfplay.search.forest import Forest, edges_of

LEAST_PRIOR = 1e-12


@helper_kernel
def rank_round(forest: Forest, root: int, ranks: NDArray[np.float32]) -> int:
    """Rank the root's edges for the round that is due, and return how many of the best are still to be visited in it.

    That is none while the results that decide it are on their way.
    """
    if forest.nodes[root].virtual_visits:
        return 0
    started = moves = 0
    for index in edges_of(forest, root, forest.nodes[root].chooser):
        edge = forest.edges[index]
        started += edge.considered_visits
        moves += (not edge.illegal) & (edge.prior > 0)
    settings = forest.settings[0]
    considered_visits, remaining = _due_round(started, max(1, min(settings.considered, moves)), settings.simulations)
    return min(remaining, rank_edges(forest, root, considered_visits, ranks))


@inline_kernel
def rank_edges(forest: Forest, root: int, considered_visits: int, ranks: NDArray[np.float32]) -> int:
    """Write the noisy, improved logits of the edges that have had so many visits in this search, and count them."""
    unvisited, weight = value_transform(forest, root)
    count = 0
    for place, index in enumerate(edges_of(forest, root, forest.nodes[root].chooser)):
        edge = forest.edges[index]
        ranks[place] = -math.inf
        if edge.considered_visits == considered_visits and not edge.illegal:
            ranks[place] = edge.gumbel_logit + improvement(forest, index, unvisited, weight)
            count += 1
    return count


@inline_kernel
def take_best(forest: Forest, root: int, ranks: NDArray[np.float32]) -> int:
    """The edge with the highest rank, which it then loses."""
    edges = edges_of(forest, root, forest.nodes[root].chooser)
    best, best_rank = 0, ranks[0]
    for place in range(len(edges)):
        if ranks[place] > best_rank:
            best, best_rank = place, ranks[place]
    ranks[best] = -math.inf
    return edges.start + best


@inline_kernel
def _due_round(started: int, considered: int, simulations: int) -> tuple[int, int]:
    """The visits that its moves have had, and how many of them it has left. Each phase has half as many moves."""
    phases = max(1, math.ceil(math.log2(considered)))
    considered_visits = 0
    while True:
        rounds = max(1, simulations // (phases * considered))
        if started < rounds * considered:
            return considered_visits + started // considered, considered - started % considered
        started -= rounds * considered
        considered_visits += rounds
        considered = max(min(2, considered), considered // 2)


@inline_kernel
def value_transform(forest: Forest, root: int) -> tuple[float, float]:
    """The Q that completes an unvisited move, and the logits that a unit of Q is worth."""
    low, high, weighted, priors, most_visits = 1.0, 0.0, 0.0, 0.0, 0
    for index in edges_of(forest, root, forest.nodes[root].chooser):
        edge = forest.edges[index]
        if edge.visits:
            value = edge.total / edge.visits
            low, high, most_visits = min(low, value), max(high, value), max(most_visits, edge.visits)
            weighted += (edge.prior + LEAST_PRIOR) * value
            priors += edge.prior + LEAST_PRIOR
    if not most_visits:
        return 0.0, 0.0
    settings = forest.settings[0]
    stretch = (settings.c_visit + most_visits) * settings.c_scale
    return weighted / priors, stretch / max(high - low, settings.least_q_range)


@inline_kernel
def improvement(forest: Forest, index: int, unvisited: float, weight: float) -> float:
    """What the search adds to an edge's logit: the paper's sigma of the completed Q, less a constant."""
    edge = forest.edges[index]
    return weight * (edge.total / edge.visits - unvisited) if edge.visits else 0.0


def logits_of(priors: NDArray[np.float32]) -> NDArray[np.float32]:
    """A move outside the search's width ranks below all others."""
    return np.log(priors + np.float32(LEAST_PRIOR)) - np.float32(1000) * (priors == 0)
