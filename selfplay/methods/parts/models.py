"""The net that a run starts or resumes with, and the copy of it that a worker plays with."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from engines.interface import Expansion, States
from gdl.errors import GGPError
from nets.checkpoint import Snapshot
from nets.encoding.anatomy import dissect
from nets.encoding.layout import SWAPPED, Encoding, lay_out
from nets.inference.choice import DTYPES, choose_arithmetic
from nets.inference.device import choose_device
from nets.inference.evaluator import NetEvaluator
from nets.inference.precision import choose_precision
from nets.models.base import Architecture
from nets.models.model import Model
from nets.models.transfer import transfer_weights
from nets.models.twin import TwinNet
from nets.plugins import name_of_maker
from nets.symmetry.borrowing import borrow_swap
from nets.symmetry.finding import find_symmetries, no_symmetries
from selfplay.config.schema import Config
from selfplay.methods.base import Job, Task

# Blocks and channels. A board gets the first that costs at most MULTIPLICATIONS an evaluation, or else the last.
BOARD_NETS = (4, 32), (3, 32), (4, 16), (3, 16), (2, 16)
MULTIPLICATIONS = 5_500_000
SEARCH_WORK = 500_000  # multiplications that the tree, the engine and the encoding of an evaluation are worth
NAMES_SHOWN = 12


@dataclass(frozen=True)
class FirstNet:
    model: Model
    config: Config  # with the net's shape, the device and the precision worked out

    @property
    def work(self) -> int:
        """Of one evaluation, in multiplications."""
        return self.model.net.multiplications + SEARCH_WORK

    @property
    def summary(self) -> dict[str, str]:
        trains, plays = self.config.net.precision, self.config.net.inference
        arithmetic = trains if trains == plays else f"{trains} (playing in {plays})"
        return {
            "board": self.model.encoding.describe_board(),
            "symmetries": self.model.encoding.symmetries.describe(),
            "net": f"{self.model.describe()}, {arithmetic} on {self.config.device}",
        }


def first_net(task: Task, twin: bool = False, ownership: bool = False) -> FirstNet:
    model = Model.from_snapshot(task.resumed, task.net_builder) if task.resumed else _new_model(task, twin, ownership)
    shape = {} if task.resumed else {key: getattr(model.architecture, key) for key in ("blocks", "channels", "pooling")}
    config = task.config.model_copy(update={"net": task.config.net.model_copy(update=shape)})
    # With one worker, nothing depends on timing.
    return FirstNet(model, suited_to_this_machine(config, model, timed=config.workers != 1))


def suited_to_this_machine(config: Config, model: Model, timed: bool) -> Config:
    """With the device, and the arithmetic of training and of self-play, worked out."""
    device, own = choose_device(config.device), model.architecture.builder is not None
    precision = choose_precision(config.net.precision, device, [] if own else model.encoding.shape)
    inference = choose_arithmetic(config.net.asked_inference, model, device, precision, timed)
    net = config.net.model_copy(update={"precision": precision, "inference": inference})
    return config.model_copy(update={"net": net, "device": str(device)})


def _new_model(task: Task, twin: bool, ownership: bool) -> Model:
    settings = task.config.net
    anatomy = dissect(task.rules, task.engine, task.survey, settings.board, settings.axes)
    symmetries = find_symmetries(anatomy) if settings.symmetries else no_symmetries(anatomy)
    if task.donor and task.donor.kind != "net":
        raise GGPError(f"--from names a {task.donor.kind}, from which a net cannot start.")
    donor = task.donor and Model.from_snapshot(task.donor, task.net_builder)
    swap = None
    if donor and donor.encoding.role_swap and symmetries.keeping_seats == len(symmetries):
        swap = borrow_swap(donor.encoding, task.engine.vocabulary)
        if swap is None:
            task.notify("The roles are not alike here, as they were for that net: all but the first must be relearned.")
    encoding = lay_out(anatomy, symmetries, settings.score_input, swap)
    alike = donor and bool(donor.encoding.shape) == bool(encoding.shape)
    usual = donor.architecture if donor and alike else default_architecture(encoding, settings.pooling)
    chosen = settings.model_dump(include={"blocks", "channels", "pooling"}, exclude_unset=True, exclude_none=True)
    builder = name_of_maker(task.net_builder) if task.net_builder else None
    ownership = ownership and bool(encoding.shape) and not builder
    architecture = replace(usual, **chosen, twin=twin, builder=builder, ownership=ownership)
    model = Model.untrained(encoding, architecture, int(task.rng.integers(2**63)), task.net_builder)
    if donor:
        task.notify(_transfer_notice([name for name in transfer_weights(donor.net, model.net) if name != SWAPPED]))
    return model


def default_architecture(encoding: Encoding, pooling: bool) -> Architecture:
    if not encoding.shape:
        return Architecture(2, 128 if encoding.input_size + len(encoding.loose_moves) < 512 else 256, pooling)
    taps = len(encoding.mask) * 3 ** len(encoding.shape)
    deep_enough = [(blocks, channels) for blocks, channels in BOARD_NETS if blocks <= max(encoding.shape)]
    affordable = (size for size in deep_enough if 2 * size[0] * size[1] ** 2 * taps <= MULTIPLICATIONS)
    return Architecture(*next(affordable, BOARD_NETS[-1]), pooling)


def _transfer_notice(untrained: list[str]) -> str:
    if not untrained:
        return "Every weight was carried over."
    more = f" and {len(untrained) - NAMES_SHOWN} more" if len(untrained) > NAMES_SHOWN else ""
    return f"The weights that fit were carried over. These start untrained: {', '.join(untrained[:NAMES_SHOWN])}{more}."


class PlayingNet:
    """An evaluator that follows the learner's snapshots, and counts its evaluations."""

    def __init__(self, job: Job, rng: np.random.Generator, score_utility: float = 0.0) -> None:
        self._job, self._engine, self._rng, self._score_utility = (
            job,
            job.engine,
            rng,
            score_utility * job.engine.has_score,
        )
        self._model: Model | None = None
        self._evaluators: list[NetEvaluator] = []  # of the whole net and, if it has twins, of its policy net

    def adopt(self, snapshot: Snapshot) -> None:
        if self._model and self._model.architecture == Architecture(**snapshot.description["architecture"]):
            self._model.load_weights(snapshot)
            for evaluator in self._evaluators:
                evaluator.refresh()
            return
        model = self._model = Model.from_snapshot(snapshot, self._job.net_builder)
        device = choose_device(self._job.config.device)
        dtype = DTYPES[self._job.config.net.inference]
        models = [model, replace(model, net=model.net.policy)] if isinstance(model.net, TwinNet) else [model]
        self._evaluators = [
            NetEvaluator(one, self._engine, device, self._rng, dtype, self._score_utility, cached=True)
            for one in models
        ]

    def __call__(self, states: States, expansion: Expansion) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        return self._evaluators[0](states, expansion)

    def policy(self, states: States, expansion: Expansion) -> NDArray[np.float32]:
        return self._evaluators[-1](states, expansion)[0]

    def take_count(self) -> int:
        """The evaluations since the last call."""
        count = sum(evaluator.evaluations for evaluator in self._evaluators)
        for evaluator in self._evaluators:
            evaluator.evaluations = 0
        return count
