"""Gumbel root selection (Danihelka and others, 2022): sequential halving among moves drawn without replacement."""

import math

from engines.jit import helper_kernel, inline_kernel
from selfplay.search.forest import NONE, Forest, edges_of

# Values are stretched to span (VISIT_OFFSET + most visits) * VALUE_SCALE logits, unless they are nearly all alike.
VISIT_OFFSET = 50.0
VALUE_SCALE = 0.1
LEAST_SPREAD = 0.02
LEAST_PRIOR = 1e-12


@helper_kernel
def halving_edge(forest: Forest, root: int, considered: int, simulations: int) -> int:
    """The root edge for the next simulation, or NONE while the results that decide it are still on their way."""
    edges = edges_of(forest, root, forest.nodes[root].chooser)
    started = moves = 0
    for index in edges:
        started += forest.edges[index].turns
        moves += not forest.edges[index].struck and forest.edges[index].prior > 0
    turns = _scheduled_turns(started, max(1, min(considered, moves)), simulations)
    for index in edges:
        if forest.edges[index].turns == turns and forest.edges[index].pending:
            return NONE
    return best_edge_with(forest, root, turns)


@helper_kernel
def best_edge_with(forest: Forest, root: int, turns: int) -> int:
    """Of the edges that have had so many turns, the one with the highest noisy, improved logit."""
    unvisited, weight = value_transform(forest, root)
    best, best_score = NONE, -math.inf
    for index in edges_of(forest, root, forest.nodes[root].chooser):
        edge = forest.edges[index]
        if edge.turns == turns and not edge.struck:
            score = edge.noise + improved_logit(forest, index, unvisited, weight)
            if best == NONE or score > best_score:
                best, best_score = index, score
    return best


@helper_kernel
def _scheduled_turns(started: int, considered: int, simulations: int) -> int:
    """How many turns the move that is due next has had. Each phase shares its simulations among half as many."""
    phases = max(1, math.ceil(math.log2(considered)))
    turns = 0
    while True:
        rounds = max(1, simulations // (phases * considered))
        if started < rounds * considered:
            return turns + started // considered
        started -= rounds * considered
        turns += rounds
        considered = max(min(2, considered), considered // 2)


@helper_kernel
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
def improved_logit(forest: Forest, index: int, unvisited: float, weight: float) -> float:
    edge = forest.edges[index]
    value = edge.total / edge.visits if edge.visits else unvisited
    return math.log(edge.prior + LEAST_PRIOR) - 1000 * (edge.prior == 0) + weight * (value - unvisited)
