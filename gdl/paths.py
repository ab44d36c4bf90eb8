"""Paths as people type them, and as they are shown."""

import os
from pathlib import Path


def user_path(text: str | os.PathLike[str]) -> Path:
    """A shell leaves `~` alone after `=`, and never sees the one in a config."""
    return Path(os.path.expanduser(text))  # noqa: PTH111 - Path.expanduser raises on an unknown user


def printable(name: str | os.PathLike[str]) -> str:
    """A file's name need not be UTF-8, but text that is shown or stored must be."""
    return os.fsencode(name).decode(errors="replace")
