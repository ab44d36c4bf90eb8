"""Everything that comes before training: the engine, the method's plan, and the place to resume from.

Nothing is written until all of it has worked.
"""

import importlib
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from engines.interface import Engine
from engines.loading import CannotCompileError, load_engine
from gdl.errors import GGPError
from gdl.rulesheet import Rulesheet
from nets.checkpoint import Checkpoint, Snapshot
from nets.inference.device import free_gpu_memory
from nets.survey import survey_game
from selfplay.config.schema import Config
from selfplay.config.section import settled
from selfplay.experience.episodes import Episodes
from selfplay.methods.base import Plan, Task
from selfplay.players.building import BuiltIn, Entrant, NetBuilder
from selfplay.players.specs import PlayerSpec
from selfplay.runs import resuming
from selfplay.runs.evaluation import Examiner
from selfplay.runs.finding import find_checkpoint
from selfplay.runs.folder import Run
from selfplay.runs.reports import GenerationReport, Started
from selfplay.runs.resuming import Notify
from selfplay.workers.resources import default_workers

DEFAULT_MINUTES = 10.0


@dataclass(frozen=True)
class Extras:
    """What a user brings besides the config."""

    donor: Callable[[], Checkpoint] | None = None  # finds the checkpoint that a new run starts from
    own_player: Callable[[str], Entrant | None] = lambda name: None  # finds one of the user's own by its name
    net_builder: NetBuilder | None = None
    ray: str | None = None  # the address of a cluster for the workers


@dataclass(frozen=True)
class Preparation:
    run: Run
    task: Task
    plan: Plan
    examiner: Examiner
    generation: int  # the newest whole one; 0 in a new run
    history: list[GenerationReport]  # up to that one
    worker_seed: np.random.SeedSequence
    opponents: set[int]  # the generations of this run that the config names as players
    ray: str | None
    asked: Config  # before any default was worked out for this machine

    @property
    def config(self) -> Config:
        return self.plan.job.config

    @property
    def roles(self) -> tuple[str, ...]:
        return self.task.engine.roles

    def announcement(self) -> Started:
        config, vocabulary = self.config, self.task.engine.vocabulary
        limits = [f"gen{config.generations}"] * (config.generations is not None)
        limits += [f"{config.minutes:g} minute{'s' * (config.minutes != 1)} from now"] if config.minutes else []
        workers = "1 worker" if config.workers == 1 else f"{config.workers} workers"
        if self.ray:
            workers = f"{workers if self.asked.workers else 'a worker for each core'} on Ray at {self.ray}"
        start = f"resumed after gen{self.generation}" if self.task.resumed else "new"
        summary = {
            "game": f"{self.task.rules.label}: {len(vocabulary.facts):,} facts, {len(vocabulary.moves):,} moves",
            **self.plan.summary,
            **(
                {"opponent": f"{config.evaluation.opponent}, {config.evaluation.games} games a generation"}
                if config.evaluation.games
                else {}
            ),
            "run": f"{self.run.folder} ({start}), {config.method}, {workers}, until {' or '.join(limits)}",
        }
        held_out = config.evaluation.held_out > 0
        return Started(
            summary, self.roles, self.task.survey.contest, self.plan.learner.losses, held_out, config.as_yaml()
        )

    def write_start(self) -> None:
        if not self.task.resumed:
            self.run.create(self.task.rules, self.task.engine, resuming.fixed_settings(self.config))
        self.run.write_config(self.config.as_yaml())
        if not self.task.resumed:
            self.run.write_generation(0, self.plan.learner.snapshot(), self.plan.learner.save())
        for passed_over in (later for later in self.run.generations() if later > self.generation):
            self.run.set_aside(passed_over)
        self.run.rewrite_metrics(self.history)


def prepare(config: Config, rules: Rulesheet, run: Run, extras: Extras, notify: Notify) -> Preparation:
    if config.evaluation.gate is not None and not config.evaluation.games:
        raise GGPError("evaluation.gate needs games to judge by. Set evaluation.games above 0.")
    generation, newest = 0, None
    if run.exists and run.generations():
        config = resuming.inherit(run, config, rules)
        generation, newest = resuming.last_whole_generation(run, notify)
        if extras.donor:
            notify(f"{run.folder} exists, so it is resumed, and --from is not used.")
    donor = extras.donor().snapshot if extras.donor and not newest else None
    engine = run.engine() if newest else _compiled(rules, notify)
    survey = survey_game(engine)
    if not survey.decisions:
        raise GGPError(f"There is nothing to learn in {rules.label}: no role had a choice in any random game.")

    asked, opponents = config, set[int]()
    minutes = DEFAULT_MINUTES if config.generations is None else None
    workers = default_workers(free_gpu_memory(config.device))
    config = config.filled(seed=secrets.randbelow(2**31), workers=workers, minutes=minutes)
    own_seed, worker_seed = np.random.SeedSequence([settled(config.seed), generation]).spawn(2)
    find_player = partial(_find_player, config, rules, engine, run, extras, opponents)
    resumed, rng = newest.snapshot if newest else None, np.random.default_rng(own_seed)
    task = Task(config, rules, engine, survey, rng, find_player, notify, extras.net_builder, resumed, donor)
    plan: Plan = importlib.import_module(f"selfplay.methods.{config.method}").plan(task)
    if resumed:
        resuming.restore_learner(run, generation, plan.learner, Episodes.none(survey.states, survey.expansion), notify)
    history, snapshot = run.reports(generation), plan.learner.snapshot()
    best = resuming.gated_best(run, history, generation, notify) or (generation, snapshot)
    examiner = Examiner(task, _fixed_opponent(task, snapshot), snapshot, best)
    return Preparation(run, task, plan, examiner, generation, history, worker_seed, opponents, extras.ray, asked)


def _compiled(rules: Rulesheet, notify: Notify) -> Engine:
    try:
        return load_engine(rules, "compiled", notify)
    except CannotCompileError as error:
        raise GGPError(f"{error} Training needs a compiled game; `uct` can still play this one.") from error


def _find_player(
    config: Config,
    rules: Rulesheet,
    engine: Engine,
    run: Run,
    extras: Extras,
    opponents: set[int],
    key: str,
    name: str,
) -> Entrant:
    """It is made to play a move, so that one who cannot is refused before any training.

    If it is a generation of this run, its number is added to `opponents`.
    """
    try:
        entrant = extras.own_player(name)
        if entrant is None:
            spec = PlayerSpec.parse(name)
            checkpoint = find_checkpoint(spec.name, run) if spec.kind == "net" else None
            if checkpoint:
                checkpoint.require_rules(rules)
                home = checkpoint.path.parent.resolve()
                opponents.update(n for n in run.generations() if home == run.folder.resolve() / f"gen{n}")
            entrant = BuiltIn(spec, checkpoint.snapshot if checkpoint else None, extras.net_builder)
        start = engine.initial(1)
        player = entrant.build(rules, engine, np.random.default_rng(0), config.device)
        player.choose(start, int(engine.expand(start).counts.argmax()))
    except GGPError as error:
        raise GGPError(f"{key}: {error}") from error
    return entrant


def _fixed_opponent(task: Task, newest: Snapshot) -> Entrant:
    name = task.config.evaluation.opponent
    if not task.resumed and name.lower().partition(":")[0] == "gen0":  # which is not written yet
        return BuiltIn(PlayerSpec.parse(name), newest, task.net_builder)
    return task.find_player("evaluation.opponent", name)
