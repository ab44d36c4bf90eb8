"""The page's players think in threads, under a limit on their time."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
from anyio import CapacityLimiter, to_thread
from numpy.typing import NDArray

from engines.budget import Budget, StoppedError, working_seconds
from engines.views import RoleView
from ggp.games import Game
from ggp.web import limits
from selfplay.players.recipes import PlayerRecipe
from selfplay.players.session import Games, Session, Turn, try_first_move

Result = TypeVar("Result")


class SearchThreads:
    def __init__(self) -> None:
        self._limiter = CapacityLimiter(limits.MOST_SEARCH_THREADS)

    async def run(self, work: Callable[[Budget], Result]) -> Result:
        """A thread cannot be killed, so cancelling this stops the work's budget."""
        budget = Budget()
        try:
            return await to_thread.run_sync(work, budget, abandon_on_cancel=True, limiter=self._limiter)
        finally:
            budget.stop()


class TimeLimit(Budget):
    """Also stops a player that goes on for too long. Compiling kernels is not the player's time."""

    def __init__(self, outer: Budget) -> None:
        super().__init__(limits.SEARCH_SECONDS)
        self._outer, self._started = outer, working_seconds()

    def check(self) -> None:
        self._outer.check()
        if working_seconds() - self._started > limits.THINKING_SECONDS:
            raise StoppedError(f"It thought for longer than the limit of {limits.THINKING_SECONDS:g} seconds.")


@dataclass
class LazyPlayer:
    """Its session is opened when it first thinks at the latest, and thinks about one position at a time."""

    recipe: PlayerRecipe
    game: Game
    device: str
    _session: Session | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @contextlib.contextmanager
    def thinking(self, budget: Budget) -> Iterator[tuple[Session, Budget]]:
        with self._lock:
            budget.check()
            # It is put back only if it ends well: a session that was stopped halfway may be in any state.
            session, self._session = self._session or self._open(budget), None
            with (limit := TimeLimit(budget)).enforced():
                yield session, limit
            self._session = session

    def open(self) -> None:
        self._session = self._session or self._open(Budget())

    def try_first_move(self) -> None:
        with self.thinking(Budget()) as (session, limit):
            try_first_move(session, self.game.batched, limit)

    def _open(self, budget: Budget) -> Session:
        with TimeLimit(budget).enforced():
            return self.recipe.open(self.game.rules, self.game.batched, np.random.default_rng(), self.device)


class BackgroundSession(Session):
    """A seat's session. Its player may be busy, or shared with other games, so it hears of the game only when asked."""

    def __init__(self, player: LazyPlayer) -> None:
        self.name, self._player = player.recipe.name, player

    def start(self, games: Games, seats: NDArray[np.bool_]) -> None:
        self._seats, self._moves = seats, tuple[NDArray[np.int32], ...]()

    def observe(self, games: Games, joint: NDArray[np.int32]) -> None:
        self._moves += (joint,)

    def choose(self, turn: Turn, budget: Budget) -> NDArray[np.int32]:
        with self._caught_up(turn.games, budget) as (session, limit):
            return session.choose(turn, limit)

    def decide(self, views: Sequence[RoleView], budget: Budget) -> NDArray[np.int32]:
        with self._caught_up(np.zeros(1, np.int64), budget) as (session, limit):
            return session.decide(views, limit)

    @contextlib.contextmanager
    def _caught_up(self, games: Games, budget: Budget) -> Iterator[tuple[Session, Budget]]:
        moves = self._moves
        with self._player.thinking(budget) as (session, limit):
            session.start(games, self._seats)
            for joint in moves:
                session.observe(games, joint)
            yield session, limit
            session.stop(games)
