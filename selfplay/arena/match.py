"""The one loop that plays games between sessions: for the arena, the terminal, the page and programs at an address."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.budget import UNLIMITED, Budget
from engines.interface import PLY_CAP, Engine, States
from engines.views import RoleView
from selfplay.players.session import Session, Turn


class Ply(NamedTuple):
    """What a match reports after each ply, of the games that were in play."""

    number: int  # from 1
    before: States
    joint: NDArray[np.int32]
    after: States


class Match:
    """A batch of games, played side by side. `seating` [games, roles] has the index of the session in each seat,
    and NOBODY for chance.

    Iterate over `plies`, or else call `choose` and `play` as moves are wanted and arrive. Close it if it is broken off.
    """

    def __init__(
        self,
        engine: Engine,
        sessions: Sequence[Session],
        seating: NDArray[np.int64],
        longest: int = PLY_CAP,
        luck: NDArray[np.uint64] | None = None,
    ) -> None:
        """Games with the same number in `luck` get the same dice, and so does a game whose moves are taken back."""
        self.seating = seating
        self._luck = np.random.default_rng().integers(0, 2**64, len(seating), np.uint64) if luck is None else luck
        self._engine, self._sessions, self._longest = engine, sessions, longest
        self._seats = {  # one session may stand at several indices
            session: np.isin(seating, [index for index, other in enumerate(sessions) if other is session])
            for session in sessions
        }
        self._start()

    def plies(self, openings: NDArray[np.int32] | None = None) -> Iterator[Ply]:
        """Play to the end, beginning with these joint moves [games, plies, roles]."""
        while len(self.playing):
            if openings is not None and self._ply < openings.shape[1]:
                yield self.play(openings[:, self._ply])
            else:
                yield self.play(np.column_stack([self.choose(role) for role in range(self.seating.shape[1])]))

    def choose(self, role: int, budget: Budget = UNLIMITED) -> NDArray[np.int32]:
        """The role's move in each game in play. A session is asked only where it has a choice."""
        games, states, expansion = self._in_play
        if role == expansion.chance_role:
            places = _even_draws(self._luck[games], self._draws[games]) * expansion.chances
            return expansion.moves[expansion.first_items[:, role] + places.astype(np.int64)]
        moves = expansion.forced_moves[:, role]
        for index, session in enumerate(self._sessions):
            if (asked := expansion.choosing[:, role] & (self.seating[games, role] == index)).any():
                if self._engine.hidden:
                    moves[asked] = session.decide([self.views[game][role] for game in games[asked]], budget)
                else:
                    moves[asked] = session.choose(Turn(games[asked], states[asked], role), budget)
        return moves

    def play(self, joint: NDArray[np.int32]) -> Ply:
        """A joint move for each game in play."""
        games, before, expansion = self._in_play
        after = self._engine.advance(before, joint)
        for session in self._seats:
            if session.referee or not self._engine.hidden:
                session.observe(games, joint)
        self._draws[games] += expansion.chances > 1
        if self._engine.hidden:
            self._tell(games, before, joint)
        self._arrive(games, after, self._ply + 1)
        for game, moves in zip(games.tolist(), joint.tolist(), strict=True):
            self.moves[game].append(moves)
        return Ply(self._ply, before, joint, after)

    def follow(self, moves: Sequence[list[int]]) -> None:
        """Bring a single game to the end of these joint moves. If any is taken back, the sessions begin again."""
        if self.moves[0] != list(moves[: self._ply]):
            self.close()
            self._start()
        for joint in moves[self._ply :]:
            self.play(np.array([joint], np.int32))

    def close(self) -> None:
        self._stop(self.playing)

    @property
    def playing(self) -> NDArray[np.int64]:
        return self._in_play[0]

    def _tell(self, games: NDArray[np.int64], before: States, joint: NDArray[np.int32]) -> None:
        engine = self._engine
        for game, moves, told in zip(games.tolist(), joint.tolist(), engine.percepts(before, joint), strict=True):
            views = self.views[game].items()
            self.views[game] = {role: view.after(engine.move_text(moves[role]), told[role]) for role, view in views}

    def _start(self) -> None:
        games = np.arange(len(self.seating))
        self._draws = np.zeros(len(games), np.uint64)  # that chance has made
        first_views = {role: RoleView(role) for role in self._engine.players if self._engine.hidden}
        self.views = [first_views] * len(games)  # of each player, in a hidden game
        self.moves: list[list[list[int]]] = [[] for _ in games]  # [games][plies][roles]
        self.states = self._engine.initial(len(games))  # the latest of every game
        try:
            for session, seats in self._seats.items():
                session.start(games, seats)
        except BaseException:
            self._stop(games)
            raise
        self._arrive(games, self.states[games], 0)

    def _arrive(self, games: NDArray[np.int64], states: States, ply: int) -> None:
        expansion = self._engine.expand(states)
        going = ~expansion.over & (ply < self._longest)
        for row, game in enumerate(games.tolist() if self._engine.hidden else ()):
            self.views[game] = {r: view.with_legal(expansion.legal(row, r)) for r, view in self.views[game].items()}
        self.states[games], self._ply = states, ply
        self._in_play = games[going], states[going], expansion[going]  # as one value, since another thread may choose
        self._stop(games[~going])

    def _stop(self, games: NDArray[np.int64]) -> None:
        for session in self._seats if len(games) else ():
            session.stop(games)


def _even_draws(seeds: NDArray[np.uint64], numbers: NDArray[np.uint64]) -> NDArray[np.float64]:
    """From 0 up to 1: the draw of that number in each seed's stream, by SplitMix64."""
    bits = seeds + np.uint64(0x9E3779B97F4A7C15) * (numbers + np.uint64(1))
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    return (bits >> np.uint64(11)) / 2.0**53
