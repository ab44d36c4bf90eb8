"""`ggp bench`"""

from itertools import chain
from typing import TYPE_CHECKING

import click

from ggp.cli.options import engine_option, json_option
from ggp.cli.output import print_json

if TYPE_CHECKING:
    from ggp.benchmarking.measurement import Measurement

TITLES = {"net_eager": "net in torch", "selfplay": "self-play"}
LEAST_SECONDS, MOST_SECONDS = 0.01, 600


@click.command()
@click.argument("game")
@click.option("--seconds", type=float, default=1.5, show_default=True, help="About how long to time each step for.")
@engine_option
@click.option("--device", default="cpu", show_default=True, help="Where the net runs: cpu, cuda or cuda:N.")
@json_option
def bench(game: str, seconds: float, engine: str, device: str, as_json: bool) -> None:
    """Show where the time goes, on one core.

    The steps are compiling, random playouts, search without a net, the net alone, self-play and training. The net
    is the one that `ggp train GAME` would begin with.

    \b
    Example:
      ggp bench breakthrough
      ggp bench my_game.gdl --json
    """
    from gdl.errors import GGPError
    from gdl.loading import load_rules
    from ggp.benchmarking.bench import measure
    from ggp.benchmarking.rules import load_and_time
    from ggp.benchmarking.timing import describe_processor
    from ggp.games import generator
    from selfplay.players.searching import uct_player
    from selfplay.players.specs import PlayerSpec

    if not LEAST_SECONDS <= seconds <= MOST_SECONDS:
        raise GGPError(f"--seconds must be from {LEAST_SECONDS} to {MOST_SECONDS}, not {seconds:g}.")
    if device != "cpu":
        from nets.inference.device import choose_device

        device = str(choose_device(device))
    rules, processor = load_rules(game), describe_processor()
    batched, compiling = load_and_time(rules, engine)
    uct_player(batched, PlayerSpec.parse("uct"), generator(0))  # compiles the kernels, and says so
    measurements = chain([compiling], measure(game, batched, seconds, device))
    if as_json:
        found = {
            one.name: {"figure": one.figure, "unit": one.unit, "note": one.note, **one.details} for one in measurements
        }
        print_json({"game": rules.label, "engine": batched.kind, "processor": processor, "device": device, **found})
        return
    click.echo(f"{rules.label}, on one core of {processor}{f', with {device}' * (device != 'cpu')}\n")
    for measurement in measurements:
        click.echo(click.style(f"{TITLES.get(measurement.name, measurement.name):<13}", bold=True) + _line(measurement))


def _line(measurement: "Measurement") -> str:
    from ggp.benchmarking.timing import rounded

    if measurement.figure is None:
        return f"{'-':>10} {'':<14} {measurement.note}"
    return f"{rounded(measurement.figure):>10} {measurement.unit:<14} {measurement.note}"
