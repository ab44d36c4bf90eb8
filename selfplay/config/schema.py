"""Every key of a config, with its default and a sentence."""

from typing import Annotated, Any, Literal, get_args

import yaml
from pydantic import Field

from engines.interface import PLY_CAP
from selfplay.config import methods
from selfplay.config.section import AnyCase, Plain, Section, Whole

Method = Literal["alphazero", "expert_iteration", "two_nets", "q_learning", "dqn", "reinforce", "mmd"]
METHODS: tuple[str, ...] = get_args(Method)


class NetSettings(Section):
    kind: Annotated[Literal["auto", "patterns", "residual"], AnyCase] = "auto"
    """The kind of net. `auto` is usually `patterns` for `alphazero` on a CPU, and otherwise `residual`."""
    blocks: Whole | None = Field(default=None, ge=0, le=64)
    """The number of residual blocks. Setting it makes `auto` choose a residual net."""
    channels: Whole | None = Field(default=None, ge=1, le=2048)
    """The number of features of each cell, or the width of an MLP. Setting it makes `auto` choose a residual net."""
    pooling: bool = True
    """Whether every second block of a board net also gets its features averaged over the whole board."""
    board: Annotated[str, AnyCase] = "auto"
    """`auto` infers the board, `none` gives an MLP, and a pattern such as `(cell ?x ?y _)` names the coordinates."""
    axes: list[list[str]] = []
    """The order of any coordinates that the rules do not put in order, such as `[[left, middle, right]]`."""
    symmetries: bool = True
    """Whether to find symmetries, and use them to augment the samples and to give the net the mover's view."""
    score_input: bool = True
    """Whether the net is told each role's lead in `score`, in games that define it."""
    builder: str | None = None
    """The builder of your own net, as `module:Name`; by default ggp's net is used."""
    arguments: dict[str, Plain] = {}
    """Keyword arguments for that builder, such as `{channels: 32}`; each checkpoint keeps them."""
    loss: str | None = None
    """A function of your own, as `module:name`, whose result is added to the loss; not for a pattern net."""
    precision: Annotated[Literal["auto", "fp32", "bf16"], AnyCase] = "auto"
    """The number format for training; `auto` is bf16 for a board net if the processor has it, and otherwise fp32."""
    inference: Annotated[Literal["auto", "int8", "fp16", "bf16", "fp32"], AnyCase] = "auto"
    """The number format for self-play; `auto` is `precision` if that is set, else the fastest, often int8 or fp16."""

    @property
    def asked_inference(self) -> str:
        """`auto` only if the choice is left to each machine."""
        return self.precision if self.inference == "auto" else self.inference


class EvaluationSettings(Section):
    games: Whole = Field(default=40, ge=0, le=100_000)
    """How many games each generation plays against the previous one, the fixed opponent and, at most, `uct`."""
    opponent: str = "random"
    """The fixed opponent, which can be any player, named as in `ggp match`."""
    simulations: Whole = Field(default=0, ge=0, le=100_000)
    """The number of simulations a move in those games; with 0, the policy plays without search."""
    gate: float | None = Field(default=None, ge=0, le=1)
    """If set, self-play uses the best generation so far, until a new one reaches this match score against it."""
    held_out: float = Field(default=0.0, ge=0, le=0.5)
    """The share of games that are kept out of training, and used to measure each generation's held-out losses."""
    log_every: Whole | None = Field(default=None, ge=1)
    """If set, the mean reward, lead in score and win rate are logged each time this many games have finished."""
    final_games: Whole = Field(default=0, ge=0, le=100_000)
    """If not 0, training ends by rating the newest generation in matches of this many games, and stores the rating."""
    final_simulations: Whole = Field(default=50, ge=0, le=100_000)
    """The number of simulations a move in those rating matches."""


class RetentionSettings(Section):
    newest: Whole | None = Field(default=None, ge=2)
    """If set, only this many of the newest generations are kept, plus any that resuming, gating or `best` needs."""
    every: Whole | None = Field(default=None, ge=1)
    """If set, each generation whose number is a multiple of this is kept too, and `newest` is 2 by default."""


class Config(Section):
    game: str | None = None
    """A bundled game, or a rule file (looked for beside the config first); by default, the config's own name."""
    options: dict[str, Any] = {}
    """The game's options, such as `{size: 6}`."""
    method: Annotated[Method, AnyCase] = "alphazero"
    """The training method, whose settings go in the section of the same name. A hidden game gets `mmd`."""
    generations: Whole | None = Field(default=None, ge=0, le=1_000_000)
    """Train until this generation exists."""
    minutes: float | None = Field(default=None, gt=0)
    """Stop after training for this many minutes; the default is 10 if `generations` is not set either."""
    longest_game: Whole = Field(default=PLY_CAP, ge=1, le=PLY_CAP)
    """A game in training is stopped after this many plies, as a draw. Lower it where play can go round in circles."""
    seed: Whole | None = Field(default=None, ge=0, lt=2**63)
    """The random seed, drawn at random by default. CPU runs with the same seed and local worker count are identical."""
    workers: Whole | None = Field(default=None, ge=1, le=1024)
    """How many self-play processes run: by default one a core, up to 16, as memory allows. 1 keeps all on one core."""
    stall_seconds: float = Field(default=30.0, ge=1)
    """A worker is replaced if it uses no processor time for this many seconds while training is waiting for it."""
    device: Annotated[str, AnyCase] = Field(default="auto", pattern=r"^(auto|cpu|mps|cuda(:\d{1,2})?)$")
    """Where nets run: `cpu`, `cuda`, `cuda:1` and so on, or the untested `mps`; `auto` uses CUDA if that works."""
    tensorboard: bool = False
    """Whether each generation's figures are also written for TensorBoard, to the run's `tensorboard` folder."""
    net: NetSettings = NetSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    retention: RetentionSettings = RetentionSettings()
    alphazero: methods.AlphaZeroSettings = methods.AlphaZeroSettings()
    expert_iteration: methods.ExpertIterationSettings = methods.ExpertIterationSettings()
    two_nets: methods.TwoNetsSettings = methods.TwoNetsSettings()
    q_learning: methods.QLearningSettings = methods.QLearningSettings()
    dqn: methods.DQNSettings = methods.DQNSettings()
    reinforce: methods.ReinforceSettings = methods.ReinforceSettings()
    mmd: methods.MMDSettings = methods.MMDSettings()

    @property
    def own(self) -> Any:
        """The settings of its method."""
        return getattr(self, self.method)

    def as_yaml(self) -> str:
        values = self.model_dump(exclude=set(METHODS) - {self.method})
        return yaml.safe_dump(values, sort_keys=False, allow_unicode=True)
