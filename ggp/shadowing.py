"""The packages beside `ggp` have common names, which a user's own files can hide."""

from importlib.util import find_spec
from pathlib import Path

PACKAGES = ("gdl", "engines", "nets", "selfplay")


def refuse_shadowed_packages() -> None:
    home = Path(__file__).resolve().parents[1]
    for package in PACKAGES:
        spec = find_spec(package)
        if spec is None or (spec.origin and Path(spec.origin).resolve().parent == home / package):
            continue
        culprit = spec.origin or next(iter(spec.submodule_search_locations or ()), package)
        raise ImportError(
            f"{culprit} hides ggp's own package '{package}'. Rename it, or keep its folder off Python's path: "
            "`python -P` leaves out the script's folder."
        )
