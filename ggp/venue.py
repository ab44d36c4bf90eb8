"""Working out the game, the run and the players from as little as a user gives."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from gdl.errors import GGPError
from gdl.loading import load_rules
from gdl.prolog.process import PrologError
from gdl.rulesheet import Rulesheet
from ggp.entrants import Chooser, OwnPlayer, net_builder_of
from ggp.games import Game, game_of
from nets.checkpoint import Checkpoint, rules_of
from selfplay.players.base import Player
from selfplay.players.building import BuiltIn, Entrant, NetBuilder
from selfplay.players.pretrained import find_pretrained
from selfplay.players.specs import PlayerSpec
from selfplay.runs.finding import find_checkpoint, last_trained, open_run, run_of, trained_runs, user_path
from selfplay.runs.folder import Run

PlayerLike = str | os.PathLike[str] | Chooser
GameLike = Game | str | os.PathLike[str]


@dataclass(frozen=True)
class Venue:
    game: Game
    run: Run | None  # where bare generations are found
    entrants: list[Entrant]
    checkpoints: list[Checkpoint | None]  # of each

    def seat(self, rng: np.random.Generator, device: str) -> list[Player]:
        rules, engine, rngs = self.game.rules, self.game.batched, rng.spawn(len(self.entrants))
        return [entrant.build(rules, engine, own, device) for entrant, own in zip(self.entrants, rngs, strict=True)]


def find_venue(
    players: Sequence[PlayerLike],
    game: GameLike | None,
    run_folder: str | os.PathLike[str] | None,
    engine: str = "auto",
    net_builder: str | NetBuilder | None = None,
) -> Venue:
    read: list[PlayerSpec | OwnPlayer] = []
    for player in players:
        read.append(_read(player, read))
    specs = [spec for spec in read if isinstance(spec, PlayerSpec)]
    if game is None:
        game = next((own for player in players if isinstance(own := getattr(player, "game", None), Game)), None)
    rules = rules_named(game)
    run = open_run(user_path(run_folder)) if run_folder else None
    if run is None and any(spec.needs_run for spec in specs):
        run = last_trained(rules)
    checkpoints = {spec.name: find_checkpoint(spec.name, run) for spec in specs if spec.kind == "net"}
    if rules is None:
        described = [checkpoint.game for checkpoint in checkpoints.values()] + ([run.header["game"]] if run else [])
        if not described:
            raise GGPError("Which game? Name one with --game, or a run with --run.")
        rules = rules_of(described[0])
    for checkpoint in checkpoints.values():
        checkpoint.require_rules(rules)
    checkpoints |= {spec.name: find_pretrained(rules) for spec in specs if spec.kind == "pretrained"}
    if not isinstance(game, Game):
        game = _load(rules, engine, filter(None, [run, *map(run_of, checkpoints.values())]))

    found = [checkpoints.get(one.name) if isinstance(one, PlayerSpec) else None for one in read]
    entrants: list[Entrant] = [
        BuiltIn(one, stored.snapshot if stored else None, net_builder_of(net_builder))
        if isinstance(one, PlayerSpec)
        else one
        for one, stored in zip(read, found, strict=True)
    ]
    return Venue(game, run, entrants, found)


def rules_named(game: GameLike | None) -> Rulesheet | None:
    return game.rules if isinstance(game, Game) else None if game is None else load_rules(game)


def _load(rules: Rulesheet, engine: str, runs: Iterable[Run]) -> Game:
    """A run has the compiled rules in it, so that it plays where there is no Prolog: there, any under runs/ will do."""

    def stored(runs: Iterable[Run]) -> Game | None:
        home = next((run for run in runs if run.header["game"]["identity"] == rules.identity), None)
        return Game(rules, home.engine()) if home and engine != "prolog" else None

    try:
        return stored(runs) or game_of(rules, engine)
    except PrologError:
        if game := stored(trained_runs()):
            return game
        raise


def _read(player: PlayerLike, earlier: Sequence[object]) -> PlayerSpec | OwnPlayer:
    if isinstance(player, str | os.PathLike):
        return OwnPlayer.named(os.fspath(player)) or PlayerSpec.parse(os.fspath(player))
    return OwnPlayer.of(player, earlier)
