"""Which edge a simulation takes: the one with the highest Q + U.

U is the product of a scale, which belongs to the node, and a term that belongs to the edge. An edge's Q and its term of
U are worked out only when it changes, which leaves selection with one multiplication an edge.
"""

import math

import numpy as np

from engines.jit import inline_kernel
from selfplay.search.forest import Forest, uniform
from selfplay.search.settings import InteriorRule

USE_FPU = 2.0  # stands for an unvisited edge's Q under PUCT: the first-play urgency, which changes with its node


@inline_kernel
def update_scores(forest: Forest, index: int) -> None:
    if forest.edges[index].illegal:
        q, u = -math.inf, 0.0
    elif forest.settings[0].interior == InteriorRule.UCB1:
        q, u = _ucb1_terms(forest, index)
    else:
        q, u = _puct_terms(forest, index)
    forest.q_terms[index], forest.u_terms[index] = q, u


@inline_kernel
def _ucb1_terms(forest: Forest, index: int) -> tuple[float, float]:
    """Every move once, in random order, and then by the upper confidence bound.

    A virtual visit narrows the bound, and lowers Q a little. Were it to count as a loss, a large batch would be spread
    evenly over good and bad moves; were it free, one move would get the whole batch.
    """
    edge = forest.edges[index]
    visits = edge.visits + edge.virtual_visits
    if not visits:
        return 1000.0 + uniform(forest), 0.0
    q = edge.total / edge.visits if edge.visits else 0.5
    if edge.proven:
        return q, 0.0
    return q - forest.settings[0].virtual_loss * edge.virtual_visits / visits, 1 / math.sqrt(visits)


@inline_kernel
def _puct_terms(forest: Forest, index: int) -> tuple[float, float]:
    """Virtual loss: a simulation counts as lost until it returns, which sends the others of its batch elsewhere."""
    edge = forest.edges[index]
    visits = edge.visits + edge.virtual_visits
    if edge.proven and edge.visits:  # there is nothing left to explore, and a certain loss needs no visit at all
        return edge.total / edge.visits if edge.total > 0 else -1.0, 0.0
    if edge.prior == 0:  # outside the search's width: only for when every move inside it is lost
        return 0.1 * edge.total / max(1, visits) - 0.9, 0.0
    if not visits:
        return USE_FPU, edge.prior + 0.0
    weight = edge.visits + forest.settings[0].virtual_weight * edge.virtual_visits
    return edge.total / weight, edge.prior / (1 + visits)


@inline_kernel
def best_edge(forest: Forest, node: int, role: int) -> int:
    settings, visits = forest.settings[0], max(1, forest.nodes[node].visits) + forest.nodes[node].virtual_visits
    growth = math.log(np.float32(visits + 1)) if settings.interior == InteriorRule.UCB1 else visits
    u_scale = np.float32(settings.exploration * math.sqrt(growth))
    fpu = np.float32(forest.values[node, role] - settings.fpu_reduction * math.sqrt(forest.visited_prior[node, role]))
    first, end = forest.spans[node, role], forest.spans[node, role + 1]
    q_terms, u_terms = forest.q_terms[first:end], forest.u_terms[first:end]
    # Floats that are not negative are ordered like their bits. With an edge's place below them, one maximum over
    # integers finds it, and that needs no branch.
    best = np.int64(0)
    for place in range(len(q_terms)):
        score = (fpu if q_terms[place] == np.float32(USE_FPU) else q_terms[place]) + u_scale * u_terms[place]
        bits = np.float32(score + np.float32(2)).view(np.int32)
        best = max(best, (np.int64(bits) << 32) - place)
    return first + (-best & 0xFFFFFFFF)
