"""Choosing where nets run, and setting the process up for it."""

import contextlib
import re
from collections.abc import Iterator

import torch

from gdl.errors import GGPError
from nets.inference.memory import keep_freed_memory


def choose_device(name: str = "auto") -> torch.device:
    """`auto` is CUDA where there is one."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if not re.fullmatch(r"cpu|cuda(:\d{1,2})?", name):
        raise GGPError(f"There is no device '{name}'. Choose from auto, cpu, cuda and cuda:N.")
    device = torch.device(name)
    if device.type == "cpu":
        keep_freed_memory()
        return device
    gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0  # it also counts those with too old a driver
    if (device.index or 0) >= gpus:
        found = f"only {gpus}" if gpus else "no"
        raise GGPError(f"The device {name} is not available: torch finds {found} CUDA GPU here. Use --device cpu.")
    return device


def free_gpu_memory(name: str) -> int | None:
    """In bytes; None on a CPU."""
    device = choose_device(name)
    # torch 2.4 refuses a device without an index here, but takes None for the current one.
    return torch.cuda.mem_get_info(device.index)[0] if device.type == "cuda" else None


@contextlib.contextmanager
def torch_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)
