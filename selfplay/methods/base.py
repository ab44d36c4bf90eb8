"""What a training method gives the generation manager."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from engines.interface import Engine
from engines.storage import Arrays
from gdl.errors import Notify
from gdl.rulesheet import Rulesheet
from nets.checkpoint import Snapshot
from nets.plugins import NetBuilder
from nets.survey import Survey
from selfplay.config.schema import Config
from selfplay.experience.episodes import Episodes
from selfplay.players.recipes import PlayerRecipe
from selfplay.players.session import Session

if TYPE_CHECKING:
    from nets.models.model import Model


@dataclass(frozen=True)
class Order:
    """Plain values, never paths: a worker need not share the manager's files."""

    snapshot: Snapshot
    quota: int  # positions or games, as the method counts
    generation: int  # that the games are for
    guidance: Mapping[str, Any]  # from the learner to its actors


class Actor(Protocol):
    def collect(self, order: Order) -> Episodes:
        """Play the quota, and return the games that ended. The others carry on under the next order."""


@dataclass(frozen=True)
class Job:
    """Plain values from which a worker, in any process, makes its actor."""

    make_actor: Callable[["Job", np.random.Generator], Actor]
    config: Config
    rules: Rulesheet
    engine: Engine
    opponent: PlayerRecipe | None = None
    net_builder: NetBuilder | None = None

    def actor(self, rng: np.random.Generator) -> Actor:
        return self.make_actor(self, rng)

    def seated_opponent(self, rng: np.random.Generator) -> Session | None:
        return self.opponent.open(self.rules, self.engine, rng, self.config.device) if self.opponent else None


class Learner(ABC):
    losses: tuple[str, ...]  # their names

    @property
    def remembered(self) -> int:
        """How many of the newest positions `restore` needs."""
        return 0

    @property
    def guidance(self) -> Mapping[str, Any]:
        return {}

    @abstractmethod
    def update(self, episodes: Episodes, generation: int) -> dict[str, float]:
        """Learn from new games. Returns the mean losses by name, or none if it took no step."""

    @abstractmethod
    def assess(self, episodes: Episodes) -> dict[str, float]:
        """The losses on games that are not learned from."""

    @abstractmethod
    def snapshot(self) -> Snapshot: ...

    @abstractmethod
    def save(self) -> tuple[dict[str, Any], Arrays]:
        """What training needs, beyond the snapshot and the games, to go on as if it had not stopped."""

    @abstractmethod
    def restore(self, header: dict[str, Any], arrays: Arrays, episodes: Episodes) -> None: ...


@dataclass(frozen=True)
class Task:
    """What a method is asked to learn. Every default in the config is worked out."""

    config: Config
    rules: Rulesheet
    engine: Engine
    survey: Survey
    rng: np.random.Generator
    find_player: Callable[[str, str], PlayerRecipe]  # from a config key and its value
    notify: Notify
    net_builder: NetBuilder | None
    resumed: Snapshot | None  # the newest generation of this run
    model: "Model | None"  # to begin or go on with, unless the method has no net
    extra_loss: Callable[..., Any] | None = None  # that `net.loss` names

    def job(self, make_actor: Callable[..., Actor], opponent: PlayerRecipe | None = None) -> Job:
        return Job(make_actor, self.config, self.rules, self.engine, opponent, self.net_builder)


@dataclass(frozen=True)
class Plan:
    learner: Learner
    job: Job
    quota: int  # of a generation
    rounds: int  # of collecting and learning, in a generation
    summary: dict[str, str]  # for the user: a topic, and a line about it
    other_quotas: Mapping[int, int] = field(default_factory=dict)  # by generation

    def __post_init__(self) -> None:
        object.__setattr__(self, "rounds", min(self.rounds, self.quota))  # a round plays at least one
