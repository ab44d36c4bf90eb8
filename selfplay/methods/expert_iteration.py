"""Expert iteration: the policy plays whole games, and a deep search judges one position from each."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from engines.interface import Expansion, States
from selfplay.arena.report import winners
from selfplay.config.section import settled
from selfplay.experience.episodes import Episodes, Positions, Results
from selfplay.experience.replay import ReplayWindow
from selfplay.methods.base import Job, Order, Plan, Task
from selfplay.methods.parts.imitation import ImitationLearner
from selfplay.methods.parts.playing_net import PlayingNet
from selfplay.methods.parts.rollouts import roll_out
from selfplay.search.picking import segment_sums
from selfplay.search.search import Search
from selfplay.search.settings import SearchSettings

FIRST_REPLAY_RATIO = 3
ROLLOUTS_AT_ONCE = 1024
SEARCHES_AT_ONCE = 64
LEAVES = 8


def plan(task: Task) -> Plan:
    settings = task.config.expert_iteration
    search = f"puct, {settings.simulations} simulations, {settings.positions:,} positions a generation"
    return Plan(
        learner=ExpertIterationLearner(task),
        job=task.job(ExpertActor),
        quota=settled(settings.positions),
        rounds=settings.updates,
        summary={"search": search},
        other_quotas={1: settings.first_rollouts} if settings.first_rollouts else {},
    )


class ExpertActor:
    def __init__(self, job: Job, rng: np.random.Generator) -> None:
        self._settings, self._engine, self._rng = job.config.expert_iteration, job.engine, rng
        self._net, self._roll_out = PlayingNet(job, rng), partial(roll_out, job.engine, rng, job.config.longest_game)
        simulations, exploration = self._settings.simulations, self._settings.exploration
        search = SearchSettings(simulations, exploration=exploration, leaves=min(LEAVES, 1 + simulations // 32))
        self._search = Search(job.engine, self._net, search, rng)

    def collect(self, order: Order) -> Episodes:
        self._net.adopt(order.snapshot)
        at_random = order.generation == 1 and self._settings.first_rollouts > 0
        play = self._random_games if at_random else self._searched_games
        at_once = min(ROLLOUTS_AT_ONCE if at_random else SEARCHES_AT_ONCE, self._engine.largest_batch)
        parts = [play(min(at_once, order.quota - done)) for done in range(0, order.quota, at_once)]
        return replace(Episodes.concatenate(parts), evaluations=self._net.take_count())

    def _random_games(self, games: int) -> Episodes:
        results, states = self._roll_out(self._engine.initial(games), self._winning_or_any, 1.0)
        expansion = self._engine.expand(states)
        return _episodes(results, Positions.of(states, expansion, self._winning_or_any(states, expansion)), results)

    def _searched_games(self, games: int) -> Episodes:
        results, states = self._roll_out(self._engine.initial(games), self._net.policy, 1.0)
        expansion = self._engine.expand(states)
        greedy, _ = self._roll_out(states, self._net.policy, 0.0)
        return _episodes(results, Positions.of(states, expansion, self._search.run(states, expansion).policy), greedy)

    def _winning_or_any(self, states: States, expansion: Expansion) -> NDArray[np.float32]:
        """An even share for each move that wins at once or, where none does, for every move."""
        movers = expansion.mover
        _, owners, items, joint = expansion.moves_of(movers, expansion.random_moves(self._rng))
        after = self._engine.expand(self._engine.advance(states.without_history()[owners], joint))
        ending = np.flatnonzero(after.terminal)
        seats = np.searchsorted(after.players, movers[owners[ending]])
        winning = ending[winners(after.outcomes[ending][:, after.players])[np.arange(len(ending)), seats]]
        wins = np.zeros(len(expansion.moves), np.float32)
        wins[items[winning]] = 1
        shares = wins + (segment_sums(wins, expansion.offsets) == 0)
        return (shares / segment_sums(shares, expansion.offsets)).astype(np.float32)


def _episodes(games: Results, positions: Positions, endings: Results) -> Episodes:
    """One position for each game, valued by where a game from that position ended."""
    episodes = Episodes(positions, np.arange(len(games)), games)
    return episodes.with_targets(values=(endings.goals / 100).astype(np.float32), gains=endings.leads - positions.leads)


class ExpertIterationLearner(ImitationLearner):
    def __init__(self, task: Task) -> None:
        super().__init__(task, task.config.expert_iteration)
        self._own = task.config.expert_iteration
        self._rollouts = ReplayWindow(self._own.first_rollouts, self._own.first_rollouts)

    def update(self, episodes: Episodes, generation: int) -> dict[str, float]:
        if generation > 1 or not self._own.first_rollouts:
            return super().update(episodes, generation)
        self._grow(generation)
        # Random games would drown the few searched positions that follow, and so stay out of their window.
        self._rollouts.add(episodes.positions)
        return self._train(self._rollouts, FIRST_REPLAY_RATIO * len(episodes.positions))
