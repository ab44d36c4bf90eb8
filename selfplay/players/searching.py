"""Players that search: with random playouts, or with a net."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from engines.budget import Budget
from engines.interface import MOVES_AT_ONCE, Engine, Expansion, States
from engines.jit import KernelCall, compile_ahead
from gdl.errors import GGPError
from nets.checkpoint import Snapshot
from nets.inference.valuation import NET_ALONE, Valuation
from nets.plugins import NetBuilder
from selfplay.players.greedy import QTablePlayer
from selfplay.players.session import Games, Session, Turn, try_first_move
from selfplay.players.specs import PlayerSpec
from selfplay.search.evaluators import Evaluator, PlayoutEvaluator
from selfplay.search.result import SearchResult
from selfplay.search.search import Search
from selfplay.search.settings import MOST_NET_SIMULATIONS, MOST_PLAYOUTS, InteriorRule, RootRule, SearchSettings

UCB_EXPLORATION = 0.7
NET_EXPLORATION = 0.35
VIRTUAL_WEIGHT = 0.3
MOST_LEAVES, MOST_PATTERN_LEAVES = 16, 48  # in a batch; a cheaper net needs more to outweigh Python's share
WIN_LOOKAHEAD = 40  # moves; trying more would cost as much as the net does

# Games are searched side by side only as far as their trees together stay about this small.
NODES_AT_ONCE = 100_000
PLAYOUTS_ON_THE_CLOCK = 512  # in a batch


class SearchingPlayer(Session):
    """With `seconds`, each state is searched alone and for that long, and a net keeps its last move's tree."""

    search_type = Search

    def __init__(
        self,
        engine: Engine,
        evaluator: Evaluator,
        settings: SearchSettings,
        seconds: float | None,
        rng: np.random.Generator,
        kernel_calls: Sequence[KernelCall],
        temperature: float = 0.0,
        sharing: int = 1,
    ) -> None:
        """`kernel_calls` are the evaluator's and the engine's. So many players are `sharing` the memory."""
        self._engine, self._seconds, self._rng, self._temperature = engine, seconds or math.inf, rng, temperature
        self._search, self._settings = self.search_type(engine, evaluator, settings, rng, sharing), settings
        self._new_search = partial(Search, engine, evaluator, rng=rng, sharing=sharing)
        self._keeps_tree = bool(seconds) and settings.interior == InteriorRule.PUCT
        self.batched = not self._keeps_tree
        self._nodes_a_game = NODES_AT_ONCE if seconds else max(1, settings.simulations)
        compile_ahead([*self._search.kernel_calls(self._keeps_tree), *kernel_calls])
        if seconds and engine.kind == "compiled":  # the small kernels too, so that none is loaded on the clock
            try_first_move(self, engine, Budget(0))

    def start(self, games: Games, seats: NDArray[np.bool_]) -> None:
        self._search.forget()

    def choose(self, turn: Turn, budget: Budget) -> NDArray[np.int32]:
        chosen, at_once = [], self._games_at_once(turn.states)
        for first in range(0, len(turn.states), at_once):
            states = turn.states[first : first + at_once]
            result = (self.think if self._keeps_tree and len(turn.states) == 1 else self.analyse)(states, budget)
            temperatures = np.where(result.simultaneous, self._temperature or 1.0, self._temperature)
            chosen.append(result.draw(temperatures, self._rng)[:, turn.role])
        return np.concatenate(chosen)

    def analyse(self, states: States, budget: Budget) -> SearchResult:
        return self._search.run(states, self._engine.expand(states), budget.within(self._seconds))

    def think(self, state: States, budget: Budget) -> SearchResult:
        """Of one state, going on from what the last search found below it."""
        budget = budget.within(self._seconds)
        self._search.reuse_state(state)
        return self.analyse(state, budget)

    def values_of(self, states: States, expansion: Expansion, budget: Budget) -> NDArray[np.float32]:
        """[n, roles]: the states share the budget, and each batch."""
        settings = replace(self._settings, leaves=max(1, self._settings.leaves // len(states)))
        return self._new_search(settings).run(states, expansion, budget).values

    def _games_at_once(self, states: States) -> int:
        if len(states) == 1:
            return 1
        widest = int(self._engine.expand(states.without_history()).counts.sum(axis=1).max())
        return max(1, min(NODES_AT_ONCE, MOVES_AT_ONCE // widest) // self._nodes_a_game)


def uct_player(engine: Engine, spec: PlayerSpec, rng: np.random.Generator) -> SearchingPlayer:
    seconds = spec.given.get("seconds")
    # Prolog gains nothing from a batch.
    batch = 1 if engine.kind != "compiled" else PLAYOUTS_ON_THE_CLOCK if seconds else None
    settings = uct_settings(MOST_PLAYOUTS if seconds else spec.count("playouts"), batch)
    return SearchingPlayer(engine, PlayoutEvaluator(engine, rng), settings, seconds, rng, engine.kernel_calls(True))


def uct_settings(playouts: int, batch: int | None = None) -> SearchSettings:
    """Playouts are cheapest in batches that fill the engine's lanes, but each must be informed by those before it."""
    if batch is None:
        batch = min(1 + playouts // 8, max(256, 2 ** round(math.log2(3 * math.sqrt(playouts)))))
    # Choosing a batch blindly is exploring already, and the more so the larger its share of the search is.
    exploration = UCB_EXPLORATION * (1 - (batch - 1) / playouts) ** 2
    return SearchSettings(playouts, RootRule.LOWER_BOUND, InteriorRule.UCB1, exploration, batch)


def trained_player(
    engine: Engine,
    snapshot: Snapshot,
    spec: PlayerSpec,
    device: str,
    builder: NetBuilder | None,
    rng: np.random.Generator,
) -> Session:
    if engine.hidden and "recall" not in snapshot.description.get("encoding", {}):
        raise GGPError("This player learned from the whole state, which this game hides. Train anew, or try `uct`.")
    if snapshot.kind == "table":
        return QTablePlayer(engine, snapshot, rng)
    # Only a net needs torch, which takes seconds to import.
    from nets.inference.choice import DTYPES, usual_arithmetic
    from nets.inference.device import choose_device
    from nets.inference.evaluator import NetEvaluator
    from nets.models.model import Model
    from selfplay.players.viewing import PolicyPlayer

    seconds = spec.given.get("seconds")
    simulations = MOST_NET_SIMULATIONS if seconds else spec.count("sims")
    model, where = Model.from_snapshot(snapshot, builder), choose_device(device)
    if engine.hidden:
        return PolicyPlayer(engine, model, where, spec.given.get("temperature", 1), rng)
    # The policy alone is cheap, and so is worked out exactly.
    dtype = DTYPES[usual_arithmetic(model, where) if simulations else "fp32"]
    valuation = Valuation.of(snapshot.description, engine) if simulations else NET_ALONE
    evaluator = NetEvaluator(model, engine, where, None, dtype, valuation, cached=simulations > 0)
    settings = SearchSettings(
        simulations,
        exploration=NET_EXPLORATION,
        leaves=int(np.clip(simulations // 48, 1, MOST_PATTERN_LEAVES if model.architecture.patterns else MOST_LEAVES)),
        virtual_weight=VIRTUAL_WEIGHT,
        width=spec.given.get("width", 0),
        win_lookahead=WIN_LOOKAHEAD if simulations and engine.kind == "compiled" else 0,
    )
    temperature = spec.given.get("temperature", 0.0)
    return SearchingPlayer(engine, evaluator, settings, seconds, rng, evaluator.kernel_calls(), temperature)
