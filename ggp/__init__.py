"""General game playing: from a GDL rule file to a trained player.

What this module exports is public; every other module and package is internal.
"""

import importlib
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # `as` tells type checkers that a name is exported
    from engines.interface import Engine as Engine, Expansion as Expansion, Playouts as Playouts, States as States
    from gdl.errors import GGPError as GGPError
    from gdl.explaining.explanation import Explanation as Explanation
    from ggp.authoring.balance import BalanceReport as BalanceReport, balance as balance
    from ggp.authoring.check import CheckReport as CheckReport, check as check
    from ggp.environment import pettingzoo as pettingzoo
    from ggp.games import Game as Game, State as State, View as View, load as load, parse as parse
    from ggp.matches import match as match
    from ggp.players import Analysis as Analysis, Player as Player, player as player
    from ggp.records import read_record as read_record
    from ggp.research.datasets import dataset as dataset
    from ggp.research.searching import search as search
    from ggp.research.trained import net as net
    from ggp.research.vector import vector_env as vector_env
    from ggp.tournament import RatingReport as RatingReport, rate as rate
    from ggp.training import train as train
    from nets.models.custom import NetShape as NetShape
    from selfplay.arena.report import MatchReport as MatchReport
    from selfplay.runs.reports import GenerationReport as GenerationReport, TrainingReport as TrainingReport

# Imported on first use, so that `ggp --help` waits for neither numba nor torch.
_EXPORTS = {
    "engines.interface": ("Engine", "Expansion", "Playouts", "States"),
    "gdl.errors": ("GGPError",),
    "gdl.explaining.explanation": ("Explanation",),
    "ggp.authoring.balance": ("BalanceReport", "balance"),
    "ggp.authoring.check": ("CheckReport", "check"),
    "ggp.environment": ("pettingzoo",),
    "ggp.games": ("Game", "State", "View", "load", "parse"),
    "ggp.matches": ("match",),
    "ggp.players": ("Analysis", "Player", "player"),
    "ggp.records": ("read_record",),
    "ggp.research.datasets": ("dataset",),
    "ggp.research.searching": ("search",),
    "ggp.research.trained": ("net",),
    "ggp.research.vector": ("vector_env",),
    "ggp.tournament": ("RatingReport", "rate"),
    "ggp.training": ("train",),
    "nets.models.custom": ("NetShape",),
    "selfplay.arena.report": ("MatchReport",),
    "selfplay.runs.reports": ("GenerationReport", "TrainingReport"),
}
__all__ = sorted(name for names in _EXPORTS.values() for name in names)

WITHOUT_WSL = "ggp does not run on Windows itself. Use WSL: run `wsl --install`, and install ggp inside that Linux."


def __getattr__(name: str) -> Any:
    from ggp.shadowing import refuse_shadowed_packages

    for module, names in _EXPORTS.items():
        if name in names:
            if sys.platform == "win32":
                raise ImportError(WITHOUT_WSL)
            refuse_shadowed_packages()
            globals()[name] = getattr(importlib.import_module(module), name)
            return globals()[name]
    raise AttributeError(f"module 'ggp' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
