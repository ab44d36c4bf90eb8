"""Grounding: every instance of the rules that could apply in some state.

Relations that are the same in all states are evaluated exactly. The others are relaxed: their negations are taken
to hold, `true` covers `init` and `next`, and `does` covers `legal`. What the relaxation never derives is never true.
"""

from contextlib import closing, suppress
from dataclasses import replace

from gdl.prolog.clauses import Clause, Kind, Literal, flatten
from gdl.prolog.domains import Domains
from gdl.prolog.ground_rules import GroundingLimits, GroundRules, OverBudgetError
from gdl.prolog.instances import Instances
from gdl.prolog.planning import Planner
from gdl.prolog.process import PrologLimitError
from gdl.prolog.program import DOES, INIT, ROLE, SCORE, TRUE, Program
from gdl.prolog.rewrites.accumulators import reverse_accumulators
from gdl.prolog.rewrites.arguments import drop_unused_arguments
from gdl.prolog.rewrites.bounds import longest_game, read_constants_from_init, stop_at_final_facts
from gdl.prolog.rewrites.demand import guard_by_demand
from gdl.prolog.rewrites.merging import merge_alternatives
from gdl.rulesheet import Rulesheet

_FACT, _NEXT_FACT = Literal(("true", "?f")), Literal(("next", "?f"))
_START = Clause(_FACT, (Literal(("init", "?f")),), None, guard=True)
_EVERY_PLY = Clause(_FACT, (_NEXT_FACT,), None, guard=True)
_ONE_PLY = Clause(_FACT, (_NEXT_FACT, replace(_FACT, kind=Kind.NEGATIVE)), None, guard=True)
_MOVES = Clause(
    Literal(("does", "?r", "?m")), (Literal(("legal", "?r", "?m")), Literal(("role", "?r"))), None, guard=True
)

# Shares of the budget of instances.
_AS_WRITTEN = 2 / 3  # rules that need more are rewritten
_LARGEST_TABLE = 0.1  # in those, a static relation that needs more is grounded only where it is asked about


def ground(rules: Rulesheet, budget: GroundingLimits) -> GroundRules:
    """Rewriting can rule out facts and moves, which nets are tied to. So rules that fit are left as they are."""
    with suppress(OverBudgetError, PrologLimitError):
        return ground_as_written(rules, replace(budget, instances=round(_AS_WRITTEN * budget.instances)))
    return ground_rewritten(rules, budget)


def ground_as_written(rules: Rulesheet, budget: GroundingLimits) -> GroundRules:
    with closing(_Grounder(rules, flatten(rules.rules), budget)) as grounder:
        grounder.evaluate_static()
        grounder.split_varying()
        return grounder.evaluate_varying()


def ground_rewritten(rules: Rulesheet, budget: GroundingLimits) -> GroundRules:
    clauses = stop_at_final_facts(Program(read_constants_from_init(flatten(rules.rules)), rules.has_percepts))
    with closing(_Grounder(rules, clauses, budget)) as grounder:
        grounder.evaluate_static(most=int(_LARGEST_TABLE * budget.instances))
        grounder.rewrite_varying()
        grounder.estimate_sizes()  # to split by
        grounder.split_varying()
        grounder.estimate_sizes()  # of the parts too, to order joins by
        # A rule that nothing asks about has no instance here, though it might fire.
        return replace(grounder.evaluate_varying(longest_game(rules)), silent_rules=[])


class _Grounder:
    """Its methods are stages, in their order."""

    def __init__(self, rules: Rulesheet, clauses: list[Clause], budget: GroundingLimits) -> None:
        self._percepts = rules.has_percepts
        self._written = program = Program(clauses, self._percepts)
        # A relation that negates itself has no strata to be evaluated by, so it too is left for the circuit.
        tangled = [relation for part in program.components if part.negates_itself for relation in part.relations]
        self._varying = program.depending_on([TRUE, DOES, *tangled])
        self._static: list[Clause] = []  # those that have been evaluated
        self._waiting: list[Clause] = []  # the others
        self._planner = Planner(Domains(program))
        self._instances = Instances(rules, budget, self._planner)

    def close(self) -> None:
        self._instances.close()

    def evaluate_static(self, most: int | None = None) -> None:
        """A relation with over `most` instances is treated as if it varied, unless the first state needs it."""
        program = self._written
        self._instances.expect([*program.clauses, _START, _EVERY_PLY, _MOVES])
        for component in (component for component in program.components if component.clauses):
            readers = set() if most is None else program.depending_on(component.relations)
            limit = most if readers.isdisjoint([INIT, ROLE]) else None
            if component.relations.isdisjoint(self._varying) and self._tabulate(component.clauses, limit):
                self._static += component.clauses
            else:
                self._waiting += component.clauses
                self._varying |= readers

    def rewrite_varying(self) -> None:
        self._adopt(reverse_accumulators(self._program(), self._varying))
        self._adopt(drop_unused_arguments(self._program(), self._varying, self._planner.dense_tables()))
        self._adopt(merge_alternatives(self._program().clauses, self._varying))
        self._adopt(guard_by_demand(self._program(), self._varying))
        self._adopt(self._program().clauses)  # without those that nothing reads

    def estimate_sizes(self) -> None:
        self._planner.estimate_sizes(Domains(self._program()), self._waiting)

    def split_varying(self) -> None:
        self._adopt(self._split(self._waiting))

    def evaluate_varying(self, plies: int | None = None) -> GroundRules:
        """With `plies`, facts that take longer to derive are left out."""
        self._instances.add([*self._waiting, _START, *[_EVERY_PLY] * (plies is None), _MOVES], self._varying)
        for _ in range(plies or 0):
            known = len(self._instances)
            self._instances.add([_ONE_PLY])
            if len(self._instances) == known:
                break
        ground = self._instances.ground_rules([clause for clause in self._waiting if not clause.guard], self._varying)
        if SCORE in self._written.depending_on([DOES]):
            ground.atoms["score"] = {}
        return ground

    def _tabulate(self, clauses: list[Clause], most: int | None) -> bool:
        parts = self._split(clauses)
        if fits := self._instances.add(parts, most=most):
            for relation, heads in self._instances.heads(len(parts)).items():
                self._planner.learn_size(relation, len(heads))
        return fits

    def _program(self) -> Program:
        return Program([*self._static, *self._waiting], self._percepts)

    def _adopt(self, clauses: list[Clause]) -> None:
        """Guards are left out of the ground rules, but any other new relation varies with the state."""
        static = {clause.head.relation for clause in self._static}
        self._waiting = [clause for clause in clauses if clause.head.relation not in static]
        self._varying |= {clause.head.relation for clause in self._waiting if not clause.guard}

    def _split(self, clauses: list[Clause]) -> list[Clause]:
        return [part for clause in clauses for part in self._planner.split(clause)]
