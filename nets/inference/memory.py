"""Setting the allocator up for large arrays that are made and dropped batch after batch."""

import ctypes
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # mallopt's parameter numbers


def keep_freed_memory() -> None:
    """By default glibc hands each such array back to the kernel, and faults it in again at the next batch."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_TRIM_THRESHOLD, 256 << 20)
