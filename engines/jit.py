"""Compiling numba kernels, cached on disk."""

import contextlib
import importlib
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from engines.kernel_cache import KernelCache, Signature
from engines.resources import collector_paused, usable_cores
from gdl.processes.remote import RemoteFunction
from gdl.progress import announced

MOST_COMPILERS = 4  # processes
KernelCall = tuple[Any, ...]  # a kernel, and then arguments of the types that it will be given

Function = TypeVar("Function", bound=Callable[..., Any])

_compiling, _compiling_ahead = event.TimingListener(), threading.Lock()
_seconds_waited = 0.0  # for other processes to compile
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


def compile_ahead(calls: Iterable[KernelCall]) -> None:
    """Load these kernels, so that none is loaded on a clock. Those that the cache lacks are compiled first."""
    with _compiling_ahead:
        wanted = dict.fromkeys((kernel, tuple(map(numba.typeof, arguments))) for kernel, *arguments in calls)
        if missing := deque((k, types) for k, types in wanted if types not in k.overloads and not k._cache.read(types)):
            _compile_on_all_cores(missing)
        for kernel, types in wanted:
            kernel.compile(types)


def _compile_on_all_cores(missing: deque[tuple[Any, Signature]]) -> None:
    """This process works from the front and the others from the back, as neighbours tend to share their helpers."""
    global _seconds_waited
    processes = min(usable_cores(), len(missing), MOST_COMPILERS)
    with announced("Compiling kernels for this machine, which happens once"), collector_paused():
        others = [threading.Thread(target=_delegate, args=[missing], daemon=True) for _ in range(processes - 1)]
        for other in others:
            other.start()
        with contextlib.suppress(IndexError):
            while True:
                kernel, types = missing.popleft()
                kernel.compile(types)
        started = time.monotonic()
        for other in others:
            other.join()
        _seconds_waited += time.monotonic() - started


def seconds_compiling() -> float:
    """In this process so far. Loading a kernel from the cache does not count."""
    return _seconds_waited + (float(_compiling.duration) if _compiling.done else 0.0)


def _delegate(missing: deque[tuple[Any, Signature]]) -> None:
    """Whatever goes wrong here, the kernel is compiled at its first call."""
    with contextlib.suppress(Exception):
        process = RemoteFunction(_compiler)
        while missing:
            kernel, types = missing.pop()
            process.send((kernel.__module__, kernel.__name__, types))
            process.receive()


def _compiler() -> Callable[[tuple[str, str, Signature]], bool]:
    def compile_named(request: tuple[str, str, Signature]) -> bool:
        module, name, types = request
        with collector_paused():
            return bool(getattr(importlib.import_module(module), name).compile(types))

    return compile_named


def _helper(function: Function, **options: bool) -> Function:
    compiled = numba.njit(error_model="numpy", _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)
    dispatcher = compiled(function)
    # Left alone, numba compiles a function afresh for each integer constant that is passed to it.
    specialise = dispatcher.get_call_template
    dispatcher.get_call_template = lambda types, named: specialise(tuple(map(numba.types.unliteral, types)), named)
    return cast(Function, dispatcher)


def _compile(function: Function, **options: bool) -> Function:
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)
