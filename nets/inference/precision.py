"""Choosing between fp32 and bf16 for training."""

from collections.abc import Sequence

import torch

from gdl.errors import GGPError
from nets.models.board_net import convolution


def choose_precision(name: str, device: torch.device, board: Sequence[int]) -> str:
    """bf16 speeds convolutions up on a processor with instructions for it, and is far slower on any other."""
    if device.type == "cuda":
        has_it = torch.cuda.get_device_capability(device) >= (8, 0)
        return name if name != "auto" else "bf16" if board and has_it else "fp32"
    if device.type == "mps":
        if name == "bf16":
            raise GGPError("net.precision: bf16 is not offered on mps. Use auto.")
        return "fp32"
    abilities: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    native = abilities.get("avx512_bf16") or abilities.get("amx_bf16")
    if name == "auto":
        return "bf16" if board and native and _bf16_is_sound(board) else "fp32"
    if name == "bf16" and board and not _bf16_is_sound(board):
        raise GGPError("net.precision: torch's bf16 convolutions give wrong results on this board here. Use fp32.")
    return name


def _bf16_is_sound(board: Sequence[int]) -> bool:
    """torch 2.13's are not on some shapes: on a 3D board two cells deep, their gradients are garbage."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        layer, inputs = convolution(len(board), 16, 16), torch.randn(8, *board, 16).movedim(-1, 1)
    gradients = []
    for in_bf16 in (False, True):
        with torch.autocast("cpu", torch.bfloat16, enabled=in_bf16):
            outputs = layer(inputs)
        gradients.append(torch.autograd.grad(outputs.float().square().sum(), list(layer.parameters()))[0])
    exact, rounded = gradients
    return bool((exact - rounded).norm() < 0.05 * exact.norm())
