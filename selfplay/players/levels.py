"""A ladder of classic players, `level1` to `level6`, for any game; they are at home in Dots and Boxes.

A move scores if it raises its player's standing: the lead in `score`, plus the lead in goals once the game is over.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from engines.circuit.engine import CompiledEngine
from engines.interface import PLY_CAP, Engine, States
from selfplay.lookup.graph import Nodes, StateGraph, moves_of
from selfplay.players.base import Player
from selfplay.search.picking import leads, pick_best, segment_tops

Offsets = NDArray[np.int64]
Values = NDArray[np.floating]

FEW_SAFE_MOVES = 4  # with no more than this, the endgame has begun
CANDIDATES = 5  # level 4's best moves, which level 5 plays on from
LONGEST_RUN = 200

# New moves that one choice may look at, on a small circuit; past that, it is left to the level below.
BUDGET = {"compiled": 1_500_000, "prolog": 1000}
SMALL_CIRCUIT = 2000  # gates
MOST_EDGES = 4_000_000  # kept from one choice to the next


class _OverBudgetError(Exception):
    pass


class LevelPlayer(Player):
    """Level 6 is level 5 with a thinker, and so `games` more games, on each core."""

    def __init__(self, engine: Engine, level: int, games: int, cores: int, rng: np.random.Generator) -> None:
        self._engine, self._level, self._rng = engine, min(level, 5), rng
        threads = cores if level == 6 and engine.kind == "compiled" else 1
        self._thinkers = [_Thinker(engine, games, own) for own in rng.spawn(threads)]

    def choose(self, states: States, role: int) -> NDArray[np.int32]:
        at_once = 1 if self._level > 3 else 64
        return np.concatenate([self._choose(states[i : i + at_once], role) for i in range(0, len(states), at_once)])

    def _choose(self, states: States, role: int) -> NDArray[np.int32]:
        offsets, joint = moves_of(self._engine.expand(states), np.full(len(states), role), self._rng)
        states = states.without_history()
        results = self._engine.advance(states[np.repeat(np.arange(len(states)), np.diff(offsets))], joint)
        first = self._thinkers[0]
        values, endgame = first.judge(states, results, offsets, role, self._level)
        if endgame and self._level == 5:
            candidates = np.lexsort((self._rng.random(len(values)), -values))[:CANDIDATES]
            with ThreadPoolExecutor(len(self._thinkers)) as pool:
                found = pool.map(lambda thinker: thinker.level_4_games(results[candidates], role), self._thinkers)
            if means := [mean for mean in found if mean is not None]:
                candidates_values = np.mean(means, axis=0) + 1e-3 * values[candidates]
                values = np.full(len(values), -np.inf)
                values[candidates] = candidates_values
        return joint[pick_best(values, offsets, self._rng), role]


class _Thinker:
    """Works on batches of nodes, and remembers the states that it has seen."""

    def __init__(self, engine: Engine, games: int, rng: np.random.Generator) -> None:
        self._engine, self._games, self._rng = engine, games, rng
        self._graph = StateGraph(engine, rng)
        gates = engine.machine.nodes if isinstance(engine, CompiledEngine) else 0
        self._budget = BUDGET[engine.kind] / max(1, gates / SMALL_CIRCUIT)
        self._limit = np.inf

    def judge(self, states: States, results: States, offsets: Offsets, role: int, level: int) -> tuple[Values, bool]:
        """The value of each move, up to level 4; and whether they come from playing out an endgame."""
        self._begin(np.inf)
        nodes, children, roles = self._graph.add(states), self._graph.add(results), np.full(len(states), role)
        values = self._at_sight(nodes, offsets, children, roles, min(level, 3))
        if level < 4 or not self._in_endgame(nodes, offsets, children, roles)[0]:
            return values, False
        self._limit = self._graph.edges + self._budget
        try:
            return self._standings(self._play_out(children, 3), role), True
        except _OverBudgetError:
            return values, False

    def level_4_games(self, states: States, role: int) -> Values | None:
        """The mean standing after several games from each state, unless they are too much work."""
        self._begin(self._budget)
        try:
            ends = self._play_out(np.repeat(self._graph.add(states), self._games), 4)
        except _OverBudgetError:
            return None
        return self._standings(ends, role).reshape(-1, self._games).mean(axis=1)

    def _begin(self, budget: float) -> None:
        if self._graph.edges > MOST_EDGES:
            self._graph = StateGraph(self._engine, self._rng)
        self._limit = self._graph.edges + budget

    def _successors(self, nodes: Nodes) -> tuple[Offsets, Nodes, NDArray[np.int16]]:
        """Also each node's mover."""
        if self._graph.edges > self._limit:
            raise _OverBudgetError
        return *self._graph.successors(nodes), self._graph.nodes["mover"][nodes]

    def _standings(self, nodes: Nodes, roles: NDArray[np.integer] | int) -> Values:
        return leads(self._graph.nodes["score"][nodes] + self._graph.nodes["goals"][nodes], roles)

    def _gains(self, nodes: Nodes, offsets: Offsets, children: Nodes, roles: NDArray[np.integer]) -> Values:
        counts = np.diff(offsets)
        return self._standings(children, np.repeat(roles, counts)) - np.repeat(self._standings(nodes, roles), counts)

    def _at_sight(
        self, nodes: Nodes, offsets: Offsets, children: Nodes, roles: NDArray[np.integer], level: int
    ) -> Values:
        """Levels 1 to 3: score if possible, and then give the next player nothing, or least."""
        gains = self._gains(nodes, offsets, children, roles)
        if level == 1:
            return gains
        open_to = (gains > 0) | (segment_tops(gains, offsets) <= 0)
        handing_over = open_to & (self._graph.nodes["mover"][children] != np.repeat(roles, np.diff(offsets)))
        given = np.zeros_like(gains)
        given[handing_over] = self._runs(children[handing_over])
        return np.where(open_to, gains - (given if level == 3 else 1e3 * (given > 0)), -np.inf)

    def _runs(self, nodes: Nodes, depth: int = 0) -> Values:
        """What each node's mover gains by scoring moves, for as long as it keeps the turn."""
        records = self._graph.nodes
        unknown = np.unique(nodes[np.isnan(records["memo"][nodes]) & (records["moves"][nodes] > 0)])
        if len(unknown) and depth < LONGEST_RUN:
            offsets, children, movers = self._successors(unknown)
            gains = self._gains(unknown, offsets, children, movers)
            best = pick_best(gains, offsets)
            runs, following = np.maximum(gains[best], 0), children[best]
            records = self._graph.nodes
            goes_on = (runs > 0) & ((records["mover"][following] == movers) | (records["moves"][following] == 1))
            runs[goes_on] += self._runs(following[goes_on], depth + 1)
            self._graph.nodes["memo"][unknown] = runs
        return np.nan_to_num(self._graph.nodes["memo"][nodes])

    def _in_endgame(
        self, nodes: Nodes, offsets: Offsets, children: Nodes, roles: NDArray[np.integer]
    ) -> NDArray[np.bool_]:
        """A safe move scores nothing, and leaves no more to be taken than there is already."""
        quiet = self._gains(nodes, offsets, children, roles) <= 0
        safe = quiet & (self._runs(children) <= np.repeat(self._runs(nodes), np.diff(offsets)))
        return np.add.reduceat(safe, offsets[:-1], dtype=np.int64) <= FEW_SAFE_MOVES

    def _play_out(self, starts: Nodes, level: int) -> Nodes:
        """Where games between two players of level 3, or of level 4, end."""
        ends = starts.copy()
        for _ in range(PLY_CAP):
            playing = np.flatnonzero(self._graph.nodes["moves"][ends] > 0)
            if not len(playing):
                break
            nodes = ends[playing]
            offsets, children, movers = self._successors(nodes)
            values = self._at_sight(nodes, offsets, children, movers, 3)
            if level == 4:
                tried = np.repeat(self._in_endgame(nodes, offsets, children, movers), np.diff(offsets))
                roles = np.repeat(movers, np.diff(offsets))[tried]
                values[tried] = self._standings(self._play_out(children[tried], 3), roles)
            ends[playing] = children[pick_best(values, offsets, self._rng)]
        return ends
