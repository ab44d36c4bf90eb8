"""Many search trees in one set of flat arrays.

A node owns one range of edges for each role, and a child for each joint move that was tried. Nodes stand in the order
of their creation, so a parent always comes before its children. Values run from 0 to 1: the goal, as a share of 100.

Most leaves are never visited again, so a leaf is left unopened: it only lists its moves and their priors, at a fifth
of the size of edges. The next simulation to reach it opens it.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.jit import inline_kernel, kernel
from selfplay.search.settings import InteriorRule, SearchSettings

NONE = -1
MOST_ENTRIES = 2**31 - 1  # the arrays point into each other with 32 bits

# A node's status.
QUEUED = 0  # for the engine and the evaluator
UNOPENED = 1  # its moves are listed, but it has no edges yet
OPEN = 2
SOLVED = 3  # its values are exact
ILLEGAL = 4  # the move that leads here breaks `no_repeat`


NODE = np.dtype(
    [
        ("tree", "i4"),
        ("parent", "i4"),
        ("sibling", "i4"),  # the next child that hangs from the same edge, by another joint move
        ("visits", "i4"),
        ("virtual_visits", "i4"),  # simulations that have gone on to a child, and not yet returned
        ("distance", "i4"),  # of a solved node: plies to the end
        ("first_draw", "i4"),  # where chance has several moves: the one that each joint move meets first
        ("chooser", "i2"),  # as in `Expansion`; but where no player has a choice, chance or else the first role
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
        ("virtual_visits", "i4"),  # simulations that have taken this edge, and not yet returned
        ("total", "f4"),  # the sum of the values for this edge's role
        ("prior", "f4"),
        ("gumbel_logit", "f4"),  # at a Gumbel root: this move's logit, plus Gumbel noise
        ("considered_visits", "i2"),  # at a Gumbel root: the visits that it was given in this search
        ("proven", "?"),  # the child is solved
        ("illegal", "?"),  # the move breaks `no_repeat`
    ],
    align=True,
)

NODES_USED, EDGES_USED, MOVES_USED, WIDEST = range(4)


class Forest(NamedTuple):
    nodes: NDArray[Any]  # [nodes] of NODE
    spans: NDArray[np.int32]  # [nodes, roles + 1]: where each role's edges begin; of an unopened node, its listed moves
    via: NDArray[np.int32]  # [nodes, roles]: the parent's edges that lead here
    values: NDArray[np.float32]  # [nodes, roles]: the mean of the simulations through the node
    visited_prior: NDArray[np.float32]  # [nodes, roles]: the sum of the priors of the edges that were visited
    edges: NDArray[Any]  # [edges] of EDGE
    q_terms: NDArray[np.float32]  # [edges]: see `scores`
    u_terms: NDArray[np.float32]  # [edges]
    moves: NDArray[np.int32]  # [moves]: listed for unopened nodes
    priors: NDArray[np.float32]  # [moves]: unused under UCB1
    roots: NDArray[np.int32]  # [trees]
    simulations_left: NDArray[np.int64]  # [trees]: simulations still to start
    used: NDArray[np.int64]  # [4]: nodes, edges, listed moves, and the most moves of any node
    random: NDArray[np.uint64]  # [1]: the state of the kernels' generator
    settings: NDArray[Any]  # [1]: SearchSettings and the role that is chance, as a record


def empty_forest(roles: int, chance_role: int, settings: SearchSettings) -> Forest:
    return Forest(
        nodes=np.empty(0, NODE),
        spans=np.empty((0, roles + 1), np.int32),
        via=np.empty((0, roles), np.int32),
        values=np.empty((0, roles), np.float32),
        visited_prior=np.empty((0, roles), np.float32),
        edges=np.empty(0, EDGE),
        q_terms=np.empty(0, np.float32),
        u_terms=np.empty(0, np.float32),
        moves=np.empty(0, np.int32),
        priors=np.empty(0, np.float32),
        roots=np.empty(0, np.int32),
        simulations_left=np.empty(0, np.int64),
        used=np.zeros(4, np.int64),
        random=np.zeros(1, np.uint64),
        settings=settings.as_record(chance_role),
    )


def cleared(forest: Forest, trees: int, seed: int) -> Forest:
    """So many trees without a root, in the old forest's arrays: fresh memory is slow to touch."""
    return forest._replace(
        roots=np.full(trees, NONE, np.int32),
        simulations_left=np.zeros(trees, np.int64),
        used=np.zeros(4, np.int64),
        random=np.array([seed], np.uint64),
    )


def with_room(forest: Forest, nodes: int = 0, edges: int = 0, moves: int = 0) -> Forest:
    """The same forest, in arrays with space for so many more nodes, edges and listed moves."""
    used = forest.used.tolist()
    if (needed := used[NODES_USED] + nodes) > len(forest.nodes):
        forest = _grown(forest, ["nodes", "spans", "via", "values", "visited_prior"], used[NODES_USED], needed)
    if (needed := used[EDGES_USED] + edges) > len(forest.edges):
        forest = _grown(forest, ["edges", "q_terms", "u_terms"], used[EDGES_USED], needed)
    if (needed := used[MOVES_USED] + moves) > len(forest.moves):
        with_priors = forest.settings["interior"][0] == InteriorRule.PUCT
        forest = _grown(forest, ["moves", "priors"] if with_priors else ["moves"], used[MOVES_USED], needed)
    return forest


def bytes_for(forest: Forest, nodes: int, edges: int, moves: int) -> int:
    node_bytes = NODE.itemsize + 4 * (4 * forest.via.shape[1] + 1)
    return nodes * node_bytes + edges * (EDGE.itemsize + 8) + moves * (8 if len(forest.priors) else 4)


def _grown(forest: Forest, arrays: list[str], used: int, needed: int) -> Forest:
    if needed > MOST_ENTRIES:
        raise MemoryError
    length = min(2 * needed, MOST_ENTRIES)
    longer: dict[str, Any] = {name: lengthened(getattr(forest, name)[:used], length) for name in arrays}
    return forest._replace(**longer)


def lengthened(array: NDArray[Any], length: int) -> NDArray[Any]:
    longer = np.empty((length, *array.shape[1:]), array.dtype)
    plain = np.uint8 if array.dtype.names else array.dtype  # numpy would copy records field by field
    longer[: len(array)].view(plain)[:] = array.view(plain)
    return longer


@inline_kernel
def uses_priors(forest: Forest) -> bool:
    return forest.settings[0].interior == InteriorRule.PUCT


@inline_kernel
def copy_items(source: NDArray[Any], target: NDArray[Any]) -> None:
    """To the front of `target`. Assigning to a slice would check for an overlap, and may allocate."""
    for item in range(len(source)):
        target[item] = source[item]


@inline_kernel
def uniform(forest: Forest) -> float:
    """From 0 up to 1: the top bits of a 64-bit linear congruential generator."""
    forest.random[0] = forest.random[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return (forest.random[0] >> np.uint64(11)) / 2.0**53


@inline_kernel
def add_node(forest: Forest, tree: int, parent: int) -> int:
    index = forest.used[NODES_USED]
    forest.used[NODES_USED] += 1
    node = forest.nodes[index]
    node.tree, node.parent, node.sibling, node.status = tree, parent, NONE, QUEUED
    node.visits = node.virtual_visits = node.distance = node.chooser = node.forced_run = 0
    for role in range(forest.values.shape[1]):
        forest.spans[index, role] = forest.spans[index, role + 1] = 0
        forest.values[index, role], forest.visited_prior[index, role] = 0.5, 0.0
    return index


@inline_kernel
def edges_of(forest: Forest, node: int, role: int) -> range:
    """Knowing that none is negative, LLVM drops numba's test of each index."""
    return range(max(0, forest.spans[node, role]), forest.spans[node, role + 1])


@inline_kernel
def chooses(forest: Forest, node: int, role: int) -> bool:
    return forest.spans[node, role + 1] - forest.spans[node, role] > 1


@inline_kernel
def draws(forest: Forest, node: int) -> bool:
    """Whether chance has several moves here."""
    role = forest.settings[0].chance_role
    return role >= 0 and chooses(forest, node, role)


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


@inline_kernel
def add_child(forest: Forest, node: int, joint: NDArray[np.int32]) -> int:
    child = add_node(forest, forest.nodes[node].tree, node)
    edge = forest.edges[leading_edge(forest, node, joint)]
    forest.nodes[child].sibling, edge.child = edge.child, child
    for role in range(len(joint)):
        forest.via[child, role] = joint[role]
    return child


@kernel
def add_roots(forest: Forest) -> NDArray[np.int32]:
    """Give a root to each tree without one. Returns those trees."""
    trees = np.flatnonzero(forest.roots == NONE).astype(np.int32)
    for tree in trees:
        forest.roots[tree] = add_node(forest, int(tree), NONE)
    return trees
