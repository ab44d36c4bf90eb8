"""`perfect` in a game with chance: each player plays for its highest expected goal."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engines.budget import Budget, raise_if_stopped
from engines.interface import States
from engines.jit import inline_kernel, inner_kernel
from selfplay.hidden.tree import UnsolvableError
from selfplay.lookup.graph import Nodes
from selfplay.players.perfect import PerfectPlayer, Solution
from selfplay.players.session import Turn
from selfplay.search.picking import pick_best

TOLERANCE = 1e-6  # goal points
HASTE = 1e-9  # of a gain, that each ply loses; so going round in a circle is never as good as going on
MOST_SWEEPS = 20_000
MOST_SWEPT_MOVES = 5_000_000_000


class ExpectimaxPlayer(PerfectPlayer):
    """Play may cycle, so the values are found by value iteration."""

    def choose(self, turn: Turn, budget: Budget) -> NDArray[np.int32]:
        expansion, values = self._engine.expand(turn.states), self._move_values(turn.states, turn.role)
        offsets, _, items, _ = expansion.moves_of(np.full(len(turn.states), turn.role), expansion.forced_moves)
        return expansion.moves[items[pick_best(values, offsets, self._rng)]]

    def solution(self) -> Solution:
        (start,) = self._solved(self._engine.initial(1))
        return Solution(self._values[start].round(4).tolist(), None, None, len(self._graph))

    def _move_values(self, states: States, role: int) -> NDArray[np.float64]:
        nodes = self._solved(states)
        records, (_, children) = self._graph.nodes[nodes], self._graph.successors(nodes)
        draws = np.where(records["mover"] == role, records["draws"], records["moves"])
        draws = draws.repeat(records["moves"] // draws)
        return np.add.reduceat(self._values[children, role], draws.cumsum() - draws) / draws

    def _forget(self) -> None:
        super()._forget()
        self._values = np.empty((0, len(self._engine.roles)))

    def _solve(self, first: int) -> None:
        """Every node starts as if play stopped there."""
        graph = self._graph
        nodes = graph.nodes[: len(graph)]
        stopped = np.ascontiguousarray(nodes["goals"])
        self._values = np.concatenate([self._values, stopped[first:]])
        edges = np.stack([nodes["first"], nodes["moves"], nodes["draws"], nodes["mover"]], axis=1)
        for _ in range(min(MOST_SWEEPS, MOST_SWEPT_MOVES // max(1, graph.edges))):
            raise_if_stopped()
            if _sweep(edges, graph.children, stopped, first, self._values) < TOLERANCE:
                return
        raise UnsolvableError("`perfect` cannot solve this game: it has cycles on which best play does not settle.")


@inner_kernel
def _sweep(
    edges: NDArray[Any], children: Nodes, stopped: NDArray[np.int32], first: int, values: NDArray[np.float64]
) -> float:
    """Latest nodes first. Returns the largest change."""
    change = 0.0
    for node in range(len(values) - 1, first - 1, -1):
        start, count, draws, mover = edges[node]
        if not count:
            continue
        best = int(start)
        if count > draws:
            best_total = -1.0
            for move in range(int(start), start + count, int(draws)):
                total = _total(children, move, draws, values, mover)
                if total > best_total:
                    best, best_total = move, total
        for role in range(values.shape[1]):
            value = _total(children, best, draws, values, role) / draws
            value -= HASTE * (value - stopped[node, role])
            change = max(change, abs(value - values[node, role]))
            values[node, role] = value
    return change


@inline_kernel
def _total(children: Nodes, first: int, draws: int, values: NDArray[np.float64], role: int) -> float:
    total = 0.0
    for edge in range(first, first + draws):
        total += values[children[edge], role]
    return total
