"""Everything that comes before training: the engine, the method's plan, and the place to resume from.

Nothing is written until all of it has worked.
"""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from engines.budget import UNLIMITED
from engines.interface import Engine
from engines.loading import CannotCompileError, load_engine
from gdl.errors import GGPError, Notify
from gdl.rulesheet import Rulesheet
from nets.checkpoint import Checkpoint, Snapshot, describe_game
from nets.models.model import Model
from nets.plugins import NetBuilder
from nets.survey import survey_game
from selfplay.config import resolving
from selfplay.config.schema import Config
from selfplay.config.section import settled
from selfplay.experience.episodes import Episodes
from selfplay.methods.base import Plan, Task
from selfplay.players.recipes import BuiltInRecipe, PlayerRecipe
from selfplay.players.session import try_first_move
from selfplay.players.specs import PlayerSpec
from selfplay.runs import resuming
from selfplay.runs.evaluation import GenerationMatches
from selfplay.runs.first_net import first_net
from selfplay.runs.folder import Run
from selfplay.runs.reports import GenerationReport, Started


@dataclass(frozen=True)
class UserInputs:
    """What a user brings besides the config."""

    resolve_player: Callable[[str, Run], PlayerRecipe]  # for the names in the config
    source: Callable[[], Checkpoint] | None = None  # finds the checkpoint that a new run starts from
    net_builder: NetBuilder | None = None
    ray: str | None = None  # the address of a cluster for the workers
    suggested: tuple[str, ...] = ()  # keys under `net` that only a bundled config set, and that a run may overrule
    extra_loss: Callable[..., Any] | None = None


@dataclass(frozen=True)
class Preparation:
    run: Run
    task: Task
    plan: Plan
    matches: GenerationMatches
    generation: int  # the newest whole one; 0 in a new run
    history: list[GenerationReport]  # up to that one
    worker_seed: np.random.SeedSequence
    opponents: set[int]  # the generations of this run that the config names as players
    ray: str | None
    asked: Config  # before any default was worked out for this machine

    @property
    def config(self) -> Config:
        return self.task.config

    @property
    def roles(self) -> tuple[str, ...]:
        """Of the players."""
        return tuple(self.task.engine.roles[player] for player in self.task.engine.players)

    @property
    def net_summary(self) -> dict[str, str]:
        if (model := self.task.model) is None:
            return {}
        trains, plays = self.config.net.precision, self.config.net.inference
        arithmetic = trains if trains == plays else f"{trains} (playing in {plays})"
        net = {"net": f"{model.describe()}, {arithmetic} on {self.config.device}"}
        if recall := model.encoding.recall:
            return {"view": f"the last {recall.window} plies, and counts of all that came before", **net}
        return {
            **({} if model.architecture.patterns else {"board": model.encoding.describe_board()}),
            "symmetries": model.encoding.describe_symmetries(),
            **net,
        }

    def announcement(self) -> Started:
        config, vocabulary = self.config, self.task.engine.vocabulary
        limits = [f"gen{config.generations}"] * (config.generations is not None)
        limits += [f"{config.minutes:g} minute{'s' * (config.minutes != 1)} from now"] if config.minutes else []
        workers = "1 worker" if config.workers == 1 else f"{config.workers} workers"
        if self.ray:
            workers = f"{workers if self.asked.workers else 'a worker for each core'} on Ray at {self.ray}"
        start = f"resumed after gen{self.generation}" if self.task.resumed else "new"
        opponent, games = config.evaluation.opponent, config.evaluation.games
        summary = {
            "game": f"{self.task.rules.label}: {len(vocabulary.facts):,} facts, {len(vocabulary.moves):,} moves",
            **self.net_summary,
            **self.plan.summary,
            **({"opponent": f"{opponent}, {games} games a generation"} if games else {}),
            "run": f"{self.run.folder} ({start}), {config.method}, {workers}, until {' or '.join(limits)}",
        }
        held_out = config.evaluation.held_out > 0
        contest = self.task.survey.contest and not self.task.engine.hidden  # at cards, it is the stakes that count
        losses = (*self.plan.learner.losses, *["extra"] * bool(config.net.loss))
        return Started(summary, self.roles, contest, losses, held_out, config.as_yaml())

    def write_start(self) -> None:
        if not self.task.resumed:
            self.run.create(self.task.rules, self.task.engine, resolving.fixed_settings(self.config))
        self.run.write_config(self.config.as_yaml())
        if not self.task.resumed:
            self.run.write_generation(0, self.plan.learner.snapshot(), self.plan.learner.save())
        for passed_over in (later for later in self.run.generations() if later > self.generation):
            self.run.set_aside(passed_over)
        self.run.rewrite_metrics(self.history)


def prepare(config: Config, rules: Rulesheet, run: Run, inputs: UserInputs, notify: Notify) -> Preparation:
    if config.evaluation.gate is not None and not config.evaluation.games:
        raise GGPError("evaluation.gate needs games to judge by. Set evaluation.games above 0.")
    generation, newest = 0, None
    if run.exists and run.generations():
        resuming.refuse_changes(run, config, rules, inputs.suggested)
        generation, newest = resuming.last_whole_generation(run, notify)
        if inputs.source:
            notify(f"{run.folder} exists, so it is resumed, and --from is not used.")
    source = inputs.source().snapshot if inputs.source and not newest else None
    engine = run.engine() if newest else _compiled(rules, notify)
    survey = survey_game(engine)
    if not survey.decisions:
        raise GGPError(f"There is nothing to learn in {rules.label}: no role had a choice in any random game.")

    config = resolving.for_this_game(config, engine, rules.label)
    asked, opponents = config, set[int]()
    config = resolving.for_this_run(config, run.header if newest else None, source, survey)
    own_seed, worker_seed = np.random.SeedSequence([settled(config.seed), generation]).spawn(2)
    resumed, rng = newest.snapshot if newest else None, np.random.default_rng(own_seed)
    if config.method == "q_learning":
        model = None
        if source:
            raise GGPError("--from starts a net from another; q_learning has a table, which starts empty.")
    elif resumed:
        model = Model.from_snapshot(resumed, inputs.net_builder)
    else:
        model = first_net(config, rules, engine, survey, rng, notify, inputs.net_builder, source, inputs.suggested)
    config = resolving.for_this_net(config, model, survey, resumed)

    def find_player(key: str, name: str) -> PlayerRecipe:
        """It is made to play a move, so that one who cannot is refused before any training."""
        try:
            recipe = inputs.resolve_player(name, run)
            try_first_move(recipe.open(rules, engine, np.random.default_rng(0), config.device), engine, UNLIMITED)
        except GGPError as error:
            raise GGPError(f"{key}: {error}") from error
        if recipe.checkpoint:
            home = recipe.checkpoint.path.parent.resolve()
            opponents.update(n for n in run.generations() if home == run.folder.resolve() / f"gen{n}")
        return recipe

    task = Task(
        config, rules, engine, survey, rng, find_player, notify, inputs.net_builder, resumed, model, inputs.extra_loss
    )
    plan: Plan = importlib.import_module(f"selfplay.methods.{config.method}").plan(task)
    if resumed:
        resuming.restore_learner(run, generation, plan.learner, Episodes.none(survey.states, survey.expansion), notify)
    history, snapshot = run.reports(generation), plan.learner.snapshot()
    best = resuming.gated_best(run, history, generation, notify) or (generation, snapshot)
    rung = history[-1].against_uct if history else None
    matches = GenerationMatches(task, _fixed_opponent(task, snapshot), snapshot, best, rung)
    return Preparation(run, task, plan, matches, generation, history, worker_seed, opponents, inputs.ray, asked)


def _compiled(rules: Rulesheet, notify: Notify) -> Engine:
    try:
        return load_engine(rules, "compiled", notify)
    except CannotCompileError as error:
        raise GGPError(f"{error} Training needs a compiled game; `uct` can still play this one.") from error


def _fixed_opponent(task: Task, newest: Snapshot) -> PlayerRecipe:
    name = task.config.evaluation.opponent
    if not task.resumed and name.lower().partition(":")[0] == "gen0":  # which is not written yet
        checkpoint = Checkpoint(Path("gen0"), describe_game(task.rules), newest)
        return BuiltInRecipe(name, PlayerSpec.parse(name), task.net_builder, checkpoint=checkpoint)
    return task.find_player("evaluation.opponent", name)
