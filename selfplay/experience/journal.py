"""The positions of games in progress, which become training targets when their games end."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from engines.interface import NO_GOAL, Expansion, States
from engines.jit import kernel
from selfplay.experience.episodes import Episodes, Positions
from selfplay.search.analysis import Analysis


class Journal:
    """Games are played at numbered tables, and themselves numbered as they begin."""

    def __init__(self, tables: int, outcome_weight: float) -> None:
        self.plies = np.zeros(tables, np.int32)
        self._outcome_weight = outcome_weight
        self._games = np.arange(tables)
        # Ply by ply: positions with their search values and running scores, their games, and whether they strayed.
        self._notes: list[tuple[Positions, NDArray[np.int64], NDArray[np.bool_]]] = []
        self._endings: list[tuple[NDArray[np.int64], NDArray[np.int32], Expansion]] = []

    def note(self, states: States, analysis: Analysis, strayed: NDArray[np.bool_]) -> int:
        """Record a ply at every table. Returns how many positions had a choice; only those are kept."""
        expansion = analysis.expansion
        counts = expansion.counts.astype(np.int32)
        kept = (counts > 1).any(axis=1)
        own = np.repeat(kept, counts.sum(axis=1))
        values, scores, policy = analysis.values[kept], _score(expansion)[kept], analysis.policy[own].astype(np.float16)
        positions = Positions(states.rows[kept], counts[kept], values, scores, expansion.moves[own], policy)
        self._notes.append((positions, self._games[kept], strayed[kept]))
        self.plies += 1
        return len(positions)

    def end(self, tables: NDArray[np.bool_], final: Expansion) -> None:
        self._endings.append((self._games[tables], self.plies[tables], final))
        self._games[tables] = self._games.max() + 1 + np.arange(tables.sum())
        self.plies[tables] = 0

    def finished(self, like: States, roles: int, evaluations: int) -> Episodes:
        """Hand over the games that have ended since the last call."""
        if not self._endings:
            return replace(Episodes.none(like.rows.shape[1], roles), evaluations=evaluations)
        (numbers, lengths, finals), self._endings = zip(*self._endings, strict=True), []
        ended = np.concatenate(numbers)
        goals = np.concatenate([final.outcomes for final in finals])
        positions, games, strayed = self._take(ended)
        order = ended.argsort()
        rows = order[np.searchsorted(ended, games, sorter=order)]
        outcomes, scores = (goals / 100).astype(np.float32), np.concatenate([*map(_score, finals)])
        targets = replace(
            positions,
            values=lambda_returns(positions.values, rows, strayed, outcomes, self._outcome_weight),
            scores=lambda_returns(positions.scores, rows, np.zeros_like(strayed), scores, self._outcome_weight),
        )
        decided = np.concatenate([(final.goals != NO_GOAL).all(axis=1) for final in finals])
        return Episodes(targets, np.concatenate(lengths), goals, decided, evaluations)

    def _take(self, ended: NDArray[np.int64]) -> tuple[Positions, NDArray[np.int64], NDArray[np.bool_]]:
        parts, game_parts, strayed_parts = zip(*self._notes, strict=True)
        noted, games, strayed = Positions.concatenate(parts), np.concatenate(game_parts), np.concatenate(strayed_parts)
        done, offsets = np.isin(games, ended), noted.offsets()
        self._notes = [(noted.take(np.flatnonzero(~done), offsets), games[~done], strayed[~done])]
        return noted.take(np.flatnonzero(done), offsets), games[done], strayed[done]


def _score(expansion: Expansion) -> NDArray[np.float32]:
    return np.zeros(expansion.goals.shape, np.float32) if expansion.score is None else expansion.score


@kernel
def lambda_returns(
    estimates: NDArray[np.float32],
    games: NDArray[np.int64],
    strayed: NDArray[np.bool_],
    finals: NDArray[np.float32],
    weight: float,
) -> NDArray[np.float32]:
    """Mix each position's estimate with the target of the next one in its game, and the last with `finals[game]`.

    What follows a random move says nothing about the position before it, whose target is then its estimate alone.
    """
    following = finals.copy()
    targets = np.empty_like(estimates)
    for position in range(len(estimates) - 1, -1, -1):
        share = 0.0 if strayed[position] and weight < 1 else weight
        for role in range(estimates.shape[1]):
            target = (1 - share) * estimates[position, role] + share * following[games[position], role]
            targets[position, role] = following[games[position], role] = target
    return targets
