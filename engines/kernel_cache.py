"""Compiled kernels on disk. numba's own cache trusts its files, so that a damaged one can crash the process."""

import contextlib
import hashlib
import inspect
import os
import pickle
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, compiler, registry, serialize

from engines.storage import StorageError, cache_folder, write_atomically

Signature = tuple[Any, ...]  # the numba type of each argument
_CHECKSUM_BYTES = 32


class KernelCache(caching.NullCache):
    """A file for each signature and processor. One that cannot be read or written costs only the time to compile."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        self._sources = Path(inspect.getfile(function)).parent

    def read(self, signature: Signature) -> bytes | None:
        path = self._path(signature)
        with contextlib.suppress(OSError):
            content = path.read_bytes()
            if content[:_CHECKSUM_BYTES] == _checksum(path, code := content[_CHECKSUM_BYTES:]):
                return code
        return None

    def load_overload(self, signature: Signature, context: Any) -> Any:
        if (code := self.read(signature)) is None:
            return None
        context.refresh()
        return compiler.CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, signature: Signature, compiled: Any) -> None:
        if not compiled.library.has_dynamic_globals:  # addresses, which mean nothing to another process
            path, code = self._path(signature), serialize.dumps(compiled._reduce())
            with contextlib.suppress(StorageError):
                write_atomically(path, _checksum(path, code) + code)

    def _path(self, signature: Signature) -> Path:
        processor = registry.cpu_target.target_context.codegen().magic_tuple()
        key = hashlib.sha256(repr((processor, *map(str, signature))).encode()).hexdigest()[:16]
        return cache_folder("kernels", _sources_key(self._sources)) / f"{self._name}-{key}.kernel"


def _checksum(path: Path, code: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + code).digest()


@cache
def _sources_key(folder: Path) -> str:
    """A kernel is outdated by an edit to any helper or constant beside it."""
    sources = [path.read_bytes() for path in sorted(folder.glob("*.py"))]
    kernels = b"".join(source for source in sources if b"engines.jit" in source or b"numba" in source)
    return hashlib.sha256(os.fsencode(f"{sys.version_info[:2]} {numba.__version__}") + kernels).hexdigest()[:16]
