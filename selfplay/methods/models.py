"""The net that a run starts or resumes with."""

from dataclasses import asdict

from nets.encoding.anatomy import dissect
from nets.encoding.layout import Encoding, lay_out
from nets.models.base import Architecture
from nets.models.model import Model
from nets.models.transfer import transfer_weights
from nets.symmetry.finding import find_symmetries, no_symmetries
from selfplay.methods.base import Task

# Blocks and channels. A board gets the first that costs at most MULTIPLICATIONS an evaluation, or else the last.
BOARD_NETS = (4, 32), (3, 32), (4, 16), (3, 16), (2, 16)
MULTIPLICATIONS = 5_500_000
NAMES_SHOWN = 12


def first_model(task: Task) -> tuple[Model, list[str]]:
    """The model, and anything the user should know about it."""
    if task.resumed:
        return Model.from_snapshot(task.resumed), []
    settings = task.config.net
    anatomy = dissect(task.rules, task.engine, task.survey, settings.board, settings.axes)
    encoding = lay_out(anatomy, find_symmetries(anatomy) if settings.symmetries else no_symmetries(anatomy))
    donor = task.donor and Model.from_snapshot(task.donor)
    alike = donor and bool(donor.encoding.shape) == bool(encoding.shape)
    usual = donor.architecture if donor and alike else default_architecture(encoding, settings.pooling)
    chosen = settings.model_dump(include=set(asdict(usual)), exclude_unset=True, exclude_none=True)
    model = Model.untrained(encoding, Architecture(**asdict(usual) | chosen), int(task.rng.integers(2**63)))
    return model, [_transfer_notice(transfer_weights(donor.net, model.net))] if donor else []


def default_architecture(encoding: Encoding, pooling: bool) -> Architecture:
    if not encoding.shape:
        return Architecture(2, 128 if encoding.input_size + len(encoding.loose_moves) < 512 else 256, pooling)
    taps = len(encoding.mask) * 3 ** len(encoding.shape)
    deep_enough = [(blocks, channels) for blocks, channels in BOARD_NETS if blocks < max(encoding.shape) + 1]
    affordable = (size for size in deep_enough if 2 * size[0] * size[1] ** 2 * taps <= MULTIPLICATIONS)
    return Architecture(*next(affordable, BOARD_NETS[-1]), pooling)


def _transfer_notice(untrained: list[str]) -> str:
    if not untrained:
        return "Every weight was carried over."
    more = f" and {len(untrained) - NAMES_SHOWN} more" if len(untrained) > NAMES_SHOWN else ""
    return f"The weights that fit were carried over. These start untrained: {', '.join(untrained[:NAMES_SHOWN])}{more}."
