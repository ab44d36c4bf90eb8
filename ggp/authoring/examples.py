"""Playing a rule file's example games."""

from gdl.errors import GGPError
from gdl.examples import part_of
from gdl.explaining.explanation import Row, explain_rule
from gdl.loading import rules_from_text
from gdl.syntax.terms import Rule, Term, arguments_of, name_of
from ggp.authoring.playtest import Fault
from ggp.explaining import solver_at
from ggp.games import Game, State, game_of


class Example:
    """It is played with the file's default options and its own, whichever were chosen for the check."""

    def __init__(self, rule: Rule, checked: Game) -> None:
        self.game, self._rule = checked, rule
        self._played: list[list[str]] = []

    def fault(self) -> Fault | None:
        try:
            self.game = self._own_game()
        except GGPError as error:
            return Fault("error", self._rule.position, f"{self._title} cannot be played. {error}")
        state = self.game.initial
        for number, move in enumerate(part_of(self._rule, "moves"), start=1):
            try:
                joint = [*map(self.game.batched.move_text, state._moves.joint(self._spelled(move)))]
            except GGPError as error:
                return self._failure(f"stops at its move {number}. {error}", self._why_illegal(state, move))
            state = state.play(joint)
            self._played.append(joint)
            for broken in state.query("(never ?name)")[:1] if self._has_invariants else ():
                return self._failure(f"breaks an invariant at its move {number}.", state.why(broken).rows)
        if not (rows := explain_rule(solver_at(state), self._rule, unmet=True)):
            return None
        return self._failure(f"expects {rows[0].text}, which does not hold.", rows)

    @property
    def _title(self) -> str:
        return f"The example '{self.game.rules.spell(self._rule.head[1])}'"

    @property
    def _has_invariants(self) -> bool:
        return any(name_of(rule.head) == "never" for rule in self.game.rules.written)

    def _own_game(self) -> Game:
        checked, options = self.game.rules, {name_of(one): one[1] for one in part_of(self._rule, "options")}
        rules = rules_from_text(checked.text, checked.name, options, checked.origin)
        return self.game if rules.options == checked.options else game_of(rules, "prolog")

    def _spelled(self, move: Term) -> str | list[str]:
        """`(joint MOVE...)` has one for each role."""
        if name_of(move) == "joint" and len(arguments_of(move)) == len(self.game.roles) > 1:
            return [*map(self.game.rules.spell, arguments_of(move))]
        return self.game.rules.spell(move)

    def _why_illegal(self, state: State, move: Term) -> tuple[Row, ...]:
        if state.terminal:
            return state.why("terminal").rows
        roles, moves = self.game.roles, self._spelled(move)
        if isinstance(moves, str):
            choosers = [role for role in roles if len(state.legal(role)) > 1]
            if len(choosers) > 1:
                return (Row(0, "remark", f"Write (joint MOVE ...), with the moves of {', '.join(roles)}."),)
            return state.why(f"(legal {choosers[0] if choosers else '?role'} {moves})").rows
        verdicts = (state.why(f"(legal {role} {one})") for role, one in zip(roles, moves, strict=True))
        return tuple(row for verdict in verdicts if not verdict.holds for row in verdict.rows)

    def _failure(self, words: str, reasons: tuple[Row, ...]) -> Fault:
        return Fault("error", self._rule.position, f"{self._title} {words}", self._played, reasons=reasons)
