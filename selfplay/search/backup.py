"""Carrying the results of simulations, and proofs, back up to the root."""

import numpy as np
from numpy.typing import NDArray

from engines.interface import SEVERAL
from engines.jit import helper_kernel, inline_kernel
from selfplay.search.forest import ILLEGAL, NONE, SOLVED, Forest, chooses, draws, edges_of
from selfplay.search.scores import update_scores


@inline_kernel
def back_up(forest: Forest, node: int, values: NDArray[np.float32]) -> None:
    """Finish a simulation with its leaf's values. Each role's edges take that role's value: no sign is ever flipped."""
    while node != NONE:
        record = forest.nodes[node]
        if record.status == SOLVED:  # it may have been proven while this simulation waited
            values = forest.values[node]
        record.visits += 1
        for role in range(len(values)):
            forest.values[node, role] += (values[role] - forest.values[node, role]) / np.float32(record.visits)
        if record.parent != NONE:
            forest.nodes[record.parent].virtual_visits -= 1
            for role in range(len(values)):
                _add_visit(forest, record.parent, role, forest.via[node, role], values[role])
        node = record.parent


@inline_kernel
def _add_visit(forest: Forest, node: int, role: int, index: int, value: float) -> None:
    edge = forest.edges[index]
    if not edge.visits:
        forest.visited_prior[node, role] += edge.prior
    edge.visits += 1
    edge.virtual_visits -= 1
    edge.total += value
    if chooses(forest, node, role):
        update_scores(forest, index)


@helper_kernel
def cancel_simulation(forest: Forest, node: int) -> None:
    """Undo a simulation that found nothing to evaluate, and give it back to the tree's budget."""
    while forest.nodes[node].parent != NONE:
        parent = forest.nodes[node].parent
        forest.nodes[parent].virtual_visits -= 1
        for index in forest.via[node]:
            edge = forest.edges[index]
            edge.virtual_visits -= 1
            edge.considered_visits = max(0, edge.considered_visits - 1)
            update_scores(forest, index)
        if forest.nodes[parent].parent == NONE:
            forest.simulations_left[forest.nodes[parent].tree] += 1
        node = parent


@helper_kernel
def prove(forest: Forest, node: int) -> None:
    """Pass on that `node` is solved or cannot be reached, for as far up as that settles things."""
    while forest.nodes[node].parent != NONE:
        parent = forest.nodes[node].parent
        role = forest.nodes[parent].chooser
        if role == SEVERAL or draws(forest, parent):  # one outcome proves nothing
            return
        edge = forest.edges[forest.via[node, role]]
        if forest.nodes[node].status == ILLEGAL:
            edge.illegal = True
        else:
            edge.proven = True
            edge.total = forest.values[node, role] * edge.visits
        update_scores(forest, forest.via[node, role])
        if forest.nodes[parent].status == SOLVED or not _solve(forest, parent):
            return
        node = parent


@helper_kernel
def _solve(forest: Forest, node: int) -> bool:
    """A node is solved once a move wins outright, or no move is in doubt."""
    role = forest.nodes[node].chooser
    doubt = False
    for index in edges_of(forest, node, role):
        doubt |= not (forest.edges[index].proven or forest.edges[index].illegal)
    best = best_proven_edge(forest, node)
    child = forest.edges[best].child if best != NONE else NONE
    if doubt and (child == NONE or forest.values[child, role] < 1):
        return False
    forest.nodes[node].status = SOLVED
    roles = forest.values.shape[1]
    if child == NONE:  # every move is illegal: the default goal
        forest.values[node] = 0.5 if roles > 1 else 0.0
        return True
    forest.nodes[node].distance = forest.nodes[child].distance + 1
    for other in range(roles):
        forest.values[node, other] = forest.values[child, other]
    return True


@helper_kernel
def best_proven_edge(forest: Forest, node: int) -> int:
    """The highest value; among equals the quickest win, or else the slowest end, which leaves room for a mistake."""
    role = forest.nodes[node].chooser
    best, best_rank = NONE, (-1.0, 0)
    for index in edges_of(forest, node, role):
        if forest.edges[index].proven:
            child = forest.edges[index].child
            value, distance = forest.values[child, role] + 0.0, forest.nodes[child].distance + 0
            rank = (value, -distance if value > 0.5 else distance)
            if rank > best_rank:
                best, best_rank = index, rank
    return best
