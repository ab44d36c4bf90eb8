"""A first game to edit."""

from pathlib import Path

from gdl.errors import GGPError

TEMPLATE = Path(__file__).with_suffix(".gdl")


def write_template(name: str) -> Path:
    path = Path(name)
    if path.name in ("", "..") or not path.name.strip():
        raise GGPError(f"'{name}' cannot name a game. Try `ggp new my_game`.")
    if path.suffix.lower() not in (".gdl", ".kif"):
        path = path.with_name(f"{path.name}.gdl")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(TEMPLATE.read_bytes())
    except FileExistsError as error:
        raise GGPError(f"{error.filename} exists, and is left alone. Choose another name.") from None
    except OSError as error:
        raise GGPError(f"Cannot write {path}: {error.strerror}.") from error
    return path
