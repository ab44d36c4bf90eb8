"""Compiling numba kernels, cached on disk."""

import hashlib
import inspect
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding
from numba.core import event
from numba.core.codegen import get_host_cpu_features

from engines.storage import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

_compiling = event.TimingListener()
event.register("numba:compile", _compiling)


def kernel(function: Function) -> Function:
    """Compile `function` on first use. It may call only kernels in its own folder: the cache watches no others."""
    return _compile(function)


def inner_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, and so is spared the reference counting of every array that it is passed."""
    return _compile(function, _nrt=False)


def inline_kernel(function: Function) -> Function:
    """A helper kernel that LLVM copies into each of its callers."""
    return _helper(function, forceinline=True)


def helper_kernel(function: Function) -> Function:
    """An inner kernel that only other kernels call. It is cached as part of them, and so is quicker to compile."""
    return _helper(function)


def kernels_are_cached(neighbour: type) -> bool:
    """Whether any kernel in the folder of this class has been compiled before."""
    return any(_folder_for(neighbour).rglob("*.nbc"))


def seconds_compiling() -> float:
    """In this process so far. Loading a kernel from the cache does not count."""
    return float(_compiling.duration) if _compiling.done else 0.0


def _folder_for(definition: Any) -> Path:
    return cache_folder("kernels", _cpu_name(), _sources_key(Path(inspect.getfile(definition)).parent))


def _helper(function: Function, **options: bool) -> Function:
    compiled = numba.njit(error_model="numpy", _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)
    dispatcher = compiled(function)
    # Left alone, numba compiles a function afresh for each integer constant that is passed to it.
    specialise = dispatcher.get_call_template
    dispatcher.get_call_template = lambda types, named: specialise(tuple(map(numba.types.unliteral, types)), named)
    return cast(Function, dispatcher)


def _compile(function: Function, **options: bool) -> Function:
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_folder_for(function))
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function))
    finally:
        numba.config.CACHE_DIR = users_folder


@cache
def _cpu_name() -> str:
    """numba tells CPUs apart within a folder, but two that write there at once can take the same file name."""
    features = get_host_cpu_features() if numba.config.CPU_FEATURES is None else numba.config.CPU_FEATURES
    target = f"{binding.get_process_triple()} {numba.config.CPU_NAME or binding.get_host_cpu_name()} {features}"
    return f"cpu-{hashlib.sha256(target.encode()).hexdigest()[:8]}"


@cache
def _sources_key(folder: Path) -> str:
    """numba notices an edit to a kernel's own file, but not one to a helper or a constant in the file beside it.

    It also compiles afresh for another install or version, which `kernels_are_cached` can only tell by this key.
    """
    sources = [path.read_bytes() for path in sorted(folder.glob("*.py"))]
    kernels = b"".join(source for source in sources if b"engines.jit" in source or b"numba" in source)
    install = os.fsencode(f"{folder} {sys.version_info[:2]} {numba.__version__}")
    return hashlib.sha256(install + kernels).hexdigest()[:16]
