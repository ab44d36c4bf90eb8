"""Why a game ended as it did, in sentences that come from its rules."""

import re
from typing import NamedTuple

from gdl.comments import comment_on
from gdl.explaining.proofs import Proof, Prover
from gdl.explaining.solver import Solver
from gdl.explaining.wording import worded
from gdl.prolog.program import TRUE
from gdl.syntax.literals import Condition
from gdl.syntax.matching import signature_of
from gdl.syntax.terms import Term
from ggp.games import State

MOST_STEPS = 8  # from `terminal` or `goal` down to the rule that is quoted; recursive rules could go on for ever


class Reason(NamedTuple):
    text: str
    line: int
    commented: bool  # the text is the author's


def reasons_for(state: State) -> list[Reason]:
    """Why a terminal state is one, and why the leader has its goal. Where the author says why, that is enough."""
    roles, goals, explainer = state.game.roles, state._expansion.goals[0].tolist(), _Explainer(state)
    seat = max(state.game.batched.players, key=goals.__getitem__)
    leader, best = roles[seat], goals[seat]
    asked: dict[str, Term] = {
        "The game ended": "terminal",
        f"{leader} gets {best}": ("goal", leader.casefold(), str(best)),
    }
    reasons: dict[int, Reason] = {}  # by line, as one rule often decides both
    for outcome, atom in asked.items():
        if reason := explainer.reason(outcome, atom):
            reasons.setdefault(reason.line, reason)
    return [reason for reason in reasons.values() if reason.commented] or list(reasons.values())


class _Explainer:
    def __init__(self, state: State) -> None:
        self._rules = state.game.rules
        self._prover = Prover(Solver(self._rules, state.facts))

    def reason(self, outcome: str, atom: Term) -> Reason | None:
        """Follows rules that only pass on one other rule's conclusion, until one has a comment or more to say."""
        named = None
        for _ in range(MOST_STEPS):
            if not (proof := self._prover.prove(atom)):
                break
            line = proof.rule.position.line
            if comment := comment_on(self._rules, proof.rule):
                return Reason(self._filled(comment, proof), line, commented=True)
            match [condition for condition in proof.conditions if self._prover.reads(condition.atom, TRUE)]:
                case []:
                    break
                case [(inner, False)] if signature_of(inner) in self._prover.solver.definitions:
                    atom = named = inner
                case causes:
                    return Reason(f"{outcome} because {self._worded(named, causes)}.", line, commented=False)
        return None

    def _filled(self, comment: str, proof: Proof) -> str:
        """With the values of the variables that it names."""
        return re.sub(r"\?\w+", lambda name: self._bare(proof.bindings.get(name[0].casefold(), name[0])), comment)

    def _worded(self, named: Term | None, causes: list[Condition]) -> str:
        if not named:
            return " and ".join(f"“{self._bare(atom)}” is {'false' if negated else 'true'}" for atom, negated in causes)
        details = ", ".join("not " * negated + self._bare(atom) for atom, negated in causes)
        return f"“{self._bare(named)}” is true ({details})"

    def _bare(self, term: Term) -> str:
        spelled = worded(term[1] if signature_of(term) == TRUE else term, self._rules)
        return spelled[1:-1] if spelled.startswith("(") else spelled
