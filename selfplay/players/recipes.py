"""Recipes: players as plain values, from which a session can be opened in any process."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

import numpy as np

from engines.interface import Engine
from engines.resources import usable_cores
from gdl.errors import GGPError
from gdl.rulesheet import Rulesheet
from nets.checkpoint import Checkpoint
from nets.plugins import NetBuilder
from selfplay.players.auto import auto_player
from selfplay.players.equilibrium import EquilibriumPlayer
from selfplay.players.expectimax import ExpectimaxPlayer
from selfplay.players.heuristic import HeuristicPlayer
from selfplay.players.levels import LevelPlayer
from selfplay.players.perfect import PerfectPlayer
from selfplay.players.sampling import SamplingPlayer
from selfplay.players.searching import trained_player, uct_player
from selfplay.players.session import RandomPlayer, Session
from selfplay.players.specs import AUTO_SECONDS, KINDS, PlayerSpec


@dataclass(frozen=True)
class PlayerRecipe(ABC):
    name: str
    checkpoint: Checkpoint | None = field(default=None, kw_only=True)  # of a trained player

    @property
    def searches(self) -> bool:
        return False

    def limited(self, **limit: float) -> Self:
        """With this limit on its search, if it has none of its own."""
        return self

    @abstractmethod
    def open(self, rules: Rulesheet, engine: Engine, rng: np.random.Generator, device: str) -> Session: ...


@dataclass(frozen=True)
class BuiltInRecipe(PlayerRecipe):
    spec: PlayerSpec
    net_builder: NetBuilder | None = None
    helping: Checkpoint | None = None  # a net for `auto`

    @property
    def searches(self) -> bool:
        return self.checkpoint.snapshot.kind == "net" if self.checkpoint else self.spec.kind in ("uct", "auto")

    def limited(self, **limit: float) -> Self:
        if not limit.keys() <= KINDS[self.spec.kind].keys() or self.spec.given.keys() & {"sims", "playouts", "seconds"}:
            return self
        return replace(self, spec=replace(self.spec, given={**self.spec.given, **limit}))

    def open(self, rules: Rulesheet, engine: Engine, rng: np.random.Generator, device: str) -> Session:
        spec = self.spec
        if self.checkpoint:
            return trained_player(engine, self.checkpoint.snapshot, spec, device, self.net_builder, rng)
        if spec.kind == "auto":
            opener = None
            if net := self.helping:
                opener = partial(trained_player, engine, net.snapshot, device=device, builder=self.net_builder, rng=rng)
            return auto_player(engine, spec.given.get("seconds", AUTO_SECONDS), opener, rng)
        if spec.kind == "uct":
            return SamplingPlayer(engine, spec, rng) if engine.hidden else uct_player(engine, spec, rng)
        if spec.kind == "perfect":
            return solver(engine, rng)
        if spec.kind in ("random", "level0"):
            return RandomPlayer(engine, rng)
        if engine.hidden:
            raise GGPError(f"{spec.kind} looks ahead from the state, and {rules.label} hides that. Try `uct`.")
        if spec.kind == "heuristic":
            return HeuristicPlayer(rules, engine, spec.count("depth"), spec.count("samples"), rng)
        level = int(spec.kind.removeprefix("level"))
        return LevelPlayer(engine, level, spec.count("games") if level > 4 else 0, usable_cores(), rng)


def solver(engine: Engine, rng: np.random.Generator) -> PerfectPlayer | EquilibriumPlayer:
    if engine.hidden:
        return EquilibriumPlayer(engine, rng)
    return ExpectimaxPlayer(engine, rng) if engine.chance else PerfectPlayer(engine, rng)


def usual_opening(recipes: Sequence[PlayerRecipe]) -> int | None:
    """A random opening could hand `perfect` a lost game, so it gets none. None lets the match decide."""
    return 0 if any(isinstance(one, BuiltInRecipe) and one.spec.kind == "perfect" for one in recipes) else None
