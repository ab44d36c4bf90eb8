"""Which states a beam keeps. No one ordering suits every puzzle, so a solver runs a beam with each."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.interface import States
from engines.vocabulary import unpack
from selfplay.puzzles.puzzle import Puzzle

Costs = NDArray[np.floating]


class Candidates(NamedTuple):
    puzzle: Puzzle
    states: States
    choices: NDArray[np.int64]  # the number of legal moves in each
    uses: NDArray[np.float32]  # [facts]: how many of the states that the beam has kept had each fact
    playout_goals: Callable[[], NDArray[np.floating]]  # the mean of a few from each state


def nearest(candidates: Candidates) -> Costs:
    """To the highest goal."""
    puzzle = candidates.puzzle
    return puzzle.distances(candidates.states.rows)[:, puzzle.goals == puzzle.top_goal].min(axis=1, initial=1e6)


def highest(candidates: Candidates) -> Costs:
    """By the goal that the rules would give now, and then by the distance to a higher one."""
    goals, distances = candidates.puzzle.goals, candidates.puzzle.distances(candidates.states.rows)
    held = np.where(distances == 0, goals, 0).max(axis=1, initial=0)
    to_higher = np.where(goals > held[:, None], distances, np.inf).min(axis=1, initial=np.inf)
    return np.minimum(to_higher, 999) * np.isfinite(to_higher) - 1000 * held


def freest(candidates: Candidates) -> Costs:
    """Keeping options open, as in filling a grid."""
    return nearest(candidates) - candidates.choices / 4


def tightest(candidates: Candidates) -> Costs:
    """Going first where it will soon be impossible to go, as in a knight's tour."""
    return highest(candidates) + candidates.choices


def rarest(candidates: Candidates) -> Costs:
    """Novelty: facts that few states have had so far lead to new parts of the puzzle."""
    truth = unpack(candidates.states.rows & candidates.puzzle.controlled, len(candidates.uses))
    return -np.log(1e-9 + truth @ (1 / (1 + candidates.uses))) * 100


def luckiest(candidates: Candidates) -> Costs:
    """By how well random play does from there."""
    return nearest(candidates) - 1000 * candidates.playout_goals()


class Strategy(NamedTuple):
    ordering: Callable[[Candidates], Costs]
    fails_first: bool = False  # see `FailFirst`


STRATEGIES = [*map(Strategy, [nearest, highest, freest, tightest, rarest, luckiest]), Strategy(freest, True)]
