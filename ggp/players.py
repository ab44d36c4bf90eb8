"""Players, one state at a time and in KIF."""

import math
import os
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engines.budget import UNLIMITED
from engines.views import RoleView
from gdl.errors import GGPError
from ggp.games import Game, State, View, generator
from ggp.resolving import resolve_lineup
from nets.plugins import NetBuilder
from selfplay.players.recipes import PlayerRecipe
from selfplay.players.session import Session, Turn
from selfplay.tables import Row, Tabular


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
    return Player(game, lineup.recipes[0], lineup.open(rng := generator(seed), device)[0], rng)


@dataclass(frozen=True)
class Analysis(Tabular):
    """What a search makes of a state."""

    priors: dict[str, dict[str, float]]  # by role, then by legal move
    visits: dict[str, dict[str, int]]
    values: tuple[float, ...]  # in role order: the expected goal, from 0 to 1
    policy: dict[str, dict[str, float]]  # the shares of the visits, corrected for proven results
    move_values: dict[str, dict[str, float | None]] = field(default_factory=dict)  # for that role; None if not tried
    variation: tuple[tuple[str, ...], ...] = ()  # the joint moves that the search expects
    proven: dict[str, dict[str, float]] = field(default_factory=dict)  # those of `move_values` that are exact
    solved: bool = False  # whether `values` are

    def _rows(self) -> list[Row]:
        """Each role's best moves first."""
        return [
            {"role": role, "move": move, "policy": shares[move], "prior": self.priors[role][move]}
            | {"visits": self.visits[role][move], "value": self.move_values[role][move]}
            | {"proven": move in self.proven[role]}
            for role, shares in self.policy.items()
            for move in sorted(shares, key=shares.__getitem__, reverse=True)
        ]


class Player:
    """Made by `ggp.player`. It chooses from the state or the view alone, so it may play any role, in many games."""

    def __init__(
        self, game: Game, recipe: PlayerRecipe, session: Session, rng: np.random.Generator | None = None
    ) -> None:
        if not isinstance(session, Session):
            raise GGPError("A Player is not built directly. Get one from ggp.player.")
        self.name, self.game = recipe.name, game
        self._recipe, self._session, self._rng = recipe, session, rng or generator(None)

    def __repr__(self) -> str:
        return f"<Player {self.name} of {self.game.name}>"

    def choose(self, state: State | View, role: str) -> str:
        """In a hidden game it takes the role's view, and in any other a state or a view."""
        if isinstance(state, View) and self.game._player_seat(role) != state._view.role:
            raise GGPError(f"This is the view of {state.role}, so no move of {role} can be chosen from it.")
        if self.game.hidden:
            return self.game.batched.move_text(self._session.decide([self._view_of(state)], UNLIMITED)[0])
        state = self._state_of(state)
        turn = Turn.alone(state._batch, self.game._seat(role))
        if turn.role == self.game.batched.chance_role:
            return self.game.batched.move_text(state._expansion.random_moves(self._rng)[0, turn.role])
        legal = state.legal(role)
        return legal[0] if len(legal) == 1 else self.game.batched.move_text(self._session.choose(turn, UNLIMITED)[0])

    def analyse(self, state: State | View) -> Analysis:
        """For nets and `uct`, and in a hidden game for `perfect` too. A view's analysis covers only its own role."""
        if self.game.hidden:
            return self._weigh(self._view_of(state))
        if (found := self._session.analyse(self._state_of(state)._batch, UNLIMITED)) is None:
            raise GGPError(f"The player {self.name} does not search, so it has no analysis.")
        moves, offsets = [*map(self.game.batched.move_text, found.expansion.moves)], found.expansion.offsets

        def by_role(figures: NDArray[Any]) -> dict:
            spans = zip(self.game.roles, map(slice, offsets, offsets[1:]), strict=True)
            return {role: dict(zip(moves[span], figures[span].tolist(), strict=True)) for role, span in spans}

        values, proven = _none_for_nan(by_role(found.trees.move_values())), by_role(found.trees.proven_moves())
        line = found.trees.variation(0, found.best[0])
        return Analysis(
            priors=by_role(found.priors),
            visits=by_role(found.visits),
            values=tuple(found.values[0].tolist()),
            policy=by_role(found.policy),
            move_values=values,
            variation=tuple(tuple(map(self.game.batched.move_text, joint)) for joint in line),
            proven={role: {m: value for m, value in own.items() if proven[role][m]} for role, own in values.items()},
            solved=bool(found.trees.solved()[0]),
        )

    def _session_for(self, game: Game) -> Session | None:
        return self._session if self.game._shares_states_with(game) else None

    def _weigh(self, view: RoleView) -> Analysis:
        if (opinion := self._session.weigh(view, UNLIMITED)) is None:
            raise GGPError(f"The player {self.name} does not search, so it has no analysis.")
        role, moves = self.game.roles[view.role], [*map(self.game.batched.move_text, view.moves.tolist())]
        policy, visits = ({role: dict(zip(moves, own.tolist(), strict=True))} for own in opinion[:2])
        priors = {role: dict.fromkeys(moves, 1 / len(moves))} if opinion.visits.any() else policy
        own = [math.nan] * len(moves) if opinion.move_values is None else opinion.move_values.tolist()
        move_values = _none_for_nan({role: dict(zip(moves, own, strict=True))})
        return Analysis(priors, visits, tuple(opinion.values.tolist()), policy, move_values, proven={role: {}})

    def _view_of(self, view: State | View) -> RoleView:
        if not isinstance(view, View):
            raise GGPError(
                f"{self.game.name} hides information, so a player is given a view and never a state. "
                "Start from game.view(role), and follow the game with view.after(move, percepts)."
            )
        self._require_own(view)
        if not view.legal:
            raise GGPError("There is no move to choose: the game is over.")
        return view._with_legal

    def _state_of(self, state: State | View) -> State:
        state = state.sample(1, seed=0)[0] if isinstance(state, View) else state
        if not isinstance(state, State):
            raise GGPError(f"A player needs a state of its game, such as game.initial, not {state!r}.")
        self._require_own(state)
        if state._expansion.over[0]:
            raise GGPError("There is no move to choose: the game is over.")
        return state

    def _require_own(self, known: State | View) -> None:
        if not self.game._shares_states_with(known.game):
            raise GGPError(f"This player was made for {self.game!r}, and the state is of another: {known.game!r}.")


def _none_for_nan(by_role: dict[str, dict[str, float]]) -> dict[str, dict[str, Any]]:
    return {
        role: {m: None if math.isnan(value) else value for m, value in own.items()} for role, own in by_role.items()
    }
