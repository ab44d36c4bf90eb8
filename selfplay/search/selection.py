"""Walking down the trees to the leaves that are evaluated next."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.jit import helper_kernel, inline_kernel, kernel
from selfplay.search.backup import back_up, call_off
from selfplay.search.forest import (
    BARE,
    NONE,
    OPEN,
    SEVERAL,
    SOLVED,
    WAITING,
    Forest,
    add_child,
    edges_of,
    find_child,
    uniform,
)
from selfplay.search.gumbel import halving_edge

# An untried move is expected to be this much worse than its node, once most of the policy has been tried.
UNTRIED_PENALTY = 0.15
# Roles that choose at once by a fixed rule fall into step, and each learns only of one reply. Chance breaks that.
SIMULTANEOUS_DITHER = 0.2
MOST_COLLISIONS = 4
MOST_AT_ONCE = 10_000  # simulations that end in solved nodes queue nothing, and Python must still see the clock


class Selection(NamedTuple):
    """The settings, as the kernels take them."""

    ucb: bool  # UCB1 in place of PUCT
    gumbel: bool
    exploration: float
    considered: int
    simulations: int
    leaves: int


@kernel
def gather_leaves(
    forest: Forest, selection: Selection
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]:
    """Start simulations until each tree has its share of leaves waiting: those leaves, their parents and moves."""
    joint = np.empty(forest.via.shape[1], np.int32)
    leaves = np.empty(len(forest.roots) * selection.leaves, np.int32)
    count = 0
    for tree in range(len(forest.roots)):
        count += _gather_in_tree(forest, selection, tree, joint, leaves[count : count + selection.leaves])
    parents = np.empty(count, np.int32)
    moves = np.empty((count, len(joint)), np.int32)
    for row in range(count):
        parents[row] = forest.nodes[leaves[row]].parent
        for role in range(len(joint)):
            moves[row, role] = forest.edges[forest.via[leaves[row], role]].move
    return leaves[:count], parents, moves


@helper_kernel
def _gather_in_tree(
    forest: Forest, selection: Selection, tree: int, joint: NDArray[np.int32], leaves: NDArray[np.int32]
) -> int:
    root = forest.roots[tree]
    count = collisions = 0
    least_budget = max(0, forest.budgets[tree] - MOST_AT_ONCE)
    while forest.budgets[tree] > least_budget and count < len(leaves) and collisions < MOST_COLLISIONS:
        if forest.nodes[root].status == SOLVED:
            break
        node, unclaimed = _descend(forest, selection, root, joint)
        if node == root:
            break
        forest.budgets[tree] -= 1
        if unclaimed:
            leaves[count] = node
            count += 1
        elif forest.nodes[node].status == SOLVED:
            back_up(forest, node)
        else:
            call_off(forest, node)
            collisions += 1
    return count


@helper_kernel
def _descend(forest: Forest, selection: Selection, node: int, joint: NDArray[np.int32]) -> tuple[int, bool]:
    """The node where a simulation stops, and whether it is the first to queue that node."""
    while forest.nodes[node].status == OPEN:
        halving = selection.gumbel and forest.nodes[node].parent == NONE
        for role in range(len(joint)):
            if halving and role == forest.nodes[node].chooser:
                joint[role] = halving_edge(forest, node, selection.considered, selection.simulations)
                if joint[role] == NONE:
                    return node, False
                forest.edges[joint[role]].turns += 1
            else:
                joint[role] = _choose_edge(forest, selection, node, role)
        for edge in joint:
            forest.edges[edge].pending += 1
        child = find_child(forest, node, joint)
        if child == NONE:
            return add_child(forest, node, joint), True
        node = child
    if forest.nodes[node].status == BARE:
        forest.nodes[node].status = WAITING
        return node, True
    return node, False


@inline_kernel
def _choose_edge(forest: Forest, selection: Selection, node: int, role: int) -> int:
    """Each role chooses by its own edges alone, so that none ever sees another's move."""
    first, end = forest.spans[node, role], forest.spans[node, role + 1]
    if end - first == 1:
        return first
    if forest.nodes[node].chooser == SEVERAL and uniform(forest) < SIMULTANEOUS_DITHER:
        return _drawn_edge(forest, node, role)
    if selection.ucb:
        return _ucb_edge(forest, node, role, selection.exploration)
    return _puct_edge(forest, node, role, selection.exploration)


@helper_kernel
def _drawn_edge(forest: Forest, node: int, role: int) -> int:
    remaining = uniform(forest)
    for index in edges_of(forest, node, role):
        remaining -= forest.edges[index].prior
        if remaining < 0:
            return index
    return forest.spans[node, role]


@inline_kernel
def _puct_edge(forest: Forest, node: int, role: int, exploration: float) -> int:
    visits, tried = 1, 0.0
    for index in edges_of(forest, node, role):
        edge = forest.edges[index]
        visits += edge.visits + edge.pending
        tried += edge.prior if edge.visits else 0.0
    untried = forest.values[node, role] - UNTRIED_PENALTY * math.sqrt(tried)
    urge = exploration * math.sqrt(visits)
    best, best_score = NONE, -math.inf
    for index in edges_of(forest, node, role):
        edge = forest.edges[index]
        tries = edge.visits + edge.pending
        score = (edge.total / tries if tries else untried) + urge * edge.prior / (1 + tries)
        if edge.prior == 0:  # outside the search's width: only for when every move inside it is lost
            score = 0.1 * edge.total / max(1, tries) - 0.9
        if edge.proven:  # there is nothing left to explore, and a certain loss is worth no look at all
            score = edge.total / edge.visits if edge.total > 0 else -1.0
        if not edge.struck and (best == NONE or score > best_score):
            best, best_score = index, score
    return best


@inline_kernel
def _ucb_edge(forest: Forest, node: int, role: int, exploration: float) -> int:
    """Every move once, in random order, and then by the upper confidence bound."""
    urge = exploration * math.sqrt(math.log(forest.nodes[node].visits + 2))
    best, best_score = NONE, -math.inf
    for index in edges_of(forest, node, role):
        edge = forest.edges[index]
        tries = edge.visits + edge.pending
        if not tries:
            score = 1000.0 + uniform(forest)
        else:
            score = edge.total / tries + (0.0 if edge.proven else urge / math.sqrt(tries))
        if not edge.struck and score > best_score:
            best, best_score = index, score
    return best
