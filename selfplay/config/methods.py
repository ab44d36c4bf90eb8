"""The config keys of each training method."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from selfplay.config.section import AnyCase, Section, Whole, Width
from selfplay.search.settings import MOST_GUMBEL_SIMULATIONS, MOST_PLAYOUTS

SELF = "self"


class OptimiserSettings(Section):
    decay_steps: ClassVar[int] = 10_000

    optimiser: Annotated[Literal["muon", "adamw", "sgd"], AnyCase] = "muon"
    """`muon` trains the residual blocks with Muon and the rest with AdamW; `sgd` is SGD with a momentum of 0.9."""
    learning_rate: float = Field(default=0.003, gt=0, le=1)
    """The optimiser's learning rate at the peak of its schedule."""
    weight_decay: float = Field(default=0.02, ge=0, le=1)
    """Decoupled weight decay, as in AdamW; with `sgd`, an L2 penalty."""
    batch_size: Whole = Field(default=128, ge=1, le=65_536)
    """The number of samples in each training step."""
    averaging: Whole = Field(default=100, ge=1, le=1_000_000)
    """The net that plays has its weights averaged over about this many training steps; 1 turns averaging off."""


class Growth(Section):
    generation: Whole = Field(ge=1)
    blocks: Whole = Field(ge=0, le=64)
    channels: Whole = Field(ge=1, le=2048)


class ImitationSettings(OptimiserSettings):
    """For the methods whose net learns to predict a search."""

    positions: Whole | None = Field(default=None, ge=1, le=100_000_000)
    """The number of self-play positions that are searched in each generation."""
    updates: Whole = Field(default=8, ge=1, le=10_000)
    """How many times in each generation the workers are given the newest net."""
    window: Whole | None = Field(default=None, ge=1, le=100_000_000)
    """The largest size of the replay window, in positions; the window grows to this size as the run goes on."""
    replay_ratio: float = Field(default=3.0, gt=0, le=1000)
    """The number of training samples that are drawn for each new position."""
    score_weight: float = Field(default=0.25, ge=0, le=100)
    """The weight of the loss for predicting how the lead in `score` will change, in games that define it."""
    exploration: float = Field(default=1.0, ge=0, le=100)
    """The constant c in PUCT's exploration bonus U, for values that run from 0 to 1."""
    growth: list[Growth] = []
    """When to enlarge the net, such as `[{generation: 10, blocks: 6, channels: 48}]`; this does not change its play."""


class SelfPlaySettings(ImitationSettings):
    search: Annotated[Literal["gumbel", "puct"], AnyCase] = "gumbel"
    """The rule at the search's root: `gumbel` works with few simulations, and `puct` is AlphaZero's own rule."""
    simulations: Whole | None = Field(default=None, ge=2, le=MOST_GUMBEL_SIMULATIONS)
    """The number of simulations for each move of self-play."""
    considered: Whole | None = Field(default=None, ge=2, le=MOST_GUMBEL_SIMULATIONS)
    """The number of candidate moves that Gumbel search samples at the root."""
    width: Width | None = Field(default=None, gt=0, le=1_000_000)
    """Search only this many top moves; a fraction keeps that share of the policy. By default all are searched."""
    proofs: bool = True
    """Whether the search backs up proven wins and losses."""
    leaves: Whole | None = Field(default=None, ge=1, le=256)
    """The number of leaves that each game's search collects, using virtual loss, before the net evaluates them."""
    parallel_games: Whole | None = Field(default=None, ge=1, le=16_384)
    """The number of games that each worker plays at once."""
    dirichlet_alpha: float | None = Field(default=None, gt=0, le=1000)
    """The alpha of the Dirichlet noise at a PUCT root; a smaller alpha puts the noise on fewer moves."""
    dirichlet_weight: float = Field(default=0.25, ge=0, le=1)
    """The weight of that noise when it is mixed into the priors at a PUCT root."""
    temperature: float = Field(default=1.0, ge=0, le=100)
    """The temperature for drawing a game's early moves; after those, the search's best move is played."""
    temperature_plies: Whole | None = Field(default=None, ge=0, le=1_000_000)
    """The number of plies at the start of a game to which `temperature` applies."""
    random_moves: float | None = Field(default=None, ge=0, le=1)
    """The share of plies played at random, so that the net also learns positions that it would otherwise avoid."""
    outcome_weight: float | None = Field(default=None, ge=0, le=1)
    """The lambda of TD(lambda) value targets: 1 uses only the game's result, and less mixes in the search's values."""
    score_utility: float = Field(default=0.0, ge=0, le=1)
    """The weight of the predicted lead in `score` in the search's values; it rewards progress long before a win."""
    quick_share: float = Field(default=0.0, ge=0, le=0.95)
    """The share of plies that get a quarter of the simulations and are not trained on, so that more games finish."""
    resign: float = Field(default=0.0, ge=0, lt=0.5)
    """With two roles, one resigns when its value stays below this, if test games show at most 5% false resignations."""


class CurriculumSettings(Section):
    opponent: str | None = None
    """A player to train against at first; by default there is only self-play."""
    score: float = Field(default=0.55, ge=0, le=1)
    """Self-play begins once the net's match score against that player reaches this."""
    games: Whole = Field(default=20, ge=1, le=100_000)
    """The number of most recent games over which that match score is measured."""


class AlphaZeroSettings(SelfPlaySettings):
    learning_rate: float | None = Field(default=None, gt=0, le=1)  # type: ignore[assignment]
    """The optimiser's learning rate at the peak of its schedule."""
    batch_size: Whole | None = Field(default=None, ge=1, le=65_536)  # type: ignore[assignment]
    """The number of samples in each training step."""
    updates: Whole | None = Field(default=None, ge=1, le=10_000)  # type: ignore[assignment]
    """How many times in each generation the workers are given the newest net."""
    replay_ratio: float | None = Field(default=None, gt=0, le=1000)  # type: ignore[assignment]
    """The number of training samples that are drawn for each new position."""
    score_utility: float | None = Field(default=None, ge=0, le=1)  # type: ignore[assignment]
    """The weight of the predicted lead in `score` in the search's values; it rewards progress long before a win."""
    playouts: Whole | None = Field(default=None, ge=0, le=1024)
    """How many random playouts help the net to value a leaf, for as long as they improve on its predictions."""
    ownership_weight: float | None = Field(default=None, ge=0, le=100)
    """The weight of the loss for predicting the final board. If a run starts with 0, it cannot be turned on later."""
    curriculum: CurriculumSettings = CurriculumSettings()


class TwoNetsSettings(SelfPlaySettings):
    search: Annotated[Literal["gumbel", "puct"], AnyCase] = "puct"
    """The rule at the search's root: `gumbel` or `puct`."""
    width: Width | None = Field(default=3, gt=0, le=1_000_000)
    """Search only this many top moves; a fraction keeps that share of the policy. Use 1e6 to search all moves."""
    uct_playouts: Whole = Field(default=1000, ge=1, le=MOST_PLAYOUTS)
    """The number of playouts a move in the `uct` games that the first generation learns from."""
    openings: str | None = None
    """A record file whose games supply the openings of those `uct` games; it is looked for beside the config first."""
    opening_plies: Whole = Field(default=8, ge=0, le=1_000_000)
    """How many plies are taken from each recorded game."""
    rollouts: Whole = Field(default=50, ge=1, le=10_000)
    """The number of playouts that the policy net plays from a position to get its value target."""
    valued_share: float = Field(default=0.05, gt=0, le=1)
    """The share of positions that get a value target; the others train only the policy net."""


class ExpertIterationSettings(ImitationSettings):
    replay_ratio: float = Field(default=30.0, gt=0, le=1000)
    """The number of training samples that are drawn for each searched position; in the first generation it is 3."""
    simulations: Whole = Field(default=800, ge=2, le=MOST_GUMBEL_SIMULATIONS)
    """The number of PUCT simulations in the search that gives a position its policy target."""
    first_rollouts: Whole = Field(default=50_000, ge=0, le=100_000_000)
    """The number of games that the first generation learns from; they are random, but take any immediate win."""


class RewardSettings(Section):
    win: float = 100.0
    """The reward for a goal of 100; rewards for goals other than 0, 50 and 100 are interpolated."""
    draw: float = 0.0
    """The reward for a goal of 50."""
    loss: float = -100.0
    """The reward for a goal of 0."""
    step: float = -1.0
    """The reward for each move that was not forced."""
    score: float = 0.0
    """The reward for each point that a role's lead in `score` grows by; a shrinking lead costs the same."""
    piece: float = 0.0
    """The reward for each piece of another role that leaves the board; losing a piece costs the same."""


class ReinforcementSettings(Section):
    """For the methods that learn from rewards, with no search."""

    opponent: str = SELF
    """Whom to train against: `self`, or any player, who then takes all the seats but one."""
    games: Whole | None = Field(default=None, ge=1, le=100_000_000)
    """The number of games, or episodes, in each generation."""
    updates: Whole = Field(default=40, ge=1, le=10_000)
    """How many times in each generation the workers are given what has been learned."""
    discount: float = Field(default=0.9, ge=0, le=1)
    """The factor by which a reward is discounted for each of the role's own moves that comes before it."""
    rewards: RewardSettings = RewardSettings()


class EpsilonSettings(ReinforcementSettings):
    epsilon: float = Field(default=1.0, ge=0, le=1)
    """The share of moves that are chosen at random at the start of training."""
    epsilon_decay: float = Field(default=0.9999, gt=0, le=1)
    """The factor by which that share is multiplied after each episode."""
    least_epsilon: float = Field(default=0.05, ge=0, le=1)
    """The lowest value to which that share can fall."""


class QLearningSettings(EpsilonSettings):
    learning_rate: float = Field(default=0.1, gt=0, le=1)
    """How far each update moves a value towards its target."""
    most_entries: Whole = Field(default=2_000_000, ge=1, le=500_000_000)
    """Once the table holds about this many moves, new states are no longer added."""


class DQNSettings(OptimiserSettings, EpsilonSettings):
    learning_rate: float = Field(default=0.002, gt=0, le=1)
    """The optimiser's learning rate at the peak of its schedule."""
    window: Whole = Field(default=100_000, ge=1, le=100_000_000)
    """The size of the replay window, in transitions: moves with their rewards and the states that follow."""
    replay_ratio: float = Field(default=1.0, gt=0, le=1000)
    """The number of training samples that are drawn for each new transition."""
    target_steps: Whole = Field(default=50, ge=1, le=1_000_000)
    """The number of training steps between updates of the target net."""


class ReinforceSettings(OptimiserSettings, ReinforcementSettings):
    learning_rate: float = Field(default=0.001, gt=0, le=1)
    """The optimiser's learning rate at the peak of its schedule."""
    discount: float = Field(default=0.98, ge=0, le=1)
    """The factor by which a reward is discounted for each of the role's own moves that comes before it."""
    averaging: Whole = Field(default=1, ge=1, le=1_000_000)
    """The playing net's weights are averaged over about this many steps; the policy gradient is exact only with 1."""
    entropy: float = Field(default=0.01, ge=0, le=100)
    """The weight of the entropy bonus, which keeps the policy exploring."""


class MMDSettings(OptimiserSettings):
    decay_steps: ClassVar[int] = 2000  # noise keeps a policy circling its equilibrium

    optimiser: Annotated[Literal["muon", "adamw", "sgd"], AnyCase] = "adamw"
    """`muon` trains the residual blocks with Muon and the rest with AdamW; `sgd` is SGD with a momentum of 0.9."""
    learning_rate: float = Field(default=0.005, gt=0, le=1)
    """The optimiser's learning rate at the peak of its schedule."""
    weight_decay: float = Field(default=0.0, ge=0, le=1)
    """Decoupled weight decay, as in AdamW; with `sgd`, an L2 penalty."""
    batch_size: Whole = Field(default=1024, ge=1, le=65_536)
    """The number of samples in each training step."""
    averaging: Whole = Field(default=500, ge=1, le=1_000_000)
    """The net that is saved has its weights averaged over about this many training steps; self-play uses the newest."""
    games: Whole | None = Field(default=None, ge=1, le=100_000_000)
    """The number of games in each generation."""
    updates: Whole = Field(default=80, ge=1, le=10_000)
    """How many times in each generation the workers are given the newest net."""
    entropy: float = Field(default=0.2, ge=0, le=100)
    """The weight of the entropy bonus at the start, in standard deviations of the goals. It then fades."""
    magnet: float = Field(default=0.2, ge=0, le=100)
    """The weight of the pull towards the averaged net's policy, in the same unit."""
