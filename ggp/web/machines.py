"""A player at a table, under the limit on thinking time."""

import contextlib
import threading
import time
from collections.abc import Iterator

import numpy as np

from engines.interface import Engine
from gdl.rulesheet import Rulesheet
from ggp.games import State
from ggp.web import limits
from ggp.web.thinking import restart_clock
from selfplay.players.base import Player
from selfplay.players.building import Entrant
from selfplay.players.searching import SearchingPlayer
from selfplay.search.analysis import Analysis


class Machine:
    """A player that is built when it first thinks, and thinks about one state at a time."""

    def __init__(self, name: str, entrant: Entrant, rules: Rulesheet, engine: Engine, device: str) -> None:
        self.name, self._entrant, self._rules, self._engine, self._device = name, entrant, rules, engine, device
        self._player: Player | None = None
        self._lock = threading.Lock()

    def choose(self, state: State, seat: int) -> str:
        if len(legal := state.legal(state.game.roles[seat])) == 1:
            return legal[0]
        with self._thinking() as player:
            if isinstance(player, SearchingPlayer):
                return self._engine.move_text(player.choose(state._batch, seat, _deadline())[0])
            return self._engine.move_text(player.choose(state._batch, seat)[0])

    def analyse(self, state: State) -> Analysis:
        with self._thinking() as player:
            assert isinstance(player, SearchingPlayer)
            return player.analyse(state._batch, _deadline())

    @contextlib.contextmanager
    def _thinking(self) -> Iterator[Player]:
        with self._lock:
            restart_clock()
            if self._player is None:
                self._player = self._built()
                restart_clock()
            try:
                yield self._player
            except Exception:
                # A search starts afresh each time. Another player that was stopped halfway may be in any state: the
                # levels' graph may hold positions that it has yet to describe, and a user's player anything.
                if not isinstance(self._player, SearchingPlayer):
                    self._player = None
                raise

    def _built(self) -> Player:
        player = self._entrant.build(self._rules, self._engine, np.random.default_rng(), self._device)
        if isinstance(player, SearchingPlayer) and self._engine.kind == "compiled":
            player.analyse(self._engine.initial(1), deadline=0)  # or compiling would use up its first move's time
        return player


def _deadline() -> float:
    return time.monotonic() + limits.SEARCH_SECONDS
