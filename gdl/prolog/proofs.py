"""Which rule proves an atom in a state, and with which values of its variables."""

from collections.abc import Iterable
from dataclasses import dataclass

from gdl.prolog.interpreter import Interpreter
from gdl.rulesheet import Rulesheet
from gdl.syntax.literals import Condition, alternatives
from gdl.syntax.matching import Bindings, match
from gdl.syntax.terms import Rule, Term, rename


@dataclass(frozen=True)
class Proof:
    """One step of a proof. Each condition that is not negated has a proof of its own, or is a fact of the state."""

    rule: Rule
    bindings: Bindings
    conditions: tuple[Condition, ...]  # ground; of an `or`, the branch that holds


class Prover:
    """For one state, given as its facts in KIF."""

    def __init__(self, rules: Rulesheet, facts: Iterable[str]) -> None:
        self._rules, self._interpreter = rules.rules, Interpreter(rules, with_score=False)
        self._state = tuple(sorted(map(self._interpreter.from_kif, facts)))

    def prove(self, atom: Term) -> Proof | None:
        """By the first rule in the file that gives this atom, which is ground, case-folded, and one that play reads."""
        for rule in self._rules:
            given: Bindings = {}
            for body in alternatives(rule.body) if match(rule.head, atom, given) else ():
                if (found := self._interpreter.solve(self._state, _bound(body, given))) is not None:
                    return Proof(rule, given | found, _bound(body, given | found))
        return None


def _bound(conditions: Iterable[Condition], bindings: Bindings) -> tuple[Condition, ...]:
    return tuple(Condition(rename(atom, bindings), negated) for atom, negated in conditions)
