"""`auto`: the best that ggp can do for a game, a clock and a machine."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from engines.budget import Budget
from engines.circuit.engine import CompiledEngine
from engines.interface import Engine, Expansion, States
from engines.resources import on_all_cores, usable_cores
from gdl.errors import GGPError
from nets.survey import survey_game
from selfplay.adaptive.decisive import Decisive, with_decisive_moves
from selfplay.adaptive.evaluator import AdaptiveEvaluator
from selfplay.adaptive.matrix import solve_matrix
from selfplay.adaptive.search import AdaptiveSearch, adaptive_settings
from selfplay.players.sampling import SamplingPlayer
from selfplay.players.searching import SearchingPlayer, uct_player
from selfplay.players.session import Session, Turn, try_first_move
from selfplay.players.specs import PlayerSpec
from selfplay.puzzles.puzzle import is_puzzle
from selfplay.puzzles.solver import PuzzleSolver
from selfplay.search.picking import pick_best
from selfplay.search.result import SearchResult
from selfplay.search.settings import SearchSettings

MOST_TREES = 8
SURVEYED_GAMES = 32
MOST_JOINT_MOVES = 20_000  # of a matrix
MOST_SEARCHED_JOINT_MOVES = 64  # those of them that do not end the game
MATRIX_SHARE = 0.9  # of the time


def auto_player(
    engine: Engine, seconds: float, net_player: Callable[[PlayerSpec], Session] | None, rng: np.random.Generator
) -> Session:
    """`net_player` opens a trained net that is worth using, if there is one."""
    timed = PlayerSpec.parse(f"uct:seconds={seconds}")
    if engine.hidden:
        if net_player:
            with contextlib.suppress(GGPError):  # an old net may have learned from the whole state
                return net_player(PlayerSpec.parse("latest"))
        return SamplingPlayer(engine, timed, rng)
    if not isinstance(engine, CompiledEngine):
        return AutoPlayer(engine, [uct_player(engine, timed, rng)], seconds, rng)
    if is_puzzle(engine):
        return PuzzlePlayer(engine, seconds, rng)
    if net_player and isinstance(net := net_player(timed), SearchingPlayer):
        return AutoPlayer(engine, [net], seconds, rng)
    trees = min(usable_cores(), MOST_TREES)
    survey = survey_game(engine, SURVEYED_GAMES)
    searcher = partial(AdaptivePlayer, engine, with_decisive_moves(engine, survey), adaptive_settings(survey), trees)
    return AutoPlayer(engine, [*map(searcher, rng.spawn(trees))], seconds, rng)


class AdaptivePlayer(SearchingPlayer):
    """It has no limit but its budget, and shares the memory with so many `trees`."""

    search_type = AdaptiveSearch

    def __init__(
        self, engine: Engine, decisive: Decisive, settings: SearchSettings, trees: int, rng: np.random.Generator
    ) -> None:
        self._game, self._adaptive = engine, AdaptiveEvaluator(decisive.playouts, rng)
        kernel_calls = decisive.playouts.kernel_calls(True)
        super().__init__(decisive.tree, self._adaptive, settings, None, rng, kernel_calls, sharing=trees)

    def analyse(self, states: States, budget: Budget) -> SearchResult:
        return self._search.run(states, self._game.expand(states), budget)

    def think(self, state: States, budget: Budget) -> SearchResult:
        """The root has all its legal moves, even if one of them wins."""
        self._adaptive.move_root(state)
        if len(self._game.expand(state).moves) == len(self._engine.expand(state).moves):
            self._search.reuse_state(state)
        return self.analyse(state, budget)


class AutoPlayer(Session):
    """Each searcher grows its own tree on its own core, and keeps it for the next move."""

    batched = False

    def __init__(
        self, engine: Engine, searchers: Sequence[SearchingPlayer], seconds: float, rng: np.random.Generator
    ) -> None:
        self._engine, self._searchers, self._seconds, self._rng = engine, searchers, seconds, rng
        if engine.kind == "compiled":  # so that no kernel is loaded on the clock
            try_first_move(self, engine, Budget(0))

    def choose(self, turn: Turn, budget: Budget) -> NDArray[np.int32]:
        results = (self.analyse(turn.states[[game]], budget) for game in range(len(turn.states)))
        return np.concatenate(
            [found.draw(found.simultaneous.astype(float), self._rng)[:, turn.role] for found in results]
        )

    def analyse(self, states: States, budget: Budget) -> SearchResult:
        budget, expansion = budget.within(self._seconds), self._engine.expand(states)
        if len(states) > 1:
            return self._searchers[0].analyse(states, budget)
        if expansion.choosing.sum() > 1 and expansion.counts.prod(dtype=float) <= MOST_JOINT_MOVES:
            owners, joint = expansion.joint_moves()
            after = self._engine.expand(children := self._engine.advance(states[owners], joint))
            if np.count_nonzero(~after.over) <= MOST_SEARCHED_JOINT_MOVES:
                return self._by_matrix(states, children, after, budget)
        return self._by_trees(states, budget)

    def ponder(self, state: States, budget: Budget) -> bool:
        self._by_trees(state, budget)
        return budget.spent  # or else it is solved, or the memory is full

    def _by_trees(self, state: States, budget: Budget) -> SearchResult:
        first, *others = results = on_all_cores([partial(one.think, state, budget) for one in self._searchers])
        if not others or (solved := [found for found in results if found.trees.solved()[0]]):
            return solved[0] if others else first
        policies = np.array([found.policy for found in results])
        playable = policies.all(axis=0)  # a move that any tree has proven to lose has no share in it
        policy, expansion = policies.mean(axis=0) * (playable + 1e-9), first.expansion
        votes = sum(np.isin(expansion.moves, found.best) for found in results) * playable + policy
        merged = _with_policy(first, np.split(policy, expansion.offsets[1:-1]), votes)
        return replace(merged, visits=np.sum([found.visits for found in results], axis=0))

    def _by_matrix(self, state: States, children: States, after: Expansion, budget: Budget) -> SearchResult:
        """A tree's roles chase each other's moves. Here each joint move is valued alone, and the matrix then solved."""
        values, going = (after.outcomes / 100).astype(np.float32), ~after.over
        seconds = budget.seconds_left * going.any()
        if going.any():
            limit = Budget(MATRIX_SHARE * seconds)
            jobs = [partial(one.values_of, children[going], after[going], limit) for one in self._searchers]
            values[going] = np.mean(on_all_cores(jobs), axis=0)
        found = self._searchers[0].think(state, Budget((1 - MATRIX_SHARE) / 2 * seconds))  # for its analysis
        policies = solve_matrix(values, found.expansion.counts[0].tolist(), self._engine.players)
        likelihoods = np.prod(np.meshgrid(*policies, indexing="ij"), axis=0).ravel(order="F")
        return replace(_with_policy(found, policies, np.concatenate(policies)), values=(likelihoods @ values)[None])


def _with_policy(found: SearchResult, shares: Sequence[NDArray], ranks: NDArray) -> SearchResult:
    """`shares` are by role, and `ranks` along the legal moves."""
    expansion = found.expansion
    best = expansion.moves[pick_best(ranks, expansion.offsets)][None]
    return replace(found, policy=np.concatenate([own / own.sum() for own in shares], dtype=np.float32), best=best)


class PuzzlePlayer(Session):
    batched = False

    def __init__(self, engine: CompiledEngine, seconds: float, rng: np.random.Generator) -> None:
        self._solver, self._seconds = PuzzleSolver(engine, rng), seconds

    def choose(self, turn: Turn, budget: Budget) -> NDArray[np.int32]:
        states = (turn.states[[game]] for game in range(len(turn.states)))
        return np.array([self._solver.solve(state, budget.within(self._seconds)).moves[0] for state in states])

    def ponder(self, state: States, budget: Budget) -> bool:
        return not self._solver.solve(state, budget).proven
