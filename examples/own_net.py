"""A net of your own, for any game with a 2D board. From this folder:

ggp train reversi --run runs/tower --set net.builder=own_net:Tower
ggp match latest random --net-builder own_net:Tower
"""

import math

import torch
from torch import Tensor, nn

import ggp

CHANNELS = 16


class Tower(nn.Module):
    def __init__(self, shape: ggp.NetShape) -> None:
        super().__init__()
        self.shape = shape
        self.convolutions = nn.Sequential(
            nn.Conv2d(shape.input_planes, CHANNELS, 3, padding=1),
            nn.BatchNorm2d(CHANNELS),
            nn.ReLU(),
            nn.Conv2d(CHANNELS, CHANNELS, 3, padding=1),
            nn.ReLU(),
            nn.Flatten(),
        )
        cells = math.prod(shape.board)
        features = cells * CHANNELS + shape.inputs - cells * shape.input_planes
        self.logits = nn.Linear(features, shape.logits)
        self.values = nn.Linear(features, shape.roles)

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        planes, others = self.shape.split(inputs)
        features = torch.cat([self.convolutions(planes), others], dim=1)
        return self.logits(features), self.values(features)
