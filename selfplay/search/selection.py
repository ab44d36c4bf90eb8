"""Walking down the trees to the leaves that are evaluated next."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.interface import SEVERAL
from engines.jit import helper_kernel, inline_kernel, kernel
from selfplay.search.backup import back_up, call_off
from selfplay.search.forest import (
    BARE,
    NONE,
    OPEN,
    SOLVED,
    WAITING,
    WIDEST,
    Forest,
    add_child,
    chooses,
    edges_of,
    find_child,
    uniform,
)
from selfplay.search.growth import open_node
from selfplay.search.gumbel import rank_round, take_best
from selfplay.search.rating import best_edge, rate

# Roles that choose at once by a fixed rule fall into step, and each learns only of one reply. Chance breaks that.
SIMULTANEOUS_DITHER = 0.2
MOST_COLLISIONS = 4
MOST_AT_ONCE = 10_000  # simulations that end in solved nodes queue nothing, and Python must still see the clock


class Selection(NamedTuple):
    """The settings, as the kernels take them."""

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
    ranks = np.empty(forest.used[WIDEST], np.float32)
    count = 0
    for tree in range(len(forest.roots)):
        count += _gather_in_tree(forest, selection, tree, joint, ranks, leaves[count : count + selection.leaves])
    parents = np.empty(count, np.int32)
    moves = np.empty((count, len(joint)), np.int32)
    for row in range(count):
        parents[row] = forest.nodes[leaves[row]].parent
        for role in range(len(joint)):
            moves[row, role] = forest.edges[forest.via[leaves[row], role]].move
    return leaves[:count], parents, moves


@helper_kernel
def _gather_in_tree(
    forest: Forest,
    selection: Selection,
    tree: int,
    joint: NDArray[np.int32],
    ranks: NDArray[np.float32],
    leaves: NDArray[np.int32],
) -> int:
    root = forest.roots[tree]
    chooser = forest.nodes[root].chooser
    halving = selection.gumbel and chooser != SEVERAL
    count = collisions = repeats = due = 0
    least_budget = max(0, forest.budgets[tree] - MOST_AT_ONCE)
    while forest.budgets[tree] > least_budget and count < len(leaves) and collisions < MOST_COLLISIONS:
        if halving and not due:
            due = rank_round(forest, root, selection.considered, selection.simulations, ranks)
        if forest.nodes[root].status == SOLVED or (halving and not due):
            break
        first_edge = NONE
        if halving:
            first_edge, due = take_best(forest, root, ranks), due - 1
            forest.edges[first_edge].turns += 1
        node, new = _descend(forest, root, first_edge, selection.exploration, joint)
        forest.budgets[tree] -= 1
        # A net would only repeat itself about a leaf that is already waiting, but another playout tells more. It does
        # not deepen the tree, though, so at most half of a batch are such repeats.
        if new or (forest.ucb and forest.nodes[node].status == WAITING and 2 * repeats < count):
            leaves[count] = node
            count, repeats = count + 1, repeats + (not new)
        elif forest.nodes[node].status == SOLVED:
            back_up(forest, node, forest.values[node])
        else:
            call_off(forest, node)
            collisions += 1
    return count


@inline_kernel
def _descend(
    forest: Forest, node: int, first_edge: int, exploration: float, joint: NDArray[np.int32]
) -> tuple[int, bool]:
    """The node where a simulation stops, and whether it is new. `first_edge`, unless NONE, is the chooser's."""
    while forest.nodes[node].status == OPEN or forest.nodes[node].status == BARE:
        if forest.nodes[node].status == BARE:
            open_node(forest, node)
        for role in range(len(joint)):
            if not chooses(forest, node, role):
                joint[role] = forest.spans[node, role]
                forest.edges[joint[role]].pending += 1
                continue
            joint[role] = _choose_edge(forest, node, role, exploration) if first_edge == NONE else first_edge
            forest.edges[joint[role]].pending += 1
            rate(forest, joint[role])
        forest.nodes[node].pending += 1
        child, first_edge = find_child(forest, node, joint), NONE
        if child == NONE:
            return add_child(forest, node, joint), True
        node = child
    return node, False


@inline_kernel
def _choose_edge(forest: Forest, node: int, role: int, exploration: float) -> int:
    """Each role chooses by its own edges alone, so that none ever sees another's move."""
    if forest.nodes[node].chooser == SEVERAL and uniform(forest) < SIMULTANEOUS_DITHER:
        return _drawn_edge(forest, node, role)
    return best_edge(forest, node, role, exploration)


@helper_kernel
def _drawn_edge(forest: Forest, node: int, role: int) -> int:
    remaining = uniform(forest)
    for index in edges_of(forest, node, role):
        remaining -= forest.edges[index].prior
        if remaining < 0:
            return index
    return forest.spans[node, role]
