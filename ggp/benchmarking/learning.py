"""The measurements with a net: the net alone, self-play and training, as `ggp train` would set them up."""

import contextlib
import math
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from numpy.typing import NDArray

from ggp.benchmarking.measurement import Measurement, measured
from ggp.benchmarking.timing import Clock, Stopwatch, Work, rates
from ggp.config_files import read_request
from nets.inference.device import torch_threads
from nets.inference.evaluator import NetEvaluator
from nets.inference.memory import keep_freed_memory
from nets.models.model import Model
from nets.models.pattern_net import PatternNet
from selfplay.config.section import settled
from selfplay.experience.episodes import Episodes, Positions, Results
from selfplay.methods.alphazero import AlphaZeroActor
from selfplay.methods.base import Order
from selfplay.runs.folder import Run
from selfplay.runs.preparation import Preparation, UserInputs, prepare

EAGER_BATCHES = 32, 128, 512  # the quickest of them is reported
EAGER_PATTERN_BATCHES = (8,)  # in torch, a pattern net has features for every move of every position
CALLS_KEPT = 16
TRAINING_STEPS = 4  # in one update


def prepare_training(game: str, device: str = "cpu", symmetries: bool = True) -> Preparation:
    """AlphaZero, with the bundled config of this name or else the defaults. Nothing is written."""
    settings: dict[str, object] = {"method": "alphazero", "evaluation.opponent": "random"}
    request = read_request(
        game, settings | ({} if symmetries else {"net.symmetries": False}), {"seed": 0, "device": device}
    )
    with tempfile.TemporaryDirectory() as folder:
        prepared = prepare(
            request.config,
            request.rules,
            Run(Path(folder, "run")),
            UserInputs(request.resolve_player),
            lambda notice: None,
        )
    # With all of its games from the start, as a worker has them once a run is under way.
    job = replace(prepared.plan.job, make_actor=AlphaZeroActor)
    return replace(prepared, plan=replace(prepared.plan, job=job))


def time_learning(prepared: Preparation, seconds: float) -> Iterator[Measurement]:
    keep_freed_memory()
    device, summary = prepared.config.device, prepared.net_summary | prepared.plan.summary
    clock = time.process_time if device == "cpu" else time.perf_counter
    with torch_threads(1):
        seen, spent = _play(prepared, seconds, clock)
        net = Model.from_snapshot(prepared.plan.learner.snapshot()).net.to(device).eval()
        inputs = np.concatenate([arguments[0] for _, arguments in seen.calls])
        sizes = EAGER_PATTERN_BATCHES if isinstance(net, PatternNet) else EAGER_BATCHES
        eager = {size: _eager(net, np.resize(inputs, (size, *inputs.shape[1:])), device) for size in sizes}
        size = max(eager, key=lambda size: rates([eager[size]], seconds / 8, clock))
        in_torch, alone = rates([eager[size], seen.repeat], seconds, clock)
        yield measured("net_eager", in_torch, f"alone, in eager fp32 torch, {size} at a time", batch=size)
        yield measured("net", alone, f"alone, as self-play runs it: {summary['net']}")

        rate, share = seen.positions / spent, seen.watch.seconds / spent
        search = summary["search"].rpartition(", ")[0]
        note = f"{share:.0%} of its time in the net, {rate / in_torch:.1f} times eager torch; {search}"
        yield measured("selfplay", rate, note, net_share=share, times_eager=rate / in_torch)
        yield _train(prepared, seconds, clock)


@dataclass
class _NetCalls:
    """What the net was asked, and for how long it worked."""

    watch: Stopwatch
    positions: int = 0
    calls: list[tuple[NetEvaluator, tuple[Any, ...]]] = field(default_factory=list)  # the latest

    def repeat(self) -> int:
        for evaluator, arguments in self.calls:
            evaluator.predict(*arguments)
        return sum(len(arguments[0]) for _, arguments in self.calls)


@contextlib.contextmanager
def _watching_the_net(clock: Clock) -> Iterator[_NetCalls]:
    """An actor makes its own evaluators, so their class is watched."""
    seen, predict = _NetCalls(Stopwatch(clock)), NetEvaluator.predict

    def watched(evaluator: NetEvaluator, *arguments: Any) -> Any:
        seen.positions += len(arguments[0])
        seen.calls = [*seen.calls[1 - CALLS_KEPT :], (evaluator, arguments)]
        with seen.watch:
            return predict(evaluator, *arguments)

    with patch.object(NetEvaluator, "predict", watched):
        yield seen


def _play(prepared: Preparation, seconds: float, clock: Clock) -> tuple[_NetCalls, float]:
    """Orders double until one takes long enough. The earlier ones get the games past their alike openings."""
    plan = prepared.plan
    actor, snapshot = plan.job.actor(np.random.default_rng(0)), plan.learner.snapshot()
    actor.collect(Order(snapshot, 1, 1, {}))  # loads the kernels
    quota = 16
    while True:
        with _watching_the_net(clock) as seen:
            started = clock()
            actor.collect(Order(snapshot, quota, 1, {}))
            spent = clock() - started
        if spent >= seconds and seen.positions:
            return seen, spent
        quota *= 2


def _eager(net: torch.nn.Module, inputs: NDArray[np.float32], device: str) -> Work:
    legal = [torch.ones(len(inputs), len(net.wiring.move_kinds))] if isinstance(net, PatternNet) else []
    return partial(_forward, net, device, torch.from_numpy(inputs), *legal)


@torch.inference_mode()
def _forward(net: torch.nn.Module, device: str, inputs: torch.Tensor, *legal: torch.Tensor) -> int:
    return len(net(inputs.to(device), *legal)[0].cpu())


def _train(prepared: Preparation, seconds: float, clock: Clock) -> Measurement:
    """On positions from random play: self-play may need minutes to finish a game, and any position costs the same."""
    settings, survey = prepared.config.alphazero, prepared.task.survey
    ratio = settled(settings.replay_ratio)
    count = math.ceil(TRAINING_STEPS * settled(settings.batch_size) / ratio)
    rows = np.resize(np.flatnonzero(~survey.expansion.over), count)
    expansion = survey.expansion[rows]
    counts = expansion.counts.ravel()
    positions = Positions.of(survey.states[rows], expansion, np.repeat(1 / counts, counts), values=0.5)
    episodes = Episodes(positions, np.zeros(count, np.int64), Results.of(expansion[:1], count))

    def update() -> int:
        prepared.plan.learner.update(episodes, 1)
        return round(count * ratio)

    note = f"in batches of {settings.batch_size}, {prepared.config.net.precision}"
    return measured("training", rates([update], seconds, clock)[0], note)
