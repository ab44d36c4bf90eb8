"""Walking down the trees to the leaves that are evaluated next."""

import math

import numpy as np
from numpy.typing import NDArray

from engines.interface import SEVERAL
from engines.jit import helper_kernel, inline_kernel, kernel
from selfplay.search.backup import back_up, cancel_simulation
from selfplay.search.expansion import open_node
from selfplay.search.forest import (
    NONE,
    OPEN,
    QUEUED,
    SOLVED,
    UNOPENED,
    WIDEST,
    Forest,
    add_child,
    chooses,
    edges_of,
    find_child,
    uniform,
    uses_priors,
)
from selfplay.search.gumbel import rank_round, take_best
from selfplay.search.scores import best_edge, update_scores
from selfplay.search.settings import RootRule

MOST_AT_ONCE = 10_000  # simulations that end in solved nodes queue nothing, and Python must still see the clock


@kernel
def gather_leaves(forest: Forest) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]:
    """Start simulations until each tree has its share of leaves queued: those leaves, their parents and moves."""
    joint = np.empty(forest.via.shape[1], np.int32)
    share = forest.settings[0].leaves
    leaves = np.empty(len(forest.roots) * share, np.int32)
    ranks = np.empty(forest.used[WIDEST], np.float32)
    count = 0
    for tree in range(len(forest.roots)):
        count += _gather_in_tree(forest, tree, joint, ranks, leaves[count : count + share])
    parents = np.empty(count, np.int32)
    moves = np.empty((count, len(joint)), np.int32)
    for row in range(count):
        parents[row] = forest.nodes[leaves[row]].parent
        for role in range(len(joint)):
            moves[row, role] = forest.edges[forest.via[leaves[row], role]].move
    return leaves[:count], parents, moves


@helper_kernel
def _gather_in_tree(
    forest: Forest, tree: int, joint: NDArray[np.int32], ranks: NDArray[np.float32], leaves: NDArray[np.int32]
) -> int:
    root, settings = forest.roots[tree], forest.settings[0]
    halving = settings.root == RootRule.GUMBEL and forest.nodes[root].chooser not in (SEVERAL, settings.chance_role)
    count = collisions = repeats = due = 0
    least_left = max(0, forest.simulations_left[tree] - MOST_AT_ONCE)
    while forest.simulations_left[tree] > least_left and count < len(leaves) and collisions < settings.most_collisions:
        if halving and not due:
            due = rank_round(forest, root, ranks)
        if forest.nodes[root].status == SOLVED or (halving and not due):
            break
        first_edge = NONE
        if halving:
            first_edge, due = take_best(forest, root, ranks), due - 1
            forest.edges[first_edge].considered_visits += 1
        node, new = _descend(forest, root, first_edge, joint)
        forest.simulations_left[tree] -= 1
        # A net would only repeat itself about a leaf that is already queued, but another playout tells more. It does
        # not deepen the tree, though, so at most half of a batch are such repeats.
        if new or (not uses_priors(forest) and forest.nodes[node].status == QUEUED and 2 * repeats < count):
            leaves[count] = node
            count, repeats = count + 1, repeats + (not new)
        elif forest.nodes[node].status == SOLVED:
            back_up(forest, node, forest.values[node])
        else:
            cancel_simulation(forest, node)
            collisions += 1
    return count


@inline_kernel
def _descend(forest: Forest, node: int, first_edge: int, joint: NDArray[np.int32]) -> tuple[int, bool]:
    """The node where a simulation stops, and whether it is new. `first_edge`, unless NONE, is the chooser's."""
    while forest.nodes[node].status == OPEN or forest.nodes[node].status == UNOPENED:
        if forest.nodes[node].status == UNOPENED:
            open_node(forest, node)
        for role in range(len(joint)):
            if role == forest.settings[0].chance_role:
                continue
            if not chooses(forest, node, role):
                joint[role] = forest.spans[node, role]
                forest.edges[joint[role]].virtual_visits += 1
                continue
            joint[role] = _choose_edge(forest, node, role) if first_edge == NONE else first_edge
            forest.edges[joint[role]].virtual_visits += 1
            update_scores(forest, joint[role])
        if forest.settings[0].chance_role >= 0:
            _draw_chance(forest, node, joint)
        forest.nodes[node].virtual_visits += 1
        child, first_edge = find_child(forest, node, joint), NONE
        if child == NONE:
            return add_child(forest, node, joint), True
        node = child
    return node, False


@inline_kernel
def _choose_edge(forest: Forest, node: int, role: int) -> int:
    """Each role chooses by its own edges alone, so that none ever sees another's move."""
    if forest.nodes[node].chooser == SEVERAL and uniform(forest) < forest.settings[0].simultaneous_sampling:
        return _drawn_edge(forest, node, role)
    return best_edge(forest, node, role)


@helper_kernel
def _draw_chance(forest: Forest, node: int, joint: NDArray[np.int32]) -> None:
    """Each of the chooser's moves meets chance's moves in one cycle, so that luck cancels out when they are compared.

    The cycle starts anywhere, and strides by about the golden ratio, which spreads a few draws over the whole range.
    """
    role, record = forest.settings[0].chance_role, forest.nodes[node]
    first, count = forest.spans[node, role], forest.spans[node, role + 1] - forest.spans[node, role]
    if record.chooser == SEVERAL:  # their moves could fall into step with a cycle
        place = int(uniform(forest) * count)
    else:
        turn = record.visits + record.virtual_visits
        if record.chooser != role:
            turn = forest.edges[joint[record.chooser]].visits + forest.edges[joint[record.chooser]].virtual_visits
        stride = int(0.618 * count) + 1
        while math.gcd(stride, count) > 1:
            stride += 1
        place = (record.first_draw + turn * stride) % count
    joint[role] = first + place
    forest.edges[joint[role]].virtual_visits += 1


@helper_kernel
def _drawn_edge(forest: Forest, node: int, role: int) -> int:
    remaining = uniform(forest)
    for index in edges_of(forest, node, role):
        remaining -= forest.edges[index].prior
        if remaining < 0:
            return index
    return forest.spans[node, role]
