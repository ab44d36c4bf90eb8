"""A user's own players: objects in the API, and `module:Name` on the command line or in a config."""

import itertools
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from engines.budget import Budget
from engines.interface import Engine
from engines.views import RoleView
from gdl.errors import GGPError
from gdl.rulesheet import Rulesheet
from ggp.games import Game, State, View
from nets.plugins import PLUGIN, NetBuilder, Plugin
from selfplay.arena.notation import legal_move_id
from selfplay.config.section import number_or_text
from selfplay.players.recipes import PlayerRecipe
from selfplay.players.session import Session, Turn
from selfplay.players.specs import GENERATION, KINDS

_OWN_PLAYER = re.compile(rf"(?P<plugin>{PLUGIN.pattern})(:(?P<settings>.*))?")


class StatelessPlayer(Protocol):
    def choose(self, state: Any, role: str) -> str:
        """From a `State`, or in a hidden game a `View`."""


@dataclass(frozen=True)
class OwnRecipe(PlayerRecipe):
    player: StatelessPlayer | Plugin  # a plugin is called with the game and the settings
    settings: Mapping[str, Any] = field(default_factory=dict)

    @staticmethod
    def named(text: str) -> "OwnRecipe | None":
        """None if the text is not of the form `module:Name[:key=value,...]`."""
        match, first = _OWN_PLAYER.fullmatch(text.strip()), text.strip().partition(":")[0]
        if not match or first.lower() in KINDS or GENERATION.fullmatch(first) or os.path.lexists(text):
            return None
        pairs = (setting.partition("=") for setting in (match["settings"] or "").split(",") if setting.strip())
        return OwnRecipe(
            text, Plugin(match["plugin"]), {key.strip(): number_or_text(value.strip()) for key, _, value in pairs}
        )

    @staticmethod
    def of(player: Any, others: Iterable[object] = ()) -> "OwnRecipe":
        """Numbered, if one of the others has its name."""
        if isinstance(player, type) or not callable(getattr(player, "choose", None)):
            raise GGPError(f"{player!r} is not a player: that is a name, or an object with a `choose` method.")
        name, taken = str(getattr(player, "name", type(player).__name__)), {getattr(o, "name", "") for o in others}
        numbered = (f"{name} {number}" for number in itertools.count(2))
        return OwnRecipe(next(free for free in itertools.chain([name], numbered) if free not in taken), player)

    def check(self) -> None:
        """Raises if its class cannot be imported."""
        if isinstance(self.player, Plugin):
            self.player.load()

    def open(self, rules: Rulesheet, engine: Engine, rng: np.random.Generator, device: str) -> Session:
        game = Game(rules, engine)
        player = self.player(game, **self.settings) if isinstance(self.player, Plugin) else self.player
        if not callable(getattr(player, "choose", None)):
            raise GGPError(f"{self.name} is not a player: it has no `choose(state, role)` method.")
        # One of ours, made for a game with the same numbering, can take whole batches.
        return getattr(player, "_session_for", lambda game: None)(game) or StatelessSession(self.name, player, game)


class StatelessSession(Session):
    """Adapts an object that has only `choose(state, role)`."""

    def __init__(self, name: str, player: StatelessPlayer, game: Game) -> None:
        self._name, self._player, self._game = name, player, game

    def choose(self, turn: Turn, budget: Budget) -> NDArray[np.int32]:
        states = (State(self._game, turn.states[[row]]) for row in range(len(turn.states)))
        return np.array([self._choose(state, turn.role) for state in states], np.int32)

    def decide(self, views: Sequence[RoleView], budget: Budget) -> NDArray[np.int32]:
        return np.array([*map(self._decide, views)], np.int32)

    def _decide(self, known: RoleView) -> int:
        view = View(self._game, known)
        move = self._player.choose(view, view.role)
        try:
            return legal_move_id(self._game.batched, known.role, known.moves, move)
        except GGPError as error:
            raise GGPError(f"{self._name}: {error}") from None

    def _choose(self, state: State, role: int) -> int:
        move = self._player.choose(state, self._game.roles[role])
        try:
            return state._moves.id_of(role, move)
        except GGPError as error:
            raise GGPError(f"{self._name}: {error}") from None


def net_builder_of(builder: str | NetBuilder | None) -> NetBuilder | None:
    return Plugin(builder) if isinstance(builder, str) else builder
