"""Gumbel root selection (Danihelka and others, 2022): sequential halving among moves drawn without replacement."""

import math

import numpy as np
from numpy.typing import NDArray

from engines.jit import helper_kernel, inline_kernel
from selfplay.search.forest import Forest, edges_of

# Values are stretched to span (VISIT_OFFSET + most visits) * VALUE_SCALE logits, unless they are nearly all alike.
VISIT_OFFSET = 50.0
VALUE_SCALE = 0.1
LEAST_SPREAD = 0.02
LEAST_PRIOR = 1e-12


@helper_kernel
def rank_round(forest: Forest, root: int, considered: int, simulations: int, ranks: NDArray[np.float32]) -> int:
    """Rank the root's edges for the round that is due, and return how many of the best are still to have their turn.

    That is none while the results that decide it are on their way.
    """
    if forest.nodes[root].pending:
        return 0
    started = moves = 0
    for index in edges_of(forest, root, forest.nodes[root].chooser):
        edge = forest.edges[index]
        started += edge.turns
        moves += (not edge.struck) & (edge.prior > 0)
    turns, remaining = _due_round(started, max(1, min(considered, moves)), simulations)
    return min(remaining, rank_edges(forest, root, turns, ranks))


@inline_kernel
def rank_edges(forest: Forest, root: int, turns: int, ranks: NDArray[np.float32]) -> int:
    """Write the noisy, improved logits of the edges that have had so many turns, and count them."""
    unvisited, weight = value_transform(forest, root)
    count = 0
    for place, index in enumerate(edges_of(forest, root, forest.nodes[root].chooser)):
        edge = forest.edges[index]
        ranks[place] = -math.inf
        if edge.turns == turns and not edge.struck:
            ranks[place] = edge.draw + improvement(forest, index, unvisited, weight)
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
    """How many turns its moves have had, and how many it has left. Each phase shares its turns among half as many."""
    phases = max(1, math.ceil(math.log2(considered)))
    turns = 0
    while True:
        rounds = max(1, simulations // (phases * considered))
        if started < rounds * considered:
            return turns + started // considered, considered - started % considered
        started -= rounds * considered
        turns += rounds
        considered = max(min(2, considered), considered // 2)


@inline_kernel
def value_transform(forest: Forest, root: int) -> tuple[float, float]:
    """The value that an unvisited move is given, and what a unit of value is worth in logits."""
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
    return weighted / priors, (VISIT_OFFSET + most_visits) * VALUE_SCALE / max(high - low, LEAST_SPREAD)


@inline_kernel
def improvement(forest: Forest, index: int, unvisited: float, weight: float) -> float:
    """What the search adds to an edge's logit."""
    edge = forest.edges[index]
    return weight * (edge.total / edge.visits - unvisited) if edge.visits else 0.0


def logits_of(priors: NDArray[np.float32]) -> NDArray[np.float32]:
    """A move outside the search's width ranks below all others."""
    return np.log(priors + np.float32(LEAST_PRIOR)) - np.float32(1000) * (priors == 0)
