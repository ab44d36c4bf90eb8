"""How a player takes part in games, and the simplest player."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.budget import Budget
from engines.interface import Engine, States
from engines.views import RoleView
from gdl.errors import GGPError
from selfplay.search.result import SearchResult

Games = NDArray[np.int64]  # [n]: some games of a batch, by their numbers


class Turn(NamedTuple):
    games: Games
    states: States  # of those games; none is over
    role: int

    @staticmethod
    def alone(state: States, role: int) -> "Turn":
        """In a batch of one game."""
        return Turn(np.zeros(1, np.int64), state, role)


class Opinion(NamedTuple):
    """Of one view. The first two run along its legal moves."""

    policy: NDArray[np.floating]  # by which the move is drawn
    visits: NDArray[np.integer]
    values: NDArray[np.floating]  # [roles], from 0 to 1
    move_values: NDArray[np.floating] | None = (
        None  # along the legal moves, for the viewer; from a player that searches
    )


class Session(ABC):
    """A player's side of a batch of games. One that needs only the state has only `choose` to write.

    In a hidden game it is never given a state or another role's move: `decide` and `weigh` take views instead.
    """

    batched = True  # a person, another program or a search that keeps its tree must be given one game at a time
    referee = False  # whether it observes every move even so, to pass on what its role is told

    def start(self, games: Games, seats: NDArray[np.bool_]) -> None:  # noqa: B027
        """These games begin. `seats` [n, roles] marks the roles that this session plays."""

    def observe(self, games: Games, joint: NDArray[np.int32]) -> None:  # noqa: B027
        """These joint moves [n, roles] were played."""

    @abstractmethod
    def choose(self, turn: Turn, budget: Budget) -> NDArray[np.int32]:
        """[n]: a legal move in each state."""

    def stop(self, games: Games) -> None:  # noqa: B027
        """These games have ended, or were broken off."""

    def analyse(self, states: States, budget: Budget) -> SearchResult | None:
        """None from a player that does not search."""
        return None

    def ponder(self, state: States, budget: Budget) -> bool:
        """Think about one state, for the sake of later moves. Returns whether more time would be of use."""
        return False

    def decide(self, views: Sequence[RoleView], budget: Budget) -> NDArray[np.int32]:
        """[n]: a legal move for each view."""
        raise GGPError("This player cannot play a game with hidden information. Try `uct`.")

    def weigh(self, view: RoleView, budget: Budget) -> Opinion | None:
        """None from a player that gives no reasons."""
        return None


class ViewPlayer(Session):
    """A player of hidden games, which draws each move by its opinion."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng

    @abstractmethod
    def opinions(self, views: Sequence[RoleView], budget: Budget) -> list[Opinion]: ...

    def choose(self, turn: Turn, budget: Budget) -> NDArray[np.int32]:
        raise GGPError("A player of a hidden game is given a view, and never a state.")

    def decide(self, views: Sequence[RoleView], budget: Budget) -> NDArray[np.int32]:
        totals = (opinion.policy.cumsum(dtype=float) for opinion in self.opinions(views, budget))
        places = (own.searchsorted(self._rng.random() * float(own[-1]), side="right") for own in totals)
        return np.array([view.moves[place] for view, place in zip(views, places, strict=True)], np.int32)

    def weigh(self, view: RoleView, budget: Budget) -> Opinion:
        return self.opinions([view], budget)[0]


def try_first_move(session: Session, engine: Engine, budget: Budget) -> None:
    """Shows that the player can play this game, and loads its kernels before any clock runs."""
    if not (expansion := engine.expand(start := engine.initial(1))).over[0]:
        turn = Turn.alone(start, int(expansion.mover[0]))
        session.start(turn.games, np.arange(len(engine.roles))[None] == turn.role)
        if engine.hidden:
            session.decide([RoleView(turn.role).with_legal(expansion.legal(0, turn.role))], budget)
        else:
            for _ in range(2):  # a player may go on from its first search
                session.choose(turn, budget)
        session.stop(turn.games)


class RandomPlayer(Session):
    def __init__(self, engine: Engine, rng: np.random.Generator) -> None:
        self._engine, self._rng = engine, rng

    def choose(self, turn: Turn, budget: Budget) -> NDArray[np.int32]:
        return self._engine.expand(turn.states).random_moves(self._rng)[:, turn.role]

    def decide(self, views: Sequence[RoleView], budget: Budget) -> NDArray[np.int32]:
        return np.array([view.moves[self._rng.integers(len(view.moves))] for view in views], np.int32)
