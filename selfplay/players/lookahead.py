"""How the levels look ahead. A move scores if it raises its player's standing."""

import contextlib
import math
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.circuit.engine import circuit_of
from engines.interface import MOVES_AT_ONCE, Engine, States
from gdl.errors import GGPError
from selfplay.lookup.graph import Nodes, StateGraph
from selfplay.search.picking import pick_best, segment_sums, segment_tops

Values = NDArray[np.floating]

FEW_SAFE_MOVES = 3  # with no more than this, the endgame has begun
LONGEST_RUN = 200
LONGEST_PLAYOUT = 300  # plies; a game may have cycles

# New moves that one stage of a choice may look at, on a small circuit; past that, it is left to the level below.
BUDGET = {"compiled": 2_500_000, "prolog": 5000}
SMALL_CIRCUIT = 2000  # nodes
LEAST_STEP = 200  # moves that each batch counts as, so that going over known ground is not free
MOST_MOVES = 5_000_000  # in one batch
MOST_NODES = 2_000_000  # kept from one choice to the next


class _OverBudgetError(GGPError):
    def __str__(self) -> str:
        return f"This level would look at over {MOST_MOVES:,} moves at once in this game. Try level1, or `uct`."


class GamesRequest(NamedTuple):
    states: States
    role: int
    batches: Sequence[int]  # how many games are played side by side, and then again
    deadline: float  # on the monotonic clock, which all processes on a machine share


class _Moves(NamedTuple):
    """Of a batch of nodes. All but `offsets` run along their moves."""

    offsets: NDArray[np.int64]
    parents: Nodes
    children: Nodes
    roles: NDArray[np.integer]
    gains: Values


class Lookahead:
    """Works on batches of nodes, and remembers the states that it has seen."""

    def __init__(self, engine: Engine, rng: np.random.Generator) -> None:
        self._engine, self._rng = engine, rng
        self._graph = StateGraph(engine, rng)
        size = circuit_of(engine).nodes if engine.kind == "compiled" else 0
        self._budget = BUDGET[engine.kind] / max(1, size / SMALL_CIRCUIT)
        self._most_moves = self._deadline = math.inf

    def judge(
        self, states: States, results: States, offsets: NDArray[np.int64], role: int, level: int, deadline: float
    ) -> tuple[Values, bool]:
        """The value of each move, up to level 4; and whether they come from playing out an endgame."""
        self._forget_if_full()
        self._allow(math.inf, math.inf)
        moves = self._moves(self._graph.add(states), offsets, self._graph.add(results), np.full(len(states), role))
        values = self._at_sight(moves, min(level, 3))
        if level > 3 and self._safe(moves).sum() <= FEW_SAFE_MOVES:
            self._allow(self._budget, deadline)
            with contextlib.suppress(_OverBudgetError):
                return self._standings(self._play_out(moves.children, 3), role), True
        return values, False

    def level_4_games(self, request: GamesRequest) -> list[Values]:
        """For each batch that the budget allows: the mean standing after its games from each state."""
        states, role, batches, deadline = request
        self._forget_if_full()
        self._allow(self._budget, deadline)
        starts, means = self._graph.add(states), []
        with contextlib.suppress(_OverBudgetError):
            for games in batches:
                ends = self._play_out(np.repeat(starts, games), 4)
                means.append(self._standings(ends, role).reshape(-1, games).mean(axis=1))
        return means

    def _forget_if_full(self) -> None:
        if len(self._graph) > MOST_NODES or self._graph.edges > MOVES_AT_ONCE:
            self._graph = StateGraph(self._engine, self._rng)

    def _allow(self, moves: float, deadline: float) -> None:
        self._most_moves, self._deadline = self._graph.edges + moves, deadline

    def _standings(self, nodes: Nodes, roles: NDArray[np.integer] | int) -> Values:
        return self._graph.nodes["standings"][nodes, roles]

    def _moves(self, nodes: Nodes, offsets: NDArray[np.int64], children: Nodes, movers: NDArray[np.integer]) -> _Moves:
        counts, children = offsets[1:] - offsets[:-1], self._past_forced_plies(children)
        roles = movers.repeat(counts)
        gains = self._standings(children, roles) - self._standings(nodes, movers).repeat(counts)
        return _Moves(offsets, nodes.repeat(counts), children, roles, gains)

    def _past_forced_plies(self, nodes: Nodes) -> Nodes:
        """Forced moves count as part of the move before."""
        for _ in range(LONGEST_RUN):
            if not (forced := self._graph.nodes["moves"][nodes] == 1).any():
                break
            nodes = nodes.copy()
            nodes[forced] = self._graph.successors(nodes[forced])[1]
        return nodes

    def _moves_from(self, nodes: Nodes) -> _Moves:
        self._most_moves -= LEAST_STEP
        too_wide = self._graph.nodes["moves"][nodes].sum() > MOST_MOVES
        if too_wide or self._graph.edges > self._most_moves or time.monotonic() > self._deadline:
            raise _OverBudgetError
        return self._moves(nodes, *self._graph.successors(nodes), self._graph.nodes["mover"][nodes])

    def _at_sight(self, moves: _Moves, level: int) -> Values:
        """Levels 1 to 3: score if possible, and then give the next player nothing, or least."""
        if level == 1:
            return moves.gains
        open_to = (moves.gains > 0) | (segment_tops(moves.gains, moves.offsets) <= 0)
        handing_over = open_to & (self._graph.nodes["mover"][moves.children] != moves.roles)
        given = np.zeros_like(moves.gains)
        given[handing_over] = self._runs(moves.children[handing_over])
        return np.where(open_to, moves.gains - (given if level == 3 else 1e3 * (given > 0)), -np.inf)

    def _runs(self, nodes: Nodes, depth: int = 0) -> Values:
        """What each node's mover gains by scoring moves, for as long as it keeps the turn."""
        unknown = nodes[np.isnan(self._graph.nodes["memo"][nodes])]
        if len(unknown):
            self._graph.nodes["memo"][unknown[self._graph.nodes["moves"][unknown] == 0]] = 0
            unknown = np.unique(unknown[self._graph.nodes["moves"][unknown] > 0])
        if len(unknown):
            moves = self._moves_from(unknown)
            best, records = pick_best(moves.gains, moves.offsets), self._graph.nodes
            runs, following = np.maximum(moves.gains[best], 0), moves.children[best]
            keeps_turn = records["mover"][following] == moves.roles[best]
            goes_on = (runs > 0) & keeps_turn & (depth < LONGEST_RUN)
            runs[goes_on] += self._runs(following[goes_on], depth + 1)
            self._graph.nodes["memo"][unknown] = runs
        return self._graph.nodes["memo"][nodes]

    def _safe(self, moves: _Moves) -> NDArray[np.bool_]:
        """The moves that score nothing, and leave no more to be taken than there is already."""
        return (moves.gains <= 0) & (self._runs(moves.children) <= self._runs(moves.parents))

    def _worth_trying(self, moves: _Moves) -> NDArray[np.bool_]:
        """Level 4's moves within level 5's games. With something to take, it saves time by only taking or declining."""
        safe, scoring = self._safe(moves), moves.gains > 0
        tried = safe | scoring | (segment_tops(moves.gains, moves.offsets) <= 0)
        in_endgame = segment_sums(safe.astype(float), moves.offsets) <= FEW_SAFE_MOVES
        return tried & in_endgame & (segment_sums(tried.astype(float), moves.offsets) > 1)

    def _play_out(self, starts: Nodes, level: int) -> Nodes:
        """Where games between two players of level 3, or of level 4, end."""
        ends = starts.copy()
        for _ in range(LONGEST_PLAYOUT):
            playing = np.flatnonzero(self._graph.nodes["moves"][ends] > 0)
            if not len(playing):
                break
            moves = self._moves_from(ends[playing])
            values = self._at_sight(moves, 3)
            if level == 4 and (tried := self._worth_trying(moves)).any():
                values[segment_tops(tried.astype(float), moves.offsets) > 0] = -np.inf
                values[tried] = self._standings(self._play_out(moves.children[tried], 3), moves.roles[tried])
            ends[playing] = moves.children[pick_best(values, moves.offsets, self._rng)]
        return ends
