"""`ggp train --seeds N`: which runs that trains, and for how long each."""

import os
from dataclasses import replace
from pathlib import Path

from gdl.errors import GGPError
from gdl.paths import user_path
from ggp.config_files import TrainingRequest
from ggp.games import require_range
from selfplay.config.resolving import DEFAULT_MINUTES
from selfplay.runs.folder import Run
from selfplay.runs.groups import Group, seed_folder

MOST_SEEDS = 100
NEAR_ENOUGH = 0.1  # of the minutes asked for, to which training keeps anyway


def group_folder(request: TrainingRequest, folder: str | os.PathLike[str] | None) -> Path:
    if folder:
        if Run(path := user_path(folder)).exists or path.is_file():
            raise GGPError(
                f"{path} is a single run or a file, and --seeds needs a folder for several. Choose another --run."
            )
        return path
    own = request.folder if request.folder.name not in ("", "..") else request.folder.resolve()
    group = Group.around(Run(own)).folder if Run(own).exists else own
    return group if group != own else own.with_name(f"{own.name}-seeds")


def seed_requests(request: TrainingRequest, group: Path, seeds: int) -> list[TrainingRequest]:
    """Under a limit of time, the seed that is furthest behind gets all of it, and the others enough to draw level.

    So after an interruption, or with more seeds than before, the same command ends with all trained equally long.
    """
    require_range("The number of seeds", seeds, 1, MOST_SEEDS)
    config, first = request.config, request.config.seed or 0
    require_range("The first seed", first, 0, 2**63 - seeds)
    runs = {seed: Run(seed_folder(group, seed)) for seed in range(first, first + seeds)}
    trained = {seed: _minutes_trained(run) for seed, run in runs.items()}
    minutes = config.minutes or (DEFAULT_MINUTES if config.generations is None else None)
    requests = []
    for seed, run in runs.items():
        limit: dict[str, float] = {}
        if minutes and (ahead := trained[seed] - min(trained.values())) > NEAR_ENOUGH * minutes:
            level = minutes - ahead < NEAR_ENOUGH * minutes
            limit = {"generations": max(run.generations())} if level else {"minutes": round(minutes - ahead, 3)}
        requests.append(replace(request, config=config.model_copy(update={"seed": seed, **limit}), folder=run.folder))
    return requests


def _minutes_trained(run: Run) -> float:
    return sum(report.seconds for report in run.reports(max(run.generations(), default=0))) / 60
