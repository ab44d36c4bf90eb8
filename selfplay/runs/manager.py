"""The generation manager: collect games, learn from them, evaluate, save, and again. It knows no method."""

import contextlib
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from engines.budget import StoppedError
from engines.resources import usable_cores
from engines.storage import StorageError
from nets.inference.device import torch_threads
from nets.inference.memory import keep_freed_memory
from selfplay.arena.report import drawn, winners
from selfplay.config.section import settled
from selfplay.experience.episodes import Episodes, Results
from selfplay.methods.base import Order
from selfplay.players.searching import trained_player
from selfplay.players.specs import PlayerSpec
from selfplay.runs.clock import Overtime
from selfplay.runs.diagnostics import diagnose
from selfplay.runs.preparation import Preparation
from selfplay.runs.reports import Event, GenerationReport, LogEntry, Notice, Progress
from selfplay.runs.retention import apply_retention
from selfplay.runs.running_means import RunningMeans
from selfplay.workers.pool import InlinePool, Pool
from selfplay.workers.processes import ProcessPool

MOST_LEARNER_THREADS = 8


@dataclass
class _Rounds:
    """What a generation's rounds have brought so far."""

    results: list[Results]
    learned: list[Episodes] = field(default_factory=list)
    held_out: list[Episodes] = field(default_factory=list)
    losses: list[dict[str, float]] = field(default_factory=list)
    log: list[LogEntry] = field(default_factory=list)
    positions: int = 0
    evaluations: int = 0
    playing_seconds: float = 1e-9


class Manager:
    """While the learner trains on one round of games, the workers already play the next."""

    def __init__(self, prepared: Preparation, clock: Callable[[], float], on_event: Callable[[Event], None]) -> None:
        self._prepared, self._plan, self._config = prepared, prepared.plan, prepared.config
        self._clock, self._on_event = clock, on_event
        self._deadline = 60 * (self._config.minutes or math.inf)
        self._last = math.inf if self._config.generations is None else self._config.generations
        self._history = list(prepared.history)
        self._running_means = RunningMeans(
            self._config.evaluation.log_every,
            sum(report.games for report in self._history),
            prepared.task.engine.players,
        )
        self._rounds_done, self._first_round_end = 0, 0.0

    def train(self) -> list[GenerationReport]:
        known, generation, chart = len(self._history), self._prepared.generation, self._charts()
        if generation >= self._last:
            return []
        self._compile_kernels()
        keep_freed_memory()
        cores = usable_cores() if self._prepared.ray else min(settled(self._config.workers), usable_cores())
        threads = max(1, min(cores // 2, MOST_LEARNER_THREADS))
        with contextlib.closing(self._pool()) as pool, torch_threads(threads):
            rounds = self._rounds(pool)
            while generation < self._last and not (len(self._history) > known and self._out_of_time):
                generation += 1
                self._history.append(self._train_generation(generation, rounds))
                chart(self._history[-1])
                self._tidy_up()
                self._on_event(self._history[-1])
        return self._history[known:]

    @property
    def _out_of_time(self) -> bool:
        return self._clock() >= self._deadline

    def _compile_kernels(self) -> None:
        """Opening a timed player does that. The clock leaves it out here, but would not in the workers."""
        task, spec, snapshot = self._prepared.task, PlayerSpec.parse("latest:seconds=1"), self._plan.learner.snapshot()
        trained_player(task.engine, snapshot, spec, self._config.device, task.net_builder, np.random.default_rng(0))

    def _pool(self) -> Pool:
        job, seed, workers = self._plan.job, self._prepared.worker_seed, settled(self._config.workers)
        if self._prepared.ray:
            from selfplay.workers.cluster.pool import RayPool

            return RayPool(job, seed, self._prepared.asked, self._notify, lambda: self._out_of_time)
        if workers == 1:
            return InlinePool(job, seed)
        return ProcessPool(job, seed, workers, self._notify)

    def _notify(self, text: str) -> None:
        self._on_event(Notice(text))

    def _charts(self) -> Callable[[GenerationReport], None]:
        if not self._config.tensorboard:
            return lambda report: None
        from selfplay.runs.charts import Charts

        return Charts(self._prepared.run.folder / "tensorboard", self._history).add

    def _tidy_up(self) -> None:
        run = self._prepared.run
        run.prune(self._history, self._plan.learner.remembered)
        apply_retention(run, self._config.retention, self._history, self._prepared.opponents)

    def _rounds(self, pool: Pool) -> Iterator[Episodes]:
        orders = self._orders()
        playing = pool.collect(next(orders))
        while True:
            episodes = Episodes.concatenate(list(playing))
            playing = pool.collect(next(orders))
            yield episodes

    def _orders(self) -> Iterator[Order]:
        plan, gated = self._plan, self._config.evaluation.gate is not None
        for generation in itertools.count(self._prepared.generation + 1):
            quota = -(-plan.other_quotas.get(generation, plan.quota) // plan.rounds)
            for _ in range(plan.rounds):
                snapshot = self._prepared.matches.best if gated else plan.learner.snapshot()
                yield Order(snapshot, quota, generation, plan.learner.guidance)

    def _train_generation(self, generation: int, rounds: Iterator[Episodes]) -> GenerationReport:
        begun, learner, run, survey = self._clock(), self._plan.learner, self._prepared.run, self._prepared.task.survey
        done = _Rounds([Episodes.none(survey.states, survey.expansion).results])
        with contextlib.suppress(StoppedError), Overtime.PLAYING.deadline(self._config.minutes, self._clock).enforced():
            for number in range(self._plan.rounds):
                self._on_event(self._progress(generation, number))
                self._learn(next(rounds), generation, done)
                if self._out_of_time:
                    break

        snapshot, games = learner.snapshot(), Results.concatenate(done.results)
        goals = games.goals[:, self._prepared.task.engine.players]
        evaluating = Overtime.EVALUATING.deadline(self._config.minutes, self._clock)
        with evaluating.enforced():
            whole = done.evaluations * self._plan.rounds // max(1, len(done.losses))
            scores = self._prepared.matches.play(generation, snapshot, whole)
        report = GenerationReport(
            generation=generation,
            games=len(games),
            positions=done.positions,
            evaluations=done.evaluations,
            evaluations_per_second=done.evaluations / done.playing_seconds,
            length=float(games.lengths.mean()) if len(games) else None,
            wins=dict(zip(self._prepared.roles, winners(goals).sum(axis=0).tolist(), strict=True)),
            draws=int(drawn(goals).sum()),
            undecided=int((~games.decided).sum()),
            losses=_mean_losses(done.losses),
            held_out_losses=learner.assess(Episodes.concatenate(done.held_out)) if done.held_out else {},
            **vars(scores),
            log=done.log,
            remarks=[],
            seconds=0.0,
        )
        with evaluating.enforced():
            remarks = diagnose([*self._history, report], self._score_against)  # which may play a long match
        report = replace(report, remarks=remarks, seconds=self._clock() - begun)
        replay = Episodes.concatenate(done.learned) if done.learned else None
        try:
            run.write_generation(generation, snapshot, learner.save(), replay, report)
        except StorageError as error:
            raise StorageError(f"{error} What was saved is whole, and the same command resumes it.") from error
        self._on_event(self._progress(generation, self._plan.rounds))
        return report

    def _learn(self, episodes: Episodes, generation: int, done: _Rounds) -> None:
        learner = self._plan.learner
        done.results.append(episodes.results)
        done.evaluations += episodes.evaluations
        done.playing_seconds += episodes.seconds
        for entry in self._running_means.add(episodes.results):
            done.log.append(entry)
            self._on_event(entry)
        if share := self._config.evaluation.held_out:
            held = self._prepared.task.rng.random(len(episodes.results)) < share
            done.held_out.append(episodes.only(held))
            episodes = episodes.only(~held)
        done.positions += len(episodes.positions)
        try:
            done.losses.append(learner.update(episodes, generation))
        finally:  # an update that is broken off has taken the games in all the same
            if learner.remembered:
                done.learned.append(episodes)
            elif self._prepared.task.model:  # the last round is kept for `ggp.dataset`
                done.learned = [episodes]
        self._rounds_done += 1
        self._first_round_end = self._clock() if self._rounds_done == 1 else self._first_round_end

    def _score_against(self, generation: int) -> float:
        with contextlib.suppress(StorageError, StoppedError):
            return self._prepared.matches.score_against(self._prepared.run.checkpoint(generation).snapshot)
        return math.nan  # an old generation may have been deleted, or the time be up

    def _progress(self, generation: int, rounds_done: int) -> Progress:
        now = self._clock()
        left = max(0.0, self._deadline - now)
        if self._rounds_done > 1:  # the first round includes the workers' start
            rounds_left = (self._last - generation + 1) * self._plan.rounds - rounds_done
            left = min(left, rounds_left * (now - self._first_round_end) / (self._rounds_done - 1))
        return Progress(generation, now / (now + left), now, left if math.isfinite(left) else None)


def _mean_losses(rounds: Sequence[dict[str, float]]) -> dict[str, float]:
    trained = [losses for losses in rounds if losses]
    return {name: float(np.mean([losses[name] for losses in trained])) for name in (trained[0] if trained else ())}
