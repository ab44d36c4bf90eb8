"""The search loop: select, ask the engine, ask the evaluator, back up. Python runs once a batch, never once a node."""

import time
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from engines.interface import NOBODY, SEVERAL, Engine, Expansion, States
from selfplay.search.analysis import Analysis
from selfplay.search.evaluators import Evaluator
from selfplay.search.forest import MOVES_USED, NONE, WIDEST, cleared, empty_forest, lengthened, plant_roots, with_room
from selfplay.search.growth import evaluate_leaves, narrowed, settle_leaves
from selfplay.search.gumbel import logits_of
from selfplay.search.limits import MOST_MOVES_ON_THE_CLOCK
from selfplay.search.picking import segment_sums
from selfplay.search.reuse import transplant
from selfplay.search.roots import align_roots, rate_roots, read_roots
from selfplay.search.selection import Selection, gather_leaves
from selfplay.search.wins import immediate_wins


@dataclass(frozen=True)
class SearchSettings:
    simulations: int
    rule: Literal["puct", "gumbel", "ucb"] = "puct"  # Gumbel chooses at the root, and PUCT below it
    exploration: float = 1.0
    leaves: int = 1  # queued in each tree before they are evaluated
    considered: int = 16  # moves that a Gumbel root starts with
    dirichlet_alpha: float = 0.3
    dirichlet_weight: float = 0.0  # at roots that Gumbel does not choose at
    width: float | None = None  # search only so many of the policy's best moves, or those that hold this share of it
    proofs: bool = True  # back up proven results, not only their averages
    spots_wins: bool = False  # under PUCT, try first a move that wins at once, whatever its prior


class Search:
    def __init__(
        self, engine: Engine, evaluator: Evaluator, settings: SearchSettings, rng: np.random.Generator
    ) -> None:
        self._engine = engine
        self._evaluator = evaluator
        self._settings = settings
        self._selection = Selection(
            settings.rule == "gumbel",
            float(settings.exploration),
            settings.considered,
            settings.simulations,
            settings.leaves,
        )
        self._rng = rng
        self._forest = empty_forest(len(engine.roles), settings.rule == "ucb")
        self._spare = self._forest  # whose arrays the next `reuse` fills
        self._states = engine.initial(0)  # of each node
        self._reusing = False

    def run(
        self,
        states: States,
        expansion: Expansion,
        deadline: float | None = None,
        wanted: NDArray[np.bool_] | bool = True,
    ) -> Analysis:
        """Search from each state, of which none may be over, until the simulations or the monotonic clock run out.

        A state that is not `wanted` gets no simulations. One with no choice gets at least one, which finds its value.
        """
        if not self._reusing:
            self._forest = cleared(self._forest, len(states), int(self._rng.integers(2**63)))
        self._reusing = False
        self._make_room(len(states))
        planted = plant_roots(self._forest)
        self._grow(self._forest.roots[planted], states[planted], expansion[planted], np.zeros(len(planted), bool))

        self._make_room(len(states))
        aligned = align_roots(self._forest, expansion.offsets, expansion.moves)
        priors = self._forest.edges["prior"][aligned]
        logits = logits_of(priors)
        self._add_noise(aligned, priors, logits, expansion)
        if self._settings.spots_wins:  # only now, so that the analysis has the evaluator's own priors
            self._forest.edges["prior"][aligned[immediate_wins(self._engine, states, expansion).items]] = 1
        rate_roots(self._forest)
        self._forest.budgets[:] = np.maximum(self._settings.simulations, expansion.chooser == NOBODY) * wanted
        while self._step() and (deadline is None or self._may_go_on(deadline)):
            pass
        policy, best, values = read_roots(self._forest, expansion.offsets, aligned, logits, self._selection.gumbel)
        return Analysis(expansion, priors, self._forest.edges["visits"][aligned], policy, best, values)

    def reuse(self, moves: NDArray[np.int32], continuing: NDArray[np.bool_]) -> None:
        """Let the next `run` start from what lies under these joint moves, in the games that go on from them."""
        old = self._forest
        new = with_room(cleared(self._spare, len(old.roots), int(old.random[0])), *old.used[:WIDEST].tolist())
        kept = transplant(old, new, moves, continuing)
        self._states[: len(kept)] = self._states[kept]
        self._forest, self._spare, self._reusing = new, old, True

    def _may_go_on(self, deadline: float) -> bool:
        return time.monotonic() < deadline and self._forest.used[MOVES_USED] < MOST_MOVES_ON_THE_CLOCK

    def _step(self) -> bool:
        budget = self._forest.budgets.sum()
        if not budget:
            return False
        self._make_room(len(self._forest.roots) * self._settings.leaves)
        leaves, parents, moves = gather_leaves(self._forest, self._selection)
        if len(leaves):
            states = self._engine.advance(self._states[parents], moves)
            # Checking every move of a leaf against its history is dear; the few that get played are struck instead.
            self._grow(leaves, states, self._engine.expand(states.without_history()), self._engine.repeats(states))
        return bool(len(leaves) or self._forest.budgets.sum() < budget)

    def _grow(
        self, leaves: NDArray[np.int32], states: States, expansion: Expansion, repeats: NDArray[np.bool_]
    ) -> None:
        self._states[leaves] = states
        forest = self._forest = with_room(self._forest, moves=len(expansion.moves))
        wanted = settle_leaves(
            forest,
            leaves,
            expansion.offsets,
            expansion.moves,
            expansion.chooser,
            expansion.outcomes,
            repeats,
            self._settings.proofs,
        )
        if len(wanted) < len(leaves):
            leaves, states, expansion = leaves[wanted], states[wanted], expansion[wanted]
        if len(leaves):
            priors, values = self._evaluator(states, expansion)
            if self._settings.width:
                priors = narrowed(priors, expansion.offsets, float(self._settings.width))
            if self._settings.spots_wins and forest.nodes["parent"][leaves[0]] != NONE:
                wins = immediate_wins(self._engine, states, expansion)
                priors[wins.items], values[wins.states] = 1, wins.goals / 100
            evaluate_leaves(forest, leaves, expansion.offsets, expansion.moves, priors, values)

    def _make_room(self, nodes: int) -> None:
        """For so many new nodes, and for opening the parent of each."""
        used = self._forest.used.tolist()
        self._forest = with_room(self._forest, nodes, edges=min(nodes * used[WIDEST], used[MOVES_USED]))
        if len(self._states) < (length := len(self._forest.nodes)):
            rows, history = self._states.rows, self._states.history
            self._states = States(lengthened(rows, length), None if history is None else lengthened(history, length))

    def _add_noise(
        self, aligned: NDArray[np.int32], priors: NDArray[np.float32], logits: NDArray[np.float32], expansion: Expansion
    ) -> None:
        settings, edges, counts = self._settings, self._forest.edges, expansion.counts
        weights = np.full(len(counts), settings.dirichlet_weight)
        if settings.rule == "gumbel":
            # The logarithm of an exponential draw, negated, is a Gumbel draw.
            edges["draw"][aligned] = logits - np.log(self._rng.standard_exponential(len(aligned), np.float32) + 1e-30)
            weights *= expansion.chooser == SEVERAL
        if weights.any():
            draws = self._rng.gamma(settings.dirichlet_alpha, size=len(aligned)) * (priors > 0) + 1e-300
            draws /= segment_sums(draws, expansion.offsets)
            edges["prior"][aligned] = priors + np.repeat(weights, counts.sum(axis=1)) * (draws - priors)
