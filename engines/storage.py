"""Stored files: versioned, checksummed, written atomically and read without pickle."""

import contextlib
import hashlib
import json
import os
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
import safetensors.numpy
from numpy.typing import NDArray

from gdl.errors import GGPError
from gdl.paths import user_path

Arrays = dict[str, NDArray[Any]]


class StorageError(GGPError):
    """A file cannot be read or written, or is not what it should be."""


def cache_folder(*names: str) -> Path:
    """A folder in the cache, which is GGP_CACHE or the user's. It need not exist, or be writable."""
    return user_path(os.environ.get("GGP_CACHE") or platformdirs.user_cache_dir("ggp")).joinpath(*names)


def write_atomically(path: Path, content: bytes | str) -> None:
    """A reader sees the old file or the whole new one, whenever the writer dies."""
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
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

    def read_json(self, path: Path, shape: type) -> dict[str, Any]:
        """JSON has no checksum, so it must at least fit `shape`, a dataclass."""
        import pydantic  # which is slow to import, and seldom needed

        content = read_bytes(path)
        try:
            header: dict[str, Any] = json.loads(content)
        except ValueError as error:
            raise StorageError(f"{path} is cut short, damaged, or not a ggp {self.name} file.") from error
        self._check(path, header)
        try:
            pydantic.TypeAdapter(shape).validate_json(json.dumps(header), strict=True)
        except pydantic.ValidationError as error:
            key = ".".join(map(str, error.errors()[0]["loc"]))
            raise MisshapenError(f"{path} is damaged: its '{key}' is missing, or of the wrong kind.") from error
        return header

    def _check(self, path: Path, header: Any) -> None:
        if not (isinstance(header, dict) and header.get("format") == self.name and type(header.get("version")) is int):
            raise StorageError(f"{path} is not a ggp {self.name} file.")
        if header["version"] > self.version:
            raise NewerFormatError(
                f"{path} has {self.name} format {header['version']}, but this ggp reads up to {self.version}. "
                "Upgrade ggp to open it."
            )


class MisshapenError(StorageError):
    """The file is whole, but does not hold what it should."""


class NewerFormatError(StorageError):
    """The file is whole, but a later release wrote it."""


def _checksum(header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> str:
    digest = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()
