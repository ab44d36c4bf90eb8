"""A ladder of classic players, `level1` to `level6`, for any game; they are at home in Dots and Boxes."""

import math
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from engines.budget import UNLIMITED, Budget
from engines.interface import Engine, States
from gdl.processes.remote import RemoteFunction
from selfplay.players.lookahead import MOST_MOVES, GamesRequest, Lookahead, Values
from selfplay.players.session import Session, Turn, try_first_move
from selfplay.search.picking import pick_best

CANDIDATES = 4  # level 4's best moves, which level 5 plays on from
LEVEL_6_SECONDS = 0.75
MOST_CORES = 16
STATES_AT_ONCE = 64  # up to level 3; a higher level's budget is for one state


class LevelPlayer(Session):
    """Level 6 is level 5 with `games` games on each core, as far as they can be played in time."""

    def __init__(self, engine: Engine, level: int, games: int, cores: int, rng: np.random.Generator) -> None:
        self._engine, self._level, self._games, self._rng = engine, level, games, rng
        self._lookahead = Lookahead(engine, rng)
        self._helpers = []
        if level == 6 and engine.kind == "compiled":
            self._helpers = [
                RemoteFunction(partial(_helper, engine, own)) for own in rng.spawn(min(cores, MOST_CORES) - 1)
            ]
            self._play_everywhere(GamesRequest(engine.initial(1).without_history(), 0, [], 0))  # waits for their start

    def choose(self, turn: Turn, budget: Budget) -> NDArray[np.int32]:
        _, states, role = turn
        widest = int(self._engine.expand(states).counts.max())
        at_once = 1 if self._level > 3 else int(np.clip(MOST_MOVES // (4 * widest**2), 1, STATES_AT_ONCE))
        return np.concatenate([self._choose(states[i : i + at_once], role) for i in range(0, len(states), at_once)])

    def _choose(self, states: States, role: int) -> NDArray[np.int32]:
        deadline = time.monotonic() + LEVEL_6_SECONDS if self._level == 6 else math.inf
        expansion, states = self._engine.expand(states), states.without_history()
        offsets, owners, _, joint = expansion.moves_of(np.full(len(states), role), expansion.random_moves(self._rng))
        results = self._engine.advance(states[owners], joint)
        values, played_out = self._lookahead.judge(states, results, offsets, role, self._level, deadline)
        if played_out and self._level > 4:
            values = self._after_level_4_games(values, results, role, deadline)
        return joint[pick_best(values, offsets, self._rng), role]

    def _after_level_4_games(self, values: Values, results: States, role: int, deadline: float) -> Values:
        candidates = np.lexsort((self._rng.random(len(values)), -values))[:CANDIDATES]
        # Against the clock, games are played one after another, so that those that finish in time count.
        batches = [1] * self._games if self._level == 6 else [self._games]
        if not (means := self._play_everywhere(GamesRequest(results[candidates], role, batches, deadline))):
            return values
        better = np.full(len(values), -np.inf)
        better[candidates] = np.mean(means, axis=0) + 1e-3 * values[candidates]
        return better

    def _play_everywhere(self, request: GamesRequest) -> list[Values]:
        for helper in self._helpers:
            helper.send(request)
        try:
            own = self._lookahead.level_4_games(request)
        finally:  # a reply left unread would be taken for the next request's
            theirs = [mean for helper in self._helpers for mean in helper.receive() or ()]
        return own + theirs


def _helper(engine: Engine, rng: np.random.Generator) -> Callable[[GamesRequest], list[Values]]:
    try_first_move(LevelPlayer(engine, 1, 0, 1, rng), engine, UNLIMITED)
    return Lookahead(engine, rng).level_4_games
