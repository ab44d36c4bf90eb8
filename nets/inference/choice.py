"""Choosing the arithmetic in which a net plays."""

import time

import numpy as np
import torch

from gdl.errors import GGPError
from nets.inference.device import torch_threads
from nets.inference.evaluator import runner_for
from nets.inference.running import CPU_BATCH, Wanted
from nets.kernels.int8_products import instruction_set
from nets.models.board_net import BoardNet
from nets.models.model import Model

DTYPES = {"int8": torch.int8, "bf16": torch.bfloat16, "fp16": torch.float16, "fp32": torch.float32}
TRIAL_PASSES = 3
TRIAL_DENSITY = 0.3  # the share of inputs that are set


def usual_arithmetic(model: Model, device: torch.device, fallback: str = "fp32") -> str:
    """What is quickest as a rule. It follows from the processor's instructions, and never from timing."""
    if device.type == "cuda":
        return "fp16" if model.architecture.builder is None else fallback
    rounds = device.type == "cpu" and isinstance(model.net, BoardNet) and instruction_set() != "portable"
    return "int8" if rounds else fallback


def choose_arithmetic(name: str, model: Model, device: torch.device, precision: str, timed: bool) -> str:
    """`precision` is that of training. If the choice may be `timed`, int8 must beat that in a short trial."""
    can_round = isinstance(model.net, BoardNet) and device.type == "cpu"
    if name == "int8" and not can_round:
        raise GGPError("net.inference: int8 is only for ggp's own single board nets, on a CPU. Use auto.")
    if name == "fp16" and device.type == "cpu":
        raise GGPError("net.inference: fp16 is only for a GPU. Use auto.")
    if name != "auto":
        return name
    if timed and can_round:
        return min(("int8", precision), key=lambda candidate: _seconds(model, device, DTYPES[candidate]))
    return usual_arithmetic(model, device, precision)


def _seconds(model: Model, device: torch.device, dtype: torch.dtype) -> float:
    """Of the quickest pass: the first also compiles."""
    runner, passes = runner_for(model, device, dtype), []
    inputs = (np.random.default_rng(0).random((CPU_BATCH, model.encoding.input_size)) < TRIAL_DENSITY).astype("f")
    wanted = Wanted(np.arange(CPU_BATCH + 1), np.zeros(CPU_BATCH, np.int32))
    with torch_threads(1):
        for _ in range(TRIAL_PASSES):
            started = time.perf_counter()
            runner(inputs, wanted)
            passes.append(time.perf_counter() - started)
    return min(passes)
