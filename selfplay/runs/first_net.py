"""The net that a new run starts with."""

import math
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from engines.budget import Deadline, working_seconds
from engines.interface import Engine
from gdl.errors import GGPError, Notify
from gdl.rulesheet import Rulesheet
from nets.checkpoint import Snapshot
from nets.encoding.layout import SWAPPED, Encoding, lay_out, lay_out_views
from nets.encoding.recall import Recall
from nets.encoding.structure import GameStructure, infer_structure
from nets.models.base import Architecture
from nets.models.model import Model
from nets.models.transfer import transfer_weights
from nets.patterns.wiring import wire
from nets.plugins import NetBuilder, name_of_maker
from nets.survey import Survey
from nets.symmetry.borrowing import borrow_swap
from nets.symmetry.finding import find_symmetries, no_symmetries
from nets.symmetry.group import Symmetries, Symmetry
from nets.symmetry.opening import swap_after_opening
from selfplay.config.schema import Config

# Blocks and channels. A board gets the first that costs at most MULTIPLICATIONS an evaluation, or else the last.
BOARD_NETS = (4, 32), (3, 32), (4, 16), (3, 16), (2, 16)
MULTIPLICATIONS = 5_500_000
PATTERN_NET = Architecture(2, 32, pooling=True, patterns=True)
NAMES_SHOWN = 12
SYMMETRY_SHARE, SYMMETRY_SECONDS = 0.2, 3  # of a run's minutes, and at least this long


def first_net(
    config: Config,
    rules: Rulesheet,
    engine: Engine,
    survey: Survey,
    rng: np.random.Generator,
    notify: Notify,
    net_builder: NetBuilder | None,
    start_from: Snapshot | None,
    suggested: Collection[str] = (),
) -> Model:
    """`start_from` is of another run, and perhaps of other rules. `suggested` keys were not set by the user."""
    settings, twin = config.net, config.method == "two_nets"
    if start_from and start_from.kind != "net":
        raise GGPError(f"--from names a {start_from.kind}, from which a net cannot start.")
    source = Model.from_snapshot(start_from, net_builder) if start_from else None
    patterns = settings.kind == "patterns"
    if engine.hidden:
        structure, encoding = None, lay_out_views(engine, Recall.fitting(engine, survey.length))
    else:
        structure = infer_structure(rules, engine, survey, settings.board, settings.axes)
        wanted = settings.symmetries and not survey.needs_conventions  # which a symmetric net could never form
        symmetries = _symmetries(structure, config.minutes, notify) if wanted else no_symmetries(structure)
        swap = swap_after_opening(structure, symmetries) if wanted else None
        shown = structure.without_board() if patterns else structure
        swap = swap or (_borrowed_swap(source.encoding, symmetries, engine, notify) if source else None)
        encoding = lay_out(shown, symmetries, settings.score_input, swap)
    usual = PATTERN_NET if patterns else default_architecture(encoding, settings.pooling)
    if source and (source.architecture.patterns, bool(source.encoding.shape)) == (patterns, bool(encoding.shape)):
        usual = source.architecture
    chosen = settings.model_dump(include={"blocks", "channels", "pooling"}, exclude_unset=True, exclude_none=True)
    builder = name_of_maker(net_builder) if net_builder else None
    if builder and (ignored := [f"net.{key}" for key in chosen if key not in suggested]):
        notify(f"{builder} decides its own size, so these have no effect: {', '.join(ignored)}.")
    ownership = bool(config.method == "alphazero" and config.alphazero.ownership_weight and encoding.shape)
    architecture = replace(usual, **chosen, twin=twin, builder=builder, ownership=ownership and not builder)
    architecture = replace(architecture, arguments=settings.arguments)
    wiring = wire(structure, encoding) if structure and patterns else None
    model = Model.untrained(encoding, architecture, int(rng.integers(2**63)), net_builder, wiring)
    if source and source.architecture.patterns != patterns:
        notify("A pattern net and a residual net have no weights in common, so this net starts untrained.")
    elif source:
        notify(_transfer_notice([name for name in transfer_weights(source.net, model.net) if name != SWAPPED]))
    return model


def _borrowed_swap(source: Encoding, symmetries: Symmetries, engine: Engine, notify: Notify) -> Symmetry | None:
    if not source.role_swap or symmetries.keeping_seats < len(symmetries):
        return None
    if (swap := borrow_swap(source, engine.vocabulary)) is None:
        notify("The roles are not alike here, as they were for that net: all but the first must be relearned.")
    return swap


def _symmetries(structure: GameStructure, minutes: float | None, notify: Notify) -> Symmetries:
    seconds = max(SYMMETRY_SECONDS, SYMMETRY_SHARE * 60 * (minutes or math.inf))
    with Deadline(end := working_seconds() + seconds).enforced():
        symmetries = find_symmetries(structure)
    if working_seconds() > end:
        notify(f"The search for symmetries was stopped after {seconds:.0f} s. A run with more minutes may find more.")
    return symmetries


def default_architecture(encoding: Encoding, pooling: bool) -> Architecture:
    if encoding.recall:
        return Architecture(*((0, 256) if encoding.input_size < 512 else (1, 128)), pooling)
    if not encoding.shape:
        return Architecture(2, 128 if encoding.input_size + len(encoding.loose_moves) < 512 else 256, pooling)
    taps = len(encoding.mask) * 3 ** len(encoding.shape)
    deep_enough = [(blocks, channels) for blocks, channels in BOARD_NETS if blocks <= max(encoding.shape)]
    affordable = (size for size in deep_enough if 2 * size[0] * size[1] ** 2 * taps <= MULTIPLICATIONS)
    return Architecture(*next(affordable, BOARD_NETS[-1]), pooling)


def _transfer_notice(untrained: list[str]) -> str:
    untrained = list(dict.fromkeys("some rows of the tables" if ", row " in name else name for name in untrained))
    if not untrained:
        return "Every weight was carried over."
    more = f" and {len(untrained) - NAMES_SHOWN} more" if len(untrained) > NAMES_SHOWN else ""
    return f"The weights that fit were carried over. These start untrained: {', '.join(untrained[:NAMES_SHOWN])}{more}."
