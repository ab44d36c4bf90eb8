"""What training tells its front end as it goes, and returns at the end."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Standing:
    """A generation's result against one opponent, who takes all the other seats."""

    opponent: str
    score: float | None  # from 0 to 1; None unless there are two roles
    goal: float  # the generation's mean
    opponent_goal: float


@dataclass(frozen=True)
class GenerationReport:
    generation: int
    seconds: float  # that this generation took
    games: int
    positions: int
    evaluations: int
    evaluations_per_second: float  # of self-play, on one core
    length: float | None  # mean plies of a game
    wins: dict[str, int]  # in self-play, by role
    draws: int
    undecided: int  # games that the rules gave no result
    losses: dict[str, float]
    against_previous: Standing | None
    against_opponent: Standing | None


@dataclass(frozen=True)
class TrainingReport:
    run: Path
    game: str
    generation: int  # the newest in the run
    generations: list[GenerationReport]  # those that this call trained
    seconds: float


@dataclass(frozen=True)
class Started:
    summary: dict[str, str]  # a topic, and a line about it
    roles: tuple[str, ...]
    contest: bool  # two roles whose goals have a fixed sum, so that a score says it all
    losses: tuple[str, ...]  # their names
    config: str  # YAML, with every default worked out


@dataclass(frozen=True)
class Progress:
    generation: int  # being trained
    fraction: float  # of this call's work
    seconds_left: float | None


@dataclass(frozen=True)
class Notice:
    text: str


Event = Started | Progress | Notice | GenerationReport
