"""Playing for rewards, with no search: what Q-learning, DQN and REINFORCE share."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from engines.interface import Expansion, States, any_role
from engines.vocabulary import pack
from nets.encoding.anatomy import dissect
from nets.encoding.pieces import piece_owners
from selfplay.config.methods import SELF, EpsilonSettings, ReinforcementSettings
from selfplay.config.schema import Config
from selfplay.config.section import settled
from selfplay.experience.episodes import Episodes, Positions
from selfplay.experience.rewards import Rewards
from selfplay.experience.tables import Tables
from selfplay.methods.base import Actor, Job, Learner, Plan, Task
from selfplay.players.building import Entrant
from selfplay.search.picking import pick_best

Settings = TypeVar("Settings", bound=ReinforcementSettings)

# Scores for the legal moves of some states; each role plays its highest.
Preference = Callable[[States, Expansion], NDArray[np.floating]]


def with_games(settings: Settings, task: Task, moves: float) -> Settings:
    """By default a generation has as many games as hold so many of the learner's moves."""
    return settings.filled(games=int(np.clip(float(f"{moves / task.survey.decisions:.1g}"), 100, 100_000)))


def plan(
    task: Task,
    config: Config,
    settings: ReinforcementSettings,
    make_actor: Callable[..., Actor],
    learner: Learner,
    summary: dict[str, str],
) -> Plan:
    """`settings` are the method's own, with their defaults worked out."""
    actor = partial(make_actor, rewards=find_rewards(settings, task))
    job = task.job(actor, config.model_copy(update={config.method: settings}), find_opponent(settings, task))
    summary = summary | {"episodes": describe_games(settings)}
    return Plan(learner, job, settled(settings.games), settings.updates, summary)


def describe_games(settings: ReinforcementSettings) -> str:
    against = "itself" if settings.opponent.lower() == SELF else settings.opponent
    return f"{settings.games:,} a generation, against {against}"


def find_opponent(settings: ReinforcementSettings, task: Task) -> Entrant | None:
    alone = settings.opponent.lower() == SELF or len(task.engine.roles) == 1
    return None if alone else task.find_player(f"{task.config.method}.opponent", settings.opponent)


def find_rewards(settings: ReinforcementSettings, task: Task) -> Rewards:
    key, roles = f"{task.config.method}.rewards", np.arange(len(task.engine.roles))
    if settings.rewards.score and not task.engine.has_score:
        task.notify(f"{key}.score has no effect: {task.rules.label} defines no `score`.")
    pieces = np.zeros((len(roles), len(task.engine.vocabulary.facts)), bool)
    if settings.rewards.piece:
        pieces = piece_owners(dissect(task.rules, task.engine, task.survey)) == roles[:, None]
        if not pieces.any():
            task.notify(f"{key}.piece has no effect: no pieces on a board were found in {task.rules.label}.")
    return Rewards(settings.rewards, pack(pieces))


def epsilon_after(settings: EpsilonSettings, episodes: int) -> float:
    return max(min(settings.epsilon, settings.least_epsilon), settings.epsilon * settings.epsilon_decay**episodes)


class RewardedGames:
    def __init__(self, job: Job, rewards: Rewards, most_tables: int, rng: np.random.Generator) -> None:
        settings: ReinforcementSettings = getattr(job.config, job.config.method)
        # With more tables than a round has games, most would be played by what the learner knew rounds ago.
        a_round = settled(settings.games) / settings.updates / settled(job.config.workers)
        tables = int(np.clip(a_round, 8, most_tables))
        self._tables, self._rng = Tables(job.engine, tables, rng, job.seated_opponent(rng), rewards), rng
        self._due = 0

    def play(self, games: int, prefer: Preference, epsilon: float = 0.0) -> Episodes:
        self._due += games
        while self._tables.ended < self._due:
            self._play_ply(prefer, epsilon)
        episodes, _ = self._tables.finished()
        results, games_of = episodes.results, episodes.games
        to_come = results.rewards[games_of] - episodes.positions.gains
        return episodes.with_targets(values=(results.goals / 100).astype(np.float32)[games_of], gains=to_come)

    def _play_ply(self, prefer: Preference, epsilon: float) -> None:
        tables, rng = self._tables, self._rng
        states, expansion = tables.states, tables.expansion
        moves, choosing = expansion.forced_moves, expansion.choosing & tables.learners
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
            tables.note(asked, Positions.of(states, expansion, played, gains=tables.earned.take(asked, axis=0)))
        tables.play(moves)
