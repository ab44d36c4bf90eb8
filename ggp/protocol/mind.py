"""What happens in the thinking process of `ggp player`: compiling, loading a net, and searching."""

import contextlib
import time
from dataclasses import dataclass
from functools import cache

import numpy as np

from engines.interface import States
from gdl.errors import GGPError
from gdl.loading import rules_from_text
from gdl.syntax.parser import parse_term
from gdl.syntax.terms import to_kif
from ggp.games import Game, game_of, generator, notify
from ggp.protocol.casting import Wishes, candidates
from ggp.protocol.dialects import NAME, Dialect
from selfplay.arena.notation import LegalMoves
from selfplay.players.base import Player
from selfplay.players.searching import PLAYOUTS_ON_THE_CLOCK, SearchingPlayer

SHORTEST_SEARCH = 0.01  # seconds


@dataclass(frozen=True)
class Prepare:
    rules: str
    seconds: float  # for a move
    rehearsal: bool = False  # for `uct` alone, whoever was asked for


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


class Mind:
    def __init__(self, wishes: Wishes) -> None:
        self._wishes = wishes
        self._contender: _Contender | None = None

    def __call__(self, request: Prepare | Choose) -> Prepared | str:
        if isinstance(request, Prepare):
            return self._prepare(request)
        assert self._contender is not None
        return self._contender.choose(request)

    def _prepare(self, request: Prepare) -> Prepared:
        wishes = Wishes("uct") if request.rehearsal else self._wishes
        sent, self._contender = rules_from_text(request.rules, NAME), None
        sent_game = cache(lambda: game_of(sent, wishes.engine))
        if request.rehearsal:  # so small a game never fills a batch, and a full one has a kernel of its own
            sent_game().playouts(PLAYOUTS_ON_THE_CLOCK)
        for candidate in candidates(wishes, sent, request.seconds):
            game, name = candidate.game or sent_game(), candidate.entrant.name
            try:
                player = candidate.entrant.build(game.rules, game.batched, generator(wishes.seed), wishes.device)
                self._contender = _Contender(game, player, candidate.dialect or Dialect({}))
                return Prepared(name, game.engine)
            except GGPError as error:
                notify(f"{name} cannot play this game: {error}")
        raise GGPError("No player can play this game.")


class _Contender:
    """A player with its copy of one match."""

    def __init__(self, game: Game, player: Player, dialect: Dialect) -> None:
        self._engine, self._player, self._dialect = game.batched, player, dialect
        self._state, self._plies = self._engine.initial(1), 0
        self._overrun = 0.0  # how long a search may go on past its time; on Prolog, a whole playout
        # A first move loads every kernel before the clock runs.
        if not (expansion := self._engine.expand(self._state)).over[0]:
            self._search(self._state, int(expansion.counts.argmax()), SHORTEST_SEARCH)
            self._engine.advance(self._state, expansion.random_moves(generator(0)))

    def choose(self, request: Choose) -> str:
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
        if expansion.counts[0, request.seat] > 1:
            started = time.monotonic()
            seconds = max(SHORTEST_SEARCH, request.deadline - started - self._overrun)
            move = self._search(state, request.seat, seconds)
            self._overrun = max(self._overrun / 2, time.monotonic() - started - seconds)
        return self._dialect.theirs(self._engine.move_text(move)).casefold()

    def _follow(self, joint: tuple[str, ...]) -> None:
        legal = LegalMoves(self._engine, self._engine.expand(self._state.without_history()))
        moves = legal.joint([self._dialect.ours(to_kif(parse_term(move))) for move in joint])
        self._state, self._plies = self._engine.advance(self._state, np.array([moves], np.int32)), self._plies + 1

    def _search(self, state: States, seat: int, seconds: float) -> int:
        if isinstance(self._player, SearchingPlayer):
            return int(self._player.choose(state, seat, time.monotonic() + seconds)[0])
        return int(self._player.choose(state, seat)[0])
