"""A user's own player and net, written against the release."""

from torch import nn

import ggp

PLAYER, NET = f"{__name__}:Nth", f"{__name__}:Linear"


class Nth:
    def __init__(self, game: ggp.Game, index: int = 0):
        self.roles, self.index = game.roles, index

    def choose(self, state: ggp.State, role: str) -> str:
        assert role in self.roles
        return state.legal(role)[self.index]


class Linear(nn.Module):
    def __init__(self, shape: ggp.NetShape):
        super().__init__()
        self.logits = nn.Linear(shape.inputs, shape.logits)
        self.values = nn.Linear(shape.inputs, shape.roles)

    def forward(self, inputs):
        return self.logits(inputs), self.values(inputs)
