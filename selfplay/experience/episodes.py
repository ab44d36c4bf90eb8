"""Finished games, with training targets for each position at which some role had a choice."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engines.interface import States, take_segments
from engines.storage import Format

EPISODES = Format("episodes", 1)


@dataclass(frozen=True)
class Positions:
    rows: NDArray[np.uint64]  # [n, width]: packed states
    counts: NDArray[np.int32]  # [n, roles]: legal moves
    values: NDArray[np.float32]  # [n, roles], from 0 to 1
    scores: NDArray[np.float32]  # [n, roles]: the score to come; 0 in a game without one
    moves: NDArray[np.int32]  # the legal moves, by position and then by role
    policy: NDArray[np.float16]  # along `moves`

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def states(self) -> States:
        return States(self.rows)

    def offsets(self) -> NDArray[np.int64]:
        """[n + 1]: where each position's moves start."""
        return np.concatenate([[0], self.counts.sum(axis=1).cumsum()])

    def take(self, indices: NDArray[np.int64], offsets: NDArray[np.int64]) -> Positions:
        items = take_segments(offsets, indices)[1]
        rows, counts, values, scores = (
            self.rows[indices],
            self.counts[indices],
            self.values[indices],
            self.scores[indices],
        )
        return Positions(rows, counts, values, scores, self.moves[items], self.policy[items])

    @staticmethod
    def concatenate(parts: Sequence[Positions]) -> Positions:
        return Positions(*(np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(Positions)))


@dataclass(frozen=True)
class Episodes:
    positions: Positions
    lengths: NDArray[np.int32]  # [games]: plies
    goals: NDArray[np.int32]  # [games, roles]
    decided: NDArray[np.bool_]  # [games]: the rules gave those goals
    evaluations: int = 0  # spent while these were collected
    seconds: float = 0.0  # of processor time, likewise; not stored, so that files do not depend on timing

    @staticmethod
    def none(width: int, roles: int) -> Episodes:
        by_role = np.zeros((0, roles), np.int32)
        floats, ids = by_role.astype(np.float32), np.zeros(0, np.int32)
        positions = Positions(np.zeros((0, width), np.uint64), by_role, floats, floats, ids, np.zeros(0, np.float16))
        return Episodes(positions, ids, by_role, np.zeros(0, bool))

    @staticmethod
    def concatenate(parts: Sequence[Episodes]) -> Episodes:
        return Episodes(
            Positions.concatenate([part.positions for part in parts]),
            np.concatenate([part.lengths for part in parts]),
            np.concatenate([part.goals for part in parts]),
            np.concatenate([part.decided for part in parts]),
            sum(part.evaluations for part in parts),
            sum(part.seconds for part in parts),
        )

    def write(self, path: Path) -> None:
        games: dict[str, Any] = {"lengths": self.lengths, "goals": self.goals, "decided": self.decided}
        EPISODES.write(path, {"evaluations": self.evaluations}, vars(self.positions) | games)

    @staticmethod
    def read(path: Path) -> Episodes:
        header, arrays = EPISODES.read(path)
        positions = Positions(*(arrays[field.name] for field in fields(Positions)))
        return Episodes(positions, arrays["lengths"], arrays["goals"], arrays["decided"], header["evaluations"])
