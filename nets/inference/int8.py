"""Runs a board net through the int8 kernel."""

import numpy as np
from numpy.typing import NDArray

from engines.jit import KernelCall
from nets.inference.running import Outputs, Wanted
from nets.kernels.int8_forward import Activations, forward
from nets.kernels.int8_packing import pack
from nets.models.board_net import BoardNet
from nets.models.model import Model


class Int8Runner:
    def __init__(self, model: Model) -> None:
        assert isinstance(model.net, BoardNet)
        self._roles = len(model.encoding.roles)
        self._net = pack(model.net, model.encoding)
        self._workspace = Activations.fitting(self._net)

    def kernel_call(self) -> KernelCall:
        table = np.empty((0, 0), np.float32)
        return forward, self._net, self._workspace, table, *Wanted.nothing(), table.ravel(), table

    def __call__(self, inputs: NDArray[np.float32], wanted: Wanted) -> Outputs:
        logits, outlooks = np.empty(len(wanted.slots), np.float32), np.empty((len(inputs), 2 * self._roles), np.float32)
        forward(self._net, self._workspace, inputs, wanted.starts, wanted.slots, logits, outlooks)
        return Outputs(logits, outlooks[:, : self._roles], outlooks[:, self._roles :])
