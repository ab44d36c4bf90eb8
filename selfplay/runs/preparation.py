"""Everything that comes before training: the engine, the method's plan, and the place to resume from.

Nothing is written until all of it has worked.
"""

import importlib
import secrets
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engines.circuit.engine import CompiledEngine
from engines.loading import CannotCompileError, load_machine
from gdl.errors import GGPError
from gdl.rulesheet import Rulesheet
from nets.checkpoint import Checkpoint
from nets.survey import Survey, survey_game
from selfplay.config.schema import Config, settled
from selfplay.experience.episodes import Episodes
from selfplay.methods.base import Plan, Task
from selfplay.runs import resuming
from selfplay.runs.evaluation import Examiner
from selfplay.runs.folder import Run
from selfplay.runs.reports import Started
from selfplay.workers.processes import default_workers

DEFAULT_MINUTES = 10.0


@dataclass(frozen=True)
class Preparation:
    run: Run
    rules: Rulesheet
    engine: CompiledEngine
    survey: Survey
    plan: Plan
    examiner: Examiner
    resumed: bool
    generation: int  # the newest whole one; 0 in a new run
    rng: np.random.Generator
    worker_seed: np.random.SeedSequence

    @property
    def roles(self) -> tuple[str, ...]:
        return self.engine.roles

    def announcement(self) -> Started:
        config, machine = self.plan.config, self.engine.machine
        limits = [f"gen{config.generations}"] * (config.generations is not None)
        limits += [f"{config.minutes:g} minutes"] if config.minutes else []
        workers = "1 worker" if config.workers == 1 else f"{config.workers} workers"
        start = f"resumed after gen{self.generation}" if self.resumed else "new"
        summary = {
            "game": f"{self.rules.label}: {len(machine.facts):,} facts, {len(machine.moves):,} moves",
            **self.plan.summary,
            "run": f"{self.run.folder} ({start}), {workers}, until {' or '.join(limits)}",
        }
        return Started(summary, self.roles, self.survey.contest, self.plan.learner.losses, config.as_yaml())

    def write_start(self) -> None:
        config, learner = self.plan.config, self.plan.learner
        if not self.resumed:
            self.run.create(self.rules, self.engine.machine, resuming.fixed_settings(config))
            self.run.write_generation(0, learner.snapshot(), learner.save())
        self.run.write_config(config.as_yaml())
        self.run.rewrite_metrics(self.generation)


def prepare(
    config: Config, rules: Rulesheet, run: Run, donor: Callable[[], Checkpoint] | None, notify: Callable[[str], None]
) -> Preparation:
    """`donor` finds the checkpoint that a new run starts from."""
    generation, newest = 0, None
    if run.exists and run.generations():
        config = resuming.inherit(run, config, rules)
        generation, newest = resuming.last_whole_generation(run, notify)
        if donor:
            notify(f"{run.folder} exists, so it is resumed, and --from is not used.")
    starting_point = donor().snapshot if donor and not newest else None
    engine = CompiledEngine(run.machine()) if newest else _compiled(rules, notify)
    survey = survey_game(engine)
    if not survey.decisions:
        raise GGPError(f"There is nothing to learn in {rules.label}: no role had a choice in any random game.")

    minutes = DEFAULT_MINUTES if config.generations is None else None
    config = config.filled(seed=secrets.randbelow(2**31), workers=default_workers(), minutes=minutes)
    own_seed, worker_seed = np.random.SeedSequence([settled(config.seed), generation]).spawn(2)
    rng = np.random.default_rng(own_seed)
    task = Task(config, rules, engine, survey, rng, newest.snapshot if newest else None, starting_point)
    plan: Plan = importlib.import_module(f"selfplay.methods.{config.method}.plan").plan(task)
    for notice in plan.notices:
        notify(notice)
    if newest:
        no_games = Episodes.none(survey.states.rows.shape[1], len(engine.roles))
        resuming.restore_learner(run, generation, plan.learner, no_games, notify)
    examiner = Examiner(plan.config, rules, engine, run, plan.learner.snapshot())
    return Preparation(run, rules, engine, survey, plan, examiner, newest is not None, generation, rng, worker_seed)


def _compiled(rules: Rulesheet, notify: Callable[[str], None]) -> CompiledEngine:
    try:
        return CompiledEngine(load_machine(rules, notify))
    except CannotCompileError as error:
        raise GGPError(f"{error} Training needs a compiled game; `uct` can still play this one.") from error
