"""A net together with all that is needed to build and use it."""

from __future__ import annotations

from dataclasses import asdict, dataclass

import torch

from nets.checkpoint import Snapshot, nested, section
from nets.encoding.layout import Encoding
from nets.models.base import Architecture, Net
from nets.models.board_net import BoardNet
from nets.models.mlp import ResidualMLP


@dataclass(frozen=True)
class Model:
    encoding: Encoding
    architecture: Architecture
    net: Net

    @staticmethod
    def untrained(encoding: Encoding, architecture: Architecture, seed: int = 0) -> Model:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            return Model(encoding, architecture, (BoardNet if encoding.shape else ResidualMLP)(encoding, architecture))

    @staticmethod
    def from_snapshot(snapshot: Snapshot) -> Model:
        encoding = Encoding.from_stored(snapshot.description["encoding"], section(snapshot.arrays, "encoding"))
        model = Model.untrained(encoding, Architecture(**snapshot.description["architecture"]))
        model.load_weights(snapshot)
        return model

    def load_weights(self, snapshot: Snapshot) -> None:
        weights = section(snapshot.arrays, "weights")
        self.net.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})

    def snapshot(self) -> Snapshot:
        header, arrays = self.encoding.stored()
        weights = {name: tensor.cpu().numpy().copy() for name, tensor in self.net.state_dict().items()}
        description = {"architecture": asdict(self.architecture), "encoding": header}
        return Snapshot("net", description, nested("encoding", arrays) | nested("weights", weights))

    def describe(self) -> str:
        kind = f"{len(self.encoding.shape)}D convolutions" if self.encoding.shape else "MLP"
        weights = sum(parameter.numel() for parameter in self.net.parameters())
        return f"{self.architecture.blocks} blocks x {self.architecture.channels} ({kind}), {weights:,} weights"
