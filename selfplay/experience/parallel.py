"""Many games in progress, each in its slot, with the positions noted in them so far."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.budget import UNLIMITED
from engines.interface import NO_GOAL, PLY_CAP, Engine, Expansion, States
from selfplay.experience.episodes import EVERY_SEAT, Episodes, Positions, Results
from selfplay.experience.rewards import Rewards
from selfplay.players.session import Session, Turn


class Endings(NamedTuple):
    """Of the games that one ply ended."""

    slots: NDArray[np.int64]
    games: NDArray[np.int64]  # their numbers
    rows: NDArray[np.uint64]  # their last states
    results: Results


class Played(NamedTuple):
    """In some positions."""

    moves: NDArray[np.int32]  # [n, roles]
    strayed: NDArray[np.bool_]  # [n]: a random move took the place of the learner's


class ParallelGames:
    """A slot whose game ends starts another at once, so that batches stay full.

    With an opponent, the learner takes one seat in each game, and the opponent all the others.
    """

    expansion: Expansion  # of `states`

    def __init__(
        self,
        engine: Engine,
        count: int,
        rng: np.random.Generator,
        longest: int = PLY_CAP,
        opponent: Session | None = None,
        rewards: Rewards | None = None,
        starts: States | None = None,
    ) -> None:
        self.seating_opponent = opponent is not None  # in the games that begin from now on
        self.ended = 0  # games
        self.engine, self._rng, self._opponent, self._rewards = engine, rng, opponent, rewards
        self._longest = longest  # plies
        self._starts = engine.initial(1) if starts is None else starts
        self.states = engine.initial(count)
        self.plies, self._seats = np.zeros(count, np.int32), np.zeros(count, np.int32)
        self.earned = np.zeros((count, len(engine.roles)), np.float32)
        self._games, self._begun = np.zeros(count, np.int64), 0  # games are numbered as they begin
        self._notes: list[tuple[Positions, NDArray[np.int64], NDArray[np.int32], NDArray[np.bool_]]] = []
        self._before_moves: list[tuple[Positions, NDArray[np.int64], NDArray[np.bool_]]] = []  # with their slots
        self._endings: list[Endings] = []
        self._begin(np.arange(count))

    @property
    def learners(self) -> NDArray[np.bool_]:
        """[slots, roles]: the learner's seats."""
        if self._opponent is None:
            return np.ones(self.earned.shape, bool)
        seats = self._seats[:, None]
        return np.asarray((seats == EVERY_SEAT) | (seats == np.arange(len(self.engine.roles))))

    def add(self, count: int) -> None:
        """Begin so many more games, in new slots."""
        self.states = States.concatenate([self.states, self.engine.initial(count)])
        self.plies, self._seats = np.pad(self.plies, (0, count)), np.pad(self._seats, (0, count))
        self._games, self.earned = np.pad(self._games, (0, count)), np.pad(self.earned, ((0, count), (0, 0)))
        self._begin(np.arange(len(self.plies) - count, len(self.plies)))

    def note(self, slots: NDArray[np.int64], positions: Positions, strayed: NDArray[np.bool_] | None = None) -> None:
        """Keep the positions in these slots. `strayed` marks those where a random move replaces the learner's."""
        self._before_moves.append((positions, slots, np.zeros(len(slots), bool) if strayed is None else strayed))

    @property
    def last_endings(self) -> Endings:
        return self._endings[-1]

    def play(self, moves: NDArray[np.int32], conceded: NDArray[np.int32] | None = None) -> NDArray[np.bool_]:
        """Put the moves of the opponent and of chance into `moves`, and play. Returns the slots whose games ended.

        `conceded` [slots, roles] has the goals of games that end by resignation, and NO_GOAL in the others.
        """
        states, expansion = self.states, self.expansion
        expansion.draw_chance(moves, self._rng)
        if self._opponent:
            for role, asked in enumerate((expansion.choosing & ~self.learners).T):
                if asked.any():
                    turn = Turn(np.flatnonzero(asked), states[asked], role)
                    moves[asked, role] = self._opponent.choose(turn, UNLIMITED)
            self._opponent.observe(np.arange(len(moves)), moves)
        self._notes += [(noted, self._games[at], moves[at], strayed) for noted, at, strayed in self._before_moves]
        self.states, self._before_moves = self.engine.advance(states, moves), []
        self.expansion = self.engine.expand(self.states)
        self.plies += 1
        ended = self.expansion.over | (self.plies >= self._longest)
        if conceded is not None:
            resigned = (conceded[:, 0] != NO_GOAL) & ~ended
            self.expansion.goals[resigned] = conceded[resigned]
            ended |= resigned
        if self._rewards:
            self.earned += self._rewards.of_ply(states, expansion, self.states, self.expansion)
        if len(slots := np.flatnonzero(ended)):
            final = self.expansion[slots]
            rewards = self.earned[slots] + self._rewards.of_goals(final.outcomes) if self._rewards else None
            results = Results.of(final, self.plies[slots], rewards, self._seats[slots])
            self._endings.append(Endings(slots, self._games[slots], self.states.rows[slots], results))
            self.ended += len(slots)
            if self._opponent:
                self._opponent.stop(slots)
            self._begin(slots)
        return ended

    def finished(self) -> tuple[Episodes, Played]:
        """Hand over the games that have ended since the last call, and what was played in their positions."""
        nothing = Episodes.none(self.states, self.expansion)
        unplayed = Played(np.zeros((0, len(self.engine.roles)), np.int32), np.zeros(0, bool))
        if not self._endings:
            return nothing, unplayed
        (_, numbers, last_rows, results), self._endings = zip(*self._endings, strict=True), []
        parts, *columns = zip((nothing.positions, nothing.games, *unplayed), *self._notes, strict=True)
        noted, (games, moves, strayed) = Positions.concatenate(parts), map(np.concatenate, columns)
        ended, oldest = np.concatenate(numbers), min(games.min(initial=self._begun), *map(np.min, numbers))
        rows = np.full(self._begun - oldest, -1)
        rows[ended - oldest] = np.arange(len(ended))
        done, offsets = rows[games - oldest] >= 0, noted.offsets()
        self._notes = [(noted.take(np.flatnonzero(~done), offsets), games[~done], moves[~done], strayed[~done])]
        own_games = rows[games[done] - oldest]
        positions = replace(noted.take(np.flatnonzero(done), offsets), endings=np.concatenate(last_rows)[own_games])
        return Episodes(positions, own_games, Results.concatenate(results)), Played(moves[done], strayed[done])

    def _begin(self, slots: NDArray[np.int64]) -> None:
        self._games[slots] = self._begun + np.arange(len(slots))
        self._begun += len(slots)
        players = np.array(self.engine.players)
        self._seats[slots] = players[self._games[slots] % len(players)] if self.seating_opponent else EVERY_SEAT
        self.plies[slots] = self.earned[slots] = 0
        self.states[slots] = self._starts[self._rng.integers(len(self._starts), size=len(slots))]
        self.expansion = self.engine.expand(self.states)
        if self._opponent:
            self._opponent.start(slots, ~self.learners[slots])
