"""The states of a game as a graph that grows on demand, so that the engine is asked about each move only once."""

from functools import reduce
from operator import xor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engines.history import positions_in
from engines.interface import SEVERAL, Engine, Expansion, States, take_segments
from selfplay.lookup.index import RowIndex
from selfplay.search.forest import lengthened
from selfplay.search.picking import leads

Nodes = NDArray[np.int32]

UNEXPANDED = -1
EDGES_AT_ONCE = 2**16


class StateGraph:
    """A node's edges are the moves of its mover. Where others choose at the same time, theirs are drawn at random.

    So is that of chance; but with `every_draw`, each of the mover's moves has an edge for each of those, in a row.

    With `histories`, states that differ only in their past under `no_repeat` are different nodes; without, the rule
    is ignored.
    """

    def __init__(
        self, engine: Engine, rng: np.random.Generator, histories: bool = False, every_draw: bool = False
    ) -> None:
        self._engine, self._rng, self._every_draw = engine, rng, every_draw and engine.chance
        like, roles = engine.initial(0), len(engine.roles)
        self._width = like.rows.shape[1]
        self._histories = like.history if histories else None
        self._index = RowIndex(self._width + (self._histories is not None))
        self.node_type = np.dtype(
            [
                ("goals", "i4", (roles,)),  # if play stopped here
                ("score", "f4", (roles,)),
                ("standings", "f4", (roles,)),  # each role's lead in score plus goal
                ("first", "i4"),  # its edges are children[first:first + moves]
                ("moves", "i4"),  # 0 where the game is over
                ("draws", "i4"),  # edges for each of the mover's moves
                ("mover", "i2"),
                ("simultaneous", "?"),
                ("memo", "f4"),  # for the graph's user; NaN at first
            ],
            align=True,
        )
        self.nodes: NDArray[Any] = np.empty(0, self.node_type)
        self.children: Nodes = np.empty(0, np.int32)
        self.edges = self.listed = 0  # moves that were followed, and the moves of all nodes

    def __len__(self) -> int:
        return len(self._index)

    @property
    def bytes_a_node(self) -> int:
        return int(self.node_type.itemsize + 8 * self._width + 16)

    def add(self, states: States) -> Nodes:
        known = len(self)
        numbers = self._index.add(self._keys(states))
        if len(self) > known:
            if len(self) > len(self.nodes):
                self.nodes = lengthened(self.nodes, 2 * len(self))
                self._histories = None if self._histories is None else lengthened(self._histories, 2 * len(self))
            if self._histories is not None:
                self._histories[numbers] = states.history
            for first in range(known, len(self), self._engine.largest_batch):
                new = slice(first, min(first + self._engine.largest_batch, len(self)))
                self._describe(self.nodes[new], self._engine.expand(self._states(new)))
                self.listed += int(self.nodes["moves"][new].sum())
        return numbers

    def successors(self, nodes: Nodes) -> tuple[NDArray[np.int64], Nodes]:
        """Offsets [n + 1] into the children of all these nodes."""
        self.expand(nodes)
        counts = self.nodes["moves"][nodes]
        offsets = np.zeros(len(nodes) + 1, np.int64)
        np.cumsum(counts, out=offsets[1:])
        edges = np.arange(offsets[-1]) + np.repeat(self.nodes["first"][nodes] - offsets[:-1], counts)
        return offsets, self.children[edges]

    def expand(self, nodes: Nodes) -> None:
        fresh = nodes[self.nodes["first"][nodes] == UNEXPANDED]
        fresh = np.unique(fresh) if len(fresh) else fresh
        while len(fresh):
            batch, fresh = np.split(fresh, [self.fitting(fresh, EDGES_AT_ONCE)])
            offsets, results = self._results(batch)
            children = self.add(results)
            if self.edges + len(children) > len(self.children):
                self.children = lengthened(self.children, 2 * (self.edges + len(children)))
            self.children[self.edges : self.edges + len(children)] = children
            self.nodes["first"][batch] = self.edges + offsets[:-1]
            self.edges += len(children)

    def fitting(self, nodes: Nodes, edges: int) -> int:
        """How many of the first nodes have about so many moves between them; at least one."""
        return max(1, int(np.searchsorted(self.nodes["moves"][nodes[:edges]].cumsum(), edges, side="right")))

    def _results(self, nodes: Nodes) -> tuple[NDArray[np.int64], States]:
        states = self._states(nodes)
        expansion = self._engine.expand(states)
        offsets, owners, _, joint = expansion.moves_of(self.nodes["mover"][nodes], expansion.random_moves(self._rng))
        if self._every_draw:
            chance, roles = expansion.chance_role, len(self._engine.roles)
            starts, items = take_segments(expansion.offsets, owners * roles + chance)
            offsets, owners, joint = starts[offsets], owners.repeat(np.diff(starts)), joint.repeat(np.diff(starts), 0)
            joint[:, chance] = expansion.moves[items]
        return offsets, self._engine.advance(states[owners], joint)

    def _states(self, nodes: Any) -> States:
        return States(
            self._index.rows[nodes][:, : self._width], None if self._histories is None else self._histories[nodes]
        )

    def _keys(self, states: States) -> NDArray[np.uint64]:
        if self._histories is None or states.history is None:
            return states.rows
        pasts = np.fromiter((reduce(xor, map(_scrambled, positions_in(past))) for past in states.history), np.uint64)
        return np.column_stack([states.rows, pasts])

    def _describe(self, nodes: NDArray[Any], expansion: Expansion) -> None:
        counts, over = expansion.counts[:, expansion.players], expansion.over
        nodes["draws"] = draws = expansion.chances if self._every_draw else 1
        nodes["goals"], nodes["score"] = expansion.outcomes, 0 if expansion.score is None else expansion.score
        nodes["first"], nodes["moves"] = np.where(over, 0, UNEXPANDED), np.where(over, 0, draws * counts.max(axis=1))
        nodes["mover"], nodes["simultaneous"] = expansion.mover, expansion.chooser == SEVERAL
        nodes["standings"] = _standings(expansion)
        nodes["memo"] = np.nan


def _standings(expansion: Expansion) -> NDArray[np.float32]:
    totals = expansion.outcomes if expansion.score is None else expansion.outcomes + expansion.score
    return np.stack([leads(totals, role, expansion.chance_role) for role in range(totals.shape[1])], axis=1)


def _scrambled(position: int) -> int:
    """Positions are XORs themselves, so those of a history could cancel each other."""
    return hash((position, position >> 32)) % 2**64
