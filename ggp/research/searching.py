"""`ggp.search`"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from engines.interface import Expansion, States
from engines.jit import compile_ahead
from gdl.errors import GGPError
from ggp.games import Game, State, generator, require_range
from ggp.research.arguments import as_array, as_game, as_states
from ggp.research.spaces import NO_MOVE, actions_of, observer_of, require_observation
from ggp.resolving import GameLike
from nets.encoding.leads import score_leads
from nets.inference.softmax import softmax
from selfplay.search.evaluators import Evaluator
from selfplay.search.search import Search
from selfplay.search.settings import MOST_GUMBEL_SIMULATIONS, MOST_NET_SIMULATIONS, RootRule, SearchSettings

if TYPE_CHECKING:
    from ggp.research.trained import Net

Evaluate = Callable[[NDArray[Any], NDArray[np.bool_]], tuple[Any, Any]]

ROOTS = {"puct": (RootRule.MOST_VISITS, MOST_NET_SIMULATIONS), "gumbel": (RootRule.GUMBEL, MOST_GUMBEL_SIMULATIONS)}
ROUNDING = 1e-4  # by which a value may pass 0 or 1


@dataclass(frozen=True)
class Found:
    """Actions are numbered as in a vector environment. A state that is over has its goals as values, and no policy."""

    policy: NDArray[np.float32]  # [n, players, moves]: improved by the search; the target to train on
    values: NDArray[np.float32]  # [n, players]: the expected goal, from 0 to 1
    visits: NDArray[np.int32]  # [n, players, moves]
    move_values: NDArray[np.float32]  # [n, players, moves]: for the move's own player; NaN where it had no visit
    actions: NDArray[np.int64]  # [n, players]: those that the search would play; -1 in a state that is over


def search(
    game: GameLike,
    states: States | State | Iterable[State],
    evaluate: Evaluate | Net,
    sims: int = 32,
    *,
    observation: str = "facts",
    root: str = "puct",
    exploration: float = 1.0,
    noise: float = 0.0,
    seed: int | None = None,
) -> Found:
    """Search from all these states at once, with `sims` simulations each.

    `evaluate(observation, mask)` is given a batch of leaves, shaped as a vector environment's. It returns logits
    [n, players, moves] and values [n, players] from 0 to 1. A net from `ggp.net` can take its place.
    """
    game, rng = as_game(game, "ggp.search"), generator(seed)
    if game.hidden:
        raise GGPError(f"ggp.search looks ahead from the state, and {game.name} hides that. Try the player `uct`.")
    require_observation(observation, "ggp.search")
    actions, engine, settings = actions_of(game), game.batched, _settings(sims, root, exploration, noise)
    searcher = Search(engine, _evaluator(game, evaluate, observation), settings, rng)
    expansion = engine.expand(states := as_states(game, states, "ggp.search"))
    going, shape = ~expansion.over, (len(states), *actions.shape)
    found = Found(
        policy=np.zeros(shape, np.float32),
        values=(expansion.outcomes[:, engine.players] / 100).astype(np.float32),
        visits=np.zeros(shape, np.int32),
        move_values=np.full(shape, np.nan, np.float32),
        actions=np.full(shape[:2], NO_MOVE),
    )
    if going.any():
        compile_ahead(searcher.kernel_calls(reusing=False))
        result = searcher.run(states[going], expansion := expansion[going])
        found.policy[going] = actions.spread(expansion, result.policy)
        found.values[going] = result.values[:, engine.players]
        found.visits[going] = actions.spread(expansion, result.visits)
        found.move_values[going] = actions.spread(expansion, result.trees.move_values(), np.nan)
        found.actions[going] = actions.of(result.draw(result.simultaneous.astype(float), rng)[:, engine.players])
    return found


def _settings(sims: int, root: str, exploration: float, noise: float) -> SearchSettings:
    if not isinstance(root, str) or root not in ROOTS:
        raise GGPError(f"ggp.search: root must be 'puct' or 'gumbel', not {root!r}.")
    rule, most = ROOTS[root]
    require_range("ggp.search: The number of simulations", sims, 0, most)
    for name, value, limit in ("exploration", exploration, 100), ("noise", noise, 1):
        if not (isinstance(value, Real) and 0 <= value <= limit):
            raise GGPError(f"ggp.search: {name} must be a number from 0 to {limit}, not {value!r}.")
    considered = int(np.clip(sims // 2, 2, SearchSettings.considered))
    return SearchSettings(sims, rule, exploration=exploration, considered=considered, dirichlet_weight=noise)


def _evaluator(game: Game, evaluate: Evaluate | Net, observation: str) -> Evaluator:
    if hasattr(evaluate, "_evaluator_for"):  # asking isinstance would import torch
        return evaluate._evaluator_for(game)
    if not callable(evaluate):
        raise GGPError(f"ggp.search needs a function evaluate(observation, mask), or a net, not {evaluate!r}.")
    return _OwnEvaluator(game, evaluate, observation)


class _OwnEvaluator:
    def __init__(self, game: Game, evaluate: Evaluate, observation: str) -> None:
        self._evaluate, self._actions, self._observer = evaluate, actions_of(game), observer_of(game, observation)

    def __call__(self, states: States, expansion: Expansion) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Chance gets even priors, and no value."""
        logits, values = np.zeros(len(expansion.moves), np.float32), np.zeros(expansion.goals.shape, np.float32)
        own, places = self._actions.locate(expansion)
        answer = self._evaluate(self._observer(states, score_leads(expansion)), self._actions.mask(expansion))
        logits[own], values[:, expansion.players] = _checked(answer, (len(states), *self._actions.shape), places)
        return softmax(logits, expansion.offsets), values


def _checked(answer: Any, shape: tuple[int, ...], legal: NDArray[np.int64]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The logits of the legal moves, and the values."""
    must = "ggp.search: evaluate must return"
    if not (isinstance(answer, tuple | list) and len(answer) == 2):
        raise GGPError(f"{must} a pair: logits of shape {shape}, and values of shape {shape[:2]}.")
    logits = as_array(answer[0], shape, f"{must} logits", "leaves, players, moves").take(legal)
    values = as_array(answer[1], shape[:2], f"{must} values", "leaves, players")
    if len(bad := logits[~(logits < math.inf)]):
        raise GGPError(f"{must} logits of shape {shape} with a number for each legal move, not {_spelled(bad[0])}.")
    if len(bad := values[~((values >= -ROUNDING) & (values <= 1 + ROUNDING))]):
        raise GGPError(f"{must} values of shape {shape[:2]} from 0 to 1, as a sigmoid gives, not {_spelled(bad[0])}.")
    return logits.astype(np.float64).clip(-1e30, 1e30), values.clip(0, 1)


def _spelled(number: float) -> str:
    return "NaN" if math.isnan(number) else f"{number:g}"
