"""What training tells its front end as it goes, and returns at the end."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from selfplay.arena.elo import Rating
from selfplay.tables import Row, Tabular


@dataclass(frozen=True)
class MatchScore:
    """A generation's result against one opponent."""

    opponent: str
    score: float  # from 0 to 1: the share of games in which its goal was the higher, a tie counting half
    goal: float  # the generation's mean
    opponent_goal: float


@dataclass(frozen=True)
class LogEntry:
    """Means over the games since the entry before: of the learner's seat or, in self-play, of the first role."""

    games: int  # played in the run so far
    reward: float
    score_lead: float
    win_rate: float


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
    held_out_losses: dict[str, float]
    against_previous: MatchScore | None
    against_opponent: MatchScore | None
    against_best: MatchScore | None  # with a gate
    best: int | None  # with a gate: the generation that the workers play with from now on
    log: list[LogEntry]
    remarks: list[str]
    against_uct: MatchScore | None = None  # on a ladder that rises with the player
    exploitability: float | None = None  # in goal points; of a hidden game that is small enough

    @staticmethod
    def from_stored(stored: dict[str, Any]) -> "GenerationReport":
        standings: dict[str, Any] = {k: MatchScore(**v) for k, v in stored.items() if k.startswith("against_") and v}
        log: dict[str, Any] = {"log": [LogEntry(**entry) for entry in stored["log"]]}
        return GenerationReport(**stored | standings | log)


@dataclass(frozen=True)
class TrainingReport(Tabular):
    run: Path
    game: str
    generation: int  # the newest in the run
    generations: list[GenerationReport]  # those that this call trained
    seconds: float
    ratings: list[Rating]  # if the config asks for a closing rating

    def _rows(self) -> list[Row]:
        rows = map(asdict, self.generations)
        return [{key: value for key, value in row.items() if not isinstance(value, list | None)} for row in rows]

    def _caption(self) -> str:
        return f"{self.game}, trained up to gen{self.generation} in {self.run}"


@dataclass(frozen=True)
class Started:
    summary: dict[str, str]  # a topic, and a line about it
    roles: tuple[str, ...]  # of the players
    contest: bool  # two roles whose goals have a fixed sum, so that a score says it all
    losses: tuple[str, ...]  # their names
    held_out: bool  # whether they are also measured on held-out games
    config: str  # YAML, with every default worked out


@dataclass(frozen=True)
class Progress:
    generation: int  # being trained
    fraction: float  # of this call's work
    seconds: float  # that this call has worked
    seconds_left: float | None


@dataclass(frozen=True)
class Notice:
    text: str


Event = Started | Progress | Notice | LogEntry | GenerationReport
