"""Whom a person plays against, if they name nobody."""

import contextlib
import os
from pathlib import Path

from gdl.errors import GGPError
from ggp.games import Game
from nets.checkpoint import Checkpoint
from selfplay.players.pretrained import pretrained_checkpoints
from selfplay.runs.finding import find_checkpoint, last_trained, open_run, user_path
from selfplay.runs.folder import Run


def default_opponent(game: Game, run: str | Path | None = None) -> str:
    """A player spec: the given run, else the newest run under runs/ with these rules, else `pretrained`, else `uct`.

    A run is named by the path of its latest generation. A given run of other rules is refused.
    """
    if run is not None:
        given = open_run(user_path(run))
        find_checkpoint("latest", given).require_rules(game._rules)
        return _latest(given)
    if game.engine != "compiled":
        return "uct"
    with contextlib.suppress(GGPError):
        newest = last_trained(game._rules)
        if not needs_builder(find_checkpoint("latest", newest)):
            return _latest(newest)
    return "pretrained" if has_pretrained(game) else "uct"


def has_pretrained(game: Game) -> bool:
    return any(checkpoint.game["identity"] == game._rules.identity for checkpoint in pretrained_checkpoints())


def needs_builder(checkpoint: Checkpoint) -> bool:
    """Whether the net is of a user's own class, and so cannot play unless they name it."""
    return bool(checkpoint.snapshot.description.get("architecture", {}).get("builder"))


def _latest(run: Run) -> str:
    return os.fspath(run.folder / f"gen{run.generations()[-1]}")
