"""The search loop: select, ask the engine, ask the evaluator, back up. Python runs once a batch, never once a node."""

import numpy as np
from numpy.typing import NDArray

from engines.budget import UNLIMITED, Budget
from engines.interface import NOBODY, SEVERAL, Engine, Expansion, States
from engines.jit import KernelCall
from engines.resources import free_memory
from gdl.errors import GGPError
from selfplay.search.evaluators import Evaluator
from selfplay.search.expansion import evaluate_leaves, expand_leaves, narrowed
from selfplay.search.forest import (
    MOVES_USED,
    NODES_USED,
    NONE,
    WIDEST,
    add_roots,
    bytes_for,
    cleared,
    empty_forest,
    lengthened,
    with_room,
)
from selfplay.search.gumbel import logits_of
from selfplay.search.picking import segment_sums
from selfplay.search.result import SearchResult
from selfplay.search.reuse import copy_subtrees, played_children
from selfplay.search.roots import align_roots, read_roots, update_root_scores
from selfplay.search.selection import gather_leaves
from selfplay.search.settings import RootRule, SearchSettings
from selfplay.search.trees import Trees
from selfplay.search.wins import Wins, immediate_wins

MOST_MOVES_ON_THE_CLOCK = 2**28  # legal moves in the trees of a search against the clock, at 4 bytes or more each
MEMORY_SHARE = 0.4  # of what is free; the arrays are copied as they grow, and need twice their size for a moment
LEAST_BYTES = 100_000_000


class Search:
    def __init__(
        self, engine: Engine, evaluator: Evaluator, settings: SearchSettings, rng: np.random.Generator, sharing: int = 1
    ) -> None:
        """So many searches are `sharing` the memory."""
        self._engine, self._evaluator, self._settings, self._rng = engine, evaluator, settings, rng
        self._forest = empty_forest(len(engine.roles), engine.chance_role, settings)
        self._spare = self._forest  # whose arrays the next `reuse` fills
        self._states = engine.initial(0)  # of each node
        self._reusing = False
        self._most_bytes = max(LEAST_BYTES, MEMORY_SHARE * free_memory() / sharing)

    def kernel_calls(self, reusing: bool) -> list[KernelCall]:
        """Those that are slow to compile."""
        forest, flags, floats = self._forest, np.empty(0, bool), np.empty(0, np.float32)
        ints, longs = np.empty(0, np.int32), np.empty(0, np.int64)
        return [
            (gather_leaves, forest),
            (expand_leaves, forest, ints, longs, ints, longs, ints.reshape(0, 0), flags),
            (read_roots, forest, longs, ints, floats),
            *[(copy_subtrees, forest, forest, ints)] * reusing,
            (align_roots, forest, longs, ints),
            (add_roots, forest),
            (evaluate_leaves, forest, ints, longs, ints, floats, floats.reshape(0, 0)),
        ]

    def run(
        self, states: States, expansion: Expansion, budget: Budget = UNLIMITED, wanted: NDArray[np.bool_] | bool = True
    ) -> SearchResult:
        """Search from each state, of which none may be over, until the simulations or the budget run out.

        A state that is not `wanted` gets no simulations. One with no choice gets at least one, which finds its value.
        """
        if not self._reusing:
            self._forest = cleared(self._forest, len(states), int(self._rng.integers(2**63)))
        self._reusing = False
        self._make_room(len(states))
        new = add_roots(self._forest)
        self._expand_and_evaluate(self._forest.roots[new], states[new], expansion[new], np.zeros(len(new), bool))

        self._make_room(len(states))
        aligned = align_roots(self._forest, expansion.offsets, expansion.moves)
        priors = self._forest.edges["prior"][aligned]
        logits = logits_of(priors)
        self._add_noise(aligned, priors, logits, expansion)
        if self._settings.win_lookahead:  # only now, so that the result has the evaluator's own priors
            self._forest.edges["prior"][aligned[self._wins(states, expansion).items]] = 1
        update_root_scores(self._forest)
        self._forest.simulations_left[:] = np.maximum(self._settings.simulations, expansion.chooser == NOBODY) * wanted
        while self._step() and not (budget.spent or self._is_full(budget)):
            pass
        policy, best, values = read_roots(self._forest, expansion.offsets, aligned, logits)
        visits = self._forest.edges["visits"][aligned]
        return SearchResult(expansion, priors, visits, policy, best, values, Trees(self._forest, aligned))

    def reuse(self, moves: NDArray[np.int32], continuing: NDArray[np.bool_]) -> None:
        """Let the next `run` start from what lies under these joint moves, in the games that go on from them."""
        self._keep(played_children(self._forest, moves, continuing))

    def reuse_state(self, state: States) -> None:
        """Let the next `run`, of this one state, start from what a single tree already has below it."""
        forest, used = self._forest, self._forest.used[NODES_USED]
        if len(forest.roots) == 1 and state.history is None and (self._states.rows[0] == state.rows).all():
            self._reusing = True  # the root itself, which is always the first node
        elif len(forest.roots) == 1 and (state.history is None) == (self._states.history is None):
            nodes = np.flatnonzero((self._states.rows[:used] == state.rows).all(axis=1))
            nodes = nodes[forest.spans[nodes, -1] > forest.spans[nodes, 0]]
            if state.history is not None and self._states.history is not None:
                nodes = nodes[[past == state.history[0] for past in self._states.history[nodes]]]
            if len(nodes):
                self._keep(nodes[[forest.nodes["visits"][nodes].argmax()]].astype(np.int32))

    def forget(self) -> None:
        """Leave `reuse_state` nothing to find."""
        self._forest, self._reusing = cleared(self._forest, 0, 0), False

    def _keep(self, roots: NDArray[np.int32]) -> None:
        old = self._forest
        new = with_room(cleared(self._spare, len(old.roots), int(old.random[0])), *old.used[:WIDEST].tolist())
        kept = copy_subtrees(old, new, roots)
        self._states[: len(kept)] = self._states[kept]
        self._forest, self._spare, self._reusing = new, old, True

    def _is_full(self, budget: Budget) -> bool:
        """A search against the clock makes do with what fits. One that was asked for a count must not."""
        nodes, edges, moves, _ = self._forest.used.tolist()
        full = bytes_for(self._forest, nodes, edges, moves) + nodes * self._states.rows.strides[0] > self._most_bytes
        if full and not budget.timed:
            raise GGPError(
                f"A search of {self._settings.simulations:,} simulations needs more than {self._most_bytes / 1e9:.1f} "
                "GB in this game, which is all that the free memory allows. Ask for fewer, or for fewer games at once."
            )
        return full or (budget.timed and moves >= MOST_MOVES_ON_THE_CLOCK)

    def _step(self) -> bool:
        left = self._forest.simulations_left.sum()
        if not left:
            return False
        self._make_room(len(self._forest.roots) * self._settings.leaves)
        leaves, parents, moves = gather_leaves(self._forest)
        if len(leaves):
            states = self._engine.advance(self._states[parents], moves)
            # Checking every move of a leaf against its history is dear; only the few that get played are checked.
            self._expand_and_evaluate(
                leaves, states, self._engine.expand(states.without_history()), self._engine.repeats(states)
            )
        return bool(len(leaves) or self._forest.simulations_left.sum() < left)

    def _expand_and_evaluate(
        self, leaves: NDArray[np.int32], states: States, expansion: Expansion, repeats: NDArray[np.bool_]
    ) -> None:
        self._states[leaves] = states
        forest = self._forest = with_room(self._forest, moves=len(expansion.moves))
        wanted = expand_leaves(
            forest, leaves, expansion.offsets, expansion.moves, expansion.chooser, expansion.outcomes, repeats
        )
        if len(wanted) < len(leaves):
            leaves, states, expansion = leaves[wanted], states[wanted], expansion[wanted]
        if len(leaves):
            priors, values = self._evaluator(states, expansion)
            if self._settings.width:
                priors = narrowed(priors, expansion.offsets, float(self._settings.width))
            if self._settings.win_lookahead and forest.nodes["parent"][leaves[0]] != NONE:
                wins = self._wins(states, expansion)
                priors[wins.items], values[wins.states] = 1, wins.goals / 100
            evaluate_leaves(forest, leaves, expansion.offsets, expansion.moves, priors, values)

    def _wins(self, states: States, expansion: Expansion) -> Wins:
        return immediate_wins(self._engine, states, expansion, self._settings.win_lookahead)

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
        if settings.root == RootRule.GUMBEL:
            # The logarithm of an exponential draw, negated, is a Gumbel draw.
            edges["gumbel_logit"][aligned] = logits - np.log(
                self._rng.standard_exponential(len(aligned), np.float32) + 1e-30
            )
            weights *= expansion.chooser == SEVERAL
        if weights.any():
            draws = self._rng.gamma(settings.dirichlet_alpha, size=len(aligned)) * (priors > 0) + 1e-300
            draws /= segment_sums(draws, expansion.offsets)
            edges["prior"][aligned] = priors + np.repeat(weights, counts.sum(axis=1)) * (draws - priors)
