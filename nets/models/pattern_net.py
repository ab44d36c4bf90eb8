"""The pattern net: wired from the rules, and far cheaper on a CPU than convolutions.

Each cell's features are a sum of table rows, one for each pattern that the cell is in, chosen by what that pattern's
cells hold. Blocks then mix the features of neighbours. A move is judged by its cells, and the position by all of them.
"""

import math
from typing import Any

import torch
from torch import Tensor, nn

from nets.encoding.layout import Encoding
from nets.kernels.pattern_forward import ROWS_AT_ONCE
from nets.models.base import Architecture, Net, Prediction
from nets.patterns.wiring import Links, Wiring, WiringNames

SUMMARY_WIDTH = 64  # at least
SUMMARY_WIDTH_WITHOUT_CELLS = 128


class PatternNet(Net):
    """`forward` is the definition, for exporting and for tests. Play and training go through `nets.kernels`.

    The last row of a matrix is its bias.
    """

    kept_when_new = "pool_scales", "move_scales", "move_biases", "move_weights"

    def __init__(self, encoding: Encoding, architecture: Architecture, wiring: Wiring, names: WiringNames) -> None:
        super().__init__()
        self.wiring, self.names, self.roles = wiring, names, len(encoding.roles)
        self.indices: Any = _Indices(wiring._asdict())
        self.cells, self.patterns = len(names.cells), int(wiring.lookups.targets.max(initial=-1)) + 1
        blocks, width, inputs = architecture.blocks, architecture.channels, encoding.input_size
        padded = -(-self.cells // ROWS_AT_ONCE) * ROWS_AT_ONCE
        summary = _rounded_up(SUMMARY_WIDTH if self.cells else SUMMARY_WIDTH_WITHOUT_CELLS, width)
        lookups, neighbours = (max(1, len(x.rows) / max(1, self.cells)) for x in (wiring.lookups, wiring.neighbours))

        self.embeddings = _normal(0.05, inputs, width)
        self.cell_biases = _normal(0, padded, width)
        self.tables = _normal(0.3 / math.sqrt(lookups), sum(rows for _, rows in names.tables), width)
        self.legal_marks = _normal(0.05, len(names.move_cells), width)
        self.neighbour_scales = _normal(1 / math.sqrt(neighbours), blocks, len(names.neighbours), width)
        self.mixers = _matrix(0.5, blocks, width, width)
        self.pool_scales = nn.Parameter(torch.full((self.cells, width), 2 / max(1, self.cells)))
        self.summary_inputs = _normal(0.02 if self.cells else 0.2, inputs, summary)
        self.summary = _matrix(1, 2 * width, summary)
        self.summary.data[-1] = 0.1  # or a state in which no fact holds would wake no unit, and never be learned
        self.hidden = _matrix(0.5, summary, summary)
        self.features = nn.Identity()
        self.answers = _matrix(0.1, summary, width + _rounded_up(2 * self.roles, width))
        self.move_scales = _normal(0.7, len(names.move_cells), width)
        self.move_biases = nn.Parameter(torch.full((len(names.move_rows), width), 0.2))
        self.move_weights = _normal(0.03, len(names.move_kinds), width)

        by_cell = [*names.cells, *(f"padding {number}" for number in range(padded - self.cells))]
        self.labels = {
            **dict.fromkeys(["embeddings", "summary_inputs"], (0, encoding.global_inputs)),
            **dict.fromkeys(["legal_marks", "move_scales"], (0, names.move_cells)),
            "cell_biases": (0, by_cell),
            "pool_scales": (0, names.cells),
            "tables": (0, [f"{name}, row {row}" for name, rows in names.tables for row in range(rows)]),
            "neighbour_scales": (1, names.neighbours),
            "move_biases": (0, names.move_rows),
            "move_weights": (0, names.move_kinds),
        }
        in_blocks = blocks * (len(wiring.neighbours.rows) + self.cells * width)
        self.multiplications = width * (len(wiring.lookups.rows) + in_blocks) + summary * (summary + 4 * width)

    def forward(self, inputs: Tensor, legal: Tensor) -> Prediction:
        """`legal` [n, moves] marks the legal moves."""
        at, width = self.indices, self.embeddings.shape[1]
        pooled, moves = inputs.new_zeros(len(inputs), 2 * width), self.move_biases[at.move_rows]
        if self.cells:
            features = self._cell_features(inputs, legal)
            pooled = torch.cat([(features * self.pool_scales).sum(dim=1), features.max(dim=1).values], dim=1)
            if len(self.move_scales):
                moves = moves + _gathered(features, at.move_cells, self.move_scales, len(moves))
        summary = (inputs @ self.summary_inputs + _linear(pooled, self.summary)).relu()
        answers = _linear(self.features((summary + _linear(summary, self.hidden)).relu()), self.answers)
        logits = ((answers[:, None, :width] + moves).relu() * self.move_weights[at.move_kinds]).sum(dim=2)
        return Prediction(logits, *answers[:, width : width + 2 * self.roles].chunk(2, dim=1))

    def _cell_features(self, inputs: Tensor, legal: Tensor) -> Tensor:
        at, cells = self.indices, self.cells
        embedded = _summed(inputs.unsqueeze(2) * self.embeddings, at.input_cells, cells + 1)
        features = self.cell_biases[:cells] + embedded[:, :cells] + embedded[:, cells:]
        if len(self.legal_marks):
            marks = legal[:, at.move_cells.owners, None] * self.legal_marks[at.move_cells.rows]
            features = features + _summed(marks, at.move_cells.targets, cells)
        features = (features + self._looked_up(inputs, legal) if self.patterns else features).relu()
        for block in range(len(self.mixers)):
            gathered = _gathered(features, at.neighbours, self.neighbour_scales[block], cells)
            features = (features + _linear(gathered, self.mixers[block])).relu()
        return features

    def _looked_up(self, inputs: Tensor, legal: Tensor) -> Tensor:
        at, held = self.indices, (inputs != 0).float() * self.indices.input_codes
        codes = held.new_zeros(len(held), self.cells + 1).scatter_reduce(
            1, at.input_cells.expand_as(held), held, "amax"
        )
        entries = _summed(codes[:, at.digits.owners] * at.digits.rows, at.digits.targets, self.patterns).long()
        mover = (_summed(legal, at.move_roles, self.roles) > 1).float().argmax(dim=1, keepdim=True)
        rows = at.role_tables[mover] + at.lookups.rows + entries[:, at.lookups.targets]
        return _summed(self.tables[rows], at.lookups.owners, self.cells)


class _Indices(nn.Module):
    """A wiring, or some of its links, as tensors that are exported but not stored."""

    def __init__(self, parts: dict[str, Any]) -> None:
        super().__init__()
        for name, part in parts.items():
            if isinstance(part, Links):
                self.add_module(name, _Indices(part._asdict() | {"owners": part.owners()}))
            else:
                self.register_buffer(name, torch.tensor(part, dtype=torch.long), persistent=False)


def _normal(spread: float, *shape: int) -> nn.Parameter:
    return nn.Parameter(spread * torch.randn(shape))


def _matrix(gain: float, *shape: int) -> nn.Parameter:
    *layers, inputs, outputs = shape
    weights = gain / math.sqrt(inputs) * torch.randn(*layers, inputs, outputs)
    return nn.Parameter(nn.functional.pad(weights, (0, 0, 0, 1)))


def _rounded_up(number: int, step: int) -> int:
    return -(-number // step) * step


def _linear(inputs: Tensor, matrix: Tensor) -> Tensor:
    return inputs @ matrix[:-1] + matrix[-1]


def _summed(items: Tensor, groups: Tensor, count: int) -> Tensor:
    """[n, count, ...], from [n, items, ...] and the group of each item."""
    index = groups.view(1, -1, *[1] * (items.dim() - 2)).expand_as(items)
    return items.new_zeros(len(items), count, *items.shape[2:]).scatter_add(1, index, items)


def _gathered(features: Tensor, links: Any, scales: Tensor, owners: int) -> Tensor:
    """For each of the links' owners, the sum of its cells' features, each scaled by its link's row."""
    return _summed(features[:, links.targets] * scales[links.rows], links.owners, owners)
