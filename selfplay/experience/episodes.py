"""Finished games, with training targets for the positions at which there was a choice."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from engines.interface import NO_GOAL, Expansion, States, take_segments
from engines.storage import Format
from nets.encoding.leads import score_leads

EPISODES = Format("episodes", 2)

EVERY_SEAT = -1


class _Columns:
    """A dataclass of arrays."""

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls(**{name: np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])})


@dataclass(frozen=True)
class Positions(_Columns):
    rows: NDArray[np.uint64]  # [n, width]: packed states
    counts: NDArray[np.int32]  # [n, roles]: legal moves
    leads: NDArray[np.float32]  # [n, roles]: in `score`; 0 in a game without one
    values: NDArray[np.float32]  # [n, roles]: the goal to come, from 0 to 1; NaN where there is no target
    gains: NDArray[np.float32]  # [n, roles]: the change of lead to come or, without a search, the reward to come
    moves: NDArray[np.int32]  # the legal moves, by position and then by role
    policy: NDArray[np.float16]  # along `moves`: the search's policy or, without one, 1 at the learner's move
    endings: NDArray[np.uint64]  # [n, width]: the state in which the game ended; its own where that is not kept

    @staticmethod
    def of(states: States, expansion: Expansion, policy: Any, values: Any = 0, gains: Any = 0) -> Positions:
        values, gains = (
            np.broadcast_to(figure, expansion.goals.shape).astype(np.float32) for figure in (values, gains)
        )
        expansion, kept = expansion.without_chance()
        counts, shares = expansion.counts.astype(np.int32), np.asarray(policy, np.float16)[kept]
        rows = states.rows.copy()
        return Positions(rows, counts, score_leads(expansion), values, gains, expansion.moves, shares, rows)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def states(self) -> States:
        return States(self.rows)

    @property
    def choosing(self) -> NDArray[np.bool_]:
        return self.counts > 1

    def offsets(self) -> NDArray[np.int64]:
        """[n + 1]: where each position's moves start."""
        return np.concatenate([[0], self.counts.cumsum()[self.counts.shape[1] - 1 :: self.counts.shape[1]]])

    def take(self, indices: NDArray[np.integer], offsets: NDArray[np.int64] | None = None) -> Positions:
        items = take_segments(self.offsets() if offsets is None else offsets, indices)[1]
        along_moves = ("moves", "policy")
        return Positions(**{k: v.take(items if k in along_moves else indices, axis=0) for k, v in vars(self).items()})


@dataclass(frozen=True)
class Results(_Columns):
    """Of finished games."""

    lengths: NDArray[np.int32]  # [games]: plies
    goals: NDArray[np.int32]  # [games, roles]
    decided: NDArray[np.bool_]  # [games]: the rules gave those goals
    leads: NDArray[np.float32]  # [games, roles]: in the final score
    rewards: NDArray[np.float32]  # [games, roles]: totals; from -100 to 100 by the goal, in a method without rewards
    seats: NDArray[np.int32]  # [games]: the learner's role, or EVERY_SEAT

    @staticmethod
    def of(final: Expansion, lengths: Any, rewards: Any = None, seats: Any = EVERY_SEAT) -> Results:
        goals, games = final.outcomes, len(final.terminal)
        return Results(
            lengths=np.broadcast_to(lengths, games).astype(np.int32),
            goals=goals,
            decided=np.asarray((final.goals != NO_GOAL).all(axis=1)),
            leads=score_leads(final),
            rewards=np.asarray(2 * goals - 100 if rewards is None else rewards, np.float32),
            seats=np.broadcast_to(seats, games).astype(np.int32),
        )

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, index: Any) -> Results:
        return Results(**{name: array[index] for name, array in vars(self).items()})


@dataclass(frozen=True)
class Episodes:
    positions: Positions  # those of one game stand in the order of play, but not next to each other
    games: NDArray[np.int64]  # [positions]: the row of each in `results`
    results: Results
    evaluations: int = 0  # spent while these were collected
    seconds: float = 0.0  # of processor time, likewise; not stored, so that files do not depend on timing

    @staticmethod
    def none(states: States, expansion: Expansion) -> Episodes:
        """Shaped for the game that these are of."""
        nothing = expansion[:0]
        return Episodes(Positions.of(states[:0], nothing, []), np.zeros(0, np.int64), Results.of(nothing, 0))

    @staticmethod
    def concatenate(parts: Sequence[Episodes]) -> Episodes:
        if len(parts) == 1:
            return parts[0]
        firsts = np.cumsum([0, *(len(part.results) for part in parts)])
        return Episodes(
            Positions.concatenate([part.positions for part in parts]),
            np.concatenate([part.games + first for part, first in zip(parts, firsts, strict=False)]),
            Results.concatenate([part.results for part in parts]),
            sum(part.evaluations for part in parts),
            sum(part.seconds for part in parts),
        )

    def only(self, games: NDArray[np.bool_]) -> Episodes:
        kept = np.flatnonzero(games[self.games])
        return Episodes(self.positions.take(kept), (games.cumsum() - 1)[self.games[kept]], self.results[games])

    def with_targets(self, **targets: NDArray[Any]) -> Episodes:
        return replace(self, positions=replace(self.positions, **targets))

    def write(self, path: Path) -> None:
        results = {f"results.{name}": array for name, array in vars(self.results).items()}
        EPISODES.write(path, {}, {**vars(self.positions), "games": self.games, **results})

    @staticmethod
    def read(path: Path) -> Episodes:
        _, arrays = EPISODES.read(path)
        arrays.setdefault("endings", arrays["rows"])  # version 1 has none
        positions = Positions(*(arrays[field.name] for field in fields(Positions)))
        results = Results(*(arrays[f"results.{field.name}"] for field in fields(Results)))
        return Episodes(positions, arrays["games"], results)
