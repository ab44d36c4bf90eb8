"""Which edge a simulation takes: the one with the highest `worth + urge * appeal`.

The urge to explore belongs to the node. Worth and appeal belong to the edge, and are worked out only when it changes,
which leaves selection with one multiplication an edge.
"""

import math

import numpy as np

from engines.jit import inline_kernel
from selfplay.search.forest import Forest, uniform

# An untried move is expected to be this much worse than its node, once most of the policy has been tried.
UNTRIED_PENALTY = 0.15
UNTRIED = 2.0  # as a worth under PUCT: stands for that expectation
PENDING_PENALTY = 0.25  # under UCB1: what an edge's mean would lose if all its simulations were still on their way


@inline_kernel
def rate(forest: Forest, index: int) -> None:
    edge = forest.edges[index]
    if edge.struck:
        worth, appeal = -math.inf, 0.0
    elif forest.ucb:
        worth, appeal = _by_ucb(forest, index)
    else:
        worth, appeal = _by_puct(forest, index)
    forest.worths[index], forest.appeals[index] = worth, appeal


@inline_kernel
def _by_ucb(forest: Forest, index: int) -> tuple[float, float]:
    """Every move once, in random order, and then by the upper confidence bound.

    A simulation that is on its way narrows the bound, and lowers the mean a little. Were it to count as a loss, a large
    batch would be spread evenly over good and bad moves; were it free, one move would get the whole batch.
    """
    edge = forest.edges[index]
    tries = edge.visits + edge.pending
    if not tries:
        return 1000.0 + uniform(forest), 0.0
    mean = edge.total / edge.visits if edge.visits else 0.5
    if edge.proven:
        return mean, 0.0
    return mean - PENDING_PENALTY * edge.pending / tries, 1 / math.sqrt(tries)


@inline_kernel
def _by_puct(forest: Forest, index: int) -> tuple[float, float]:
    """A simulation counts as a loss until it returns, which sends the others of its batch elsewhere."""
    edge = forest.edges[index]
    tries = edge.visits + edge.pending
    if edge.proven and edge.visits:  # there is nothing left to explore, and a certain loss is worth no look at all
        return edge.total / edge.visits if edge.total > 0 else -1.0, 0.0
    if edge.prior == 0:  # outside the search's width: only for when every move inside it is lost
        return 0.1 * edge.total / max(1, tries) - 0.9, 0.0
    if not tries:
        return UNTRIED, edge.prior + 0.0
    return edge.total / tries, edge.prior / (1 + tries)


@inline_kernel
def best_edge(forest: Forest, node: int, role: int, exploration: float) -> int:
    tries = max(1, forest.nodes[node].visits) + forest.nodes[node].pending
    urge = np.float32(exploration * math.sqrt(math.log(np.float32(tries + 1)) if forest.ucb else tries))
    untried = np.float32(forest.values[node, role] - UNTRIED_PENALTY * math.sqrt(forest.explored[node, role]))
    first, end = forest.spans[node, role], forest.spans[node, role + 1]
    worths, appeals = forest.worths[first:end], forest.appeals[first:end]
    # Floats that are not negative are ordered like their bits. With an edge's place below them, one maximum over
    # integers finds it, and that needs no branch.
    best = np.int64(0)
    for place in range(len(worths)):
        score = (untried if worths[place] == np.float32(UNTRIED) else worths[place]) + urge * appeals[place]
        bits = np.float32(score + np.float32(2)).view(np.int32)
        best = max(best, (np.int64(bits) << 32) - place)
    return first + (-best & 0xFFFFFFFF)
