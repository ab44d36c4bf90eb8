"""Players, one state at a time and in KIF."""

import os
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engines.budget import UNLIMITED
from engines.interface import States
from gdl.errors import GGPError
from ggp.games import Game, State, generator
from ggp.resolving import resolve_lineup
from nets.plugins import NetBuilder
from selfplay.players.recipes import PlayerRecipe
from selfplay.players.session import Session, Turn


def player(
    spec: str | os.PathLike[str],
    game: Game,
    run: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    *,
    device: str = "auto",
    net_builder: str | NetBuilder | None = None,
) -> "Player":
    """The player that `spec` names, such as "uct:playouts=5000" or "gen25:sims=800".

    A generation is looked for in `run`, or else in the run of this game that was last trained under runs/.
    """
    if not isinstance(game, Game):
        raise GGPError(f"A player needs a game from ggp.load, not {game!r}.")
    lineup = resolve_lineup([spec], game, run, net_builder=net_builder)
    return Player(game, lineup.recipes[0], lineup.open(generator(seed), device)[0])


@dataclass(frozen=True)
class Analysis:
    """What a search makes of a state."""

    priors: dict[str, dict[str, float]]  # by role, then by legal move
    visits: dict[str, dict[str, int]]
    values: tuple[float, ...]  # in role order: the expected goal, from 0 to 1
    policy: dict[str, dict[str, float]]  # the shares of the visits, corrected for proven results


class Player:
    """Made by `ggp.player`. It chooses from the state alone, so it may play any role, in many games."""

    def __init__(self, game: Game, recipe: PlayerRecipe, session: Session) -> None:
        if not isinstance(session, Session):
            raise GGPError("A Player is not built directly. Get one from ggp.player.")
        self.name, self.game = recipe.name, game
        self._recipe, self._session = recipe, session

    def __repr__(self) -> str:
        return f"<Player {self.name} of {self.game.name}>"

    def choose(self, state: State, role: str) -> str:
        turn = Turn.alone(role=self.game._seat(role), state=self._batch_of(state))
        legal = state.legal(role)
        return legal[0] if len(legal) == 1 else self.game.batched.move_text(self._session.choose(turn, UNLIMITED)[0])

    def analyse(self, state: State) -> Analysis:
        """For players that search: nets and `uct`."""
        if (found := self._session.analyse(self._batch_of(state), UNLIMITED)) is None:
            raise GGPError(f"The player {self.name} does not search, so it has no analysis.")
        moves, offsets = [*map(self.game.batched.move_text, found.expansion.moves)], found.expansion.offsets

        def by_role(figures: NDArray[np.number]) -> dict:
            spans = zip(self.game.roles, map(slice, offsets, offsets[1:]), strict=True)
            return {role: dict(zip(moves[span], figures[span].tolist(), strict=True)) for role, span in spans}

        values = tuple(found.values[0].tolist())
        return Analysis(by_role(found.priors), by_role(found.visits), values, by_role(found.policy))

    def _session_for(self, game: Game) -> Session | None:
        return self._session if self.game._shares_states_with(game) else None

    def _batch_of(self, state: State) -> States:
        if not isinstance(state, State):
            raise GGPError(f"A player needs a state of its game, such as game.initial, not {state!r}.")
        if not self.game._shares_states_with(state.game):
            raise GGPError(f"This player was made for {self.game!r}, and the state is of another: {state.game!r}.")
        if state._expansion.over[0]:
            raise GGPError("There is no move to choose: the game is over.")
        return state._batch
