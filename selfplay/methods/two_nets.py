"""Separate policy and value nets: a start from `uct` games, then a narrow search, valued by policy rollouts."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from engines.interface import States
from selfplay.arena.records import read_openings
from selfplay.config.section import settled
from selfplay.experience.episodes import Episodes
from selfplay.experience.parallel import ParallelGames
from selfplay.methods.base import Job, Order, Plan, Task
from selfplay.methods.parts.imitation import ImitationLearner
from selfplay.methods.parts.playing_net import PlayingNet
from selfplay.methods.parts.rollouts import roll_out
from selfplay.methods.parts.searching import SearchedGames, describe_search, search_settings
from selfplay.players.searching import uct_settings
from selfplay.search.evaluators import PlayoutEvaluator

ROLLOUTS_AT_ONCE = 2048


def plan(task: Task) -> Plan:
    settings = task.config.two_nets
    openings = None
    if settings.openings and (Path(settings.openings).exists() or not task.resumed):  # the run may have been moved
        openings = read_openings(Path(settings.openings), task.engine, settings.opening_plies)
    opened = "" if openings is None else f", from {len(openings)} openings"
    return Plan(
        learner=ImitationLearner(task, settings, settings.score_utility),
        job=task.job(partial(TwoNetsActor, openings=openings)),
        quota=settled(settings.positions),
        rounds=settings.updates,
        summary={"search": describe_search(settings), "gen1": f"uct:playouts={settings.uct_playouts}{opened}"},
    )


class TwoNetsActor:
    def __init__(self, job: Job, rng: np.random.Generator, openings: States | None) -> None:
        settings = self._settings = job.config.two_nets
        engine = self._engine = job.engine
        self._rng, self._longest = rng, job.config.longest_game
        self._net = PlayingNet(job, rng)
        games = partial(ParallelGames, engine, settled(settings.parallel_games), rng, self._longest)
        uct = PlayoutEvaluator(engine, rng), uct_settings(settings.uct_playouts)
        self._uct_games = SearchedGames(games(starts=openings), *uct, settings, rng)
        search = self._net, search_settings(settings)
        self._own_games = SearchedGames(games(), *search, settings, rng)

    def collect(self, order: Order) -> Episodes:
        if order.generation == 1:
            return self._uct_games.play(order.quota)
        self._net.adopt(order.snapshot)
        return replace(self._valued(self._own_games.play(order.quota)), evaluations=self._net.take_count())

    def _valued(self, episodes: Episodes) -> Episodes:
        rollouts, values = self._settings.rollouts, np.full_like(episodes.positions.values, np.nan)
        chosen = np.flatnonzero(self._rng.random(len(values)) < self._settings.valued_share)
        at_once = max(1, min(ROLLOUTS_AT_ONCE, self._engine.largest_batch) // rollouts)
        for batch in (chosen[first : first + at_once] for first in range(0, len(chosen), at_once)):
            starts = episodes.positions.states[np.repeat(batch, rollouts)]
            results, _ = roll_out(self._engine, self._rng, self._longest, starts, self._net.policy, 1.0)
            values[batch] = results.goals.reshape(len(batch), rollouts, -1).mean(axis=1) / 100
        return episodes.with_targets(values=values)
