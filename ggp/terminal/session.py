"""One game in the terminal: `ggp play`."""

from functools import cache, partial

from engines.interface import PLY_CAP
from engines.jit import kernels_are_cached
from gdl.errors import GGPError
from ggp.games import Game, State, notify
from ggp.opponents import default_opponent
from ggp.players import Player, player
from ggp.terminal.asking import HELP, Asker
from ggp.terminal.screen import Screen
from ggp.venue import find_venue
from selfplay.arena.sitting import LeftError
from selfplay.players.searching import SearchingPlayer
from selfplay.players.specs import PlayerSpec, is_human
from selfplay.search.search import Search

YOU = "you"
UCT_ON_PROLOG = "uct:seconds=3"  # its usual number of playouts would take minutes there


def usual_player(game: Game, run: str | None = None, has_builder: bool = False) -> str:
    spec = default_opponent(game, run, has_builder)
    return UCT_ON_PROLOG if spec == "uct" and game.engine == "prolog" else spec


def play(
    game_name: str,
    against: str | None = None,
    role: str | None = None,
    run: str | None = None,
    seed: int | None = None,
    engine: str = "auto",
    device: str = "auto",
    net_builder: str | None = None,
) -> None:
    game = find_venue([], game_name, run, engine).game
    own = game.roles[0 if role is None else game._seat(role)]
    others = [other for other in game.roles if other != own]
    if against and not others:
        raise GGPError(f"{game.name} has one role, so there is nobody to play against. Leave out --against.")

    @cache
    def build(spec: str) -> Player:
        built = player(spec, game, run, seed, device=device, net_builder=net_builder)
        if isinstance(built._batched, SearchingPlayer) and not kernels_are_cached(Search):
            notify("Its first move will take up to a minute, as the search is compiled for this machine, once.")
        return built

    usual = partial(usual_player, game, run, net_builder is not None)
    spec = against or usual()
    opponent = build(spec) if others and not is_human(spec) else None
    screen = Screen(game)
    if opponent:
        checkpoint = opponent._origin[1]
        # A bare `gen20` does not say which run it was found in.
        found = f" ({checkpoint.path.parent})" if checkpoint and PlayerSpec.parse(spec).needs_run else ""
        screen.say(f"{game.name}: you are {own}, against {opponent.name}{found} as {', '.join(others)}.", HELP)
    else:
        screen.say(f"{game.name}: you are {' and '.join(game.roles)}.", HELP)
    # A trained opponent is the best adviser at hand, but `random` is not.
    asker = Asker(screen, lambda: opponent if opponent and opponent._origin[1] else build(usual()))
    try:
        _play(screen, asker, {other: opponent for other in others if opponent})
    except LeftError as left:
        screen.say(str(left))


def _play(screen: Screen, asker: Asker, opponents: dict[str, Player]) -> None:
    roles = screen.game.roles
    names = [opponents[role].name if role in opponents else YOU for role in roles]
    state, ply = screen.game.initial, 1
    decisions: list[tuple[State, int]] = []  # where `undo` leads back to
    screen.position(state)
    while all(map(state.legal, roles)) and ply <= PLY_CAP:
        asked = [role for role in roles if role not in opponents and len(state.legal(role)) > 1]
        moves = _ask_all(asker, state, asked, None if decisions else "There is nothing to undo.")
        if moves is None:
            state, ply = decisions.pop()
            screen.say(f"Back to move {ply}.")
        else:
            decisions += [(state, ply)] * bool(asked)
            moves |= {role: opponent.choose(state, role) for role, opponent in opponents.items()}
            joint = [moves.get(role, state.legal(role)[0]) for role in roles]
            screen.ply(ply, state, joint, names)
            state, ply = state.play(joint), ply + 1
        screen.position(state)
    screen.result(state, names)


def _ask_all(asker: Asker, state: State, roles: list[str], undo_refusal: str | None) -> dict[str, str] | None:
    """None to undo."""
    moves = {}
    for role in roles:
        if (move := asker.ask(state, role, undo_refusal)) is None:
            return None
        moves[role] = move
    return moves
