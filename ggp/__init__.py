"""General game playing: from a GDL rule file to a trained player.

What this module exports is public; every other module and package is internal.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from engines.interface import Engine, Expansion, Playouts, States
    from gdl.errors import GGPError
    from ggp.environment import pettingzoo
    from ggp.games import Game, State, load
    from ggp.matches import match
    from ggp.players import Analysis, Player, player
    from ggp.tournament import RatingReport, rate
    from ggp.training import train
    from nets.models.custom import NetShape
    from selfplay.arena.report import MatchReport
    from selfplay.runs.reports import GenerationReport, TrainingReport

__all__ = [
    "Analysis",
    "Engine",
    "Expansion",
    "GGPError",
    "Game",
    "GenerationReport",
    "MatchReport",
    "NetShape",
    "Player",
    "Playouts",
    "RatingReport",
    "State",
    "States",
    "TrainingReport",
    "load",
    "match",
    "pettingzoo",
    "player",
    "rate",
    "train",
]

# Imported on first use, so that `ggp --help` waits for neither numba nor torch.
_EXPORTS = {
    "engines.interface": ("Engine", "Expansion", "Playouts", "States"),
    "gdl.errors": ("GGPError",),
    "ggp.environment": ("pettingzoo",),
    "ggp.games": ("Game", "State", "load"),
    "ggp.matches": ("match",),
    "ggp.players": ("Analysis", "Player", "player"),
    "ggp.tournament": ("RatingReport", "rate"),
    "ggp.training": ("train",),
    "nets.models.custom": ("NetShape",),
    "selfplay.arena.report": ("MatchReport",),
    "selfplay.runs.reports": ("GenerationReport", "TrainingReport"),
}


def __getattr__(name: str) -> Any:
    from ggp.shadowing import refuse_shadowed_packages

    for module, names in _EXPORTS.items():
        if name in names:
            refuse_shadowed_packages()
            globals()[name] = getattr(importlib.import_module(module), name)
            return globals()[name]
    raise AttributeError(f"module 'ggp' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
