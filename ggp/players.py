"""Players, one state at a time and in KIF."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from engines.interface import States
from gdl.errors import GGPError
from ggp.games import Game, State, generator
from selfplay.players import base
from selfplay.players.building import build_player
from selfplay.players.searching import SearchingPlayer
from selfplay.players.specs import PlayerSpec
from selfplay.runs.finding import find_checkpoint, last_trained, open_run


def player(
    spec: str | os.PathLike[str],
    game: Game,
    run: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    *,
    device: str = "auto",
) -> Player:
    """The player that `spec` names, such as "uct:playouts=5000" or "gen25:sims=800".

    A generation is looked for in `run`, or else in the run of this game that was last trained under runs/.
    """
    if not isinstance(game, Game):
        raise GGPError(f"A player needs a game from ggp.load, not {game!r}.")
    parsed, snapshot = PlayerSpec.parse(os.fspath(spec)), None
    if parsed.kind == "net":
        home = (open_run(Path(run)) if run else last_trained(game._rules)) if parsed.needs_run else None
        checkpoint = find_checkpoint(parsed.name, home)
        checkpoint.require_rules(game._rules)
        snapshot = checkpoint.snapshot
    return Player(parsed.text, game, build_player(parsed, snapshot, game.batched, generator(seed), device))


@dataclass(frozen=True)
class Analysis:
    """What a search makes of a state."""

    priors: dict[str, dict[str, float]]  # by role, then by legal move
    visits: dict[str, dict[str, int]]
    values: tuple[float, ...]  # in role order: the expected goal, from 0 to 1


class Player:
    """Made by `ggp.player`. It chooses from the state alone, so it may play any role, in many games."""

    def __init__(self, name: str, game: Game, batched: base.Player) -> None:
        self.name = name
        self._game = game
        self._batched = batched

    def __repr__(self) -> str:
        return f"<Player {self.name} of {self._game.name}>"

    def choose(self, state: State, role: str) -> str:
        seat, batch = self._game._seat(role), self._batch_of(state)
        legal = state.legal(role)
        return legal[0] if len(legal) == 1 else self._game.batched.move_text(self._batched.choose(batch, seat)[0])

    def analyse(self, state: State) -> Analysis:
        """For players that search: nets and `uct`."""
        if not isinstance(self._batched, SearchingPlayer):
            raise GGPError(f"The player {self.name} does not search, so it has no analysis.")
        found = self._batched.analyse(self._batch_of(state))
        moves, offsets = [*map(self._game.batched.move_text, found.expansion.moves)], found.expansion.offsets

        def by_role(figures: NDArray[np.number]) -> dict:
            spans = zip(self._game.roles, map(slice, offsets, offsets[1:]), strict=True)
            return {role: dict(zip(moves[span], figures[span].tolist(), strict=True)) for role, span in spans}

        return Analysis(by_role(found.priors), by_role(found.visits), tuple(found.values[0].tolist()))

    def _batch_of(self, state: State) -> States:
        if not self._game._shares_states_with(state.game):
            raise GGPError(f"This player was made for {self._game!r}, and the state is of another: {state.game!r}.")
        if state._expansion.over[0]:
            raise GGPError("There is no move to choose: the game is over.")
        return state._batch


class Chooser(Protocol):
    def choose(self, state: State, role: str) -> str: ...


class OneByOne(base.Player):
    """Seats anything with a `choose(state, role)` method in a batched match."""

    def __init__(self, chooser: Chooser, game: Game) -> None:
        self._chooser = chooser
        self._game = game

    def choose(self, states: States, role: int) -> NDArray[np.int32]:
        singles = (State(self._game, states[[row]]) for row in range(len(states)))
        name = self._game.roles[role]
        return np.array([state._move_id(role, self._chooser.choose(state, name)) for state in singles], np.int32)
