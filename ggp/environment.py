"""Games for reinforcement learning libraries."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from ggp.games import Game, load
from selfplay.extras import require_extra

if TYPE_CHECKING:
    from ggp.exporting.turns import TurnsEnvironment


def pettingzoo(game: Game | str | os.PathLike[str], render_mode: str | None = None) -> TurnsEnvironment:
    """The game as a PettingZoo `AECEnv`, whose agents are its roles. `render_mode` is "ansi", "human" or None."""
    require_extra("pettingzoo", "ggp.pettingzoo")
    from ggp.exporting.turns import TurnsEnvironment

    return TurnsEnvironment(game if isinstance(game, Game) else load(game), render_mode)
