"""Stored files: versioned, checksummed, written atomically and read without pickle."""

import contextlib
import hashlib
import json
import os
import tempfile
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
import safetensors.numpy
from numpy.typing import NDArray

from gdl.errors import GGPError

Arrays = dict[str, NDArray[Any]]


class StorageError(GGPError):
    """A file cannot be read or written, or is not what it should be."""


def cache_folder(*names: str) -> Path:
    """A folder in the cache, which is GGP_CACHE or the user's; a temporary one where that cannot be written."""
    folder = Path(os.environ.get("GGP_CACHE") or platformdirs.user_cache_dir("ggp"), *names)
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        folder = Path(_temporary_cache().name, *names)
        folder.mkdir(parents=True, exist_ok=True)
    return folder


@cache
def _temporary_cache() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="ggp-cache-")


def write_atomically(path: Path, content: bytes | str) -> None:
    """A reader sees the old file or the whole new one, whenever the writer dies."""
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
        _sync_folder(path.parent)
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def _sync_folder(folder: Path) -> None:
    """So that files appear in the order of their writing, even after a power cut. Not every file system can."""
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise StorageError(f"Cannot read {path}: {error.strerror}.") from error


@dataclass(frozen=True)
class Format:
    """One kind of stored file: a JSON header, alone or with named arrays in a safetensors file."""

    name: str
    version: int

    def stamp(self, header: Mapping[str, Any]) -> dict[str, Any]:
        return {"format": self.name, "version": self.version, **header}

    def write(self, path: Path, header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> None:
        arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
        header = json.loads(json.dumps(self.stamp(header)))
        # One key, because safetensors orders several at random.
        metadata = {"ggp": json.dumps({**header, "checksum": _checksum(header, arrays)}, sort_keys=True)}
        write_atomically(path, safetensors.numpy.save(arrays, metadata))

    def read(self, path: Path) -> tuple[dict[str, Any], Arrays]:
        content = read_bytes(path)
        try:
            arrays = safetensors.numpy.load(content)
            # A safetensors file opens with the length of its JSON table of contents.
            contents = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
            header = json.loads(contents.get("__metadata__", {}).get("ggp", "{}"))
        except (safetensors.SafetensorError, ValueError, KeyError, TypeError) as error:
            raise StorageError(f"{path} is cut short, damaged, or not a ggp {self.name} file.") from error
        self._check(path, header)
        if header.pop("checksum", None) != _checksum(header, arrays):
            raise StorageError(f"{path} is damaged: its checksum does not match.")
        return header, arrays

    def write_json(self, path: Path, header: Mapping[str, Any]) -> None:
        write_atomically(path, json.dumps(self.stamp(header), indent=1) + "\n")

    def read_json(self, path: Path) -> dict[str, Any]:
        try:
            header: dict[str, Any] = json.loads(read_bytes(path))
        except ValueError as error:
            raise StorageError(f"{path} is cut short, damaged, or not a ggp {self.name} file.") from error
        self._check(path, header)
        return header

    def _check(self, path: Path, header: Any) -> None:
        if not (isinstance(header, dict) and header.get("format") == self.name and type(header.get("version")) is int):
            raise StorageError(f"{path} is not a ggp {self.name} file.")
        if header["version"] > self.version:
            raise NewerFormatError(
                f"{path} has {self.name} format {header['version']}, but this ggp reads up to {self.version}. "
                "Upgrade ggp to open it."
            )


class NewerFormatError(StorageError):
    """The file is whole, but a later release wrote it."""


def _checksum(header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> str:
    digest = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()
