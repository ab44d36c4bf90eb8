"""Timing every step from rules to training, for a game."""

from collections.abc import Iterator

from engines.circuit.engine import circuit_of
from engines.interface import Engine
from gdl.errors import GGPError
from ggp.benchmarking.measurement import Measurement, skipped
from ggp.benchmarking.rules import time_rules

NET_STAGES = "net_eager", "net", "selfplay", "training"
# Above this, finding a game's symmetries may take minutes, and they make little difference to its speed.
MOST_NODES_WITH_SYMMETRIES = 100_000


def measure(game: str, engine: Engine, seconds: float, device: str) -> Iterator[Measurement]:
    """Those after compiling, each for about so many seconds. `game` is as the user named it."""
    yield from time_rules(engine, seconds)
    if engine.kind != "compiled" or engine.hidden:
        reason = "not measured in a hidden game" if engine.hidden else "a net needs compiled rules"
        yield from (skipped(name, reason) for name in NET_STAGES)
        return
    from ggp.benchmarking.learning import prepare_training, time_learning  # torch takes seconds to import

    try:
        prepared = prepare_training(game, device, circuit_of(engine).nodes <= MOST_NODES_WITH_SYMMETRIES)
    except GGPError as error:
        yield from (skipped(name, str(error)) for name in NET_STAGES)
    else:
        yield from time_learning(prepared, seconds)
