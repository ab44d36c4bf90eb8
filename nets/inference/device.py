"""Choosing where nets run, and setting the process up for it."""

import contextlib
import ctypes
import platform
import re
from collections.abc import Iterator

import torch

from gdl.errors import GGPError

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # mallopt's parameter numbers


def choose_device(name: str = "auto") -> torch.device:
    """`auto` is CUDA where there is one."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if not re.fullmatch(r"cpu|cuda(:\d{1,2})?", name):
        raise GGPError(f"There is no device '{name}'. Choose from auto, cpu, cuda and cuda:N.")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        found = f"only {torch.cuda.device_count()}" if torch.cuda.device_count() else "no"
        raise GGPError(f"The device {name} is not available: torch finds {found} CUDA GPU here. Use --device cpu.")
    if device.type == "cpu":
        _keep_freed_memory()
    return device


@contextlib.contextmanager
def torch_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _keep_freed_memory() -> None:
    """By default glibc hands each layer's output back to the kernel, and faults it in again at the next batch."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_TRIM_THRESHOLD, 256 << 20)
