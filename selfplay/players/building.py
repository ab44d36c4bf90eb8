"""From a player's description to the player."""

import numpy as np

from engines.interface import Engine
from nets.checkpoint import Snapshot
from selfplay.players.base import Player, RandomPlayer
from selfplay.players.searching import net_player, uct_player
from selfplay.players.specs import PlayerSpec


def build_player(
    spec: PlayerSpec, snapshot: Snapshot | None, engine: Engine, rng: np.random.Generator, device: str = "auto"
) -> Player:
    """`snapshot` is what a net's spec names, already checked against the rules."""
    seconds = spec.given.get("seconds")
    if snapshot is not None:
        temperature = spec.given.get("temperature", 0.0)
        return net_player(engine, snapshot, spec.count("sims"), seconds, temperature, device, rng)
    if spec.kind == "uct":
        return uct_player(engine, spec.count("playouts"), seconds, rng)
    return RandomPlayer(engine, rng)
