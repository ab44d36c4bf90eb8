"""Playing for rewards, with no search: what Q-learning, DQN and REINFORCE share."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from engines.interface import Expansion, States, any_role
from engines.vocabulary import pack
from nets.encoding.pieces import piece_owners
from nets.encoding.structure import infer_structure
from selfplay.config.methods import SELF, EpsilonSettings, ReinforcementSettings
from selfplay.config.section import settled
from selfplay.experience.episodes import Episodes, Positions
from selfplay.experience.parallel import ParallelGames
from selfplay.experience.rewards import Rewards
from selfplay.methods.base import Actor, Job, Learner, Plan, Task
from selfplay.search.picking import pick_best

# Scores for the legal moves of some states; each role plays its highest.
Preference = Callable[[States, Expansion], NDArray[np.floating]]


def plan(task: Task, make_actor: Callable[..., Actor], learner: Learner) -> Plan:
    settings: ReinforcementSettings = task.config.own
    alone = settings.opponent.lower() == SELF or len(task.engine.players) == 1
    opponent = None if alone else task.find_player(f"{task.config.method}.opponent", settings.opponent)
    job = task.job(partial(make_actor, rewards=find_rewards(settings, task)), opponent)
    against = "itself" if settings.opponent.lower() == SELF else settings.opponent
    summary = {"episodes": f"{settings.games:,} a generation, against {against}"}
    return Plan(learner, job, settled(settings.games), settings.updates, summary)


def find_rewards(settings: ReinforcementSettings, task: Task) -> Rewards:
    key, roles = f"{task.config.method}.rewards", np.arange(len(task.engine.roles))
    if settings.rewards.score and not task.engine.has_score:
        task.notify(f"{key}.score has no effect: {task.rules.label} defines no `score`.")
    pieces = np.zeros((len(roles), len(task.engine.vocabulary.facts)), bool)
    if settings.rewards.piece:
        pieces = piece_owners(infer_structure(task.rules, task.engine, task.survey)) == roles[:, None]
        if not pieces.any():
            task.notify(f"{key}.piece has no effect: no pieces on a board were found in {task.rules.label}.")
    return Rewards(settings.rewards, pack(pieces))


def epsilon_after(settings: EpsilonSettings, episodes: int) -> float:
    return max(min(settings.epsilon, settings.least_epsilon), settings.epsilon * settings.epsilon_decay**episodes)


class RewardedGames:
    def __init__(self, job: Job, rewards: Rewards, most_games: int, rng: np.random.Generator) -> None:
        settings: ReinforcementSettings = job.config.own
        # With more games at once than a round has, most would be played by what the learner knew rounds ago.
        a_round = settled(settings.games) / settings.updates / settled(job.config.workers)
        parallel = int(np.clip(a_round, 8, most_games))
        opponent, self._rng = job.seated_opponent(rng), rng
        self._parallel = ParallelGames(job.engine, parallel, rng, job.config.longest_game, opponent, rewards)
        self._due = 0

    def play(self, games: int, prefer: Preference, epsilon: float = 0.0) -> Episodes:
        self._due += games
        while self._parallel.ended < self._due:
            self._play_ply(prefer, epsilon)
        episodes, _ = self._parallel.finished()
        results, games_of = episodes.results, episodes.games
        to_come = results.rewards[games_of] - episodes.positions.gains
        return episodes.with_targets(values=(results.goals / 100).astype(np.float32)[games_of], gains=to_come)

    def _play_ply(self, prefer: Preference, epsilon: float) -> None:
        parallel, rng = self._parallel, self._rng
        states, expansion = parallel.states, parallel.expansion
        moves, choosing = expansion.forced_moves, expansion.choosing & parallel.learners
        asked = np.flatnonzero(any_role(choosing))
        if len(asked) < len(states):
            states, expansion, choosing = states[asked], expansion[asked], choosing.take(asked, axis=0)
        if len(asked):
            items = pick_best(prefer(states, expansion), expansion.offsets, rng)
            exploring = np.flatnonzero(rng.random(len(items)) < epsilon)
            items[exploring] = rng.integers(expansion.offsets[exploring], expansion.offsets[exploring + 1])
            played = np.zeros(len(expansion.moves), np.float16)
            played[items[choosing.ravel()]] = 1
            moves[asked] = expansion.moves[items].reshape(choosing.shape)
            parallel.note(asked, Positions.of(states, expansion, played, gains=parallel.earned.take(asked, axis=0)))
        parallel.play(moves)
