"""Keeping the subtree under the move that was played."""

import numpy as np
from numpy.typing import NDArray

from engines.jit import helper_kernel, inline_kernel, kernel
from selfplay.search.forest import (
    EDGES_USED,
    MOVES_USED,
    NODES_USED,
    NONE,
    UNOPENED,
    WIDEST,
    Forest,
    copy_items,
    edges_of,
    find_child,
    uses_priors,
)


@kernel
def played_children(forest: Forest, moves: NDArray[np.int32], continuing: NDArray[np.bool_]) -> NDArray[np.int32]:
    """[trees]: the node under each root's joint move, or NONE."""
    joint, children = np.empty(moves.shape[1], np.int32), np.full(len(forest.roots), NONE, np.int32)
    for tree in np.flatnonzero(continuing):
        children[tree] = _played_child(forest, forest.roots[tree], moves[tree], joint)
    return children


@kernel
def copy_subtrees(old: Forest, new: Forest, roots: NDArray[np.int32]) -> NDArray[np.int32]:
    """Copy what hangs below these nodes into a cleared forest. Returns the old index of each new node."""
    # One spare entry at the end renumbers NONE as NONE.
    renumbered = np.full(old.used[NODES_USED] + 1, NONE, np.int32)
    kept, count = np.empty(old.used[NODES_USED], np.int32), 0
    for index in range(old.used[NODES_USED]):
        node = old.nodes[index]
        if roots[node.tree] == index or renumbered[node.parent] != NONE:
            renumbered[index], kept[count] = count, index
            count += 1
    _copy_nodes(old, new, kept[:count], renumbered)
    for tree, root in enumerate(roots):
        new.roots[tree] = renumbered[root]
    return kept[:count]


@helper_kernel
def _played_child(forest: Forest, root: int, moves: NDArray[np.int32], joint: NDArray[np.int32]) -> int:
    """The child that `moves` lead to, if it has moves to go on with."""
    for role in range(len(moves)):
        for edge in edges_of(forest, root, role):
            if forest.edges[edge].move == moves[role]:
                joint[role] = edge
    child = find_child(forest, root, joint)
    return child if child != NONE and forest.spans[child, -1] > forest.spans[child, 0] else NONE


@helper_kernel
def _copy_nodes(old: Forest, new: Forest, kept: NDArray[np.int32], renumbered: NDArray[np.int32]) -> None:
    for index, source in enumerate(kept):
        new.nodes[index] = old.nodes[source]
        node = new.nodes[index]
        # The edges that lead here have moved with the parent.
        parent = renumbered[node.parent]
        shift = new.spans[parent, 0] - old.spans[node.parent, 0] if parent != NONE else 0
        node.parent, node.sibling = parent, renumbered[node.sibling]
        for role in range(new.via.shape[1]):
            new.via[index, role] = old.via[source, role] + shift
            new.values[index, role] = old.values[source, role]
            new.visited_prior[index, role] = old.visited_prior[source, role]
        first, end = old.spans[source, 0], old.spans[source, -1]
        start = _copy_moves(old, new, first, end) if node.status == UNOPENED else _copy_edges(old, new, first, end)
        for role in range(new.spans.shape[1]):
            new.spans[index, role] = old.spans[source, role] - first + start
    for index in range(new.used[EDGES_USED]):
        new.edges[index].child = renumbered[new.edges[index].child]
    new.used[NODES_USED], new.used[WIDEST] = len(kept), old.used[WIDEST]


@inline_kernel
def _copy_moves(old: Forest, new: Forest, first: int, end: int) -> int:
    start = new.used[MOVES_USED]
    copy_items(old.moves[first:end], new.moves[start:])
    if uses_priors(old):
        copy_items(old.priors[first:end], new.priors[start:])
    new.used[MOVES_USED] += end - first
    return start


@inline_kernel
def _copy_edges(old: Forest, new: Forest, first: int, end: int) -> int:
    start = new.used[EDGES_USED]
    copy_items(old.edges[first:end], new.edges[start:])
    copy_items(old.q_terms[first:end], new.q_terms[start:])
    copy_items(old.u_terms[first:end], new.u_terms[start:])
    new.used[EDGES_USED] += end - first
    return start
