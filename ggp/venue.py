"""Working out the game, the run and the checkpoints from as little as a user gives."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from engines.circuit.engine import CompiledEngine
from gdl.errors import GGPError
from gdl.loading import load_rules
from ggp.games import Game, game_of
from nets.checkpoint import Snapshot, rules_of
from selfplay.players.specs import PlayerSpec
from selfplay.runs.finding import find_checkpoint, last_trained, open_run, run_of
from selfplay.runs.folder import Run


@dataclass(frozen=True)
class Venue:
    game: Game
    run: Run | None  # where bare generations are found
    snapshots: dict[str, Snapshot]  # of the nets, by name


def find_venue(
    specs: Sequence[PlayerSpec],
    game: Game | str | os.PathLike[str] | None,
    run_folder: str | os.PathLike[str] | None,
    engine: str = "auto",
) -> Venue:
    rules = game._rules if isinstance(game, Game) else None if game is None else load_rules(game)
    run = open_run(Path(run_folder)) if run_folder else None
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
    if not isinstance(game, Game):
        # A run has the compiled rules in it, so that it plays where there is no Prolog.
        homes = filter(None, [run, *map(run_of, checkpoints.values())] if engine != "prolog" else [])
        home = next((home for home in homes if home.header["game"]["identity"] == rules.identity), None)
        game = Game(rules, CompiledEngine(home.machine())) if home else game_of(rules, engine)
    return Venue(game, run, {name: checkpoint.snapshot for name, checkpoint in checkpoints.items()})
