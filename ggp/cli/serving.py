"""The command that serves the web page."""

from typing import Any

import click

from ggp.cli.options import device_option, net_builder_option

Names = tuple[str, ...]


@click.command()
@click.argument("games", nargs=-1)
@click.option("--run", "runs", multiple=True, metavar="DIR", help="A run to offer; by default those under runs/.")
@click.option("--player", "players", multiple=True, metavar="PLAYER", help="Another player to offer, such as your own.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port.")
@click.option("--allow-host", "allowed", multiple=True, metavar="NAME", help="Another host name to answer to.")
@click.option("--open", "open_page", is_flag=True, help="Open the page in your browser.")
@device_option
@net_builder_option
def serve(games: Names, runs: Names, players: Names, host: str, port: int, allowed: Names, **options: Any) -> None:
    """Play in your browser, and watch runs train.

    The page offers the bundled games, and any rule files given as GAMES. Those are reloaded whenever you save them.

    \b
    Example:
      ggp serve --open
      ggp serve my_game.gdl --run runs/my_game
    """
    from ggp.web.app import create_app
    from ggp.web.catalogue import Catalogue
    from ggp.web.guard import is_loopback
    from ggp.web.player_menu import PlayerMenu
    from ggp.web.server import address_of, listen, server_for

    catalogue, open_page = Catalogue(games, runs), options.pop("open_page")
    app = create_app(catalogue, PlayerMenu(catalogue, players, **options), host, allowed)
    with listen(host, port) as listener:
        click.echo(f"Serving at {address_of(listener)} until Ctrl-C.")
        if not is_loopback(listener.getsockname()[0]):
            click.echo("There is no password: anyone who can reach this machine can play, and see the runs.", err=True)
        if open_page:
            click.launch(address_of(listener))
        server_for(app).run([listener])
