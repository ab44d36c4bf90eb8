"""Deciding whether a run may go on, and from where."""

import itertools
import shlex
from collections.abc import Collection, Sequence

from engines.storage import MisshapenError, StorageError
from gdl.errors import GGPError, Notify
from gdl.rulesheet import Rulesheet
from nets.checkpoint import Checkpoint, Snapshot
from selfplay.config.resolving import conflicts
from selfplay.config.schema import Config
from selfplay.experience.episodes import Episodes
from selfplay.methods.base import Learner
from selfplay.runs.folder import SET_ASIDE, Run, fingerprint
from selfplay.runs.groups import runs_in_group
from selfplay.runs.reports import GenerationReport


def refuse_foreign_folder(run: Run) -> None:
    if run.folder.is_file():
        raise GGPError(f"{run.folder} is a file, not a run. Choose another --run.")
    if runs_in_group(run.folder):
        raise GGPError(f"{run.folder} holds a group of seeds. Add --seeds, or choose another --run.")
    if not run.exists and any(not path.name.startswith(".") for path in run.folder.glob("*")):
        raise GGPError(f"{run.folder} is not a run, and has other files in it. Choose another --run.")


def refuse_changes(run: Run, config: Config, rules: Rulesheet, suggested: Collection[str]) -> None:
    game = run.header["game"]
    if game["identity"] != rules.identity:
        what = "other rules" if game["label"] == rules.label else f"{game['label']}, not {rules.label}"
        raise GGPError(f"{run.folder} was trained on {what}, and a run is never overwritten. {_way_out(run)}")
    if changes := conflicts(config, run.header, suggested):
        raise GGPError(f"{run.folder} has {'; '.join(changes)}, and a run is never overwritten. {_way_out(run)}")


def last_whole_generation(run: Run, notify: Notify) -> tuple[int, Checkpoint]:
    complaints = []
    for generation in reversed(run.generations()):
        try:
            checkpoint = _own_checkpoint(run, generation, notify)
            _require_learner_state(run, generation)
            break
        except StorageError as error:
            complaints.append((generation, error))
    else:
        raise GGPError(f"{complaints[0][1]} {run.folder} has no whole generation to resume from. Choose another --run.")
    for passed, complaint in complaints:
        notify(f"{complaint} Going back to gen{generation}; gen{passed} goes to {run.folder / SET_ASIDE}.")
    return generation, checkpoint


def restore_learner(run: Run, generation: int, learner: Learner, no_games: Episodes, notify: Notify) -> None:
    games = []
    for path in run.replay_files(generation):
        try:
            games.append(Episodes.read(path))
        except StorageError as error:
            notify(f"{error} Going on without its games.")
    try:
        header, arrays = run.learner_state(generation)
    except StorageError as error:
        notify(f"{error} Going on from the net of gen{generation}, with a new optimiser.")
        header, arrays = learner.save()
    learner.restore(header, arrays, Episodes.concatenate(games or [no_games]))


def gated_best(
    run: Run, history: Sequence[GenerationReport], generation: int, notify: Notify
) -> tuple[int, Snapshot] | None:
    """The generation that had last passed the gate, if there was one."""
    if not history or (best := history[-1].best) is None:
        return None
    try:
        return best, _own_checkpoint(run, best).snapshot
    except StorageError as error:
        notify(f"{error} Going on with gen{generation} as the best so far.")
        return None


def _own_checkpoint(run: Run, generation: int, notify: Notify = lambda notice: None) -> Checkpoint:
    try:
        manifest = run.manifest(generation)
    except MisshapenError as error:  # that it is whole still shows that its generation was saved
        notify(f"{error} Going on without it.")
        manifest = {}
    checkpoint = run.checkpoint(generation)
    if checkpoint.game["identity"] != run.header["game"]["identity"]:
        raise StorageError(f"{checkpoint.path} is of another game.")
    if manifest.get("net") not in (None, fingerprint(checkpoint.snapshot)):
        raise StorageError(f"{checkpoint.path} is not the net that this run saved there.")
    return checkpoint


def _require_learner_state(run: Run, generation: int) -> None:
    """Unless the generation before has none either, as going back would then gain nothing."""
    try:
        run.learner_state(generation)
    except StorageError:
        try:
            run.learner_state(generation - 1)
            _own_checkpoint(run, generation - 1)
        except StorageError:
            return
        raise


def _way_out(run: Run) -> str:
    folder = run.folder if run.folder.name not in ("", "..") else run.folder.resolve()
    free = next(path for n in itertools.count(2) if not (path := folder.with_name(f"{folder.name}-{n}")).exists())
    return (
        f"Start a new run with --run {shlex.quote(str(free))}; "
        f"add --from {shlex.quote(str(folder / 'latest'))} to carry the net over."
    )
