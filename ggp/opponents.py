"""Whom a person plays against, if they name nobody."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path

from gdl.errors import GGPError
from gdl.paths import user_path
from gdl.rulesheet import Rulesheet
from ggp.games import Game
from ggp.pretrained import pretrained_checkpoints
from selfplay.runs.finding import find_checkpoint, open_run, trained_runs
from selfplay.runs.folder import Run


def default_opponent(
    game: Game, run: str | Path | None = None, has_builder: bool = False, searching: bool = False
) -> str:
    """A player spec: the given run, else the newest run under runs/ with these rules, else `pretrained`, else `uct`.

    A run is named by the path of its latest generation. A given run of other rules is refused.
    """
    if run is not None:
        given = open_run(user_path(run))
        find_checkpoint("latest", given).require_rules(game.rules)
        return _latest(given)
    if game.engine != "compiled":
        return "uct"
    found = opponent_among(trained_runs(), game.rules, has_builder, searching)
    return _latest(found) if isinstance(found, Run) else found


def for_a_person(player: str, game: Game) -> str:
    """On Prolog, `uct` would keep a person waiting for minutes over its usual number of playouts."""
    return "uct:seconds=3" if game.engine == "prolog" and player.strip().lower() == "uct" else player


def opponent_among(runs: Iterable[Run], rules: Rulesheet, has_builder: bool, searching: bool = False) -> Run | str:
    """The first run that can play these rules, else `pretrained`, else `uct`.

    A net of a user's own class cannot play unless they name its builder, and a Q-learning table cannot search.
    """
    for run in runs:
        with contextlib.suppress(GGPError):
            if run.header["game"]["identity"] == rules.identity:
                snapshot = find_checkpoint("latest", run).snapshot
                buildable = has_builder or not snapshot.description.get("architecture", {}).get("builder")
                if buildable and not (searching and snapshot.kind == "table"):
                    return run
    return "pretrained" if has_pretrained(rules) else "uct"


def has_pretrained(rules: Rulesheet) -> bool:
    return any(checkpoint.game["identity"] == rules.identity for checkpoint in pretrained_checkpoints())


def _latest(run: Run) -> str:
    return os.fspath(run.folder / f"gen{run.generations()[-1]}")
