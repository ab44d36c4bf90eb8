"""Two players against each other, in a game with any number of roles."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.interface import PLY_CAP, Engine, default_goal
from selfplay.arena.series import play_series
from selfplay.players.session import Session


class Duel(NamedTuple):
    goals: NDArray[np.float64]  # [games]: the first player's
    opposing_goals: NDArray[np.float64]
    distinct: int  # of those games
    for_stakes: bool  # as at cards, where a good player may lose most hands and still come out ahead

    @property
    def points(self) -> NDArray[np.float64]:
        leads = self.goals - self.opposing_goals
        return 0.5 + 0.5 * (leads / 100 if self.for_stakes else np.sign(leads))


def duel(
    engine: Engine,
    one: Session,
    other: Session,
    games: int,
    rng: np.random.Generator,
    opening_plies: int | None = None,
    longest: int = PLY_CAP,
) -> Duel:
    """With two opposed roles, this is a match. With any other number, each player plays that many games in one seat
    against the other in all the rest; and where all roles share one goal, in every seat. Their goals are then
    compared game by game."""
    others = len(engine.players) - 1
    seed, distinct = int(rng.integers(2**63)), []

    def goals(first: Session, second: Session) -> NDArray[np.float64]:
        sessions, same_rng = [first, *[second] * others], np.random.default_rng(seed)
        played = play_series(engine, sessions, games, opening_plies, same_rng, longest=longest)
        distinct.append(played.evidence)
        return played.goals_by_player.astype(float)

    ours = goals(one, other)
    if others and (ours == ours[:, :1]).all() and (ours != default_goal(others + 1)).any():
        return Duel(goals(one, one)[:, 0], goals(other, other)[:, 0], max(distinct), engine.hidden)
    return Duel(ours[:, 0], ours[:, 1] if others == 1 else goals(other, one)[:, 0], max(distinct), engine.hidden)
