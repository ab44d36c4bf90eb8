"""A player's own copy of the manager's game."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engines.interface import Engine, States
from engines.views import RoleView
from gdl.syntax.parser import parse_term
from gdl.syntax.terms import to_kif
from ggp.protocol.messages import Step
from selfplay.arena.notation import LegalMoves
from selfplay.hidden.beliefs import Beliefs


class FollowedGame:
    def __init__(self, engine: Engine, seat: int, seed: int) -> None:
        self._engine, self._beliefs = engine, Beliefs(engine, seed)
        self._view, self._state = RoleView(seat), engine.initial(1)
        self._told_moves = True

    def follow(self, history: Sequence[Step]) -> list[NDArray[np.int32]]:
        """Takes in the plies that are new. Returns their joint moves, as far as it was told them."""
        engine, joints = self._engine, []
        for step in (step.reworded(lambda term: to_kif(parse_term(term))) for step in history[self._view.plies :]):
            if step.percepts is not None:
                self._view, self._told_moves = self._view.after(step.moves[0], step.percepts), False
                continue
            legal = LegalMoves(engine, engine.expand(self._state.without_history()))
            joints.append(joint := np.array([legal.joint(step.moves)], np.int32))
            percepts = engine.percepts(self._state, joint)[0][self._view.role]
            self._view = self._view.after(step.moves[self._view.role], percepts)
            self._state = engine.advance(self._state, joint)
        return joints

    @property
    def state(self) -> States:
        """Of a game that hides nothing."""
        return self._state if self._told_moves else self._beliefs.of(self._view).states[:1]

    @property
    def view(self) -> RoleView:
        """With its legal moves."""
        if self._told_moves:
            return self._view.with_legal(self._engine.expand(self._state).legal(0, self._view.role))
        return self._view.with_legal(self._beliefs.legal(self._view))
