"""Thinking on the opponent's time. It is not for matches, where it would take a local opponent's cores."""

import contextlib
import threading

import numpy as np
from numpy.typing import NDArray

from engines.budget import Budget
from engines.interface import Engine, States
from gdl.errors import GGPError
from selfplay.players.session import Games, Session, Turn
from selfplay.search.result import SearchResult

SLICE = 0.02  # seconds, after which it looks whether it is wanted


def can_ponder(session: Session, engine: Engine) -> bool:
    return type(session).ponder is not Session.ponder and engine.kind == "compiled"


class Pondering(Session):
    """A player that follows a game by its states alone, and thinks on for up to so long after each of its moves."""

    batched = False

    def __init__(self, session: Session, engine: Engine, seconds: float) -> None:
        self._session, self._engine, self._seconds = session, engine, seconds
        self._thread: threading.Thread | None = None
        self._wanted = threading.Event()

    def choose(self, turn: Turn, budget: Budget) -> NDArray[np.int32]:
        self.halt()
        move = self._session.choose(turn, budget)
        if (expansion := self._engine.expand(turn.states)).counts[0].prod() == expansion.counts[0, turn.role]:
            joint = expansion.forced_moves
            joint[:, turn.role] = move
            self.begin(self._engine.advance(turn.states, joint))
        return move

    def analyse(self, states: States, budget: Budget) -> SearchResult | None:
        self.halt()
        return self._session.analyse(states, budget)

    def stop(self, games: Games) -> None:
        self.halt()

    def begin(self, state: States) -> None:
        self.halt()
        if not self._engine.expand(state).over[0]:
            self._wanted.clear()
            self._thread = threading.Thread(target=self._ponder, args=[state, Budget(self._seconds)], daemon=True)
            self._thread.start()

    def _ponder(self, state: States, limit: Budget) -> None:
        with contextlib.suppress(GGPError):  # the next move will meet it too, and report it
            while not (self._wanted.is_set() or limit.spent) and self._session.ponder(state, Budget(SLICE)):
                pass

    def halt(self) -> None:
        self._wanted.set()
        if self._thread:
            self._thread.join()
