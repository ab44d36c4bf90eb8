"""What is found out about one step of the way from rules to a trained player."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Measurement:
    name: str
    figure: float | None  # None where the step does not apply
    unit: str
    note: str  # what was measured or, without a figure, why nothing was
    details: dict[str, float] = field(default_factory=dict)


# In the order in which they are reported.
UNITS = {
    "compile": "s",
    "playouts": "playouts/s",
    "search": "simulations/s",
    "net_eager": "positions/s",
    "net": "positions/s",
    "selfplay": "positions/s",
    "training": "samples/s",
}


def measured(name: str, figure: float, note: str, **details: float) -> Measurement:
    return Measurement(name, figure, UNITS[name], note, details)


def skipped(name: str, reason: str) -> Measurement:
    return Measurement(name, None, UNITS[name], reason)
