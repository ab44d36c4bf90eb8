"""What the trees of a finished search hold, beyond what is needed to play."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from selfplay.search.forest import NONE, OPEN, SOLVED, Forest


class Trees(NamedTuple):
    """They are read only when asked, and so must be asked before the search runs again."""

    forest: Forest
    root_edges: NDArray[np.int32]  # along the roots' legal moves

    def move_values(self) -> NDArray[np.float32]:
        """Along the legal moves: the mean value for the move's own role; NaN where it had no visit."""
        edges = self.forest.edges[self.root_edges]
        with np.errstate(invalid="ignore"):
            return np.asarray(edges["total"] / edges["visits"], np.float32)

    def proven_moves(self) -> NDArray[np.bool_]:
        """Along the legal moves: whether that value is exact."""
        return self.forest.edges["proven"][self.root_edges]

    def solved(self) -> NDArray[np.bool_]:
        """[trees]: whether the root's values are exact."""
        return np.asarray(self.forest.nodes["status"][self.forest.roots] == SOLVED)

    def variation(self, tree: int, first: NDArray[np.int32]) -> list[list[int]]:
        """The joint moves that the search expects, from its best one: by a proof, or else by the most visits."""
        forest, line, node = self.forest, list[list[int]](), int(self.forest.roots[tree])
        while (node := self._following(node, None if line else first)) != NONE:
            line.append(forest.edges["move"][forest.via[node]].tolist())
        return line or [first.tolist()]

    def _following(self, node: int, joint: NDArray[np.int32] | None) -> int:
        forest, record = self.forest, self.forest.nodes[node]
        if record["status"] not in (OPEN, SOLVED):
            return NONE
        role = max(0, int(record["chooser"]))
        edges = forest.edges[forest.spans[node, role] : forest.spans[node, role + 1]]
        if joint is not None:
            edges = edges[edges["move"] == joint[role]]
        elif record["status"] == SOLVED:
            children = edges["child"][edges["proven"]]
            sooner = forest.nodes["distance"][children] == record["distance"] - 1
            return int(
                next(iter(children[sooner & (forest.values[children, role] == forest.values[node, role])]), NONE)
            )
        child = int(edges["child"][edges["visits"].argmax()]) if edges["visits"].any() else NONE
        siblings = []  # one for each move of chance, and of the others that choose at once
        while child != NONE:
            siblings.append(child)
            child = int(forest.nodes["sibling"][child])
        return max(siblings, key=forest.nodes["visits"].__getitem__, default=NONE)
