"""The residual convolutional net, for boards of one to three dimensions."""

import torch
from torch import Tensor, nn

from nets.encoding.layout import Encoding
from nets.models.base import Architecture, Net, Prediction, linear, output_labels, rectified

SUMMARY_WIDTH = 64
GLANCE_CHANNELS = 4
FEW_LOOSE_MOVES = 3  # for each role: `noop`, `pass` and the like


def convolution(dimensions: int, inputs: int, outputs: int, gain: float = 1.0) -> nn.Module:
    layer = (nn.Conv1d, nn.Conv2d, nn.Conv3d)[dimensions - 1]
    return rectified(layer(inputs, outputs, kernel_size=3, padding=1), gain)


class Block(nn.Module):
    def __init__(self, dimensions: int, channels: int, pooling: bool) -> None:
        super().__init__()
        self.first = convolution(dimensions, channels, channels)
        self.second = convolution(dimensions, channels, channels, gain=0.2)
        self.overview = linear(channels, channels, gain=0.2) if pooling else None

    def forward(self, features: Tensor) -> Tensor:
        branch = self.first(features)
        if self.overview is not None:
            branch = _add_everywhere(branch, self.overview(_mean(_by_cell(features))))
        return self.second(branch.relu_()).add_(features).relu_()


class BoardNet(Net):
    """No weight depends on the size of the board or the number of moves, unless many moves name no cell."""

    mask: Tensor
    landmarks: Tensor

    def __init__(self, encoding: Encoding, architecture: Architecture) -> None:
        super().__init__()
        self.shape, self.board_inputs, self.masked = encoding.shape, encoding.board_inputs, not encoding.mask.all()
        dimensions, cells, channels = len(self.shape), len(encoding.mask), architecture.channels
        mask = torch.tensor(encoding.mask, dtype=torch.float32).view(1, 1, *self.shape)
        ramps = torch.meshgrid(*(torch.linspace(-1, 1, length) for length in self.shape), indexing="ij")
        self.register_buffer("mask", mask, persistent=False)
        # Constant planes that tell each cell where it is, and where the board ends.
        self.register_buffer("landmarks", torch.cat([mask, mask * torch.stack(ramps)], dim=1), persistent=False)

        self.stem = convolution(dimensions, len(encoding.input_planes), channels)
        self.bearings = convolution(dimensions, 1 + dimensions, channels, gain=0.3)
        self.globals = linear(len(encoding.global_inputs), channels, gain=0.3)
        self.blocks = nn.ModuleList(
            Block(dimensions, channels, pooling=architecture.pooling and number % 2 == 1)
            for number in range(architecture.blocks)
        )
        self.moves = linear(channels, len(encoding.move_planes), gain=0.05)
        self.summary = linear(2 * channels, SUMMARY_WIDTH)
        self.summary_globals = linear(len(encoding.global_inputs), SUMMARY_WIDTH, gain=0.5)
        self.glance = None
        if len(encoding.loose_moves) > FEW_LOOSE_MOVES * len(encoding.roles):
            # Moves such as `(drop 3)` name no cell, yet depend on where things are, which pooling forgets.
            self.glance = nn.Sequential(
                linear(channels, GLANCE_CHANNELS), nn.Flatten(), linear(cells * GLANCE_CHANNELS, SUMMARY_WIDTH, 0.5)
            )
        self.features = nn.Identity()
        self.loose = linear(SUMMARY_WIDTH, len(encoding.loose_moves), gain=0.05)
        self.values = linear(SUMMARY_WIDTH, len(encoding.roles), gain=0.05)
        self.gains = linear(SUMMARY_WIDTH, len(encoding.roles), gain=0.05)
        self.ownership = linear(channels, len(encoding.input_planes), gain=0.05) if architecture.ownership else None

        self.labels = {
            "stem.weight": (1, encoding.input_planes),
            "globals.weight": (1, encoding.global_inputs),
            "summary_globals.weight": (1, encoding.global_inputs),
            **output_labels("moves", encoding.move_planes),
            **output_labels("loose", encoding.loose_moves),
            **output_labels("ownership", encoding.input_planes),
        }
        per_cell = (self.stem, self.blocks, self.moves)
        self.multiplications = cells * sum(weights.numel() for part in per_cell for weights in part.parameters())
        if dimensions > 1:
            layout = torch.channels_last if dimensions == 2 else torch.channels_last_3d
            self.to(memory_format=layout)  # type: ignore[call-overload]

    def forward(self, inputs: Tensor) -> Prediction:
        return self._heads(self._cells(inputs), inputs[:, self.board_inputs :])

    def with_ownership(self, inputs: Tensor) -> tuple[Prediction, Tensor]:
        """Also the logits of the final position's board inputs."""
        assert self.ownership is not None
        cells = self._cells(inputs)
        return self._heads(cells, inputs[:, self.board_inputs :]), self.ownership(cells).flatten(1)

    def _cells(self, inputs: Tensor) -> Tensor:
        planes = inputs[:, : self.board_inputs].contiguous().view(len(inputs), *self.shape, -1).movedim(-1, 1)
        global_inputs = inputs[:, self.board_inputs :]
        features = self.stem(planes).add_(self.bearings(self.landmarks))
        features = self._on_board(_add_everywhere(features, self.globals(global_inputs)).relu_())
        for block in self.blocks:
            features = self._on_board(block(features))
        return _by_cell(features)

    def _heads(self, cells: Tensor, global_inputs: Tensor) -> Prediction:
        pooled = torch.cat([_mean(cells), _maximum(cells)], dim=1)
        summary = self.summary(pooled) + self.summary_globals(global_inputs)
        if self.glance is not None:
            summary = summary + self.glance(cells)
        summary = self.features(summary.relu_())
        logits = torch.cat([self.moves(cells).flatten(1), self.loose(summary)], dim=1)
        return Prediction(logits, self.values(summary), self.gains(summary))

    def _on_board(self, features: Tensor) -> Tensor:
        return features * self.mask if self.masked else features


def _by_cell(features: Tensor) -> Tensor:
    """[n, cells, channels]: free, since features are stored channels last."""
    return features.movedim(1, -1).flatten(1, -2)


def _mean(cells: Tensor) -> Tensor:
    """On a CPU, `mean` would first copy bf16 features to fp32; but in fp16 the sum may overflow."""
    return cells.mean(dim=1) if cells.dtype == torch.float16 else cells.sum(dim=1) / cells.shape[1]


def _maximum(cells: Tensor) -> Tensor:
    """Pooling is several times quicker than `amax`, forwards and backwards."""
    return nn.functional.max_pool2d(cells.unsqueeze(1).permute(0, 3, 1, 2), (1, cells.shape[1])).flatten(1)


def _add_everywhere(features: Tensor, bias: Tensor) -> Tensor:
    return features.add_(bias.view(*bias.shape, *[1] * (features.dim() - 2)))
