"""Deciding whether a run may go on, and from where."""

import itertools
import shlex
from collections.abc import Callable
from typing import Any

from engines.storage import NewerFormatError, StorageError
from gdl.errors import GGPError
from gdl.rulesheet import Rulesheet
from nets.checkpoint import Checkpoint
from selfplay.config.schema import Config
from selfplay.experience.episodes import Episodes
from selfplay.methods.base import Learner
from selfplay.runs.folder import Run

Notify = Callable[[str], None]

# The keys that give a net its shape.
_SHAPE = {"blocks", "channels", "pooling", "board", "axes", "symmetries", "score_input", "builder"}


def fixed_settings(config: Config) -> dict[str, Any]:
    """What a run keeps from its first config."""
    return {"method": config.method, "seed": config.seed, "net": config.net.model_dump(include=_SHAPE)}


def refuse_foreign_folder(run: Run) -> None:
    if run.folder.is_file():
        raise GGPError(f"{run.folder} is a file, not a run. Choose another --run.")
    if not run.exists and any(not path.name.startswith(".") for path in run.folder.glob("*")):
        raise GGPError(f"{run.folder} is not a run, and has other files in it. Choose another --run.")


def inherit(run: Run, config: Config, rules: Rulesheet) -> Config:
    """The config with the run's net and seed, unless it asks for something that the run cannot become."""
    game, stored = run.header["game"], run.header["net"]
    if game["identity"] != rules.identity:
        what = "other rules" if game["label"] == rules.label else f"{game['label']}, not {rules.label}"
        raise GGPError(f"{run.folder} was trained on {what}, and a run is never overwritten. {_way_out(run)}")
    asked = config.net.model_dump(include=_SHAPE, exclude_unset=True, exclude_none=True)
    asked["builder"] = config.net.builder  # never inherited: a run's files must not cause an import
    changes = [f"net.{key} {stored[key]}, not {value}" for key, value in asked.items() if value != stored[key]]
    if config.method != run.header["method"]:
        changes.append(f"method {run.header['method']}, not {config.method}")
    if changes:
        raise GGPError(f"{run.folder} has {'; '.join(changes)}, and a run is never overwritten. {_way_out(run)}")
    return config.model_copy(update={"net": config.net.model_copy(update=stored)}).filled(seed=run.header["seed"])


def last_whole_generation(run: Run, notify: Notify) -> tuple[int, Checkpoint]:
    for generation in reversed(run.generations()):
        try:
            run.manifest(generation)
            checkpoint = run.checkpoint(generation)
        except NewerFormatError:
            raise
        except StorageError as error:
            notify(f"{error} Going back to the generation before gen{generation}.")
            continue
        if checkpoint.game["identity"] == run.header["game"]["identity"]:
            return generation, checkpoint
        notify(f"{checkpoint.path} is of another game. Going back to the generation before gen{generation}.")
    raise GGPError(f"{run.folder} has no whole generation to resume from. Choose another --run.")


def restore_learner(run: Run, generation: int, learner: Learner, no_games: Episodes, notify: Notify) -> None:
    games = [no_games]
    for path in run.replay_files(generation):
        try:
            games.append(Episodes.read(path))
        except NewerFormatError:
            raise
        except StorageError as error:
            notify(f"{error} Going on without its games.")
    try:
        header, arrays = run.learner_state(generation)
    except NewerFormatError:
        raise
    except StorageError as error:
        notify(f"{error} Going on from the net of gen{generation}, with a new optimiser.")
        header, arrays = learner.save()
    learner.restore(header, arrays, Episodes.concatenate(games))


def _way_out(run: Run) -> str:
    folder = run.folder if run.folder.name not in ("", "..") else run.folder.resolve()
    free = next(path for n in itertools.count(2) if not (path := folder.with_name(f"{folder.name}-{n}")).exists())
    return (
        f"Start a new run with --run {shlex.quote(str(free))}; "
        f"add --from {shlex.quote(str(folder / 'latest'))} to carry the net over."
    )
