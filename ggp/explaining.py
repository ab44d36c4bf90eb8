"""Questions about a state, behind `State.query` and `State.why`. They add what only the engine knows to the rules."""

from collections.abc import Sequence
from dataclasses import replace

from gdl.explaining.explanation import Explanation, Row, explain
from gdl.explaining.goals import read_goal
from gdl.explaining.proofs import Prover
from gdl.explaining.solver import Solver
from gdl.syntax.terms import name_of, to_kif
from ggp.games import State
from ggp.terminal.menu import natural_order

SECRET = "The reasons could give a secret away, so they are not shown while the game is being played."
NO_MOVES = "This depends on the moves that are being made, and none was given."


class Question:
    """`moves` are those being made in the state, as for `State.play`."""

    def __init__(self, state: State, goal: str, moves: str | Sequence[str] | None = None) -> None:
        self._state, self._rules = state, state.game.rules
        joint = [] if moves is None else state._moves.joint(moves)
        self._solver = Solver(self._rules, state.facts, [*map(state.game.batched.move_text, joint)])
        self._goal, self._wrapped = read_goal(goal, self._solver)
        self._derived = sorted(self._solver.answers(self._goal), key=lambda term: natural_order(to_kif(term)))
        self._answers = self._derived
        if name_of(self._goal) == "legal" and self._rules.no_repeat and not state.terminal:
            allowed = {f"(legal {role} {move})".casefold() for role in state.game.roles for move in state.legal(role)}
            self._answers = [term for term in self._derived if to_kif(term) in allowed]

    def answers(self) -> tuple[str, ...]:
        return tuple(sorted(self._rules.spell(term[1] if self._wrapped else term) for term in self._answers))

    def caveat(self) -> str | None:
        if name_of(self._goal) == "legal" and self._state.terminal:
            return "The game is over, so no move can be played."
        return NO_MOVES if not self._solver.moving and Prover(self._solver).reads(self._goal, ("does", 2)) else None

    def explanation(self) -> Explanation:
        found = self._repetition() if self._derived and not self._answers else None
        found = found or explain(self._solver, self._goal, self._answers)
        return replace(found, verdict=" ".join(filter(None, [found.verdict, self.caveat()])))

    def _repetition(self) -> Explanation:
        goal, spell = self._rules.spell(self._goal), self._rules.spell
        facts = (rule for rule in self._rules.written if name_of(rule.head) == "no_repeat")
        rows = tuple(Row(0, "rule", spell(rule.head), line=rule.position.line) for rule in facts)
        return Explanation(goal, False, f"{goal} does not hold: the move would bring back an earlier position.", rows)
