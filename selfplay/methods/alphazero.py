"""AlphaZero: a net guides a search, and learns to predict what the search found."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, cast

import numpy as np

from engines.circuit.engine import CompiledEngine
from engines.storage import Arrays
from nets.inference.valuation import Valuation, playout_values
from selfplay.arena.report import points
from selfplay.config.methods import AlphaZeroSettings
from selfplay.config.section import settled
from selfplay.experience.episodes import EVERY_SEAT, Episodes, Positions
from selfplay.experience.parallel import ParallelGames
from selfplay.experience.replay import ReplayWindow
from selfplay.methods.base import Job, Order, Plan, Task
from selfplay.methods.parts.demonstration import demonstration
from selfplay.methods.parts.imitation import ImitationLearner
from selfplay.methods.parts.playing_net import PlayingNet
from selfplay.methods.parts.playout_share import PlayoutShare
from selfplay.methods.parts.searching import Ramp, SearchedGames, describe_search, search_settings
from selfplay.puzzles.puzzle import is_puzzle

DEMONSTRATED_SHARE = 1 / 8  # of a puzzle's training samples
COMPARED_POSITIONS = 1000  # of each round, on which the net's values and the playouts' are judged


def plan(task: Task) -> Plan:
    config, settings, curriculum = task.config, task.config.alphazero, task.config.alphazero.curriculum
    summary = {"search": describe_search(settings)}
    opponent = None
    if curriculum.opponent:
        opponent = task.find_player("alphazero.curriculum.opponent", curriculum.opponent)
        summary["curriculum"] = f"against {opponent.name}, up to {curriculum.score:.0%} over {curriculum.games} games"
    usual = PuzzleLearner if is_puzzle(task.engine) else AlphaZeroLearner
    learner = (CurriculumLearner if opponent else usual)(task, settings)
    ramp = Ramp.fitting(settings, settled(config.workers), task.survey)
    job = task.job(partial(AlphaZeroActor, ramp=ramp, conventions=task.survey.needs_conventions), opponent)
    return Plan(learner, job, settled(settings.positions), settled(settings.updates), summary)


class AlphaZeroActor:
    def __init__(self, job: Job, rng: np.random.Generator, ramp: Ramp | None = None, conventions: bool = False) -> None:
        self._job, self._engine, self._rng, self._ramp = job, job.engine, rng, ramp
        self._net, self._conventions = PlayingNet(job, rng), conventions
        self._games: SearchedGames | None = None

    def collect(self, order: Order) -> Episodes:
        self._net.adopt(order.snapshot)
        in_curriculum = order.guidance.get("in_curriculum", False)
        if self._games is None:
            settings, engine, rng = self._job.config.alphazero, self._engine, self._rng
            opponent = self._job.seated_opponent(rng) if in_curriculum else None
            games = self._ramp.first if self._ramp else settled(settings.parallel_games)
            parallel = ParallelGames(engine, games, rng, self._job.config.longest_game, opponent)
            search = search_settings(settings, patterns=self._job.config.net.kind == "patterns")
            self._games = SearchedGames(parallel, self._net, search, settings, rng, self._ramp, self._conventions)
        self._games.parallel.seating_opponent = in_curriculum
        return replace(self._games.play(order.quota), evaluations=self._net.take_count())


class AlphaZeroLearner(ImitationLearner):
    def __init__(self, task: Task, settings: AlphaZeroSettings) -> None:
        super().__init__(task, settings, settled(settings.score_utility), settled(settings.ownership_weight))
        self._engine, self._playouts, self._share = task.engine, settled(settings.playouts), PlayoutShare()

    def update(self, episodes: Episodes, generation: int) -> dict[str, float]:
        if self._playouts and len(episodes.positions):
            chosen = self._rng.permutation(len(episodes.positions))[:COMPARED_POSITIONS]
            positions, seed = episodes.positions.take(chosen), int(self._rng.integers(2**63))
            playouts = playout_values(self._engine, positions.states, self._playouts, seed)
            results = episodes.results.goals[episodes.games[chosen]] / 100
            self._share.add(self._trainer.playing_values(positions), playouts, results)
        return super().update(episodes, generation)

    def save(self) -> tuple[dict[str, Any], Arrays]:
        header, arrays = super().save()
        return header | {"playout_share": vars(self._share)}, arrays

    def restore(self, header: dict[str, Any], arrays: Arrays, episodes: Episodes) -> None:
        super().restore(header, arrays, episodes)
        self._share = PlayoutShare(**header.get("playout_share", {}))

    def _valuation(self) -> Valuation:
        share = self._share.value * bool(self._playouts)
        return super()._valuation()._replace(playout_share=share, playouts=self._playouts * bool(share))


class PuzzleLearner(AlphaZeroLearner):
    """Also imitates the solver's best play, in the rounds in which self-play has found none better."""

    def __init__(self, task: Task, settings: AlphaZeroSettings) -> None:
        super().__init__(task, settings)
        self._seed, self._minutes, self._imitating = task.config.seed, task.config.minutes, False

    def update(self, episodes: Episodes, generation: int) -> dict[str, float]:
        examples, goal = self._demonstration
        self._imitating = len(examples) > 0 and goal > 0 and goal >= episodes.results.goals.max(initial=0)
        return super().update(episodes, generation)

    @cached_property
    def _demonstration(self) -> tuple[Positions, int]:
        return demonstration(cast(CompiledEngine, self._engine), self._seed, self._minutes)

    def _sample(self, window: ReplayWindow, size: int) -> Positions:
        if not self._imitating:
            return super()._sample(window, size)
        examples, count = self._demonstration[0], int(DEMONSTRATED_SHARE * size)
        shown = examples.take(self._rng.integers(len(examples), size=count))
        return Positions.concatenate([super()._sample(window, size - count), shown])


class CurriculumLearner(AlphaZeroLearner):
    """Keeps the actors on a fixed opponent until the net has earned its way to self-play."""

    def __init__(self, task: Task, settings: AlphaZeroSettings) -> None:
        super().__init__(task, settings)
        self._curriculum, self._notify = settings.curriculum, task.notify
        self._latest: list[float] = []  # points, game by game
        self._graduated = False

    @property
    def guidance(self) -> Mapping[str, Any]:
        return {"in_curriculum": not self._graduated}

    def update(self, episodes: Episodes, generation: int) -> dict[str, float]:
        results, curriculum = episodes.results[episodes.results.seats != EVERY_SEAT], self._curriculum
        players = self._engine.players
        seats = np.searchsorted(players, results.seats)
        for earned in points(results.goals[:, players])[np.arange(len(results)), seats].tolist():
            self._latest = [*self._latest, earned][-curriculum.games :]
            score = sum(self._latest) / curriculum.games
            if not self._graduated and len(self._latest) == curriculum.games and score >= curriculum.score:
                self._graduated = True
                self._notify(
                    f"Scored {score:.0%} in {curriculum.games} games against {curriculum.opponent}: self-play begins."
                )
        return super().update(episodes, generation)

    def save(self) -> tuple[dict[str, Any], Arrays]:
        header, arrays = super().save()
        return header | {"latest": self._latest, "graduated": self._graduated}, arrays

    def restore(self, header: dict[str, Any], arrays: Arrays, episodes: Episodes) -> None:
        super().restore(header, arrays, episodes)
        self._latest, self._graduated = header.get("latest", []), header.get("graduated", False)
