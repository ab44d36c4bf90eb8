"""The net for games without a board."""

from torch import Tensor, nn

from nets.encoding.layout import Encoding
from nets.models.base import Architecture, Net, Prediction, linear, output_labels


class ResidualMLP(Net):
    def __init__(self, encoding: Encoding, architecture: Architecture) -> None:
        super().__init__()
        width = architecture.channels
        self.globals = linear(encoding.input_size, width)
        for bias in (parameter for parameter in self.globals.parameters() if parameter.dim() == 1):
            nn.init.normal_(bias, std=0.3)  # or a state in which no fact holds would wake no unit, and never be learned
        self.blocks = nn.ModuleList(
            nn.Sequential(linear(width, width), nn.ReLU(inplace=True), linear(width, width, gain=0.2))
            for _ in range(architecture.blocks)
        )
        self.features = nn.Identity()
        self.loose = linear(width, len(encoding.loose_moves), gain=0.05)
        self.values = linear(width, len(encoding.roles), gain=0.05)
        self.gains = linear(width, len(encoding.roles), gain=0.05)
        self.labels = {"globals.weight": (1, encoding.global_inputs), **output_labels("loose", encoding.loose_moves)}
        self.multiplications = sum(parameter.numel() for parameter in self.parameters())

    def forward(self, inputs: Tensor) -> Prediction:
        features = self.globals(inputs).relu_()
        for block in self.blocks:
            features = block(features).add_(features).relu_()
        features = self.features(features)
        return Prediction(self.loose(features), self.values(features), self.gains(features))
