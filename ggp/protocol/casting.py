"""Which of our players takes on a manager's game: the one asked for, else a net that knows the rules, else `uct`."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

from gdl.errors import GGPError
from gdl.rulesheet import Rulesheet
from ggp.entrants import OwnPlayer, net_builder_of
from ggp.games import Game
from ggp.protocol.dialects import Dialect, dialect_between
from ggp.venue import find_venue
from nets.checkpoint import Checkpoint, rules_of
from selfplay.players.building import BuiltIn, Entrant
from selfplay.players.pretrained import pretrained_checkpoints
from selfplay.players.specs import KINDS, PlayerSpec
from selfplay.runs.finding import find_checkpoint, open_run, trained_runs, user_path


@dataclass(frozen=True)
class Wishes:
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
        asked = self.asked()
        if isinstance(asked, OwnPlayer):
            asked.check()
        elif isinstance(asked, PlayerSpec) and asked.kind == "net" and (run or not asked.needs_run):
            find_checkpoint(asked.name, run)

    def asked(self) -> PlayerSpec | OwnPlayer | None:
        return None if self.player is None else OwnPlayer.named(self.player) or PlayerSpec.parse(self.player)


@dataclass(frozen=True)
class Candidate:
    entrant: Entrant
    game: Game | None = None  # the rules in the words that a net knows; None to play on the manager's own
    dialect: Dialect | None = None


def candidates(wishes: Wishes, sent: Rulesheet, seconds: float) -> Iterator[Candidate]:
    """The best first. One that searches and names no limit gets `seconds` for a move."""
    asked = wishes.asked()
    if isinstance(asked, OwnPlayer):
        yield Candidate(asked)
    elif asked and not asked.trained:
        yield Candidate(BuiltIn(_timed(asked, seconds)))
    dialects: dict[str, Dialect | None] = {}  # by identity
    for spec, checkpoint in _nets(wishes, asked if isinstance(asked, PlayerSpec) and asked.trained else None):
        with contextlib.suppress(GGPError):
            if (identity := checkpoint.game["identity"]) not in dialects:
                dialects[identity] = dialect_between(sent, rules_of(checkpoint.game))
            if dialects[identity] is not None:
                game = find_venue([checkpoint.path], None, None, wishes.engine).game
                entrant = BuiltIn(_timed(spec, seconds), checkpoint.snapshot, net_builder_of(wishes.net_builder))
                yield Candidate(entrant, game, dialects[identity])
    yield Candidate(BuiltIn(_timed(PlayerSpec.parse("uct"), seconds)))


def _nets(wishes: Wishes, asked: PlayerSpec | None) -> Iterator[tuple[PlayerSpec, Checkpoint]]:
    """Of any game: those asked for, then the latest of each run, then the pretrained. The settings hold for all."""
    runs = [open_run(user_path(wishes.run))] if wishes.run else trained_runs()
    settings = asked or PlayerSpec.parse("latest")
    shipped = [(replace(settings, text=f"pretrained ({c.game['label']})"), c) for c in pretrained_checkpoints()]
    if settings.kind == "pretrained":
        yield from shipped
    names = [settings.name] * (settings.kind == "net") + ["latest"]
    for name in dict.fromkeys(names):
        for run in runs if PlayerSpec.parse(name).needs_run else [None]:
            with contextlib.suppress(GGPError):
                checkpoint = find_checkpoint(name, run)
                yield replace(settings, text=str(checkpoint.path.parent if run else name)), checkpoint
    yield from shipped


def _timed(spec: PlayerSpec, seconds: float) -> PlayerSpec:
    if "seconds" not in KINDS[spec.kind] or spec.given.keys() & {"sims", "playouts"}:
        return spec
    return replace(spec, given={**spec.given, "seconds": min(seconds, spec.given.get("seconds", seconds))})
