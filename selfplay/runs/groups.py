"""Groups: runs that differ only in their seed, side by side in one folder as `seed0`, `seed1` and so on."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from selfplay.runs.finding import open_run
from selfplay.runs.folder import Run

_SEED = re.compile(r"seed(\d+)")


@dataclass(frozen=True)
class Group:
    """A single run is a group of one, whose folder is its own."""

    folder: Path
    runs: list[Run]

    @staticmethod
    def opened(folder: Path) -> "Group":
        return Group(folder, runs_in_group(folder) or [open_run(folder)])

    @staticmethod
    def around(run: Run) -> "Group":
        """The group that a run is in, or else the run alone."""
        runs = runs_in_group(run.folder.parent) if _SEED.fullmatch(run.folder.name) else []
        alike = len({other.header["game"]["identity"] for other in runs}) == 1
        return Group(run.folder.parent, runs) if alike else Group(run.folder, [run])

    @property
    def of_seeds(self) -> bool:
        return len(self.runs) > 1


def seed_folder(group: Path, seed: int) -> Path:
    return group / f"seed{seed}"


def runs_in_group(folder: Path) -> list[Run]:
    """By seed; none unless the folder is a group's."""
    found = {int(seed[1]): Run(path) for path in folder.glob("seed*") if (seed := _SEED.fullmatch(path.name))}
    return [] if Run(folder).exists else [run for _, run in sorted(found.items()) if run.exists and run.generations()]


def distinct(groups: Iterable[Group]) -> list[Group]:
    return list({group.folder.resolve(): group for group in groups}.values())


def across_seeds(figures: Sequence[float]) -> tuple[float, float, float]:
    """The mean of two or more figures, and the ends of its 95% interval by Student's t."""
    mean, freedom = float(np.mean(figures)), len(figures) - 1
    # With t = sqrt(freedom) * tan(angle), the density is cos(angle) ** (freedom - 1), over a finite range.
    angles = np.linspace(0, math.pi / 2, 20_001)
    mass = np.append(0, np.cumsum(np.cos((angles[1:] + angles[:-1]) / 2) ** (freedom - 1)))
    t = math.sqrt(freedom) * math.tan(np.interp(0.95 * mass[-1], mass, angles))
    reach = t * float(np.std(figures, ddof=1)) / math.sqrt(len(figures))
    return mean, mean - reach, mean + reach
