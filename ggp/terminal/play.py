"""One game in the terminal: `ggp play`."""

import contextlib
import shlex
from functools import partial

import numpy as np

from engines.interface import NOBODY
from gdl.errors import GGPError
from ggp.games import State, generator
from ggp.opponents import default_opponent, for_a_person
from ggp.resolving import resolve_lineup
from ggp.terminal.human import HELP, HumanPlayer, UndoError, usual_adviser
from ggp.terminal.saving import Recorder
from ggp.terminal.screen import Screen
from ggp.terminal.watching import CHANCE, MatchPrinter
from selfplay.arena.match import Match
from selfplay.arena.series import LeftError
from selfplay.players.pondering import Pondering, can_ponder
from selfplay.players.recipes import BuiltInRecipe
from selfplay.players.session import Session
from selfplay.players.specs import PlayerSpec, is_human
from selfplay.runs.finding import run_of

YOU = "you"
PONDERING_SECONDS = 5


def play(
    game_name: str,
    against: str | None = None,
    role: str | None = None,
    run: str | None = None,
    seed: int | None = None,
    engine: str = "auto",
    device: str = "auto",
    net_builder: str | None = None,
    record: str | None = None,
) -> None:
    game = resolve_lineup([], game_name, run, engine).game
    own = game.players[0] if role is None else game.roles[game._player_seat(role)]
    others = [other for other in game.players if other != own]
    if against and not others:
        raise GGPError(f"{game.name} has one role, so there is nobody to play against. Leave out --against.")
    recorder = Recorder(game, record)
    screen, adviser = Screen(game), partial(usual_adviser, game, run, seed, device, net_builder)
    name = for_a_person(against or default_opponent(game, run), game)
    if not others or is_human(name):
        screen.say(f"{game.name}: you are {' and '.join(game.players)}.", HELP)
        human = HumanPlayer(screen, adviser, may_undo=not (others and game.hidden), save=recorder.save_as)
        return _play(screen, dict.fromkeys(game.players, (YOU, human)), seed, recorder)

    lineup = resolve_lineup([name], game, run, net_builder=net_builder)
    (recipe,), (opponent,) = lineup.recipes, lineup.open(generator(seed), device)
    # A bare `gen20` does not say which run it was found in.
    found = f" ({recipe.checkpoint.path.parent})" if recipe.checkpoint and PlayerSpec.parse(name).needs_run else ""
    if isinstance(recipe, BuiltInRecipe) and (net := recipe.helping) and game.engine == "compiled":
        found = f" (with {net.path.parent if run_of(net) else 'the pretrained net'})"
    if can_ponder(opponent, game.batched):
        opponent = Pondering(opponent, game.batched, PONDERING_SECONDS)
    screen.say(f"{game.name}: you are {own}, against {name}{found} as {', '.join(others)}.", HELP)
    # A trained opponent is the best adviser at hand, but `random` is not.
    human = HumanPlayer(
        screen, (lambda: (name, opponent)) if recipe.checkpoint else adviser, may_undo=True, save=recorder.save_as
    )
    return _play(screen, dict.fromkeys(game.players, (name, opponent)) | {own: (YOU, human)}, seed, recorder)


def _play(screen: Screen, seated: dict[str, tuple[str, Session]], seed: int | None, recorder: Recorder) -> None:
    game, sessions = screen.game, [session for _, session in seated.values()]
    names = [seated[role][0] if role in seated else CHANCE for role in game.roles]
    printer = MatchPrinter(screen, names, game.hidden)
    seating = np.array([[game.players.index(role) if role in seated else NOBODY for role in game.roles]])
    luck = generator(seed).integers(0, 2**64, 1, np.uint64)
    printer.first_position()
    with contextlib.closing(Match(game.batched, sessions, seating, luck=luck)) as match:
        recorder.follow(match, ["human" if name == YOU else name for name in names])
        try:
            _play_out(screen, match, printer, recorder)
        finally:
            recorder.update(leaving=True)
    if recorder.path:
        screen.say(f"The game is in {recorder.path}. Try: ggp analyse {shlex.quote(str(recorder.path))}")


def _play_out(screen: Screen, match: Match, printer: MatchPrinter, recorder: Recorder) -> None:
    while len(match.playing):
        try:
            for ply in match.plies():
                printer.ply(ply)
                recorder.update()
        except UndoError as undo:
            match.follow(match.moves[0][: undo.plies])
            screen.say(f"Back to move {undo.plies + 1}.")
            if not screen.game.hidden:
                screen.position(State(screen.game, match.states[[0]]))
        except LeftError as left:
            return screen.say(str(left))
    return printer.result(match.states)
