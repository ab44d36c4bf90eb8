"""What happens in the search process of `ggp player`: compiling, loading a net, and searching."""

import contextlib
import time
from dataclasses import dataclass
from functools import cache

import numpy as np

from engines.budget import Budget
from gdl.errors import GGPError
from gdl.loading import rules_from_text
from gdl.progress import notify
from gdl.syntax.parser import parse_term
from gdl.syntax.terms import to_kif
from ggp.games import Game, game_of, generator
from ggp.protocol.candidates import PlayerOptions, candidates
from ggp.protocol.dialects import NAME, Dialect
from selfplay.arena.notation import LegalMoves
from selfplay.players.searching import PLAYOUTS_ON_THE_CLOCK
from selfplay.players.session import Session, Turn, try_first_move

ONE_GAME = np.zeros(1, np.int64)
SHORTEST_SEARCH = 0.01  # seconds


@dataclass(frozen=True)
class Prepare:
    rules: str
    seconds: float  # for a move
    warm_up: bool = False  # for `uct` alone, whoever was asked for


@dataclass(frozen=True)
class Prepared:
    player: str
    engine: str


@dataclass(frozen=True)
class Choose:
    """Answered with a move, case-folded."""

    history: tuple[tuple[str, ...], ...]
    seat: int
    deadline: float  # on the monotonic clock, which processes share


class SearchService:
    def __init__(self, options: PlayerOptions) -> None:
        self._options = options
        self._game: _FollowedGame | None = None

    def __call__(self, request: Prepare | Choose) -> Prepared | str:
        if isinstance(request, Prepare):
            return self._prepare(request)
        assert self._game is not None
        return self._game.choose(request)

    def _prepare(self, request: Prepare) -> Prepared:
        options = PlayerOptions("uct") if request.warm_up else self._options
        sent, self._game = rules_from_text(request.rules, NAME), None
        sent_game = cache(lambda: game_of(sent, options.engine))
        if request.warm_up:  # so small a game never fills a batch, and a full one has a kernel of its own
            sent_game().playouts(PLAYOUTS_ON_THE_CLOCK)
        for candidate in candidates(options, sent, request.seconds):
            game, name = candidate.game or sent_game(), candidate.recipe.name
            try:
                player = candidate.recipe.open(game.rules, game.batched, generator(options.seed), options.device)
                self._game = _FollowedGame(game, player, candidate.dialect or Dialect({}))
                return Prepared(name, game.engine)
            except GGPError as error:
                notify(f"{name} cannot play this game: {error}")
        raise GGPError("No player can play this game.")


class _FollowedGame:
    """A session with its copy of the manager's game. No `Match` runs it, as the manager may ignore `no_repeat`."""

    def __init__(self, game: Game, session: Session, dialect: Dialect) -> None:
        self._engine, self._session, self._dialect = game.batched, session, dialect
        self._state, self._plies, self._started = self._engine.initial(1), 0, False
        self._overrun = 0.0  # how long a search may go on past its time; on Prolog, a whole playout
        try_first_move(session, self._engine, Budget(SHORTEST_SEARCH))

    def choose(self, request: Choose) -> str:
        if not self._started:
            self._session.start(ONE_GAME, np.arange(len(self._engine.roles))[None] == request.seat)
            self._started = True
        for joint in request.history[self._plies :]:
            self._follow(joint)
        # The manager judges `no_repeat`. We keep to it where we can, but play on if the manager does.
        state, expansion = self._state.without_history(), self._engine.expand(self._state.without_history())
        with contextlib.suppress(GGPError):
            if not (strict := self._engine.expand(self._state)).over[0]:
                state, expansion = self._state, strict
        if expansion.over[0]:
            raise GGPError("The manager asks for a move, but the game is over.")
        move = expansion.legal(0, request.seat)[0]
        if expansion.choosing[0, request.seat]:
            started = time.monotonic()
            seconds = max(SHORTEST_SEARCH, request.deadline - started - self._overrun)
            move = self._session.choose(Turn(ONE_GAME, state, request.seat), Budget(seconds))[0]
            self._overrun = max(self._overrun / 2, time.monotonic() - started - seconds)
        return self._dialect.theirs(self._engine.move_text(move)).casefold()

    def _follow(self, joint: tuple[str, ...]) -> None:
        legal = LegalMoves(self._engine, self._engine.expand(self._state.without_history()))
        moves = np.array([legal.joint([self._dialect.ours(to_kif(parse_term(move))) for move in joint])], np.int32)
        self._state, self._plies = self._engine.advance(self._state, moves), self._plies + 1
        self._session.observe(ONE_GAME, moves)
