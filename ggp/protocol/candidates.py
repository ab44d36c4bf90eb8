"""Which of our players takes on a manager's game: the one asked for, else a net that knows the rules, else `uct`."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import cast

from gdl.errors import GGPError
from gdl.paths import user_path
from gdl.rulesheet import Rulesheet
from ggp.games import Game
from ggp.own_players import OwnRecipe
from ggp.pretrained import pretrained_checkpoints
from ggp.protocol.dialects import Dialect, dialect_between
from ggp.resolving import read_player, resolve_checkpoint, resolve_lineup, resolve_player
from nets.checkpoint import Checkpoint, rules_of
from selfplay.players.recipes import BuiltInRecipe, PlayerRecipe
from selfplay.players.specs import GENERATION, PlayerSpec
from selfplay.runs.finding import open_run, trained_runs


@dataclass(frozen=True)
class PlayerOptions:
    """What `ggp player` was started with."""

    player: str | None = None
    run: str | None = None
    seed: int | None = None
    engine: str = "auto"
    device: str = "auto"
    net_builder: str | None = None

    def check(self) -> None:
        """A mistake should show now, not in the middle of a match."""
        run = open_run(user_path(self.run)) if self.run else None
        asked = read_player(self.player or "uct")
        if isinstance(asked, OwnRecipe):
            asked.check()
        elif asked.kind == "net" and (run or not asked.needs_run):
            resolve_checkpoint(asked.name, None, run)


@dataclass(frozen=True)
class Candidate:
    recipe: PlayerRecipe
    game: Game | None = None  # the rules in the words that a net knows; None to play on the manager's own
    dialect: Dialect | None = None


def candidates(options: PlayerOptions, sent: Rulesheet, seconds: float) -> Iterator[Candidate]:
    """The best first. One that searches and names no limit gets `seconds` for a move."""
    asked = read_player(options.player or "latest")
    if isinstance(asked, OwnRecipe) or not asked.trained:
        yield Candidate(resolve_player(str(options.player), None).limited(seconds=seconds))
        asked = PlayerSpec.parse("latest")
    dialects: dict[str, Dialect | None] = {}  # by identity
    for name, checkpoint in _nets(options, asked):
        with contextlib.suppress(GGPError):
            if (identity := checkpoint.game["identity"]) not in dialects:
                dialects[identity] = dialect_between(sent, rules_of(checkpoint.game))
            if dialects[identity] is not None:
                lineup = resolve_lineup([checkpoint.path], None, None, options.engine, options.net_builder)
                recipe = replace(cast(BuiltInRecipe, lineup.recipes[0]), name=name, spec=asked).limited(seconds=seconds)
                yield Candidate(recipe, lineup.game, dialects[identity])
    yield Candidate(resolve_player("uct", None).limited(seconds=seconds))


def _nets(options: PlayerOptions, asked: PlayerSpec) -> Iterator[tuple[str, Checkpoint]]:
    """Of any game: those asked for, then the latest of each run, then the pretrained."""
    runs = [open_run(user_path(options.run))] if options.run else trained_runs()
    shipped = [(f"pretrained ({checkpoint.game['label']})", checkpoint) for checkpoint in pretrained_checkpoints()]
    if asked.kind == "pretrained":
        yield from shipped
    for name in dict.fromkeys([asked.name] * (asked.kind == "net") + ["latest"]):
        for run in runs if GENERATION.fullmatch(name) else [None]:
            with contextlib.suppress(GGPError):
                checkpoint = resolve_checkpoint(name, None, run)
                yield str(checkpoint.path.parent if run else name), checkpoint
    yield from shipped
