"""A trained net in a hidden game. It draws moves by its policy: always playing the likeliest would betray it."""

from collections.abc import Sequence

import numpy as np
import torch

from engines.budget import Budget
from engines.interface import Engine
from engines.views import RoleView
from nets.inference.evaluator import NetEvaluator
from nets.inference.viewing import ViewEvaluator
from nets.models.model import Model
from selfplay.players.session import Opinion, ViewPlayer


class PolicyPlayer(ViewPlayer):
    def __init__(
        self, engine: Engine, model: Model, device: torch.device, temperature: float, rng: np.random.Generator
    ) -> None:
        super().__init__(rng)
        assert model.encoding.recall
        evaluator = NetEvaluator(model, engine, device)
        self._evaluate, self._temperature = ViewEvaluator(evaluator, model.encoding.recall, engine), temperature

    def opinions(self, views: Sequence[RoleView], budget: Budget) -> list[Opinion]:
        policies, values = self._evaluate(views)
        powers = ((own / own.max()) ** (1 / max(self._temperature, 1e-9)) for own in policies)
        return [
            Opinion(own / own.sum(), np.zeros(len(own), int), value) for own, value in zip(powers, values, strict=True)
        ]
