"""From what a user types, such as `gen20` or a path, to a run and a checkpoint."""

import contextlib
from pathlib import Path

from engines.storage import StorageError
from gdl.errors import GGPError, did_you_mean
from gdl.paths import user_path
from gdl.rulesheet import Rulesheet
from nets.checkpoint import Checkpoint
from selfplay.players.specs import GENERATION
from selfplay.runs.folder import NET_FILE, Run
from selfplay.runs.ratings import TournamentResults

RUNS = Path("runs")


def open_run(folder: Path) -> Run:
    run = Run(folder)
    if not run.exists:
        if inside := runs_under(folder):
            raise GGPError(f"{folder} is not a run, but holds some. Name one of them, such as {inside[0].folder}.")
        known = [str(other.folder) for other in runs_under(RUNS)]
        suggestion = did_you_mean(str(folder), known) or did_you_mean(str(RUNS / folder.name), known)
        listing = f" The runs under {RUNS}/ are: {', '.join(known)}." if known else ""
        raise GGPError(f"There is no run in {folder}.{suggestion}{listing}")
    return run


def trained_runs() -> list[Run]:
    """Those under runs/ that can be read, the one with the newest generation first."""
    readable = []
    for run in _newest_first():
        with contextlib.suppress(StorageError):
            readable += [run] * bool(run.header)
    return readable


def _newest_first() -> list[Run]:
    return sorted((run for run in runs_under(RUNS) if run.generations()), key=time_finished, reverse=True)


def last_trained(rules: Rulesheet | None = None) -> Run:
    """The run under runs/ with the newest generation; of these rules, if given. A damaged one is not passed over."""
    found = _newest_first()
    for run in found:
        if run.header["game"]["identity"] == (rules.identity if rules else None) or rules is None:
            return run
    if rules is None or not found:
        raise GGPError(f"There is no run under {RUNS}/. Train one with `ggp train`, or name one with --run.")
    others = ", ".join(sorted(f"{run.folder} ({run.header['game']['label']})" for run in found))
    raise GGPError(f"No run under {RUNS}/ has these rules for {rules.label}. The runs there are: {others}.")


def find_checkpoint(name: str, run: Run | None) -> Checkpoint:
    """`name` is a generation of `run`, or the path of a checkpoint, a generation or a run."""
    if run is not None and GENERATION.fullmatch(name):
        return run.checkpoint(_generation(run, name))
    path = user_path(name)
    if path.is_file():
        return Checkpoint.read(path)
    if GENERATION.fullmatch(path.name) and Run(path.parent).exists:
        return find_checkpoint(path.name, Run(path.parent))
    if (path / NET_FILE).is_file():
        return Checkpoint.read(path / NET_FILE)
    if GENERATION.fullmatch(path.name) and not path.exists():
        open_run(path.parent)
    if path.suffix == ".safetensors":
        raise GGPError(f"There is no checkpoint {path}.")
    return find_checkpoint("latest", open_run(path))


def run_of(checkpoint: Checkpoint) -> Run | None:
    """The run that a checkpoint lies in, unless it was taken out."""
    run = Run(checkpoint.path.parent.parent)
    return run if run.exists and run.header["game"]["identity"] == checkpoint.game["identity"] else None


def _generation(run: Run, name: str) -> int:
    generations = run.generations()
    if not generations:
        raise GGPError(f"{run.folder} has no generations yet.")
    if name.lower() == "best" and (rated := TournamentResults.of([run]).of_generations(run)):
        return max(rated, key=lambda generation: rated[generation].elo)
    wanted = generations[-1] if name.lower() in ("latest", "best") else int(name[3:])
    if wanted not in generations:
        whole = len(generations) > 2 and generations[-1] - generations[0] + 1 == len(generations)
        listing = f"gen{generations[0]} to gen{generations[-1]}" if whole else ", ".join(f"gen{g}" for g in generations)
        raise GGPError(f"{run.folder} has no gen{wanted}. It has {listing}.")
    return wanted


def time_finished(run: Run) -> float:
    """When its newest generation was saved; the file's own time stands in where the manifest is damaged."""
    newest = run.generations()[-1]
    with contextlib.suppress(StorageError):
        return float(run.manifest(newest)["finished"])
    return (run.folder / f"gen{newest}").stat().st_mtime


def runs_under(folder: Path) -> list[Run]:
    return [Run(path.parent) for path in sorted([*folder.glob("*/run.json"), *folder.glob("*/*/run.json")])]
