"""From the config that was asked for to the one that is trained with. No other module changes a config.

A resumed run's net and seed come first, then the limits of this command; and once there is a net, the arithmetic that
suits this machine and the method's own defaults.
"""

import secrets
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

from engines.interface import Engine
from gdl.errors import GGPError
from nets.checkpoint import Snapshot
from nets.survey import Survey
from selfplay.config.defaults import SMALL_MLP, NetSize, method_defaults
from selfplay.config.schema import Config
from selfplay.workers.sizing import default_workers

if TYPE_CHECKING:  # these bring in torch, for which a worker with a Q-learning table should not have to wait
    from nets.models.model import Model

DEFAULT_MINUTES = 10.0
PATTERN_CHANNELS = 16, 32, 64  # LLVM would pad a vector of any other width
OWNERSHIP_WEIGHT = 1.0  # where there is a score, it is mostly a count of what is on the board at the end

# The keys that give a net its shape.
_SIZE = {"blocks", "channels", "pooling"}
_SHAPE = {*_SIZE, "kind", "board", "axes", "symmetries", "score_input", "builder", "arguments"}


def fixed_settings(config: Config) -> dict[str, Any]:
    """What a run keeps from its first config."""
    return {"method": config.method, "seed": config.seed, "net": config.net.model_dump(include=_SHAPE)}


def conflicts(config: Config, fixed: Mapping[str, Any], suggested: Collection[str]) -> list[str]:
    """What a config asks for that a run cannot become. Keys under `net` that are only `suggested` do not count."""
    asked = config.net.model_dump(include=_SHAPE - set(suggested), exclude_unset=True, exclude_none=True)
    asked = {key: value for key, value in asked.items() if (key, value) != ("kind", "auto")}
    asked["builder"] = config.net.builder  # never inherited: a run's files must not cause an import
    kept = _kept_net(fixed)
    method = "mmd" if fixed["method"] == "mmd" and "method" not in config.model_fields_set else config.method
    found = [f"net.{key} {kept[key]}, not {value}" for key, value in asked.items() if value != kept[key]]
    return found + [f"method {fixed['method']}, not {method}"] * (method != fixed["method"])


def for_this_game(config: Config, engine: Engine, game: str) -> Config:
    """Only one method can learn a hidden game, and it can learn no other."""
    named = {"method", config.method} & config.model_fields_set
    if engine.hidden and config.method != "mmd" and named:
        raise GGPError(f"{config.method} learns from the whole state, and {game} hides that. Use `method: mmd`.")
    if not engine.hidden and (config.method == "mmd" or (not named and "mmd" in config.model_fields_set)):
        raise GGPError(f"mmd is for games with hidden information, and {game} has none. Use `method: alphazero`.")
    if engine.hidden and config.evaluation.gate is not None:
        raise GGPError(f"evaluation.gate cannot be used in {game}: mmd always learns from the games of its newest net.")
    return config.model_copy(update={"method": "mmd"}) if engine.hidden else config


def for_this_run(config: Config, fixed: Mapping[str, Any] | None, source: Snapshot | None, survey: Survey) -> Config:
    """All that a net can be built from. `fixed` is what a resumed run keeps, and `source` the net to start from."""
    from nets.inference.device import choose_device, free_gpu_memory

    if config.net.arguments and not config.net.builder:
        raise GGPError("net.arguments are for the builder of your own net. Name it with net.builder, or remove them.")
    if config.net.loss and config.method == "q_learning":
        raise GGPError("net.loss needs a net, and q_learning has a table. Remove it, or try `method: dqn`.")
    if fixed:
        config = _with_net(config, **_kept_net(fixed)).filled(seed=fixed["seed"])
    if config.net.kind == "auto":
        config = _with_net(config, **_usual_net(config, source, survey))
    if patterns := config.net.kind == "patterns":
        if keys := _residual_keys(config):
            raise GGPError(f"{keys[0]} is only for a residual net. Remove it, or start a run with net.kind: residual.")
        if (config.net.channels or 16) not in PATTERN_CHANNELS:
            raise GGPError(f"net.channels: a pattern net has one of {', '.join(map(str, PATTERN_CHANNELS))}.")
        choose_device(config.device)  # one that is missing is refused all the same
        config = config.model_copy(update={"device": "cpu"})
    ownership = OWNERSHIP_WEIGHT * (survey.expansion.score is not None and not patterns)
    return config.filled(
        seed=secrets.randbelow(2**31),
        workers=default_workers(free_gpu_memory(config.device)),
        minutes=DEFAULT_MINUTES if config.generations is None else None,
    ).model_copy(update={"alphazero": config.alphazero.filled(ownership_weight=ownership)})


def _kept_net(fixed: Mapping[str, Any]) -> dict[str, Any]:
    return {"kind": "residual", "arguments": {}, **fixed["net"]}  # older runs lack these two


def _usual_net(config: Config, source: Snapshot | None, survey: Survey) -> Mapping[str, Any]:
    from nets.inference.device import choose_device

    if _residual_keys(config):
        return {"kind": "residual"}
    if source and "wiring" in source.description:
        return {"kind": "patterns"}
    shaped = config.net.model_dump(include={*_SIZE, "board", "precision"}, exclude_defaults=True)
    if config.method != "alphazero" or shaped or choose_device(config.device).type != "cpu":
        return {"kind": "residual"}
    if survey.long_with_chance and not (source and source.description["encoding"]["shape"]):
        return {"kind": "residual", "board": "none"} if source else SMALL_MLP
    return {"kind": "residual" if source else "patterns"}


def _residual_keys(config: Config) -> list[str]:
    """Those that ask for something that a pattern net does not have."""
    asked = {
        "method: two_nets": config.method == "two_nets",
        "method: mmd": config.method == "mmd",
        "net.builder": config.net.builder,
        "net.loss": config.net.loss,
        "net.precision": config.net.precision == "bf16",
        "net.inference": config.net.inference not in ("auto", "fp32"),
        f"{config.method}.growth": getattr(config.own, "growth", None),
        "alphazero.ownership_weight": getattr(config.own, "ownership_weight", None),
    }
    return [key for key, value in asked.items() if value]


def for_this_net(config: Config, model: "Model | None", survey: Survey, resumed: Snapshot | None) -> Config:
    """With every default of its method worked out."""
    if resumed:  # a run goes on valuing what it was trained to
        utility = resumed.description.get("score_utility", 0.0)
        config = config.model_copy(update={"alphazero": config.alphazero.filled(score_utility=utility)})
    elif model:
        config = _with_net(config, **{key: value for key, value in vars(model.architecture).items() if key in _SIZE})
    if model:  # with one worker, nothing depends on timing
        config = _for_this_machine(config, model, timed=config.workers != 1)
    own = config.own.filled(**method_defaults(config, survey, size_of(model)))
    return config.model_copy(update={config.method: own})


def size_of(model: "Model | None") -> NetSize:
    if model is None:
        return NetSize(0)
    return NetSize(model.net.multiplications, bool(model.encoding.shape), model.architecture.patterns)


def for_another_machine(config: Config, model: "Model | None", device: str, inference: str) -> Config:
    """On a cluster's node: the learner's device and arithmetic were chosen for its own machine."""
    config = _with_net(config, precision="auto", inference=inference).model_copy(update={"device": device})
    return _for_this_machine(config, model, timed=True) if model else config


def _for_this_machine(config: Config, model: "Model", timed: bool) -> Config:
    from nets.inference.choice import choose_arithmetic
    from nets.inference.device import choose_device
    from nets.inference.precision import choose_precision

    device = choose_device("cpu" if model.architecture.patterns else config.device)
    own = model.architecture.builder is not None
    precision = choose_precision(config.net.precision, device, [] if own else model.encoding.shape)
    inference = choose_arithmetic(config.net.asked_inference, model, device, precision, timed)
    return _with_net(config, precision=precision, inference=inference).model_copy(update={"device": str(device)})


def _with_net(config: Config, **values: Any) -> Config:
    return config.model_copy(update={"net": config.net.model_copy(update=values)})
