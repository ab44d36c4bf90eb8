"""Questions about a state, behind `State.query` and `State.why`. They add what only the engine knows to the rules."""

from collections.abc import Sequence
from dataclasses import replace

from gdl.explaining.explanation import Explanation, explain
from gdl.explaining.goals import read_goal
from gdl.explaining.proofs import Prover
from gdl.explaining.solver import Solver
from gdl.syntax.matching import unifier
from gdl.syntax.parser import parse_term
from gdl.syntax.terms import name_of, rename, to_kif
from ggp.games import State
from ggp.terminal.menu import natural_order

SECRET = "The reasons could give a secret away, so they are not shown while the game is being played."
NO_MOVES = "This depends on the moves that are being made, and none was given."


def solver_at(state: State, moves: str | Sequence[str] | None = None) -> Solver:
    """`moves` are those being made in the state, as for `State.play`."""
    game, joint = state.game, [] if moves is None else state._moves.joint(moves)
    solver = Solver(game.rules, state.facts, [*map(game.batched.move_text, joint)])
    if game.rules.no_repeat and not state.terminal:
        allowed = {parse_term(f"(legal {role} {move})") for role in game.roles for move in state.legal(role)}
        solver.repeating = set(solver.answers(("legal", "?role", "?move"))) - allowed
    return solver


class Question:
    def __init__(self, state: State, goal: str, moves: str | Sequence[str] | None = None) -> None:
        self._state, self._solver = state, solver_at(state, moves)
        self._asked, self._goal = read_goal(goal, self._solver)
        self._answers = sorted(self._solver.answers(self._goal), key=lambda term: natural_order(to_kif(term)))

    def answers(self) -> tuple[str, ...]:
        values = (unifier(self._goal, answer) or {} for answer in self._answers)
        return tuple(sorted(self._solver.rules.spell(rename(self._asked, bindings)) for bindings in values))

    def caveat(self) -> str | None:
        if name_of(self._goal) == "legal" and self._state.terminal:
            return "The game is over, so no move can be played."
        return NO_MOVES if not self._solver.moving and Prover(self._solver).reads(self._goal, ("does", 2)) else None

    def explanation(self) -> Explanation:
        found = explain(self._solver, self._goal, self._answers)
        return replace(found, verdict=" ".join(filter(None, [found.verdict, self.caveat()])))
