"""Who plays, or analyses, if a person names nobody."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from gdl.errors import GGPError
from gdl.paths import user_path
from gdl.rulesheet import Rulesheet
from ggp.games import Game
from ggp.pretrained import find_pretrained, pretrained_checkpoints
from nets.checkpoint import Checkpoint
from selfplay.runs.finding import find_checkpoint, open_run, trained_runs
from selfplay.runs.folder import Run
from selfplay.runs.ladder import beats_search


def default_opponent(game: Game, run: str | Path | None = None) -> str:
    """A player spec: `auto`, or the path of the given run's latest generation. A run of other rules is refused."""
    if run is None:
        return "auto"
    given = open_run(user_path(run))
    find_checkpoint("latest", given).require_rules(game.rules)
    return _latest(given)


def default_analyst(game: Game, run: str | Path | None, has_builder: bool) -> str:
    """A player spec: the given run, else the newest run under runs/ with these rules, else `pretrained`, else `uct`."""
    if run is not None:
        return default_opponent(game, run)
    found = analyst_among(trained_runs(), game.rules, has_builder) if game.engine == "compiled" else "uct"
    return _latest(found) if isinstance(found, Run) else found


def for_a_person(player: str, game: Game) -> str:
    """On Prolog, `uct` would keep a person waiting for minutes over its usual number of playouts."""
    return "uct:seconds=3" if game.engine == "prolog" and player.strip().lower() == "uct" else player


def analyst_among(runs: Iterable[Run], rules: Rulesheet, has_builder: bool) -> Run | str:
    return next(_with_nets(runs, rules, has_builder), None) or ("pretrained" if has_pretrained(rules) else "uct")


def helpful_net(runs: Iterable[Run], rules: Rulesheet, has_builder: bool) -> Checkpoint | None:
    """For `auto`: of the first run that has trained for long enough, or else the pretrained one."""
    if run := next(filter(beats_search, _with_nets(runs, rules, has_builder)), None):
        return find_checkpoint("latest", run)
    return find_pretrained(rules) if has_pretrained(rules) else None


def has_pretrained(rules: Rulesheet) -> bool:
    return any(checkpoint.game["identity"] == rules.identity for checkpoint in pretrained_checkpoints())


def _with_nets(runs: Iterable[Run], rules: Rulesheet, has_builder: bool) -> Iterator[Run]:
    """A net of a user's own class cannot play unless they name its builder, and a Q-learning table cannot search."""
    for run in runs:
        with contextlib.suppress(GGPError):
            if run.header["game"]["identity"] == rules.identity:
                snapshot = find_checkpoint("latest", run).snapshot
                if snapshot.kind == "net" and (has_builder or not snapshot.description["architecture"].get("builder")):
                    yield run


def _latest(run: Run) -> str:
    return os.fspath(run.folder / f"gen{run.generations()[-1]}")
