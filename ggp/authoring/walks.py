"""Walking through a game ply by ply, in batches, and remembering how each state was reached."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engines.interface import PLY_CAP, Engine, Expansion, States


@dataclass(frozen=True)
class Step:
    parents: NDArray[np.int64]  # [n]: rows of the ply before
    moves: NDArray[np.int32]  # [n, roles]


@dataclass(frozen=True)
class Layer:
    """The states at one ply."""

    states: States
    expansion: Expansion
    steps: tuple[Step, ...]

    @property
    def ply(self) -> int:
        return len(self.steps)

    def path(self, row: int) -> list[list[int]]:
        """The joint moves that lead from the initial state to this row."""
        moves = []
        for step in reversed(self.steps):
            moves.append(step.moves[row].tolist())
            row = step.parents[row]
        return moves[::-1]


def random_walk(engine: Engine, games: int, rng: np.random.Generator) -> Iterator[Layer]:
    layer = _first_layer(engine, min(games, engine.largest_batch))
    while True:
        yield layer
        going = np.flatnonzero(~layer.expansion.over)
        if not len(going) or layer.ply == PLY_CAP:
            return
        moves = layer.expansion[going].random_moves(rng)
        states = engine.advance(layer.states[going], moves)
        layer = Layer(states, engine.expand(states), (*layer.steps, Step(going, moves)))


def end_of(engine: Engine, path: NDArray[np.int32]) -> Layer:
    """The one state after these joint moves [plies, roles]."""
    states = engine.initial(1)
    for joint in path:
        states = engine.advance(states, joint[None])
    return Layer(states, engine.expand(states), tuple(Step(np.zeros(1, np.int64), joint[None]) for joint in path))


class BreadthFirst:
    """Every state once, the nearest first, for as long as at most `budget` moves need trying."""

    def __init__(self, engine: Engine, budget: int) -> None:
        self.complete = False  # whether the walk has seen the whole game
        self._engine, self._budget = engine, budget

    def __iter__(self) -> Iterator[Layer]:
        engine, budget = self._engine, float(self._budget)
        layer = _first_layer(engine, 1)
        seen = {layer.states.rows[0].tobytes()}
        while len(layer.states):
            yield layer
            budget -= layer.expansion.counts.prod(axis=1, dtype=float).sum()
            if budget < 0 or layer.ply == PLY_CAP:
                return
            parents, moves = layer.expansion.joint_moves()
            states = engine.advance(layer.states[parents], moves)
            firsts = {key: row for row, facts in enumerate(states.rows) if (key := facts.tobytes()) not in seen}
            seen.update(firsts)
            new = np.fromiter(firsts.values(), np.int64)
            if len(new) > engine.largest_batch:
                return
            layer = Layer(states[new], engine.expand(states[new]), (*layer.steps, Step(parents[new], moves[new])))
        self.complete = layer.states.history is None  # under `no_repeat`, other histories allow other moves


def _first_layer(engine: Engine, n: int) -> Layer:
    states = engine.initial(n)
    return Layer(states, engine.expand(states), ())
