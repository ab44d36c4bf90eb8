"""Libraries that are installed only on request."""

from importlib.util import find_spec

from gdl.errors import GGPError


def require_extra(name: str, wanted_by: str) -> None:
    """`name` is both the extra's and its module's."""
    if (spec := find_spec(name)) is None or spec.origin is None:  # any folder of that name has a spec, but no origin
        raise GGPError(f'{wanted_by} needs the {name} extra. In ggp\'s source folder, run: pip install ".[{name}]"')
