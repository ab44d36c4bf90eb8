"""A puzzle's solution as an example to learn from. Self-play might never stumble on one."""

import math

import numpy as np

from engines.budget import Deadline, working_seconds
from engines.circuit.engine import CompiledEngine
from selfplay.experience.episodes import Positions
from selfplay.puzzles.solver import PuzzleSolver

WORK, STATE_WORK = 1e10, 2000  # in gates: of the whole search, and of a state beside its circuit
TIME_SHARE = 0.2  # of a run's minutes, at most


def demonstration(engine: CompiledEngine, seed: int | None, minutes: float | None) -> tuple[Positions, int]:
    """The choices of the best play that the solver finds, and its goal."""
    with Deadline(working_seconds() + max(1, TIME_SHARE * 60 * (minutes or math.inf))).enforced():
        solver = PuzzleSolver(engine, np.random.default_rng(seed))
        plan = solver.solve_repeatably(WORK / (STATE_WORK + engine.circuit.nodes))
    expansion = engine.expand(states := plan.states())
    played = expansion.moves == plan.moves.repeat(expansion.counts[:, 0])
    positions = Positions.of(states, expansion, played, plan.goal / 100)
    return positions.take(np.flatnonzero(expansion.choosing[:, 0])), plan.goal
