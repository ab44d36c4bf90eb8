"""Writing what the engine and the evaluator said into the queued leaves."""

import numpy as np
from numpy.typing import NDArray

from engines.interface import NOBODY
from engines.jit import helper_kernel, inline_kernel, inner_kernel, kernel
from selfplay.search.backup import back_up, cancel_simulation, prove
from selfplay.search.forest import (
    EDGES_USED,
    ILLEGAL,
    MOVES_USED,
    NONE,
    OPEN,
    QUEUED,
    SOLVED,
    UNOPENED,
    WIDEST,
    Forest,
    copy_items,
    draws,
    uniform,
    uses_priors,
)
from selfplay.search.scores import update_scores

# Forced moves and those of chance cost no evaluation, but so long a run of them may never end.
LONGEST_FORCED_RUN = 64


@kernel
def expand_leaves(
    forest: Forest,
    leaves: NDArray[np.int32],
    offsets: NDArray[np.int64],
    moves: NDArray[np.int32],
    choosers: NDArray[np.int64],
    outcomes: NDArray[np.int32],
    repeats: NDArray[np.bool_],
) -> NDArray[np.int64]:
    """Note each leaf's chooser, and finish those that need no evaluation. Returns the rows of those that do."""
    roles = outcomes.shape[1]
    wanted = np.zeros(len(leaves), np.bool_)
    for row, leaf in enumerate(leaves):
        node = forest.nodes[leaf]
        bounds = offsets[row * roles : (row + 1) * roles + 1]
        over, forced = False, choosers[row] == NOBODY
        for role in range(roles):
            over |= bounds[role + 1] == bounds[role]
        node.chooser = max(0, forest.settings[0].chance_role) if forced else choosers[row]
        if forced and node.parent != NONE:
            node.forced_run = (forest.nodes[node.parent].forced_run + 1) % LONGEST_FORCED_RUN
        if repeats[row]:
            node.status = ILLEGAL
            cancel_simulation(forest, leaf)
            prove(forest, leaf)
        elif over:
            node.status = SOLVED
            for role in range(roles):
                forest.values[leaf, role] = outcomes[row, role] / 100
            back_up(forest, leaf, forest.values[leaf])
            if forest.settings[0].proofs:
                prove(forest, leaf)
        # A root needs evaluating only for its priors, which UCB1 does without.
        elif node.forced_run or (node.parent == NONE and (forced or not uses_priors(forest))):
            _list_moves(forest, leaf, bounds, moves)
            if uses_priors(forest):
                forest.priors[forest.spans[leaf, 0] : forest.spans[leaf, roles]] = 1
            cancel_simulation(forest, leaf)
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
) -> None:
    roles = values.shape[1]
    for row, leaf in enumerate(leaves):
        bounds = offsets[row * roles : (row + 1) * roles + 1]
        _list_moves(forest, leaf, bounds, moves)
        if uses_priors(forest):
            copy_items(priors[bounds[0] : bounds[roles]], forest.priors[forest.spans[leaf, 0] :])
        back_up(forest, leaf, values[row])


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


@inline_kernel
def _list_moves(forest: Forest, leaf: int, bounds: NDArray[np.int64], moves: NDArray[np.int32]) -> None:
    if forest.nodes[leaf].status != QUEUED:  # it stood in the batch more than once
        return
    forest.nodes[leaf].status = UNOPENED
    first, count = forest.used[MOVES_USED], bounds[-1] - bounds[0]
    for role in range(len(bounds)):
        forest.spans[leaf, role] = first + bounds[role] - bounds[0]
    copy_items(moves[bounds[0] : bounds[-1]], forest.moves[first:])
    forest.used[MOVES_USED] += count
    forest.used[WIDEST] = max(forest.used[WIDEST], count)


@helper_kernel
def open_node(forest: Forest, node: int) -> None:
    """Turn an unopened node's listed moves into edges."""
    spans = forest.spans[node]
    shift = forest.used[EDGES_USED] - spans[0]
    for role in range(len(spans) - 1):
        even = np.float32(1 / (spans[role + 1] - spans[role]))
        for item in range(spans[role], spans[role + 1]):
            edge = forest.edges[item + shift]
            edge.move, edge.child = forest.moves[item], NONE
            edge.prior = forest.priors[item] if uses_priors(forest) else even
            edge.visits = edge.virtual_visits = edge.considered_visits = 0
            edge.total = edge.gumbel_logit = 0.0
            edge.proven = edge.illegal = False
            update_scores(forest, item + shift)
    for role in range(len(spans)):
        spans[role] += shift
    forest.nodes[node].status, forest.used[EDGES_USED] = OPEN, spans[-1]
    if draws(forest, node):
        forest.nodes[node].first_draw = int(uniform(forest) * 2**30)
