"""Checking what a user's code hands over. Each message names the call, and what it expects."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engines.interface import States
from engines.vocabulary import pack
from gdl.errors import GGPError
from ggp.games import Game, State, View, load
from ggp.resolving import GameLike


def as_game(game: GameLike, call: str) -> Game:
    if not isinstance(game, Game | str | os.PathLike):
        raise GGPError(f"{call} needs a game from ggp.load, or a game's name or path, not {game!r}.")
    return game if isinstance(game, Game) else load(game)


def as_array(given: Any, shape: tuple[int, ...], what: str, axes: str) -> NDArray[Any]:
    """From numbers in an array, a list or a torch tensor. `what` begins the message, and `axes` names the axes."""
    wanted = f"{what} of shape {shape}, which is [{axes}]"
    if hasattr(given, "detach"):  # numpy has no bfloat16
        given = (given.float() if given.is_floating_point() else given).detach().cpu().numpy()
    try:
        array = np.asarray(given)
    except (ValueError, TypeError, RuntimeError):
        array = np.asarray(None)
    if array.dtype.kind not in "iuf":
        found = f"an array of {given.dtype}" if isinstance(given, np.ndarray) else f"this {type(given).__name__}"
        raise GGPError(f"{wanted}, as an array of numbers, not {found}.")
    if array.shape != shape:
        raise GGPError(f"{wanted}, not {array.shape}.")
    return array


def as_states(game: Game, states: Any, call: str) -> States:
    if not isinstance(states, States):
        batches = [state._batch for state in _own(game, states, State, call)]
        return States.concatenate(batches) if batches else game.batched.initial(0)
    possible = pack(np.ones((1, len(game.batched.vocabulary.facts)), bool)) if game.engine == "compiled" else None
    if possible is not None and (states.rows.shape[1:] != possible.shape[1:] or (states.rows & ~possible).any()):
        raise GGPError(f"{call} needs states of {game.name}, and these are of another game.")
    return states


def as_views(game: Game, views: Any, call: str) -> list[View]:
    return _own(game, views, View, f"{game.name} hides information, so {call}")


def _own(game: Game, given: Any, kind: type[State | View], call: str) -> list[Any]:
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for item in items:
        if not isinstance(item, kind):
            raise GGPError(f"{call} needs a list of {kind.__name__} objects, not of {type(item).__name__}.")
        if not game._shares_states_with(item.game):
            raise GGPError(f"{call} needs {kind.__name__} objects of {game!r}, not of {item.game!r}.")
    return items
