"""Options that several commands share."""

import click


def _available(context: click.Context, parameter: click.Parameter, device: str) -> str:
    """Refused now, and not once a net is needed: in the middle of a served game, or a manager's match."""
    if device not in ("auto", "cpu"):
        from nets.inference.device import choose_device

        choose_device(device)
    return device


debug_option = click.option("--debug", is_flag=True, expose_value=False, help="Show a traceback if anything fails.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else, on stdout.")
seed_option = click.option("--seed", type=int, help="Make the result repeatable.")
engine_option = click.option(
    "--engine",
    type=click.Choice(["auto", "compiled", "prolog"]),
    default="auto",
    help="What runs the rules. By default they are compiled, unless they are too large.",
)
device_option = click.option(
    "--device", default="auto", callback=_available, help="Where nets run: cpu, cuda, cuda:N or mps (untested)."
)
net_builder_option = click.option(
    "--net-builder", metavar="MODULE:NAME", help="Your own net's class, for the runs that were trained with it."
)
