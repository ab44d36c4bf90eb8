"""Which generations a run gives up, to bound its use of the disk."""

import contextlib
from collections.abc import Collection, Sequence

from engines.storage import StorageError
from selfplay.config.schema import RetentionSettings
from selfplay.runs.folder import RESUMABLE, Run
from selfplay.runs.ratings import TournamentResults
from selfplay.runs.reports import GenerationReport


def apply_retention(
    run: Run, settings: RetentionSettings, history: Sequence[GenerationReport], opponents: Collection[int]
) -> None:
    """`history` ends with the newest generation. `opponents` are the generations that the config names as players."""
    if settings.newest is None and settings.every is None:
        return
    needed = {0, *opponents, *(report.best for report in history[-RESUMABLE:])}
    with contextlib.suppress(StorageError):  # later results may make any rated generation the best
        needed |= {rated.generation for rated in TournamentResults.of([run]).players.values()}
    last_old = history[-1].generation - (settings.newest or RESUMABLE)
    for generation in run.generations(whole=False):
        if generation <= last_old and generation not in needed and (not settings.every or generation % settings.every):
            run.remove(generation)
