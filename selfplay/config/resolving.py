"""From the config that was asked for to the one that is trained with. No other module changes a config.

A resumed run's net and seed come first, then the limits of this command; and once there is a net, the arithmetic that
suits this machine and the method's own defaults.
"""

import secrets
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

from nets.survey import Survey
from selfplay.config.defaults import NetSize, method_defaults
from selfplay.config.schema import Config
from selfplay.workers.resources import default_workers

if TYPE_CHECKING:  # these bring in torch, for which a worker with a Q-learning table should not have to wait
    from nets.models.model import Model

DEFAULT_MINUTES = 10.0
OWNERSHIP_WEIGHT = 1.0  # where there is a score, it is mostly a count of what is on the board at the end

# The keys that give a net its shape.
_SIZE = {"blocks", "channels", "pooling"}
_SHAPE = {*_SIZE, "board", "axes", "symmetries", "score_input", "builder"}


def fixed_settings(config: Config) -> dict[str, Any]:
    """What a run keeps from its first config."""
    return {"method": config.method, "seed": config.seed, "net": config.net.model_dump(include=_SHAPE)}


def conflicts(config: Config, fixed: Mapping[str, Any], suggested: Collection[str]) -> list[str]:
    """What a config asks for that a run cannot become. Keys under `net` that are only `suggested` do not count."""
    asked = config.net.model_dump(include=_SHAPE - set(suggested), exclude_unset=True, exclude_none=True)
    asked["builder"] = config.net.builder  # never inherited: a run's files must not cause an import
    found = [
        f"net.{key} {fixed['net'][key]}, not {value}" for key, value in asked.items() if value != fixed["net"][key]
    ]
    return found + [f"method {fixed['method']}, not {config.method}"] * (config.method != fixed["method"])


def for_this_run(config: Config, fixed: Mapping[str, Any] | None, has_score: bool) -> Config:
    """All that a net can be built from. `fixed` is what a resumed run keeps."""
    from nets.inference.device import free_gpu_memory

    if fixed:
        config = _with_net(config, **fixed["net"]).filled(seed=fixed["seed"])
    return config.filled(
        seed=secrets.randbelow(2**31),
        workers=default_workers(free_gpu_memory(config.device)),
        minutes=DEFAULT_MINUTES if config.generations is None else None,
    ).model_copy(update={"alphazero": config.alphazero.filled(ownership_weight=OWNERSHIP_WEIGHT * has_score)})


def for_this_net(config: Config, model: "Model | None", survey: Survey, is_new: bool) -> Config:
    """With every default of its method worked out."""
    size = NetSize(model.net.multiplications, bool(model.encoding.shape)) if model else NetSize(0, False)
    if model and is_new:
        config = _with_net(config, **{key: value for key, value in vars(model.architecture).items() if key in _SIZE})
    if model:  # with one worker, nothing depends on timing
        config = _for_this_machine(config, model, timed=config.workers != 1)
    return config.model_copy(update={config.method: config.own.filled(**method_defaults(config, survey, size))})


def for_another_machine(config: Config, model: "Model | None", device: str, inference: str) -> Config:
    """On a cluster's node: the learner's device and arithmetic were chosen for its own machine."""
    config = _with_net(config, precision="auto", inference=inference).model_copy(update={"device": device})
    return _for_this_machine(config, model, timed=True) if model else config


def _for_this_machine(config: Config, model: "Model", timed: bool) -> Config:
    from nets.inference.choice import choose_arithmetic
    from nets.inference.device import choose_device
    from nets.inference.precision import choose_precision

    device, own = choose_device(config.device), model.architecture.builder is not None
    precision = choose_precision(config.net.precision, device, [] if own else model.encoding.shape)
    inference = choose_arithmetic(config.net.asked_inference, model, device, precision, timed)
    return _with_net(config, precision=precision, inference=inference).model_copy(update={"device": str(device)})


def _with_net(config: Config, **values: Any) -> Config:
    return config.model_copy(update={"net": config.net.model_copy(update=values)})
