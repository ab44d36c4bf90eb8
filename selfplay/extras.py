"""Libraries that are installed only on request."""

from importlib.util import find_spec

from gdl.errors import GGPError


def require_extra(name: str, wanted_by: str, *other_modules: str) -> None:
    """`name` is both the extra's and its chief module's."""
    specs = map(find_spec, (name, *other_modules))
    if any(spec is None or spec.origin is None for spec in specs):  # any folder of that name has a spec, but no origin
        raise GGPError(f'{wanted_by} needs the {name} extra. In ggp\'s source folder, run: pip install ".[{name}]"')
