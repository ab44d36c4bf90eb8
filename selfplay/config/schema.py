"""Every key of a config, with its default and a sentence. A default of None is worked out from the game."""

from typing import Annotated, Any, Literal, Self, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from selfplay.search.limits import MOST_GUMBEL_SIMULATIONS

Value = TypeVar("Value")


def settled(value: Value | None) -> Value:
    """A setting whose default has been worked out by now."""
    assert value is not None
    return value


def _whole(value: Any) -> Any:
    """Lets `1e4` stand for 10000."""
    try:
        return float(value) if isinstance(value, str) and "e" in value.lower() else value
    except ValueError:
        return value


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


Whole = Annotated[int, BeforeValidator(_whole)]
AnyCase = BeforeValidator(_lower)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)

    def filled(self, **defaults: Any) -> Self:
        """A copy with these values wherever this has None."""
        return self.model_copy(update={key: value for key, value in defaults.items() if getattr(self, key) is None})


class NetSettings(Section):
    blocks: Whole | None = Field(default=None, ge=0, le=64)
    """Residual blocks."""
    channels: Whole | None = Field(default=None, ge=1, le=2048)
    """Channels of a board net, or the width of an MLP."""
    pooling: bool = True
    """Whether every second block of a board net also sees the mean of the whole board."""
    board: str = "auto"
    """`auto` infers the board, `none` gives an MLP, and a pattern such as `(cell ?x ?y _)` names the coordinates."""
    axes: list[list[str]] = []
    """Orders for coordinates that the rules do not put in order, such as `[[left, middle, right]]`."""
    symmetries: bool = True
    """Whether symmetries are looked for, and used to vary the samples and to show the net the mover's view."""
    precision: Annotated[Literal["auto", "fp32", "bf16"], AnyCase] = "auto"
    """The arithmetic of training and self-play; `auto` is bf16 for board nets where the processor has it."""


class AlphaZeroSettings(Section):
    search: Annotated[Literal["gumbel", "puct"], AnyCase] = "gumbel"
    """How the root chooses: Gumbel learns from few simulations, and PUCT is AlphaZero's own rule."""
    simulations: Whole | None = Field(default=None, ge=2, le=MOST_GUMBEL_SIMULATIONS)
    """Simulations for each move."""
    considered: Whole | None = Field(default=None, ge=2, le=MOST_GUMBEL_SIMULATIONS)
    """Moves that a Gumbel root starts with."""
    exploration: float = Field(default=1.0, ge=0, le=100)
    """The PUCT constant, for values from 0 to 1."""
    leaves: Whole | None = Field(default=None, ge=1, le=256)
    """Leaves that each game queues, under virtual loss, before the net is called."""
    parallel_games: Whole | None = Field(default=None, ge=1, le=16_384)
    """Games that each worker plays at once."""
    dirichlet_alpha: float | None = Field(default=None, gt=0, le=1000)
    """The concentration of the noise at a PUCT root; smaller is spikier."""
    dirichlet_weight: float = Field(default=0.25, ge=0, le=1)
    """The share of a PUCT root's priors that is noise."""
    temperature: float = Field(default=1.0, ge=0, le=100)
    """The temperature at which a game's early moves are drawn; later ones are the search's best."""
    temperature_plies: Whole | None = Field(default=None, ge=0, le=1_000_000)
    """How many plies count as early."""
    random_moves: float | None = Field(default=None, ge=0, le=1)
    """The share of plies played at random, so that the net also learns positions that it would avoid."""
    outcome_weight: float | None = Field(default=None, ge=0, le=1)
    """The lambda of value targets: 1 is the game's result alone, and less mixes in the values of nearby searches."""
    score_weight: float = Field(default=0.25, ge=0, le=100)
    """The weight of the loss for predicting `score`, in games that define it."""
    positions: Whole | None = Field(default=None, ge=1, le=100_000_000)
    """Positions played in each generation."""
    updates: Whole = Field(default=8, ge=1, le=10_000)
    """How many times in each generation the workers are given the newest net."""
    window: Whole | None = Field(default=None, ge=1, le=100_000_000)
    """The most positions that are kept to learn from; the window grows to this as the run goes on."""
    replay_ratio: float = Field(default=3.0, gt=0, le=1000)
    """How many samples are trained on for each new position."""
    batch_size: Whole = Field(default=128, ge=1, le=65_536)
    """Samples in each training step."""
    learning_rate: float = Field(default=0.003, gt=0, le=1)
    """The optimiser's step size at its peak."""
    weight_decay: float = Field(default=0.02, ge=0, le=1)
    """Decoupled weight decay, as in AdamW."""
    averaging: Whole = Field(default=100, ge=1, le=1_000_000)
    """The net that plays is an average over about this many training steps; 1 turns that off."""


class EvaluationSettings(Section):
    games: Whole = Field(default=40, ge=0, le=100_000)
    """Games that each generation plays against the one before, and as many against the opponent."""
    opponent: str = "random"
    """The fixed opponent: any player, as `ggp match` names it."""
    simulations: Whole = Field(default=0, ge=0, le=100_000)
    """Simulations for each move in those games; 0 is the policy alone."""


class Config(Section):
    game: str | None = None
    """A bundled game or a rule file, looked for beside the config first; by default, the one named as the config is."""
    options: dict[str, Any] = {}
    """The game's options, such as `{size: 6}`."""
    method: Annotated[Literal["alphazero"], AnyCase] = "alphazero"
    """The training method; its settings are under its name."""
    generations: Whole | None = Field(default=None, ge=0, le=1_000_000)
    """Train until this generation exists."""
    minutes: float | None = Field(default=None, gt=0)
    """Stop after training for this long; 10 if there is no `generations` either."""
    seed: Whole | None = Field(default=None, ge=0, lt=2**63)
    """Fixes all chance, so that runs with the same number of workers are identical; by default one is drawn."""
    workers: Whole | None = Field(default=None, ge=1, le=1024)
    """Self-play processes; by default one for each core, as far as memory allows. With 1, all runs on one core."""
    device: Annotated[str, AnyCase] = Field(default="auto", pattern=r"^(auto|cpu|cuda(:\d{1,2})?)$")
    """`cpu`, `cuda`, `cuda:1` and so on; `auto` is CUDA where there is one."""
    net: NetSettings = NetSettings()
    alphazero: AlphaZeroSettings = AlphaZeroSettings()
    evaluation: EvaluationSettings = EvaluationSettings()

    def as_yaml(self) -> str:
        return yaml.safe_dump(self.model_dump(), sort_keys=False, allow_unicode=True)
