"""What happens in the search process of `ggp player`: compiling, loading a net, and searching."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from engines.budget import Budget
from gdl.errors import GGPError
from gdl.loading import rules_from_text
from gdl.progress import notify
from ggp.games import Game, game_of, generator
from ggp.protocol.candidates import PlayerOptions, candidates
from ggp.protocol.dialects import NAME, Dialect
from ggp.protocol.following import FollowedGame
from ggp.protocol.messages import Step
from selfplay.players.pondering import Pondering, can_ponder
from selfplay.players.searching import PLAYOUTS_ON_THE_CLOCK
from selfplay.players.session import Session, Turn, try_first_move

ONE_GAME = np.zeros(1, np.int64)
SHORTEST_SEARCH = 0.01  # seconds

Moves = NDArray[np.int32]


@dataclass(frozen=True)
class Prepare:
    rules: str
    seconds: float  # for a move
    warm_up: bool = False  # for `auto` alone, whoever was asked for
    pondering: float = 0  # seconds, at most, between two requests


@dataclass(frozen=True)
class Prepared:
    player: str
    engine: str


@dataclass(frozen=True)
class Choose:
    """Answered with a move, case-folded."""

    history: tuple[Step, ...]
    seat: int
    deadline: float  # on the monotonic clock, which processes share


class SearchService:
    def __init__(self, options: PlayerOptions) -> None:
        self._options = options
        self._game: _SeatedPlayer | None = None

    def __call__(self, request: Prepare | Choose) -> Prepared | str:
        if isinstance(request, Prepare):
            return self._prepare(request)
        assert self._game is not None
        return self._game.choose(request)

    def _prepare(self, request: Prepare) -> Prepared:
        options = PlayerOptions("auto") if request.warm_up else self._options
        if self._game:
            self._game.stop()
        sent, self._game = rules_from_text(request.rules, NAME), None
        sent_game = cache(lambda: game_of(sent, options.engine))
        if request.warm_up:  # so small a game never fills a batch, and a full one has a kernel of its own
            sent_game().playouts(PLAYOUTS_ON_THE_CLOCK)
        for candidate in candidates(options, sent, request.seconds):
            game, name = candidate.game or sent_game(), candidate.recipe.name
            try:
                player = candidate.recipe.open(game.rules, game.batched, generator(options.seed), options.device)
                self._game = _SeatedPlayer(game, player, candidate.dialect or Dialect({}), request)
                return Prepared(name, game.engine)
            except GGPError as error:
                notify(f"{name} cannot play this game: {error}")
        raise GGPError("No player can play this game.")


class _SeatedPlayer:
    """A session with its copy of the manager's game. No `Match` runs it, as the manager may ignore `no_repeat`."""

    def __init__(self, game: Game, session: Session, dialect: Dialect, request: Prepare) -> None:
        self._engine, self._dialect = game.batched, dialect
        self._followed: FollowedGame | None = None
        self._overrun = 0.0  # how long a search may go on past its time; on Prolog, a whole playout
        try_first_move(session, self._engine, Budget(SHORTEST_SEARCH))
        self._pondering = (
            Pondering(session, self._engine, request.pondering) if can_ponder(session, self._engine) else None
        )
        self._session = self._pondering or session
        if self._pondering:  # in the start clock
            self._pondering.begin(self._engine.initial(1))

    def stop(self) -> None:
        if self._pondering:
            self._pondering.halt()

    def choose(self, request: Choose) -> str:
        if self._followed is None:
            self._session.start(ONE_GAME, np.arange(len(self._engine.roles))[None] == request.seat)
            self._followed = FollowedGame(self._engine, request.seat, seed=0)
        for joint in self._followed.follow([step.reworded(self._dialect.ours) for step in request.history]):
            if not self._engine.hidden:
                self._session.observe(ONE_GAME, joint)
        legal, think = self._choice(self._followed, request.seat)
        if not len(legal):
            raise GGPError("The manager asks for a move, but the game is over.")
        move = legal[0]
        if len(legal) > 1:
            started = time.monotonic()
            seconds = max(SHORTEST_SEARCH, request.deadline - started - self._overrun)
            move = think(Budget(seconds))[0]
            self._overrun = max(self._overrun / 2, time.monotonic() - started - seconds)
        return self._dialect.theirs(self._engine.move_text(move)).casefold()

    def _choice(self, followed: FollowedGame, seat: int) -> tuple[Moves, Callable[[Budget], Moves]]:
        """The legal moves, and what has the session choose among them."""
        if self._engine.hidden:
            return (view := followed.view).moves, partial(self._session.decide, [view])
        # The manager judges `no_repeat`. We keep to it where we can, but play on if the manager does.
        state = followed.state.without_history()
        with contextlib.suppress(GGPError):
            state = state if self._engine.expand(followed.state).over[0] else followed.state
        return self._engine.expand(state).legal(0, seat), partial(self._session.choose, Turn(ONE_GAME, state, seat))
