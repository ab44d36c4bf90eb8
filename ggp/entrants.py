"""A user's own players: objects in the API, and `module:Name` on the command line or in a config."""

import itertools
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from engines.interface import Engine, States
from gdl.errors import GGPError
from gdl.rulesheet import Rulesheet
from ggp.games import Game, State
from nets.plugins import PLUGIN, Plugin
from selfplay.players import base
from selfplay.players.building import NetBuilder
from selfplay.players.specs import GENERATION, KINDS

_OWN_PLAYER = re.compile(rf"(?P<plugin>{PLUGIN.pattern})(:(?P<settings>.*))?")


class Chooser(Protocol):
    def choose(self, state: State, role: str) -> str: ...


@dataclass(frozen=True)
class OwnPlayer:
    name: str
    player: Chooser | Plugin  # a plugin is called with the game and the settings
    settings: Mapping[str, Any] = field(default_factory=dict)

    @staticmethod
    def named(text: str) -> "OwnPlayer | None":
        """None if the text is not of the form `module:Name[:key=value,...]`."""
        match, first = _OWN_PLAYER.fullmatch(text.strip()), text.strip().partition(":")[0]
        if not match or first.lower() in KINDS or GENERATION.fullmatch(first) or os.path.lexists(text):
            return None
        pairs = (setting.partition("=") for setting in (match["settings"] or "").split(",") if setting.strip())
        return OwnPlayer(text, Plugin(match["plugin"]), {key.strip(): _value(value.strip()) for key, _, value in pairs})

    @staticmethod
    def of(player: Any, others: Iterable[object] = ()) -> "OwnPlayer":
        """Numbered, if one of the others has its name."""
        if isinstance(player, type) or not callable(getattr(player, "choose", None)):
            raise GGPError(f"{player!r} is not a player: that is a name, or an object with a `choose` method.")
        name, taken = str(getattr(player, "name", type(player).__name__)), {getattr(o, "name", "") for o in others}
        numbered = (f"{name} {number}" for number in itertools.count(2))
        return OwnPlayer(next(free for free in itertools.chain([name], numbered) if free not in taken), player)

    def check(self) -> None:
        """Raises if its class cannot be imported."""
        if isinstance(self.player, Plugin):
            self.player._load()

    def build(self, rules: Rulesheet, engine: Engine, rng: np.random.Generator, device: str) -> base.Player:
        game = Game(rules, engine)
        player = self.player(game, **self.settings) if isinstance(self.player, Plugin) else self.player
        if not callable(getattr(player, "choose", None)):
            raise GGPError(f"{self.name} is not a player: it has no `choose(state, role)` method.")
        # One of ours, made for a game with the same numbering, can take whole batches.
        if (batched := getattr(player, "_batched_for", lambda game: None)(game)) is not None:
            return batched
        return _OneByOne(self.name, player, game)


class _OneByOne(base.Player):
    def __init__(self, name: str, chooser: Chooser, game: Game) -> None:
        self._name, self._chooser, self._game = name, chooser, game

    def choose(self, states: States, role: int) -> NDArray[np.int32]:
        return np.array([self._choose(State(self._game, states[[row]]), role) for row in range(len(states))], np.int32)

    def _choose(self, state: State, role: int) -> int:
        move = self._chooser.choose(state, self._game.roles[role])
        try:
            return state._moves.id_of(role, move)
        except GGPError as error:
            raise GGPError(f"{self._name}: {error}") from None


def net_builder_of(builder: str | NetBuilder | None) -> NetBuilder | None:
    return Plugin(builder) if isinstance(builder, str) else builder


def _value(text: str) -> int | float | str:
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            continue
    return text
