"""`perfect`: an exact solver for small games."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engines.budget import Budget
from engines.interface import PLY_CAP, Engine, States, default_goal
from engines.jit import inner_kernel
from selfplay.hidden.tree import UnsolvableError
from selfplay.lookup.graph import EDGES_AT_ONCE, Nodes, StateGraph
from selfplay.players.session import Session, Turn
from selfplay.search.picking import leads

MOST_STATES = {"compiled": 2_000_000, "chance": 3_000_000, "no_repeat": 100_000, "prolog": 10_000}
MOST_MOVES_A_STATE = 10  # on average, over that many states
MOST_BYTES = 400_000_000  # of states, which limits their number in a game with many facts
MOST_SWEPT_MOVES = 1_000_000_000


@dataclass(frozen=True)
class Solution:
    """How the game ends when every role plays perfectly."""

    goals: list[int] | list[float]  # expected ones, with chance or hidden information
    score: list[float] | None
    plies: int | None  # None for a draw, whose length no role cares about
    states: int


class PerfectPlayer(Session):
    """Each role plays for its own goal; then for its lead in the final score; then for a quick win or a slow loss.

    Only the states that can follow those it is asked about are solved, so it can also play a large game's ending.
    """

    def __init__(self, engine: Engine, rng: np.random.Generator, most_states: int | None = None) -> None:
        self._engine, self._rng = engine, rng
        kind = engine.kind
        if kind == "compiled":
            kind = "chance" if engine.chance else "no_repeat" if engine.initial(0).history is not None else kind
        self._forget()
        fitting = round(MOST_BYTES // self._graph.bytes_a_node, -3)
        self._most_states = min(most_states or MOST_STATES[kind], MOST_STATES[kind], fitting)

    def choose(self, turn: Turn, budget: Budget) -> NDArray[np.int32]:
        _, states, role = turn
        self._solved(states)
        expansion = self._engine.expand(states)
        offsets, owners, _, joint = expansion.moves_of(np.full(len(states), role), expansion.random_moves(self._rng))
        children = self._solved(self._engine.advance(states[owners], joint))
        ends = self._ends[children]
        goals = self._graph.nodes["goals"][ends, role]
        haste = np.sign(default_goal(len(self._engine.roles)) - goals) * self._plies[children]
        order = np.lexsort((self._rng.random(len(ends)), haste, self._leads[ends, role], goals, owners))
        return joint[order[offsets[1:] - 1], role]

    def solution(self) -> Solution:
        (start,) = self._solved(self._engine.initial(1))
        end, plies = self._graph.nodes[self._ends[start]], int(self._plies[start])
        score = end["score"].tolist() if self._engine.has_score and not end["moves"] else None
        return Solution(end["goals"].tolist(), score, plies or None, len(self._graph))

    def _forget(self) -> None:
        self._graph = StateGraph(self._engine, self._rng, histories=True, every_draw=True)
        # Of each node: where perfect play stops, or an unfinished node if it never does.
        self._ends = np.empty(0, np.int32)
        self._plies = np.empty(0, np.int32)

    def _solved(self, states: States) -> Nodes:
        known, nodes = len(self._graph), self._graph.add(states)
        if len(self._graph) > known:
            try:
                self._explore(known)
                self._solve(known)
            except BaseException:
                self._forget()
                raise
        return nodes

    def _explore(self, first: int) -> None:
        graph, most_moves = self._graph, MOST_MOVES_A_STATE * self._most_states
        edges = max(1, min(EDGES_AT_ONCE, self._engine.largest_batch * 16, self._most_states // 20))
        while first < len(graph):
            if len(graph) > self._most_states or graph.listed > most_moves:
                limit = f"{self._most_states:,} states" + f" with {most_moves:,} moves" * (graph.listed > most_moves)
                raise UnsolvableError(
                    f"This game is too large for `perfect`, which solves up to {limit}. Try a smaller size, or `uct`."
                )
            batch = np.arange(first, min(first + edges, len(graph)), dtype=np.int32)
            batch = batch[: graph.fitting(batch, edges)]
            if graph.nodes["simultaneous"][batch].any():
                raise UnsolvableError("`perfect` cannot play a game with simultaneous moves: no one move is best.")
            graph.expand(batch)
            first += len(batch)

    def _solve(self, first: int) -> None:
        """Every node starts as if play stopped there, and takes on its best child's ending until nothing changes."""
        graph, roles = self._graph, len(self._engine.roles)
        nodes = graph.nodes[: len(graph)]
        self._ends = np.append(self._ends, np.arange(first, len(graph), dtype=np.int32))
        self._plies = np.append(self._plies, np.zeros(len(graph) - first, np.int32))
        self._leads = np.stack([leads(nodes["score"], role) * (nodes["moves"] == 0) for role in range(roles)], axis=1)
        goals = np.ascontiguousarray(nodes["goals"])
        edges = np.stack([nodes["first"], nodes["moves"], nodes["mover"]], axis=1)
        for _ in range(min(PLY_CAP, MOST_SWEPT_MOVES // max(1, graph.edges))):
            if not _sweep(
                edges, graph.children, goals, self._leads, default_goal(roles), first, self._ends, self._plies
            ):
                return
        raise UnsolvableError("`perfect` cannot solve this game: it has cycles on which best play does not settle.")


@inner_kernel
def _sweep(
    edges: NDArray[Any],
    children: Nodes,
    goals: NDArray[np.int32],
    score_leads: NDArray[np.float32],
    drawn: int,
    first: int,
    ends: Nodes,
    plies: NDArray[np.int32],
) -> bool:
    """Latest nodes first, which settles a game without cycles in a few sweeps. Returns whether anything changed."""
    changed = False
    for node in range(len(ends) - 1, first - 1, -1):
        start, count, mover = edges[node, 0], edges[node, 1], edges[node, 2]
        best, best_rank = node, (-1.0, 0.0, 0.0)
        for child in children[start : start + count]:
            goal = goals[ends[child], mover]
            rank = (float(goal), float(score_leads[ends[child], mover]), float(np.sign(drawn - goal) * plies[child]))
            if rank > best_rank:
                best, best_rank = child, rank
        decisive = different = False
        for role in range(goals.shape[1]):
            decisive |= goals[ends[best], role] != drawn
            different |= goals[ends[best], role] != goals[ends[node], role]
            different |= score_leads[ends[best], role] != score_leads[ends[node], role]
        length = plies[best] + 1 if decisive and count else 0  # a draw's length would grow for ever in a cycle
        changed |= different or length != plies[node]
        ends[node], plies[node] = ends[best], length
    return changed
