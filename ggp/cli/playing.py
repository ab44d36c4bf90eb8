"""`ggp play` and `ggp player`"""

from typing import Any

import click

from ggp.cli.options import device_option, engine_option, net_builder_option, seed_option


@click.command()
@click.argument("game")
@click.option("--against", metavar="PLAYER", help="By default auto, or with --run its latest generation.")
@click.option("--as", "role", metavar="ROLE", help="Your role; by default the first.")
@click.option("--run", metavar="DIR", help="The run to play against, and where a bare gen20 is.")
@click.option("--record", metavar="FILE", help="Save the game to this file, as `save FILE` does at the prompt.")
@seed_option
@engine_option
@device_option
@net_builder_option
def play(game: str, **options: Any) -> None:
    """Play a game in the terminal.

    Type a move's number, or the move, in full or in short as `1 2 1 3`; or `moves`, `hint`, `undo`, `save FILE` or
    `quit`. With `--against human`, two people share the keyboard.

    \b
    Example:
      ggp play breakthrough
      ggp play go3d:size=3 --against uct:seconds=2 --as white
    """
    from ggp.terminal.play import play

    play(game, **options)


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=9147, show_default=True, help="0 takes any free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other machines in.")
@click.option("--player", metavar="SPEC", help="By default auto, or with --run its latest generation.")
@click.option("--run", metavar="DIR", help="Look for nets in this run, and not in all under runs/.")
@click.option("--name", default="ggp", show_default=True, help="What the game manager is told.")
@seed_option
@engine_option
@device_option
@net_builder_option
def player(host: str, port: int, name: str, **options: Any) -> None:
    """Enter the matches of a GGP game manager, over HTTP.

    It plays whatever rules it is sent, one match at a time, until Ctrl-C.

    \b
    Example:
      ggp player --port 9147
      ggp player --player uct:playouts=5000
    """
    from ggp.protocol.candidates import PlayerOptions
    from ggp.protocol.server import PlayerServer

    with PlayerServer(host, port, name, PlayerOptions(**options), click.echo) as server:
        click.echo(f"Waiting for a match at {server.url}. Ctrl-C stops.")
        server.serve_forever()
