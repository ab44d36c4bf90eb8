"""Which of our players takes on a manager's game: the one asked for, else `auto`."""

import contextlib
from collections.abc import Iterable, Iterator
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
from selfplay.runs.finding import open_run, run_of, trained_runs
from selfplay.runs.ladder import beats_search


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
    asked, auto = read_player(options.player or ("latest" if options.run else "auto")), PlayerSpec.parse("auto")
    if isinstance(asked, OwnRecipe) or not (asked.trained or asked.kind == "auto"):
        yield Candidate(resolve_player(str(options.player), None).limited(seconds=seconds))
    elif asked.trained:
        for name, recipe, game, dialect in _knowing(sent, _nets(options, asked), options):
            yield Candidate(replace(recipe, name=name, spec=asked).limited(seconds=seconds), game, dialect)
    else:
        auto = asked
    helpful = ((name, net) for name, net in _nets(options, auto) if not (run := run_of(net)) or beats_search(run))
    for name, recipe, game, dialect in _knowing(sent, helpful, options):
        helped = BuiltInRecipe(f"auto with {name}", auto, recipe.net_builder, recipe.checkpoint)
        yield Candidate(helped.limited(seconds=seconds), game, dialect)
    yield Candidate(BuiltInRecipe("auto", auto).limited(seconds=seconds))


def _knowing(
    sent: Rulesheet, nets: Iterable[tuple[str, Checkpoint]], options: PlayerOptions
) -> Iterator[tuple[str, BuiltInRecipe, Game, Dialect]]:
    """Those that were trained on these rules, in whatever words."""
    dialects: dict[str, Dialect | None] = {}  # by identity
    for name, checkpoint in nets:
        with contextlib.suppress(GGPError):
            if (identity := checkpoint.game["identity"]) not in dialects:
                dialects[identity] = dialect_between(sent, rules_of(checkpoint.game))
            if (dialect := dialects[identity]) is not None:
                lineup = resolve_lineup([checkpoint.path], None, None, options.engine, options.net_builder)
                yield name, cast(BuiltInRecipe, lineup.recipes[0]), lineup.game, dialect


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
