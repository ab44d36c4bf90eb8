"""Keeping the subtree under the move that was played."""

import numpy as np
from numpy.typing import NDArray

from engines.jit import helper_kernel, kernel
from selfplay.search.forest import EDGES_USED, NODES_USED, NONE, Forest, edges_of, find_child


@kernel
def descend_roots(forest: Forest, moves: NDArray[np.int32], continuing: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Move each root along its joint move, and pack what hangs below at the front of the arrays.

    Returns the old index of each node that is kept.
    """
    joint = np.empty(moves.shape[1], np.int32)
    for tree, root in enumerate(forest.roots):
        forest.roots[tree] = _played_child(forest, root, moves[tree], joint) if continuing[tree] else NONE
    # One spare entry at the end renumbers NONE as NONE.
    renumbered = np.full(forest.used[NODES_USED] + 1, NONE, np.int32)
    count = 0
    for index in range(forest.used[NODES_USED]):
        node = forest.nodes[index]
        if forest.roots[node.tree] == index or renumbered[node.parent] != NONE:
            renumbered[index] = count
            count += 1
    kept = np.flatnonzero(renumbered != NONE)
    _pack(forest, kept, renumbered)
    forest.roots[:] = renumbered[forest.roots]
    return kept


@helper_kernel
def _played_child(forest: Forest, root: int, moves: NDArray[np.int32], joint: NDArray[np.int32]) -> int:
    """The child that `moves` lead to, if it has edges to go on from."""
    for role in range(len(moves)):
        for edge in edges_of(forest, root, role):
            if forest.edges[edge].move == moves[role]:
                joint[role] = edge
    child = find_child(forest, root, joint)
    return child if child != NONE and forest.spans[child, -1] > forest.spans[child, 0] else NONE


@kernel
def _pack(forest: Forest, kept: NDArray[np.int64], renumbered: NDArray[np.int32]) -> None:
    edges = forest.edges[: forest.used[EDGES_USED]].copy()  # they do not stand in the order of their nodes
    shifts = np.zeros(len(kept) + 1, np.int32)  # how far each kept node's edges move
    used = 0
    for new, old in enumerate(kept):
        forest.nodes[new] = forest.nodes[old]
        node = forest.nodes[new]
        node.parent, node.sibling = renumbered[node.parent], renumbered[node.sibling]
        shifts[new] = used - forest.spans[old, 0]
        for edge in range(forest.spans[old, 0], forest.spans[old, -1]):
            forest.edges[used] = edges[edge]
            forest.edges[used].child = renumbered[edges[edge].child]
            used += 1
        for role in range(forest.spans.shape[1]):
            forest.spans[new, role] = forest.spans[old, role] + shifts[new]
        for role in range(forest.via.shape[1]):
            forest.via[new, role] = forest.via[old, role] + shifts[node.parent]
            forest.values[new, role] = forest.values[old, role]
    forest.used[NODES_USED], forest.used[EDGES_USED] = len(kept), used
