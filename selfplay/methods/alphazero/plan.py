"""Setting AlphaZero up for a game: defaults follow from its size, branching and length, never from timing."""

from dataclasses import asdict

import numpy as np

from nets.inference.device import choose_device, choose_precision
from nets.models.model import Model
from nets.survey import Survey
from selfplay.config.schema import AlphaZeroSettings
from selfplay.methods.alphazero.actor import SelfPlayJob
from selfplay.methods.alphazero.learner import NetLearner
from selfplay.methods.base import Plan, Task
from selfplay.methods.models import first_model

# Work is counted in multiplications: a generation's, and what a position costs beyond its evaluations.
GENERATION_WORK = 2.5e12
SEARCH_WORK = 500_000  # for each simulation: the tree, the engine and the encoding
TRAINING_EVALUATIONS = 9

WINDOW_MOVES = 30_000_000  # legal moves in the replay window, at 6 bytes each


def plan(task: Task) -> Plan:
    model, notices = first_model(task)
    device = choose_device(task.config.device)
    precision = choose_precision(task.config.net.precision, device, convolutional=bool(model.encoding.shape))
    settings = with_defaults(task.config.alphazero, task.survey, model, device.type == "cuda")
    assert settings.positions is not None
    net = task.config.net.model_copy(update=asdict(model.architecture))
    return Plan(
        config=task.config.model_copy(update={"net": net, "alphazero": settings}),
        learner=NetLearner(model, task.engine, settings, device, precision, task.rng),
        job=SelfPlayJob(task.engine.machine, settings, str(device), precision),
        positions=settings.positions,
        rounds=settings.updates,
        summary={
            "board": model.encoding.describe_board(),
            "symmetries": model.encoding.symmetries.describe(),
            "net": f"{model.describe()}, {precision} on {device}",
            "search": f"{settings.search}, {settings.simulations} simulations, "
            f"{settings.positions:,} positions a generation",
        },
        notices=notices,
    )


def with_defaults(settings: AlphaZeroSettings, survey: Survey, model: Model, gpu: bool) -> AlphaZeroSettings:
    # Visit counts, which PUCT and simultaneous moves learn from, say little until there are many.
    by_visits = settings.search == "puct" or survey.simultaneous
    simulations = settings.simulations or (48 if by_visits else 16 if model.encoding.shape else 32)
    work = (simulations + TRAINING_EVALUATIONS) * (model.net.multiplications + SEARCH_WORK)
    positions = settings.positions or int(np.clip(round(GENERATION_WORK / work, -3), 2000, 50_000))
    # More games fill the net's batches, but each then takes longer to end, and to be learned from.
    games = positions / settings.updates / survey.decisions
    return settings.filled(
        simulations=simulations,
        considered=int(np.clip(simulations // 2, 2, 32)),
        leaves=int(np.clip(simulations // (12 if by_visits else 2), 1, 16)),
        parallel_games=256 if gpu else int(np.clip(games, 24, 64 if model.encoding.shape else 256)),
        dirichlet_alpha=round(min(1.0, 10 / survey.branching), 3),
        temperature_plies=max(1, round(survey.length / 6)),
        random_moves=round(min(0.1, 1 / survey.decisions), 4),
        outcome_weight=round(max(0.5, 1 - 4 / survey.decisions), 3),
        positions=positions,
        window=min(25 * positions, max(positions, int(WINDOW_MOVES / (survey.branching + 8)))),
    )
