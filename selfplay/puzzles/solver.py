"""Beams with several strategies take turns, and each starts again wider when it ends."""

import contextlib
import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from engines.budget import UNLIMITED, Budget, StoppedError
from engines.circuit.engine import CompiledEngine
from engines.interface import States
from engines.resources import on_all_cores, usable_cores
from selfplay.puzzles.beam import Beam
from selfplay.puzzles.orderings import STRATEGIES, Strategy
from selfplay.puzzles.puzzle import Plan, Puzzle

NARROWEST, WIDENING = 16, 4
FIRST_PLAYOUTS = 256


class PuzzleSolver:
    """It keeps its best plan from one call to the next, so that what it has once found is never lost."""

    def __init__(self, engine: CompiledEngine, rng: np.random.Generator) -> None:
        self._puzzle, self._rng = Puzzle(engine), rng
        self._plan = Plan(self._puzzle, engine.initial(1))
        self._widths = dict.fromkeys(STRATEGIES, NARROWEST)
        self._beams: list[Iterator[int]] = []

    def solve(self, state: States, budget: Budget) -> Plan:
        """From a state that is not over. The plan has at least one move."""
        before = self._plan.start.rows
        if not self._plan.skip_to(state):
            self._plan, self._beams = self._by_luck(state), []
        plan = self._plan
        if not self._beams or (before != state.rows).any():
            # A beam that the last move cut short was too wide to end in time.
            self._widths = {strategy: max(NARROWEST, width // WIDENING) for strategy, width in self._widths.items()}
            self._beams = self._new_beams(plan)
        beams, self._beams, cores = self._beams, [], min(usable_cores(), len(STRATEGIES))  # an error would end a beam
        on_all_cores([partial(_take_turns, beams[core::cores], plan, budget) for core in range(cores)])
        self._beams = beams
        return plan

    def solve_repeatably(self, work: float) -> Plan:
        """From the start, on one core, until about so many states have been made or the work is stopped."""
        plan = self._by_luck(self._plan.start)
        with contextlib.suppress(StoppedError):
            _take_turns(self._new_beams(plan), plan, UNLIMITED, work)
        return plan

    def _new_beams(self, plan: Plan) -> list[Iterator[int]]:
        return [*map(partial(self._widening, plan), STRATEGIES, self._rng.spawn(len(STRATEGIES)))]

    def _by_luck(self, state: States) -> Plan:
        engine, plan, seed = self._puzzle.engine, Plan(self._puzzle, state), int(self._rng.integers(2**63))
        goals = engine.playouts(starts := state[np.zeros(FIRST_PLAYOUTS, int)], seed).goals[:, 0]
        plan.offer(engine.playout_moves(starts, seed, int(goals.argmax()))[:, 0], int(goals.max()))
        return plan

    def _widening(self, plan: Plan, strategy: Strategy, rng: np.random.Generator) -> Iterator[int]:
        while True:
            beam = Beam(self._puzzle, plan, strategy, self._widths[strategy], rng)
            if (yield from beam.run()):
                plan.proven = True
            self._widths[strategy] *= 1 if beam.too_wide else WIDENING
            yield 0


def _take_turns(beams: list[Iterator[int]], plan: Plan, budget: Budget, most_work: float = math.inf) -> None:
    work = [0] * len(beams)
    while not (plan.proven or budget.spent or sum(work) >= most_work):
        turn = work.index(min(work))
        work[turn] += next(beams[turn])
