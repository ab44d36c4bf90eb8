"""A net together with all that is needed to build and use it."""

from dataclasses import asdict, dataclass

import torch

from gdl.errors import GGPError
from nets.checkpoint import Snapshot, nested, section
from nets.encoding.layout import Encoding
from nets.models.base import Architecture, Net, load_weights, weights_of
from nets.models.board_net import BoardNet
from nets.models.custom import CustomNet
from nets.models.mlp import ResidualMLP
from nets.models.pattern_net import PatternNet
from nets.models.twin import TwinNet
from nets.patterns.wiring import Wiring, WiringNames
from nets.plugins import NetBuilder


@dataclass(frozen=True)
class Model:
    encoding: Encoding
    architecture: Architecture
    net: Net

    @staticmethod
    def untrained(
        encoding: Encoding,
        architecture: Architecture,
        seed: int = 0,
        builder: NetBuilder | None = None,
        wiring: tuple[Wiring, WiringNames] | None = None,
    ) -> "Model":
        def one_net() -> Net:
            if wiring:
                return PatternNet(encoding, architecture, *wiring)
            if architecture.builder is None:
                return (BoardNet if encoding.shape else ResidualMLP)(encoding, architecture)
            if builder is None:
                raise GGPError(
                    f"This net was built by {architecture.builder}, and a checkpoint never imports code by itself. "
                    f"If you trust that module, name it: --net-builder {architecture.builder}, or net.builder to train."
                )
            return CustomNet(encoding, builder, architecture)

        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)  # `torch.manual_seed` would reseed every GPU too
            return Model(encoding, architecture, TwinNet(one_net(), one_net()) if architecture.twin else one_net())

    @staticmethod
    def from_snapshot(snapshot: Snapshot, builder: NetBuilder | None = None) -> "Model":
        stored, wiring = snapshot.description, None
        encoding = Encoding.from_stored(stored["encoding"], section(snapshot.arrays, "encoding"))
        if "wiring" in stored:
            wiring = Wiring.from_stored(section(snapshot.arrays, "wiring")), WiringNames(**stored["wiring"])
        model = Model.untrained(encoding, Architecture(**stored["architecture"]), 0, builder, wiring)
        model.load_weights(snapshot)
        return model

    def load_weights(self, snapshot: Snapshot) -> None:
        try:
            load_weights(self.net, section(snapshot.arrays, "weights"))
        except RuntimeError as error:
            maker = self.architecture.builder or "ggp"
            raise GGPError(f"The checkpoint's weights do not fit the net that {maker} builds now.") from error

    def snapshot(self) -> Snapshot:
        header, arrays = self.encoding.stored()
        architecture = {key: value for key, value in asdict(self.architecture).items() if value != {}}
        description = {"architecture": architecture, "encoding": header}
        arrays = nested("encoding", arrays) | nested("weights", weights_of(self.net))
        if isinstance(self.net, PatternNet):
            description["wiring"] = self.net.names._asdict()
            arrays |= nested("wiring", self.net.wiring.stored())
        return Snapshot("net", description, arrays)

    def describe(self) -> str:
        kind = f"{len(self.encoding.shape)}D convolutions" if self.encoding.shape else "MLP"
        if isinstance(self.net, PatternNet):
            kind = f"{self.net.patterns:,} patterns on {self.net.cells:,} cells" if self.net.cells else "no patterns"
        weights = sum(parameter.numel() for parameter in self.net.parameters())
        shape = (
            self.architecture.builder or f"{self.architecture.blocks} blocks x {self.architecture.channels} ({kind})"
        )
        return f"{'two nets of ' * self.architecture.twin}{shape}, {weights:,} weights"
