"""Writing what the engine and the evaluator said into the waiting leaves."""

import numpy as np
from numpy.typing import NDArray

from engines.jit import helper_kernel, inner_kernel, kernel
from selfplay.search.backup import back_up, call_off, prove
from selfplay.search.forest import BARE, EDGES_USED, NONE, OPEN, SEVERAL, SOLVED, STRUCK, Forest, add_edge

# Forced moves cost no evaluation, but so long a run of them may never end.
LONGEST_FORCED_RUN = 64


@kernel
def settle_leaves(
    forest: Forest,
    leaves: NDArray[np.int32],
    offsets: NDArray[np.int64],
    moves: NDArray[np.int32],
    outcomes: NDArray[np.int32],
    repeats: NDArray[np.bool_],
    proofs: bool,
) -> NDArray[np.int64]:
    """Deal with the leaves that need no evaluation. Returns the rows of those that do."""
    roles = outcomes.shape[1]
    wanted = np.zeros(len(leaves), np.bool_)
    for row, leaf in enumerate(leaves):
        node = forest.nodes[leaf]
        bounds = offsets[row * roles : (row + 1) * roles + 1]
        over, choosers = False, 0
        for role in range(roles):
            over |= bounds[role + 1] == bounds[role]
            if bounds[role + 1] - bounds[role] > 1:
                node.chooser = SEVERAL if choosers else role
                choosers += 1
        if not choosers and node.parent != NONE:
            node.forced_run = (forest.nodes[node.parent].forced_run + 1) % LONGEST_FORCED_RUN
        if repeats[row]:
            node.status = STRUCK
            call_off(forest, leaf)
            prove(forest, leaf)
        elif over:
            node.status = SOLVED
            for role in range(roles):
                forest.values[leaf, role] = outcomes[row, role] / 100
            back_up(forest, leaf)
            if proofs:
                prove(forest, leaf)
        elif node.visits or node.forced_run or (not choosers and node.parent == NONE):
            _open(forest, leaf, bounds, moves)
            call_off(forest, leaf)
        else:
            wanted[row] = True
    return np.flatnonzero(wanted)


@inner_kernel
def evaluate_leaves(
    forest: Forest,
    leaves: NDArray[np.int32],
    offsets: NDArray[np.int64],
    moves: NDArray[np.int32],
    priors: NDArray[np.float32],
    values: NDArray[np.float32],
    leave_bare: bool,
) -> None:
    roles = values.shape[1]
    for row, leaf in enumerate(leaves):
        if leave_bare and forest.nodes[leaf].parent != NONE:
            forest.nodes[leaf].status = BARE
        else:
            bounds = offsets[row * roles : (row + 1) * roles + 1]
            _open(forest, leaf, bounds, moves)
            for item in range(bounds[0], bounds[-1]):
                forest.edges[forest.spans[leaf, 0] + item - bounds[0]].prior = priors[item]
        for role in range(roles):
            forest.values[leaf, role] = values[row, role]
        back_up(forest, leaf)


@kernel
def narrowed(priors: NDArray[np.float32], offsets: NDArray[np.int64], width: float) -> NDArray[np.float32]:
    """The priors of each role's best moves, scaled up, and 0 for the rest, which the search then leaves alone."""
    kept = np.zeros_like(priors)
    for segment in range(len(offsets) - 1):
        moves, count, share = range(offsets[segment], offsets[segment + 1]), 0, 0.0
        while count < len(moves) and (count if width >= 1 else share) < width:
            best = -1
            for move in moves:
                if not kept[move] and (best < 0 or priors[move] > priors[best]):
                    best = move
            kept[best] = priors[best]
            count, share = count + 1, share + priors[best]
        for move in moves:
            kept[move] /= share
    return kept


@helper_kernel
def _open(forest: Forest, node: int, bounds: NDArray[np.int64], moves: NDArray[np.int32]) -> None:
    """Give a node its edges, with even priors."""
    forest.nodes[node].status = OPEN
    for role in range(len(bounds) - 1):
        forest.spans[node, role] = forest.used[EDGES_USED]
        for item in range(bounds[role], bounds[role + 1]):
            add_edge(forest, moves[item], 1 / (bounds[role + 1] - bounds[role]))
    forest.spans[node, -1] = forest.used[EDGES_USED]
