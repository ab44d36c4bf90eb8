"""What the methods that do not search are paid for."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engines.interface import Expansion, States
from nets.encoding.leads import over_the_others, score_leads
from selfplay.config.methods import RewardSettings


@dataclass(frozen=True)
class Rewards:
    settings: RewardSettings
    pieces: NDArray[np.uint64]  # [roles, width]: the bits of each role's pieces

    def of_ply(self, states: States, before: Expansion, results: States, after: Expansion) -> NDArray[np.floating]:
        """[n, roles]"""
        rewards = np.float32(self.settings.step) * before.choosing
        if self.settings.score:
            rewards += self.settings.score * (score_leads(after) - score_leads(before))
        if self.settings.piece:
            lost = np.maximum(0, self._piece_counts(states) - self._piece_counts(results))
            rewards -= self.settings.piece * over_the_others(lost, before.players)
        return rewards

    def of_goals(self, goals: NDArray[np.int32]) -> NDArray[np.floating]:
        return np.interp(goals, (0, 50, 100), (self.settings.loss, self.settings.draw, self.settings.win))

    def _piece_counts(self, states: States) -> NDArray[np.float32]:
        return np.bitwise_count(states.rows[:, None] & self.pieces).sum(axis=2, dtype=np.float32)
