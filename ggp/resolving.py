"""From a player's name to its recipe, and from as little as a user gives to a match's game, run and players."""

import contextlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from engines.storage import StorageError
from gdl.errors import GGPError
from gdl.loading import load_rules
from gdl.paths import user_path
from gdl.prolog.process import PrologError
from gdl.rulesheet import Rulesheet
from ggp.games import Game, game_of
from ggp.opponents import helpful_net
from ggp.own_players import OwnRecipe, StatelessPlayer, net_builder_of
from ggp.pretrained import find_pretrained
from nets.checkpoint import Checkpoint, rules_of
from nets.plugins import NetBuilder
from selfplay.players.recipes import BuiltInRecipe, PlayerRecipe
from selfplay.players.session import Session
from selfplay.players.specs import GENERATION, PlayerSpec
from selfplay.runs.finding import find_checkpoint, last_trained, open_run, run_of, trained_runs
from selfplay.runs.folder import Run

PlayerLike = str | os.PathLike[str] | StatelessPlayer
GameLike = Game | str | os.PathLike[str]


def resolve_player(
    player: PlayerLike, rules: Rulesheet | None, run: Run | None = None, net_builder: str | NetBuilder | None = None
) -> PlayerRecipe:
    """With `rules`, a net that was trained on others is refused."""
    read = read_player(player)
    if isinstance(read, OwnRecipe):
        return read
    checkpoint = resolve_checkpoint(read.name, rules, run) if read.trained else None
    if checkpoint and rules:
        checkpoint.require_rules(rules)
    helping = None
    if read.kind == "auto" and rules:
        helping = helpful_net([run] if run else trained_runs(), rules, net_builder is not None)
    return BuiltInRecipe(
        os.fspath(cast(str, player)), read, net_builder_of(net_builder), helping, checkpoint=checkpoint
    )


def resolve_checkpoint(name: str, rules: Rulesheet | None, run: Run | None = None) -> Checkpoint:
    """Without a run, a bare generation is of the one last trained."""
    if name.lower() != "pretrained":
        return find_checkpoint(name, run or (last_trained(rules) if GENERATION.fullmatch(name) else None))
    if rules is None:
        raise GGPError("Which game's pretrained net? Name it with --game.")
    return find_pretrained(rules)


def read_player(player: PlayerLike) -> PlayerSpec | OwnRecipe:
    """What can be told of a player without its game."""
    if isinstance(player, str | os.PathLike):
        return OwnRecipe.named(os.fspath(player)) or PlayerSpec.parse(os.fspath(player))
    return OwnRecipe.of(player)


@dataclass(frozen=True)
class Lineup:
    game: Game
    run: Run | None  # where bare generations are found
    recipes: list[PlayerRecipe]

    def open(self, rng: np.random.Generator, device: str) -> list[Session]:
        pairs = zip(self.recipes, rng.spawn(len(self.recipes)), strict=True)
        return [recipe.open(self.game.rules, self.game.batched, own, device) for recipe, own in pairs]


def resolve_lineup(
    players: Sequence[PlayerLike],
    game: GameLike | None,
    run_folder: str | os.PathLike[str] | None,
    engine: str = "auto",
    net_builder: str | NetBuilder | None = None,
) -> Lineup:
    nets = [read for read in map(read_player, players) if isinstance(read, PlayerSpec) and read.kind == "net"]
    if game is None:
        game = next((own for player in players if isinstance(own := getattr(player, "game", None), Game)), None)
    rules = rules_named(game)
    run = open_run(user_path(run_folder)) if run_folder else None
    if run is None and any(net.needs_run for net in nets):
        run = last_trained(rules)
    if rules is None and nets:
        rules = rules_of(find_checkpoint(nets[0].name, run).game)
    elif rules is None and run:
        rules = rules_of(run.header["game"])
    elif rules is None:
        raise GGPError("Which game? Name one with --game, or a run with --run.")
    recipes: list[PlayerRecipe] = []
    for player in players:
        named = isinstance(player, str | os.PathLike)
        recipes.append(resolve_player(player, rules, run, net_builder) if named else OwnRecipe.of(player, recipes))
    if not isinstance(game, Game):
        game = load_game(rules, engine, [run, *(run_of(one.checkpoint) for one in recipes if one.checkpoint)])
    return Lineup(game, run, recipes)


def rules_named(game: GameLike | None) -> Rulesheet | None:
    return game.rules if isinstance(game, Game) else None if game is None else load_rules(game)


def load_game(rules: Rulesheet, engine: str, runs: Iterable[Run | None]) -> Game:
    """A run has the compiled rules in it, so that it plays where there is no Prolog: there, any under runs/ will do."""

    def stored(runs: Iterable[Run | None]) -> Game | None:
        for run in filter(None, runs if engine != "prolog" else ()):
            with contextlib.suppress(StorageError):
                if run.header["game"]["identity"] == rules.identity:
                    return Game(rules, run.engine())
        return None

    try:
        return stored(runs) or game_of(rules, engine)
    except PrologError:
        if game := stored(trained_runs()):
            return game
        raise
