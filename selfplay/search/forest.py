"""Many search trees in one set of flat arrays.

A node owns one range of edges for each role, and a child for each joint move that was tried. Nodes stand in the order
of their creation, so a parent always comes before its children. Values run from 0 to 1: the goal, as a share of 100.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.jit import helper_kernel, inline_kernel, kernel

NONE = -1

# A node's status.
WAITING = 0  # queued for the engine and the evaluator
BARE = 1  # evaluated, but with no edges yet: most leaves of a rollout search are never visited again
OPEN = 2
SOLVED = 3  # its values are exact
STRUCK = 4  # the move that leads here breaks `no_repeat`

SEVERAL = -1  # as a node's chooser: the roles move simultaneously

NODE = np.dtype(
    [
        ("tree", "i4"),
        ("parent", "i4"),
        ("sibling", "i4"),  # the next child that hangs from the same edge, by another joint move
        ("visits", "i4"),
        ("distance", "i4"),  # of a solved node: plies to the end
        ("chooser", "i2"),  # the one role with a choice; the first where none has
        ("forced_run", "i1"),  # how many nodes in a row, down to this one, offer no choice
        ("status", "i1"),
    ],
    align=True,
)

EDGE = np.dtype(
    [
        ("move", "i4"),
        ("child", "i4"),  # children hang from the chooser's edges, or the first role's where several choose
        ("visits", "i4"),
        ("pending", "i4"),  # simulations on their way through here, which count as losses until they return
        ("total", "f4"),  # the sum of the values for this edge's role
        ("prior", "f4"),
        ("noise", "f4"),  # at a Gumbel root: this move's draw
        ("turns", "i2"),  # at a Gumbel root: simulations given in this search
        ("proven", "?"),  # the child is solved
        ("struck", "?"),
    ],
    align=True,
)

NODES_USED, EDGES_USED = 0, 1


class Forest(NamedTuple):
    nodes: NDArray[Any]  # [nodes] of NODE
    edges: NDArray[Any]  # [edges] of EDGE
    spans: NDArray[np.int32]  # [nodes, roles + 1]: role r owns edges[spans[node, r]:spans[node, r + 1]]
    via: NDArray[np.int32]  # [nodes, roles]: the parent's edges that lead here
    values: NDArray[np.float32]  # [nodes, roles]: the mean of the simulations through the node
    roots: NDArray[np.int32]  # [trees]
    budgets: NDArray[np.int64]  # [trees]: simulations still to start
    used: NDArray[np.int64]  # [2]: nodes and edges
    random: NDArray[np.uint64]  # [1]: the state of the kernels' generator


def empty_forest(trees: int, roles: int, seed: int) -> Forest:
    return Forest(
        nodes=np.empty(0, NODE),
        edges=np.empty(0, EDGE),
        spans=np.empty((0, roles + 1), np.int32),
        via=np.empty((0, roles), np.int32),
        values=np.empty((0, roles), np.float32),
        roots=np.full(trees, NONE, np.int32),
        budgets=np.zeros(trees, np.int64),
        used=np.zeros(2, np.int64),
        random=np.array([seed], np.uint64),
    )


def with_room(forest: Forest, nodes: int = 0, edges: int = 0) -> Forest:
    """The same forest, in arrays with space for so many more nodes and edges."""
    if (needed := forest.used[NODES_USED] + nodes) > len(forest.nodes):
        by_node = ("nodes", "spans", "via", "values")
        forest = forest._replace(**{name: lengthened(getattr(forest, name), 2 * needed) for name in by_node})
    if (needed := forest.used[EDGES_USED] + edges) > len(forest.edges):
        forest = forest._replace(edges=lengthened(forest.edges, 2 * needed))
    return forest


def lengthened(array: NDArray[Any], length: int) -> NDArray[Any]:
    longer = np.empty((length, *array.shape[1:]), array.dtype)
    plain = np.uint8 if array.dtype.names else array.dtype  # numpy would copy records field by field
    longer[: len(array)].view(plain)[:] = array.view(plain)
    return longer


@inline_kernel
def uniform(forest: Forest) -> float:
    """From 0 up to 1: the top bits of a 64-bit linear congruential generator."""
    forest.random[0] = forest.random[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return (forest.random[0] >> np.uint64(11)) / 2.0**53


@helper_kernel
def add_node(forest: Forest, tree: int, parent: int) -> int:
    index = forest.used[NODES_USED]
    forest.used[NODES_USED] += 1
    node = forest.nodes[index]
    node.tree, node.parent, node.sibling, node.status = tree, parent, NONE, WAITING
    node.visits = node.distance = node.chooser = node.forced_run = 0
    forest.spans[index] = 0
    forest.values[index] = 0.5
    return index


@inline_kernel
def add_edge(forest: Forest, move: int, prior: float) -> None:
    edge = forest.edges[forest.used[EDGES_USED]]
    forest.used[EDGES_USED] += 1
    edge.move, edge.child, edge.prior = move, NONE, prior
    edge.visits = edge.pending = edge.turns = 0
    edge.total = edge.noise = 0.0
    edge.proven = edge.struck = False


@inline_kernel
def edges_of(forest: Forest, node: int, role: int) -> range:
    return range(forest.spans[node, role], forest.spans[node, role + 1])


@inline_kernel
def leading_edge(forest: Forest, node: int, joint: NDArray[np.int32]) -> int:
    """Which edge of a joint move its child hangs from."""
    return joint[max(0, forest.nodes[node].chooser)]


@inline_kernel
def find_child(forest: Forest, node: int, joint: NDArray[np.int32]) -> int:
    """The child reached by these edges, one for each role, or NONE."""
    child = forest.edges[leading_edge(forest, node, joint)].child
    while child != NONE:
        same = True
        for role in range(len(joint)):
            same &= forest.via[child, role] == joint[role]
        if same:
            break
        child = forest.nodes[child].sibling
    return child


@helper_kernel
def add_child(forest: Forest, node: int, joint: NDArray[np.int32]) -> int:
    child = add_node(forest, forest.nodes[node].tree, node)
    edge = forest.edges[leading_edge(forest, node, joint)]
    forest.nodes[child].sibling, edge.child = edge.child, child
    for role in range(len(joint)):
        forest.via[child, role] = joint[role]
    return child


@kernel
def plant_roots(forest: Forest) -> NDArray[np.int32]:
    """Give a root to each tree without one. Returns those trees."""
    trees = np.flatnonzero(forest.roots == NONE).astype(np.int32)
    for tree in trees:
        forest.roots[tree] = add_node(forest, int(tree), NONE)
    return trees
