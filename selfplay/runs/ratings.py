"""The tournament results that a run stores, and the ratings that follow from them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field

from filelock import FileLock

from engines.storage import Format, StorageError
from selfplay.arena.elo import PairResult, Rating, fit_elo
from selfplay.runs.folder import Run

RATINGS = Format("ratings", 2)
ANCHOR = "random"


@dataclass(frozen=True)
class RatedPlayer:
    """A trained player's key is a hash of what it knows, so results stay with it wherever its run is moved."""

    key: str
    name: str
    fingerprint: str | None = None
    generation: int | None = None


@dataclass(frozen=True)
class Result:
    id: str  # a result may be stored in several runs, and must count once
    one: str
    other: str
    games: int
    points: float  # of the first
    repeats: int = 0  # games that were the same as an earlier one, and so are no further evidence


@dataclass
class _Stored:
    contestants: list[RatedPlayer]
    results: list[Result]


@dataclass
class TournamentResults:
    players: dict[str, RatedPlayer] = field(default_factory=dict)
    results: dict[str, Result] = field(default_factory=dict)

    @staticmethod
    def of(runs: Iterable[Run]) -> "TournamentResults":
        tournament = TournamentResults()
        for path in (path for run in runs if (path := run.folder / "ratings.json").exists()):
            stored = RATINGS.read_json(path, _Stored)
            try:
                tournament.players |= {entry["key"]: RatedPlayer(**entry) for entry in stored["contestants"]}
                tournament.results |= {entry["id"]: Result(**entry) for entry in stored["results"]}
                if not all(map(tournament._is_possible, tournament.results.values())):
                    raise ValueError
            except (TypeError, ValueError):
                raise StorageError(
                    f"{path} is damaged: its results do not add up. Delete it, and rate again."
                ) from None
        return tournament

    def _is_possible(self, result: Result) -> bool:
        counted = 0 <= result.repeats < result.games and 0 <= result.points <= result.games
        return counted and {result.one, result.other} <= self.players.keys()

    def add_to(self, run: Run) -> None:
        with FileLock(run.folder / ".ratings.lock"):
            stored = TournamentResults.of([run])
            players, results = stored.players | self.players, stored.results | self.results
            content = {"contestants": [*map(asdict, players.values())], "results": [*map(asdict, results.values())]}
            RATINGS.write_json(run.folder / "ratings.json", content)

    def ratings(self) -> dict[str, Rating]:
        """By key, the strongest first. Those who have no chain of games to the anchor yet are left out."""
        totals: dict[tuple[str, ...], list[tuple[int, float]]] = defaultdict(list)
        for result in self.results.values():
            distinct = result.games - result.repeats
            points = result.points if result.one < result.other else result.games - result.points
            totals[tuple(sorted((result.one, result.other)))].append((distinct, points * distinct / result.games))
        keys = [ANCHOR]
        for key in keys:
            keys += sorted({other for pair in totals if key in pair for other in pair}.difference(keys))
        pairs = [
            PairResult(keys.index(one), keys.index(other), *map(sum, zip(*played, strict=True)))
            for (one, other), played in totals.items()
            if one in keys
        ]
        if not pairs:
            return {}
        ratings = {}
        for key, elo, reach in zip(keys, *(figures.tolist() for figures in fit_elo(len(keys), pairs)), strict=True):
            games = sum(result.games for result in self.results.values() if key in (result.one, result.other))
            ratings[key] = Rating(self.players[key].name, elo, elo - reach, elo + reach, games)
        return dict(sorted(ratings.items(), key=lambda item: -item[1].elo))

    def of_generations(self, run: Run) -> dict[int, Rating]:
        """The rated generations of this run. One that was rated with several settings has its best."""
        found: dict[int, Rating] = {}
        for key, rating in self.ratings().items():
            rated = self.players[key]
            generation = rated.generation
            if generation is not None and generation not in found and run.holds(generation, rated.fingerprint):
                found[generation] = rating
        return found
