"""From a player's description to the player."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from engines.interface import Engine
from gdl.rulesheet import Rulesheet
from nets.checkpoint import Snapshot
from selfplay.players.base import Player, RandomPlayer
from selfplay.players.greedy import TablePlayer
from selfplay.players.heuristic import HeuristicPlayer
from selfplay.players.levels import LevelPlayer
from selfplay.players.perfect import PerfectPlayer
from selfplay.players.pretrained import find_pretrained
from selfplay.players.searching import net_player, uct_player
from selfplay.players.specs import PlayerSpec
from selfplay.workers.resources import usable_cores

NetBuilder = Callable[..., Any]


class Entrant(Protocol):
    """A player that has yet to be built, perhaps in another process."""

    @property
    def name(self) -> str: ...

    def build(self, rules: Rulesheet, engine: Engine, rng: np.random.Generator, device: str) -> Player: ...


@dataclass(frozen=True)
class BuiltIn:
    spec: PlayerSpec
    snapshot: Snapshot | None = None  # that a trained player's spec names, already checked against the rules
    net_builder: NetBuilder | None = None

    @property
    def name(self) -> str:
        return self.spec.text

    def build(self, rules: Rulesheet, engine: Engine, rng: np.random.Generator, device: str) -> Player:
        spec, snapshot = self.spec, self.snapshot
        if snapshot is None and spec.kind == "pretrained":
            snapshot = find_pretrained(rules).snapshot
        if snapshot is not None and snapshot.kind == "table":
            return TablePlayer(engine, snapshot, rng)
        if snapshot is not None:
            return net_player(engine, snapshot, spec, device, self.net_builder, rng)
        if spec.kind == "uct":
            return uct_player(engine, spec, rng)
        if spec.kind == "heuristic":
            return HeuristicPlayer(rules, engine, spec.count("depth"), spec.count("samples"), rng)
        if spec.kind == "perfect":
            return PerfectPlayer(engine, rng)
        if spec.kind in ("random", "level0"):
            return RandomPlayer(engine, rng)
        level = int(spec.kind.removeprefix("level"))
        return LevelPlayer(engine, level, spec.count("games") if level > 4 else 0, usable_cores(), rng)


def usual_opening(entrants: Sequence[Entrant]) -> int | None:
    """A random opening could hand `perfect` a lost game, so it gets none. None lets the match decide."""
    return 0 if any(isinstance(one, BuiltIn) and one.spec.kind == "perfect" for one in entrants) else None
