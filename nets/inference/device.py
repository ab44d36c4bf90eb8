"""Choosing where nets run, and setting the process up for it."""

import contextlib
import re
from collections.abc import Iterator
from functools import cache

import numpy as np
import torch

from gdl.errors import GGPError
from gdl.progress import notify
from nets.inference.memory import keep_freed_memory


def choose_device(name: str = "auto") -> torch.device:
    """`auto` is CUDA where that works."""
    if name == "auto":
        name = _usual_device()
    if not re.fullmatch(r"cpu|mps|cuda(:\d{1,2})?", name):
        raise GGPError(f"There is no device '{name}'. Choose from auto, cpu, cuda, cuda:N and mps.")
    device = torch.device(name)
    if device.type == "cpu":
        keep_freed_memory()
        return device
    if fault := _fault_of(device):
        raise GGPError(f"The device {name} is not available: {fault}. Use --device cpu.")
    return device


@cache
def _usual_device() -> str:
    if not torch.cuda.is_available():
        return "cpu"
    if fault := _fault_of(torch.device("cuda")):
        notify(f"The GPU is not used, as {fault}. Nets run on the CPU.")
    return "cpu" if fault else "cuda"


def _fault_of(device: torch.device) -> str | None:
    if device.type == "mps" and not torch.backends.mps.is_available():
        return "torch finds no Apple GPU here"
    gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0  # it also counts those with too old a driver
    if device.type == "cuda" and (device.index or 0) >= gpus:
        return f"torch finds {f'only {gpus}' if gpus else 'no'} CUDA GPU here"
    try:
        _try_out(device)
    except RuntimeError as error:
        return f"this build of torch cannot run on it ({str(error).splitlines()[0]})"
    return None


@cache
def _try_out(device: torch.device) -> None:
    """torch lists a card that is older than its kernels, and fails only when it runs one."""
    ones = torch.ones(1, 1, 3, 3, device=device)
    (torch.nn.functional.conv2d(ones, ones) @ ones[..., :1, :]).sum().item()


def send(array: np.ndarray, device: torch.device) -> torch.Tensor:
    """Without waiting for a CUDA card. torch pools pinned buffers, and reuses one only once its copy has ended."""
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)


def free_gpu_memory(name: str) -> int | None:
    """In bytes; None on a CPU."""
    device = choose_device(name)
    # torch 2.4 refuses a device without an index here, but takes None for the current one.
    return torch.cuda.mem_get_info(device.index)[0] if device.type == "cuda" else None


@contextlib.contextmanager
def denormals_flushed() -> Iterator[None]:
    """In this thread. The momentum of a unit that no longer fires decays into them, and they are very slow."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@contextlib.contextmanager
def torch_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)
