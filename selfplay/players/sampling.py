"""`uct` in a hidden game: each move is tried in states that are drawn from the player's belief, and searched on."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engines.budget import Budget
from engines.interface import Engine, States
from engines.jit import compile_ahead
from engines.views import RoleView
from selfplay.hidden.beliefs import Beliefs
from selfplay.players.searching import uct_settings
from selfplay.players.session import Opinion, ViewPlayer
from selfplay.players.specs import PlayerSpec
from selfplay.search.evaluators import PlayoutEvaluator
from selfplay.search.search import Search
from selfplay.search.settings import MOST_PLAYOUTS

STATES_WANTED = 128  # before any playouts are spent on searching each one
DEEPEST_SEARCH = 256  # simulations
PLAYOUTS_A_SECOND = {"compiled": 20_000, "prolog": 20}  # to plan by; it is the clock that stops a timed search
PLAYOUTS_AT_ONCE = {"compiled": 4096, "prolog": 1}
OPINION_DRAWS = 256


class SamplingPlayer(ViewPlayer):
    """It plays each move as often as that may be the best, given how uncertain the moves' means still are.

    Its search is seeded by the view, so that with a count of playouts it has one opinion of each.
    """

    def __init__(self, engine: Engine, spec: PlayerSpec, rng: np.random.Generator) -> None:
        super().__init__(rng)
        self._engine, self._seed, self._seconds = engine, int(rng.integers(2**63)), spec.given.get("seconds", math.inf)
        self._playouts = MOST_PLAYOUTS if "seconds" in spec.given else spec.count("playouts")
        self._beliefs = Beliefs(engine, self._seed)
        searching = Search(engine, PlayoutEvaluator(engine, rng), uct_settings(2), rng).kernel_calls(reusing=False)
        compile_ahead([*searching, *engine.kernel_calls(playouts=True)])

    def opinions(self, views: Sequence[RoleView], budget: Budget) -> list[Opinion]:
        distinct = {(view.key, view.moves.tobytes()): view for view in views}
        opinions = {key: self._opinion(view, budget.within(self._seconds)) for key, view in distinct.items()}
        return [opinions[view.key, view.moves.tobytes()] for view in views]

    def _opinion(self, view: RoleView, budget: Budget) -> Opinion:
        engine, moves, rng = self._engine, view.moves, np.random.default_rng([self._seed, view.key])
        belief = self._beliefs.of(view)
        planned = min(self._playouts, PLAYOUTS_A_SECOND[engine.kind] * budget.seconds_left)
        depth = int(np.clip(planned / (STATES_WANTED * len(moves)), 1, DEEPEST_SEARCH))
        search = Search(engine, PlayoutEvaluator(engine, rng), uct_settings(depth), rng) if depth > 1 else None
        states_left, parts = max(1, self._playouts // (depth * len(moves))), list[NDArray[np.float32]]()
        while states_left and not (parts and budget.spent):
            at_once = min(PLAYOUTS_AT_ONCE[engine.kind] // depth, engine.largest_batch) // len(moves)
            states_left -= (count := int(np.clip(at_once, 1, states_left)))
            parts.append(self._values(belief.draw(count, rng), view, search, rng))
        values = np.concatenate(parts)  # [states, moves, roles]
        policy = _chances_of_being_best(values[:, :, view.role], rng)
        means = values.mean(axis=0)
        return Opinion(policy, np.full(len(moves), depth * len(values)), policy @ means, means[:, view.role])

    def _values(
        self, states: States, view: RoleView, search: Search | None, rng: np.random.Generator
    ) -> NDArray[np.float32]:
        """Every move meets the same states, and the same moves of the other roles there."""
        engine, expansion = self._engine, self._engine.expand(states)
        if expansion.over.any():  # the belief has gone astray, so nothing is known
            return np.full((len(states), len(view.moves), len(engine.roles)), 0.5, np.float32)
        owners = np.arange(len(states)).repeat(len(view.moves))
        joint = expansion.random_moves(rng)[owners]
        joint[:, view.role] = np.tile(view.moves, len(states))
        following = engine.advance(states[owners], joint)
        if search is None:
            values = engine.playouts(following, int(rng.integers(2**63))).goals / np.float32(100)
        else:
            after = engine.expand(following)
            values, going = after.outcomes / np.float32(100), ~after.over
            if going.any():
                values[going] = search.run(following[going], after[going]).values
        return values.astype(np.float32).reshape(len(states), len(view.moves), -1)


def _chances_of_being_best(values: NDArray[np.float32], rng: np.random.Generator) -> NDArray[np.float64]:
    """[moves], from their values [states, moves]. What all moves gain from a good state tells them no further apart."""
    leads = values - values.mean(axis=1, keepdims=True)
    errors = leads.std(axis=0) / math.sqrt(2 * len(values))
    drawn = leads.mean(axis=0) + errors * rng.standard_normal((OPINION_DRAWS, len(errors)))
    best = drawn >= drawn.max(axis=1, keepdims=True) - 1e-7
    return np.asarray((best / best.sum(axis=1, keepdims=True)).mean(axis=0))
