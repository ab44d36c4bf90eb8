"""Breadth-first search that keeps only the most promising states of each ply, and none of them twice."""

from collections.abc import Generator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.interface import PLY_CAP, States
from engines.vocabulary import unpack
from selfplay.lookup.index import ABSENT, RowIndex
from selfplay.puzzles.fail_first import FailFirst
from selfplay.puzzles.orderings import Candidates, Strategy, luckiest, rarest
from selfplay.puzzles.puzzle import Moves, Plan, Puzzle

STATES_AT_ONCE = 4096
OVERHEAD = 300  # states that take as long as a batch's Python does
PLAYOUTS = 4  # from each state, if the ordering asks for any
MOST_WORDS = 3_000_000  # of the states that one ply makes, and of all those that are kept
REVISIT = 1e9  # the cost of a state that was kept before, but for the time


class Layer(NamedTuple):
    parents: NDArray[np.int32]  # in the layer before
    moves: Moves


class Beam:
    """`run` often yields the work that it has done, in states, so that it can be left and taken up again."""

    def __init__(self, puzzle: Puzzle, plan: Plan, strategy: Strategy, width: int, rng: np.random.Generator) -> None:
        self._puzzle, self._plan, self._ordering, self._width, self._rng = puzzle, plan, strategy.ordering, width, rng
        self._pruning = FailFirst(puzzle) if strategy.fails_first else None
        self._engine, self._layers = puzzle.engine, list[Layer]()
        self._kept = RowIndex(plan.start.rows.shape[1])
        self._uses = np.zeros(len(puzzle.engine.vocabulary.facts), np.float32)
        self.too_wide = False  # for memory

    def run(self) -> Generator[int, None, bool]:
        """Returns whether every play was tried."""
        states, exhaustive = self._plan.start, self._plan.start.history is None and not self._pruning
        while len(states) and len(self._layers) < PLY_CAP:
            self._remember(states)
            states, layer, costs = yield from self._children(states)
            if len(states) > self._width:
                best = np.argpartition(costs + self._rng.random(len(costs)) / 8, self._width)[: self._width]
                states, layer, exhaustive = states[best], Layer(layer.parents[best], layer.moves[best]), False
            self._layers.append(layer)
        return exhaustive and not len(states) and not self.too_wide

    def _remember(self, states: States) -> None:
        if self._kept.rows.size > MOST_WORDS:
            self._kept, self.too_wide = RowIndex(states.rows.shape[1]), True
        self._kept.add(states.rows & self._puzzle.controlled)
        if self._ordering is rarest:
            for first in range(0, len(states), STATES_AT_ONCE):
                self._uses += unpack(states.rows[first : first + STATES_AT_ONCE], len(self._uses)).sum(axis=0)

    def _children(self, states: States) -> Generator[int, None, tuple[States, Layer, NDArray[np.float64]]]:
        """The distinct ones in which play goes on, with their costs."""
        made, parts, first, at_once = RowIndex(states.rows.shape[1]), [], 0, 16
        while first < len(states) and made.rows.size <= MOST_WORDS:
            expansion = self._engine.expand(states[first : first + at_once])
            parents = np.arange(first, first + len(expansion.terminal), dtype=np.int32).repeat(expansion.counts[:, 0])
            children = self._engine.advance(states[parents], expansion.moves[:, None])
            if self._pruning:
                kept = self._pruning(states[first : first + at_once], expansion.offsets, children)
            else:
                kept = np.ones(len(children), bool)
            known = len(made)
            numbers = np.maximum.accumulate(np.append(known - 1, made.add(children.rows[kept])))
            new = np.flatnonzero(kept)[np.diff(numbers) > 0]
            parts.append(self._judged(children[new], Layer(parents[new], expansion.moves[new])))
            first, at_once = first + at_once, max(1, min(8 * at_once, at_once * STATES_AT_ONCE // max(1, len(parents))))
            yield OVERHEAD + len(children) * (1 + PLAYOUTS * (self._ordering is luckiest))
        self.too_wide |= first < len(states)
        kept_states, layers, costs = zip(*parts, strict=True)
        return (
            States.concatenate(kept_states),
            Layer(*map(np.concatenate, zip(*layers, strict=True))),
            np.concatenate(costs),
        )

    def _judged(self, states: States, layer: Layer) -> tuple[States, Layer, NDArray[np.float64]]:
        expansion = self._engine.expand(states)
        goals = np.where(expansion.over, expansion.outcomes[:, 0], -1)
        if goals.max(initial=-1) > self._plan.goal:
            self._plan.offer(self._moves_to(layer, int(goals.argmax())), int(goals.max()))
        revisited = self._kept.find(states.rows & self._puzzle.controlled) != ABSENT
        going = ~expansion.over & (self._puzzle.has_clock | ~revisited)
        states, layer = states[going], Layer(layer.parents[going], layer.moves[going])
        playout_goals = partial(self._playout_goals, states, layer)
        costs = self._ordering(Candidates(self._puzzle, states, expansion.counts[going, 0], self._uses, playout_goals))
        return states, layer, costs + REVISIT * revisited[going]

    def _playout_goals(self, states: States, layer: Layer) -> NDArray[np.floating]:
        starts, seed = states[np.arange(len(states)).repeat(PLAYOUTS)], int(self._rng.integers(2**63))
        played = self._engine.playouts(starts, seed)
        goals = played.goals[:, 0] * (played.lengths + len(self._layers) < PLY_CAP)
        if goals.max(initial=0) > max(0, self._plan.goal):
            game = int(goals.argmax())
            rest = self._engine.playout_moves(starts, seed, game)[:, 0]
            self._plan.offer(np.append(self._moves_to(layer, game // PLAYOUTS), rest), int(goals[game]))
        return goals.reshape(-1, PLAYOUTS).mean(axis=1)

    def _moves_to(self, last: Layer, row: int) -> Moves:
        moves = []
        for layer in reversed([*self._layers, last]):
            moves.append(layer.moves[row])
            row = layer.parents[row]
        return np.array(moves[::-1], np.int32)
