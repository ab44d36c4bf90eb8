"""What a training method gives the generation manager."""

from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from engines.circuit.engine import CompiledEngine
from engines.storage import Arrays
from gdl.rulesheet import Rulesheet
from nets.checkpoint import Snapshot
from nets.survey import Survey
from selfplay.config.schema import Config
from selfplay.experience.episodes import Episodes


class Actor(Protocol):
    def collect(self, snapshot: Snapshot, quota: int) -> Episodes:
        """Play `quota` more positions, and return the games that ended. The others carry on in the next call."""


class Job(Protocol):
    """Plain values from which a worker, in any process, makes its actor."""

    def actor(self, rng: np.random.Generator) -> Actor: ...


class Learner(Protocol):
    losses: tuple[str, ...]  # their names

    @property
    def remembered(self) -> int:
        """How many of the newest positions `restore` needs."""

    def update(self, episodes: Episodes) -> dict[str, float]:
        """Learn from new games. Returns the mean losses by name, or none if it took no step."""

    def snapshot(self) -> Snapshot: ...

    def save(self) -> tuple[dict[str, Any], Arrays]:
        """What training needs, beyond the snapshot and the games, to go on as if it had not stopped."""

    def restore(self, header: dict[str, Any], arrays: Arrays, episodes: Episodes) -> None: ...


@dataclass(frozen=True)
class Task:
    """What a method is asked to learn. The config's `seed` and `workers` are settled."""

    config: Config
    rules: Rulesheet
    engine: CompiledEngine
    survey: Survey
    rng: np.random.Generator
    resumed: Snapshot | None = None  # the newest generation of this run
    donor: Snapshot | None = None  # of another run, perhaps of other rules, to start from


@dataclass(frozen=True)
class Plan:
    config: Config  # with the method's defaults worked out
    learner: Learner
    job: Job
    positions: int  # played in a generation
    rounds: int  # of collecting and learning, in a generation
    summary: dict[str, str]  # for the user: a topic, and a line about it
    notices: list[str] = field(default_factory=list)
