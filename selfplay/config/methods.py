"""The config keys of each training method."""

from typing import Annotated, Literal

from pydantic import Field

from selfplay.config.section import AnyCase, Section, Whole, Width
from selfplay.search.settings import MOST_GUMBEL_SIMULATIONS, MOST_PLAYOUTS

SELF = "self"


class OptimiserSettings(Section):
    optimiser: Annotated[Literal["muon", "adamw", "sgd"], AnyCase] = "muon"
    """`muon` trains the residual blocks with Muon and the rest with AdamW; `sgd` has a momentum of 0.9."""
    learning_rate: float = Field(default=0.003, gt=0, le=1)
    """The optimiser's step size at its peak."""
    weight_decay: float = Field(default=0.02, ge=0, le=1)
    """Decoupled weight decay, as in AdamW; with `sgd`, an L2 penalty."""
    batch_size: Whole = Field(default=128, ge=1, le=65_536)
    """Samples in each training step."""
    averaging: Whole = Field(default=100, ge=1, le=1_000_000)
    """The net that plays is an average over about this many training steps; 1 turns that off."""


class Growth(Section):
    generation: Whole = Field(ge=1)
    blocks: Whole = Field(ge=0, le=64)
    channels: Whole = Field(ge=1, le=2048)


class ImitationSettings(OptimiserSettings):
    """For the methods whose net learns to predict a search."""

    positions: Whole | None = Field(default=None, ge=1, le=100_000_000)
    """Positions searched in each generation."""
    updates: Whole = Field(default=8, ge=1, le=10_000)
    """How many times in each generation the workers are given the newest net."""
    window: Whole | None = Field(default=None, ge=1, le=100_000_000)
    """The most positions that are kept to learn from; the window grows to this as the run goes on."""
    replay_ratio: float = Field(default=3.0, gt=0, le=1000)
    """How many samples are trained on for each new position."""
    score_weight: float = Field(default=0.25, ge=0, le=100)
    """The weight of the loss for predicting how the lead in `score` will change, in games that define it."""
    exploration: float = Field(default=1.0, ge=0, le=100)
    """The PUCT constant, for values from 0 to 1."""
    growth: list[Growth] = []
    """When the net grows, such as `[{generation: 10, blocks: 6, channels: 48}]`; growing does not change its play."""


class SelfPlaySettings(ImitationSettings):
    search: Annotated[Literal["gumbel", "puct"], AnyCase] = "gumbel"
    """How the root chooses: Gumbel learns from few simulations, and PUCT is AlphaZero's own rule."""
    simulations: Whole | None = Field(default=None, ge=2, le=MOST_GUMBEL_SIMULATIONS)
    """Simulations for each move."""
    considered: Whole | None = Field(default=None, ge=2, le=MOST_GUMBEL_SIMULATIONS)
    """Moves that a Gumbel root starts with."""
    width: Width | None = Field(default=None, gt=0, le=1_000_000)
    """Search only this many of the policy's best moves or, below 1, those with this share of it; by default all."""
    proofs: bool = True
    """Whether the search backs up proven wins and losses."""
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
    score_utility: float = Field(default=0.0, ge=0, le=1)
    """The share of a search's values that is the predicted lead in `score`: it rewards progress long before a win."""
    quick_share: float = Field(default=0.0, ge=0, le=0.95)
    """The share of plies that get a quarter of the simulations and are not learned from, so that more games end."""
    resign: float = Field(default=0.0, ge=0, lt=0.5)
    """One of two roles resigns at values below this, while at most 5% of such games that are played out turn round."""


class CurriculumSettings(Section):
    opponent: str | None = None
    """A player to train against at first; by default there is only self-play."""
    score: float = Field(default=0.55, ge=0, le=1)
    """Self-play begins once the net scores this much against that player."""
    games: Whole = Field(default=20, ge=1, le=100_000)
    """The number of latest games that this score is taken over."""


class AlphaZeroSettings(SelfPlaySettings):
    ownership_weight: float | None = Field(default=None, ge=0, le=100)
    """The weight of the loss for predicting the final board. A run that starts with 0 cannot take it up later."""
    curriculum: CurriculumSettings = CurriculumSettings()


class TwoNetsSettings(SelfPlaySettings):
    search: Annotated[Literal["gumbel", "puct"], AnyCase] = "puct"
    """How the root chooses."""
    width: Width | None = Field(default=3, gt=0, le=1_000_000)
    """Search only this many of the policy's best moves or, below 1, those with this share of it; 1e6 is all."""
    uct_playouts: Whole = Field(default=1000, ge=1, le=MOST_PLAYOUTS)
    """Playouts for each move in the `uct` games that the first generation learns from."""
    openings: str | None = None
    """A record file, looked for beside the config first, whose games open those `uct` games."""
    opening_plies: Whole = Field(default=8, ge=0, le=1_000_000)
    """How many plies are taken from each recorded game."""
    rollouts: Whole = Field(default=50, ge=1, le=10_000)
    """Games that the policy net plays from a position to give it a value target."""
    valued_share: float = Field(default=0.05, gt=0, le=1)
    """The share of positions that get a value target; the others train only the policy net."""


class ExpertIterationSettings(ImitationSettings):
    replay_ratio: float = Field(default=30.0, gt=0, le=1000)
    """How many samples are trained on for each searched position; those of the first generation get 3."""
    simulations: Whole = Field(default=800, ge=2, le=MOST_GUMBEL_SIMULATIONS)
    """PUCT simulations for each position's policy target."""
    first_rollouts: Whole = Field(default=50_000, ge=0, le=100_000_000)
    """Random games, in which immediate wins are taken, that the first generation learns from."""


class RewardSettings(Section):
    win: float = 100.0
    """For a goal of 100; goals between the three stated here are interpolated."""
    draw: float = 0.0
    """For a goal of 50."""
    loss: float = -100.0
    """For a goal of 0."""
    step: float = -1.0
    """For each move that a role had a choice of."""
    score: float = 0.0
    """For each point by which a role's lead in `score` grows; a shrinking lead costs as much."""
    piece: float = 0.0
    """For each of another role's pieces that leaves the board; losing one costs as much."""


class ReinforcementSettings(Section):
    """For the methods that learn from rewards, with no search."""

    opponent: str = SELF
    """`self`, or any player, who then takes all the seats but one."""
    games: Whole | None = Field(default=None, ge=1, le=100_000_000)
    """Games, or episodes, in each generation."""
    updates: Whole = Field(default=40, ge=1, le=10_000)
    """How many times in each generation the workers are given what has been learned."""
    discount: float = Field(default=0.9, ge=0, le=1)
    """What a reward is worth if it comes one of the role's own moves later."""
    rewards: RewardSettings = RewardSettings()


class EpsilonSettings(ReinforcementSettings):
    epsilon: float = Field(default=1.0, ge=0, le=1)
    """The share of moves that are random, at first."""
    epsilon_decay: float = Field(default=0.9999, gt=0, le=1)
    """What that share is multiplied by after each episode."""
    least_epsilon: float = Field(default=0.05, ge=0, le=1)
    """The share below which it does not fall."""


class QLearningSettings(EpsilonSettings):
    learning_rate: float = Field(default=0.1, gt=0, le=1)
    """How far each update moves a value towards its target."""
    most_entries: Whole = Field(default=2_000_000, ge=1, le=500_000_000)
    """Once the table holds about this many moves, new states are no longer added."""


class DQNSettings(OptimiserSettings, EpsilonSettings):
    learning_rate: float = Field(default=0.002, gt=0, le=1)
    """The optimiser's step size at its peak."""
    window: Whole = Field(default=100_000, ge=1, le=100_000_000)
    """The most transitions that are kept to learn from."""
    replay_ratio: float = Field(default=1.0, gt=0, le=1000)
    """How many samples are trained on for each new transition."""
    target_steps: Whole = Field(default=50, ge=1, le=1_000_000)
    """Training steps between copies of the net to the target net."""


class ReinforceSettings(OptimiserSettings, ReinforcementSettings):
    learning_rate: float = Field(default=0.001, gt=0, le=1)
    """The optimiser's step size at its peak."""
    discount: float = Field(default=0.98, ge=0, le=1)
    """What a reward is worth if it comes one of the role's own moves later."""
    averaging: Whole = Field(default=1, ge=1, le=1_000_000)
    """The net that plays is an average over about this many training steps; the gradient is exact only for 1."""
    entropy: float = Field(default=0.01, ge=0, le=100)
    """The weight of a bonus for an undecided policy, which keeps it exploring."""
