"""The roots' edges before a search, and what they say after it."""

import math

import numpy as np
from numpy.typing import NDArray

from engines.jit import helper_kernel, inline_kernel, inner_kernel, kernel
from selfplay.search.backup import best_proven_edge
from selfplay.search.expansion import open_node
from selfplay.search.forest import NONE, SOLVED, UNOPENED, WIDEST, Forest, draws, edges_of
from selfplay.search.gumbel import improvement, rank_edges, take_best, value_transform
from selfplay.search.scores import update_scores
from selfplay.search.settings import RootRule


@kernel
def align_roots(forest: Forest, offsets: NDArray[np.int64], moves: NDArray[np.int32]) -> NDArray[np.int32]:
    """The root edge of each legal move. A reused root may have more, which `no_repeat` forbids: they become illegal."""
    roles = forest.via.shape[1]
    for root in forest.roots:
        if forest.nodes[root].status == UNOPENED:
            open_node(forest, root)
    aligned = np.empty(len(moves), np.int32)
    for segment in range(len(offsets) - 1):
        item = offsets[segment]
        for index in edges_of(forest, forest.roots[segment // roles], segment % roles):
            forest.edges[index].illegal = item == offsets[segment + 1] or forest.edges[index].move != moves[item]
            if not forest.edges[index].illegal:
                aligned[item] = index
                item += 1
    return aligned


@inner_kernel
def update_root_scores(forest: Forest) -> None:
    """Take account of illegal moves, and of the noise in the priors."""
    for root in forest.roots:
        for role in range(forest.via.shape[1]):
            visited_prior = 0.0
            for index in edges_of(forest, root, role):
                visited_prior += forest.edges[index].prior if forest.edges[index].visits else 0.0
                update_scores(forest, index)
            forest.visited_prior[root, role] = visited_prior


@kernel
def read_roots(
    forest: Forest, offsets: NDArray[np.int64], aligned: NDArray[np.int32], logits: NDArray[np.float32]
) -> tuple[NDArray[np.float32], NDArray[np.int32], NDArray[np.float32]]:
    """The improved policy [moves], the best moves [trees, roles] and the values [trees, roles]."""
    roles, rule = forest.via.shape[1], forest.settings[0].root
    policy = np.zeros(len(aligned), np.float32)
    best = np.empty((len(forest.roots), roles), np.int32)
    values = forest.values[forest.roots]
    ranks = np.empty(forest.used[WIDEST], np.float32)
    for tree, root in enumerate(forest.roots):
        for role in range(roles):
            own = slice(offsets[tree * roles + role], offsets[tree * roles + role + 1])
            edges, shares = aligned[own], policy[own]
            alone = role == forest.nodes[root].chooser and role != forest.settings[0].chance_role and len(edges) > 1
            if alone and forest.nodes[root].status == SOLVED:
                edge = _by_proof(forest, root, edges, shares)
            elif alone and rule == RootRule.GUMBEL:
                edge = _by_improved_logits(forest, root, edges, shares, logits[own], ranks)
            else:
                edge = _by_visits(forest, edges, shares)
                if alone and rule == RootRule.LOWER_BOUND:
                    edge = _by_lower_bound(forest, edges, edge)
            if role == forest.settings[0].chance_role:
                shares[:] = 1
            shares /= shares.sum()
            best[tree, role] = forest.edges[edge].move
            if alone and forest.nodes[root].status != SOLVED:
                _follow_policy(forest, root, edges, shares, values[tree])
    return policy, best, values


@helper_kernel
def _by_proof(forest: Forest, root: int, edges: NDArray[np.int32], shares: NDArray[np.float32]) -> int:
    """All the weight goes to the moves that reach the proven value as soon, or as late, as the best."""
    role, best = forest.nodes[root].chooser, best_proven_edge(forest, root)
    model = forest.edges[best].child
    for item, index in enumerate(edges):
        child = forest.edges[index].child
        shares[item] = (
            forest.edges[index].proven
            and forest.values[child, role] == forest.values[model, role]
            and forest.nodes[child].distance == forest.nodes[model].distance
        )
    return best


@helper_kernel
def _by_improved_logits(
    forest: Forest,
    root: int,
    edges: NDArray[np.int32],
    shares: NDArray[np.float32],
    logits: NDArray[np.float32],
    ranks: NDArray[np.float32],
) -> int:
    unvisited, weight = value_transform(forest, root)
    top, most_visits, favourite = -math.inf, 0, edges[0]
    for item, index in enumerate(edges):
        shares[item] = logits[item] + improvement(forest, index, unvisited, weight) - 100 * _is_lost(forest, index)
        most_visits = max(most_visits, forest.edges[index].considered_visits)
        if shares[item] > top:
            top, favourite = shares[item], index
    for item in range(len(edges)):
        shares[item] = math.exp(np.float32(shares[item] - top))
    rank_edges(forest, root, most_visits, ranks)
    winner = take_best(forest, root, ranks)
    return favourite if _is_lost(forest, winner) else winner


@helper_kernel
def _by_visits(forest: Forest, edges: NDArray[np.int32], shares: NDArray[np.float32]) -> int:
    """Less than a visit's worth of value and prior breaks ties, and leaves the prior where nothing was visited."""
    best, best_rank = NONE, -math.inf
    for item, index in enumerate(edges):
        edge = forest.edges[index]
        if not _is_lost(forest, index):
            shares[item] = edge.visits + 1e-3 * edge.prior + 1e-12
        rank = shares[item] + (0.5 * edge.total / edge.visits if edge.visits else 0.0)
        if best == NONE or rank > best_rank:
            best, best_rank = index, rank
    if best_rank == 0:  # the only move, and a lost one
        shares[:] = 1
    return best


@helper_kernel
def _by_lower_bound(forest: Forest, edges: NDArray[np.int32], best: int) -> int:
    """The move with the best lower confidence bound. Visits lag a batch behind what the playouts have shown."""
    best_bound, width = -math.inf, forest.settings[0].lower_bound_width
    for index in edges:
        edge = forest.edges[index]
        if edge.visits and not _is_lost(forest, index):
            bound = edge.total / edge.visits - (0.0 if edge.proven else width / math.sqrt(edge.visits))
            if bound > best_bound:
                best, best_bound = index, bound
    return best


@inline_kernel
def _is_lost(forest: Forest, index: int) -> bool:
    return forest.edges[index].proven and forest.edges[index].total == 0


@helper_kernel
def _follow_policy(
    forest: Forest, root: int, edges: NDArray[np.int32], shares: NDArray[np.float32], values: NDArray[np.float32]
) -> None:
    """The root's own mean includes the poor moves that were explored; this weighs each by the improved policy."""
    weight = 0.0
    for item, index in enumerate(edges):
        edge = forest.edges[index]
        child = edge.child if edge.visits and shares[item] > 0 else NONE
        while child != NONE:  # there is one for each move of chance
            share = shares[item] * (forest.nodes[child].visits / edge.visits if draws(forest, root) else 1.0)
            weight += share
            for role in range(len(values) if share else 0):
                values[role] += (forest.values[child, role] - values[role]) * share / weight
            child = forest.nodes[child].sibling
