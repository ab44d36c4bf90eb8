"""A first game to edit."""

import os
from pathlib import Path

from engines.storage import write_atomically
from gdl.errors import GGPError
from gdl.paths import user_path

TEMPLATE = Path(__file__).with_suffix(".gdl")


def write_template(name: str) -> Path:
    path = user_path(name)
    if path.name in ("", "..") or not path.name.strip():
        raise GGPError(f"'{name}' cannot name a game. Try `ggp new my_game`.")
    if path.suffix.lower() not in (".gdl", ".kif"):
        path = path.with_name(f"{path.name}.gdl")
    if os.path.lexists(path):
        raise GGPError(f"{path} exists, and is left alone. Choose another name.")
    write_atomically(path, TEMPLATE.read_bytes())
    return path
