"""The defaults that follow from the game and the net. None depends on timing, so that a seed repeats a run."""

from typing import NamedTuple

import numpy as np

from nets.survey import LONG_GAME, Survey
from selfplay.config.methods import ImitationSettings, SelfPlaySettings
from selfplay.config.schema import Config

GENERATION_WORK = 6e12  # multiplications
SEARCH_WORK = 500_000  # multiplications that the tree, the engine and the encoding of an evaluation are worth
TRAINING_EVALUATIONS = 36  # what training on a position costs
MOVE_EVALUATIONS = {"dqn": 15, "reinforce": 12}  # what playing and training on a move costs, with its overheads
Q_LEARNING_MOVES = 1_000_000  # in a generation
VIEW_WORK, VIEW_OVERHEAD = 2e11, 200_000  # multiplications: of a generation of mmd, and of a choice beside its net
WINDOW_MOVES = 30_000_000  # legal moves in the replay window, at 6 bytes each
TREE_MOVES = 3_000_000  # legal moves in a worker's trees, at up to 100 bytes each

PATTERN_COST = 10  # of a pattern net's multiplication, most of which wait for memory, in those of a board net
MOST_PLAYOUTS = 8  # for a leaf

RESIDUAL_TRAINING = {"learning_rate": 0.003, "batch_size": 128, "updates": 8, "replay_ratio": 3}
PATTERN_TRAINING = {"learning_rate": 0.012, "batch_size": 384, "updates": 12, "replay_ratio": 5}
# For a long game of chance, which is learned from many cheap games rather than a few good ones.
SMALL_MLP = {"kind": "residual", "board": "none", "blocks": 1, "channels": 128}
MANY_GAMES = {"simulations": 8, "leaves": 8, "parallel_games": 256, "batch_size": 512, "replay_ratio": 2}


class NetSize(NamedTuple):
    multiplications: int  # of one evaluation
    has_board: bool = False
    patterns: bool = False

    @property
    def evaluations(self) -> float:
        """That a generation can afford."""
        return GENERATION_WORK / (self.multiplications * (PATTERN_COST if self.patterns else 1) + SEARCH_WORK)

    @property
    def seconds(self) -> float:
        """Of an evaluation in self-play, on a typical core."""
        return 6e-6 + self.multiplications / (2e10 if self.patterns else 2e11)


def method_defaults(config: Config, survey: Survey, net: NetSize) -> dict[str, float]:
    """For the keys of the config's own method."""
    match config.method:
        case "alphazero":
            return _alphazero(config, survey, net)
        case "two_nets":  # a rollout lasts half a game, and needs only one of the two nets
            own = config.two_nets
            return _self_play(own, config, survey, net, own.valued_share * own.rollouts * survey.length / 4)
        case "mmd":
            decisions = survey.decisions * (len(survey.expansion.players) if survey.simultaneous else 1)
            choices = min(VIEW_WORK / (net.multiplications + VIEW_OVERHEAD), WINDOW_MOVES / survey.branching)
            return {"games": max(100, int(float(f"{choices / decisions:.1g}")))}
        case "expert_iteration":
            evaluations = config.expert_iteration.simulations + 2 * survey.length
            return _sizes(config.expert_iteration, survey, net, evaluations, fewest=200)
    moves = Q_LEARNING_MOVES if config.method == "q_learning" else net.evaluations / MOVE_EVALUATIONS[config.method]
    games = min(np.clip(moves / survey.decisions, 100, 100_000), WINDOW_MOVES / survey.branching / survey.decisions)
    return {"games": max(1, int(float(f"{games:.1g}")))}


def _alphazero(config: Config, survey: Survey, net: NetSize) -> dict[str, float]:
    long_and_scored = survey.expansion.score is not None and survey.decisions > LONG_GAME
    own = (PATTERN_TRAINING if net.patterns else RESIDUAL_TRAINING) | {"score_utility": 0.5 * long_and_scored}
    if survey.chance:
        own |= _with_chance(survey, config.alphazero.search)
    defaults = _self_play(config.alphazero.filled(**own), config, survey, net, 0)
    if not net.patterns:
        return defaults | {"playouts": 0} | own
    # So cheap a net needs large batches to outweigh Python's share, and each forced ply is a batch of its own.
    plies = survey.length / survey.decisions
    games = np.clip(defaults["positions"] / (3 * survey.decisions), 64, 160 * plies)
    cheap = {
        "parallel_games": _fitting_games(games, defaults["simulations"], survey),
        "playouts": min(MOST_PLAYOUTS, int(2 * plies * net.seconds / survey.playout_seconds)),
        "outcome_weight": round(float(np.clip(1 - 10 / survey.decisions, 0.75, 0.9)), 3),
    }
    return defaults | cheap | own


def _with_chance(survey: Survey, search: str) -> dict[str, float]:
    """A search sees little past the dice. The results, with their luck taken out, tell more than playouts do."""
    values = {"outcome_weight": 0.95, "playouts": 0, "score_utility": 0.0}
    if survey.simultaneous or search == "puct":
        return values
    if survey.long_with_chance:
        return values | MANY_GAMES
    return values | {"simulations": (count := int(np.clip(6 * survey.branching, 12, 32))), "leaves": min(count, 16)}


def _self_play(
    settings: SelfPlaySettings, config: Config, survey: Survey, net: NetSize, other_evaluations: float
) -> dict[str, float]:
    # Visit counts, which PUCT and simultaneous moves learn from, say little until there are many.
    by_visits = settings.search == "puct" or survey.simultaneous
    simulations = settings.simulations or (48 if by_visits else 32)
    sizes = _sizes(settings, survey, net, simulations + other_evaluations, fewest=2000)
    # More games fill the net's batches, but each then takes longer to end, and to be learned from.
    games = np.clip(
        sizes["positions"] / settings.updates / survey.decisions, *((32, 128) if net.has_board else (12, 256))
    )
    return sizes | {
        "simulations": simulations,
        "considered": int(np.clip(simulations // (4 if net.has_board and simulations > 16 else 2), 2, 32)),
        "leaves": int(np.clip(simulations // (8 if by_visits else 2), 1, 16)),
        "parallel_games": _fitting_games(256 if config.device != "cpu" else games, simulations, survey),
        "dirichlet_alpha": round(min(1.0, 10 / survey.branching), 3),
        "temperature_plies": max(1, round(survey.length / 6)),
        "random_moves": round(min(0.1, 1 / survey.decisions), 4),
        "outcome_weight": round(max(0.5, 1 - 4 / survey.decisions), 3),
    }


def _fitting_games(games: float, simulations: float, survey: Survey) -> int:
    return max(1, int(min(games, TREE_MOVES / (simulations * survey.branching))))


def _sizes(
    settings: ImitationSettings, survey: Survey, net: NetSize, evaluations: float, fewest: int
) -> dict[str, float]:
    """From the evaluations that a position costs."""
    affordable = net.evaluations / (evaluations + TRAINING_EVALUATIONS)
    fitting = WINDOW_MOVES / (4 * survey.branching)
    positions = settings.positions or int(float(f"{min(np.clip(affordable, fewest, 50_000), fitting):.2g}"))
    window = min(25 * positions, max(positions, int(WINDOW_MOVES / (survey.branching + 8))))
    return {"positions": positions, "window": window}
