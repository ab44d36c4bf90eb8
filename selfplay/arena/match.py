"""The one loop that plays games between sessions: for the arena, the terminal, the page and programs at an address."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.budget import UNLIMITED, Budget
from engines.interface import PLY_CAP, Engine, States
from selfplay.players.session import Session, Turn


class Ply(NamedTuple):
    """What a match reports after each ply, of the games that were in play."""

    number: int  # from 1
    before: States
    joint: NDArray[np.int32]
    after: States


class Match:
    """A batch of games, played side by side. `seating` [games, roles] has the index of the session in each seat.

    Iterate over `plies`, or else call `choose` and `play` as moves are wanted and arrive. Close it if it is broken off.
    """

    def __init__(
        self, engine: Engine, sessions: Sequence[Session], seating: NDArray[np.int64], longest: int = PLY_CAP
    ) -> None:
        self.seating = seating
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
        moves = expansion.forced_moves[:, role]
        for index, session in enumerate(self._sessions):
            if (asked := expansion.choosing[:, role] & (self.seating[games, role] == index)).any():
                moves[asked] = session.choose(Turn(games[asked], states[asked], role), budget)
        return moves

    def play(self, joint: NDArray[np.int32]) -> Ply:
        """A joint move for each game in play."""
        games, before, _ = self._in_play
        after = self._engine.advance(before, joint)
        for session in self._seats:
            session.observe(games, joint)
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

    def _start(self) -> None:
        games = np.arange(len(self.seating))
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
        self.states[games], self._ply = states, ply
        self._in_play = games[going], states[going], expansion[going]  # as one value, since another thread may choose
        self._stop(games[~going])

    def _stop(self, games: NDArray[np.int64]) -> None:
        for session in self._seats if len(games) else ():
            session.stop(games)
