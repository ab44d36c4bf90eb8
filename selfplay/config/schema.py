"""Every key of a config, with its default and a sentence."""

from typing import Annotated, Any, Literal, get_args

import yaml
from pydantic import Field

from selfplay.config import methods
from selfplay.config.section import AnyCase, Section, Whole

Method = Literal["alphazero", "expert_iteration", "two_nets", "q_learning", "dqn", "reinforce"]
METHODS: tuple[str, ...] = get_args(Method)


class NetSettings(Section):
    blocks: Whole | None = Field(default=None, ge=0, le=64)
    """Residual blocks."""
    channels: Whole | None = Field(default=None, ge=1, le=2048)
    """Channels of a board net, or the width of an MLP."""
    pooling: bool = True
    """Whether every second block of a board net also sees the mean of the whole board."""
    board: Annotated[str, AnyCase] = "auto"
    """`auto` infers the board, `none` gives an MLP, and a pattern such as `(cell ?x ?y _)` names the coordinates."""
    axes: list[list[str]] = []
    """Orders for coordinates that the rules do not put in order, such as `[[left, middle, right]]`."""
    symmetries: bool = True
    """Whether symmetries are looked for, and used to vary the samples and to show the net the mover's view."""
    score_input: bool = True
    """Whether the net is told each role's lead in `score`, in games that define it."""
    builder: str | None = None
    """Your own net, as `module:Name`; by default ggp's."""
    precision: Annotated[Literal["auto", "fp32", "bf16"], AnyCase] = "auto"
    """The arithmetic of training; `auto` is bf16 for board nets where the processor has it."""
    inference: Annotated[Literal["auto", "int8", "fp16", "bf16", "fp32"], AnyCase] = "auto"
    """The arithmetic of self-play; `auto` is `precision` if that is set, and else the quickest: mostly int8 or fp16."""

    @property
    def asked_inference(self) -> str:
        """`auto` only if the choice is left to each machine."""
        return self.precision if self.inference == "auto" else self.inference


class EvaluationSettings(Section):
    games: Whole = Field(default=40, ge=0, le=100_000)
    """Games that each generation plays against the one before, and as many against the opponent."""
    opponent: str = "random"
    """The fixed opponent: any player, as `ggp match` names it."""
    simulations: Whole = Field(default=0, ge=0, le=100_000)
    """Simulations for each move in those games; 0 is the policy alone."""
    gate: float | None = Field(default=None, ge=0, le=1)
    """If set, the workers play with the best generation so far, until a new one scores this much against it."""
    held_out: float = Field(default=0.0, ge=0, le=0.5)
    """The share of games that are not trained on, but give each generation's held-out losses."""
    log_every: Whole | None = Field(default=None, ge=1)
    """If set, the mean reward, lead in score and win rate are logged after every so many games."""
    final_games: Whole = Field(default=0, ge=0, le=100_000)
    """If not 0, training ends by rating the newest generation, in matches of this many games, and storing that."""
    final_simulations: Whole = Field(default=50, ge=0, le=100_000)
    """Simulations for each move in that rating."""


class RetentionSettings(Section):
    newest: Whole | None = Field(default=None, ge=2)
    """If set, only this many of the newest generations are kept, and those that resuming, a gate or `best` needs."""
    every: Whole | None = Field(default=None, ge=1)
    """If set, each generation whose number is a multiple of this is kept too, and `newest` is 2 by default."""


class Config(Section):
    game: str | None = None
    """A bundled game or a rule file, looked for beside the config first; by default, the one named as the config is."""
    options: dict[str, Any] = {}
    """The game's options, such as `{size: 6}`."""
    method: Annotated[Method, AnyCase] = "alphazero"
    """The training method; its settings are under its name."""
    generations: Whole | None = Field(default=None, ge=0, le=1_000_000)
    """Train until this generation exists."""
    minutes: float | None = Field(default=None, gt=0)
    """Stop after training for this long; 10 if there is no `generations` either."""
    seed: Whole | None = Field(default=None, ge=0, lt=2**63)
    """Fixes all chance, so that runs on a CPU with as many local workers are identical; by default one is drawn."""
    workers: Whole | None = Field(default=None, ge=1, le=1024)
    """Self-play processes; by default one a core, up to 16, as memory allows. With 1, all runs on one core."""
    stall_seconds: float = Field(default=30.0, ge=1)
    """A worker that is waited for, and uses no processor time for this long, is replaced."""
    device: Annotated[str, AnyCase] = Field(default="auto", pattern=r"^(auto|cpu|cuda(:\d{1,2})?)$")
    """`cpu`, `cuda`, `cuda:1` and so on; `auto` is CUDA where there is one."""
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

    @property
    def own(self) -> Any:
        """The settings of its method."""
        return getattr(self, self.method)

    def as_yaml(self) -> str:
        values = self.model_dump(exclude=set(METHODS) - {self.method})
        return yaml.safe_dump(values, sort_keys=False, allow_unicode=True)
