"""The generation manager: collect games, learn from them, evaluate, save, and again."""

import contextlib
import time
from collections.abc import Callable, Iterator

import numpy as np

from nets.inference.device import torch_threads
from selfplay.arena.report import drawn, winners
from selfplay.config.schema import settled
from selfplay.experience.episodes import Episodes
from selfplay.runs.preparation import Preparation
from selfplay.runs.reports import Event, GenerationReport, Notice, Progress
from selfplay.workers.pool import InlinePool, Pool
from selfplay.workers.processes import ProcessPool, usable_cores

MOST_LEARNER_THREADS = 8


class Manager:
    """While the learner trains on one round of games, the workers already play the next."""

    def __init__(self, prepared: Preparation, started: float, on_event: Callable[[Event], None]) -> None:
        self._prepared, self._plan, self._config = prepared, prepared.plan, prepared.plan.config
        self._on_event = on_event
        self._started = started
        self._deadline = started + 60 * (self._config.minutes or np.inf)
        self._last = np.inf if self._config.generations is None else self._config.generations
        self._round_ends: list[float] = []

    def train(self) -> list[GenerationReport]:
        reports: list[GenerationReport] = []
        generation = self._prepared.generation
        if generation >= self._last:
            return reports
        threads = max(1, min(settled(self._config.workers), usable_cores(), 2 * MOST_LEARNER_THREADS) // 2)
        with contextlib.closing(self._pool()) as pool, torch_threads(threads):
            rounds = self._rounds(pool)
            while generation < self._last and not (reports and self._out_of_time):
                generation += 1
                reports.append(self._train_generation(generation, rounds))
                self._on_event(reports[-1])
        return reports

    @property
    def _out_of_time(self) -> bool:
        return time.monotonic() >= self._deadline

    def _pool(self) -> Pool:
        job, seed, workers = self._plan.job, self._prepared.worker_seed, settled(self._config.workers)
        if workers == 1:
            return InlinePool(job, seed)
        return ProcessPool(job, seed, workers, lambda text: self._on_event(Notice(text)))

    def _rounds(self, pool: Pool) -> Iterator[Episodes]:
        quota = -(-self._plan.positions // self._plan.rounds)
        playing = pool.collect(self._plan.learner.snapshot(), quota)
        while True:
            episodes = Episodes.concatenate(list(playing))
            playing = pool.collect(self._plan.learner.snapshot(), quota)
            yield episodes

    def _train_generation(self, generation: int, rounds: Iterator[Episodes]) -> GenerationReport:
        begun, learner, run = time.monotonic(), self._plan.learner, self._prepared.run
        parts, losses = [], []
        for number in range(self._plan.rounds):
            self._on_event(self._progress(generation, number))
            parts.append(next(rounds))
            losses.append(learner.update(parts[-1]))
            self._round_ends.append(time.monotonic())
            if self._out_of_time:
                break
        episodes, snapshot = Episodes.concatenate(parts), learner.snapshot()
        against_previous, against_opponent = self._prepared.examiner.examine(generation, snapshot, self._prepared.rng)
        won, roles = winners(episodes.goals), self._prepared.roles
        report = GenerationReport(
            generation=generation,
            seconds=time.monotonic() - begun,
            games=len(episodes.lengths),
            positions=len(episodes.positions),
            evaluations=episodes.evaluations,
            evaluations_per_second=episodes.evaluations / max(episodes.seconds, 1e-9),
            length=float(episodes.lengths.mean()) if len(episodes.lengths) else None,
            wins=dict(zip(roles, won.sum(axis=0).tolist(), strict=True)),
            draws=int(drawn(episodes.goals).sum()),
            undecided=int((~episodes.decided).sum()),
            losses=_mean_losses(losses),
            against_previous=against_previous,
            against_opponent=against_opponent,
        )
        run.write_generation(generation, snapshot, learner.save(), episodes, report)
        run.prune(generation, learner.remembered)
        return report

    def _progress(self, generation: int, rounds_done: int) -> Progress:
        now, ends = time.monotonic(), self._round_ends
        left = max(0.0, self._deadline - now)
        if len(ends) > 1:  # the first round includes the workers' start
            rounds_left = (self._last - generation + 1) * self._plan.rounds - rounds_done
            left = min(left, rounds_left * (now - ends[0]) / (len(ends) - 1))
        elapsed = now - self._started
        return Progress(generation, elapsed / (elapsed + left), left if np.isfinite(left) else None)


def _mean_losses(rounds: list[dict[str, float]]) -> dict[str, float]:
    trained = [losses for losses in rounds if losses]
    return {name: float(np.mean([losses[name] for losses in trained])) for name in (trained[0] if trained else ())}
