"""Grounding: every instance of the rules that could apply in some state.

Relations that are the same in all states are evaluated exactly. The others are relaxed: their negations are taken
to hold, `true` covers `init` and `next`, and `does` covers `legal`. What the relaxation never derives is never true.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Set

from gdl.prolog.clauses import Clause, Literal, Relation, flatten, is_helper
from gdl.prolog.domains import Domains
from gdl.prolog.ground_rules import GroundingLimits, GroundRules, OverBudgetError, Stratum
from gdl.prolog.names import Names, listed
from gdl.prolog.planning import Planner
from gdl.prolog.process import PrologProcess
from gdl.prolog.program import DOES, ROLE, SCORE, TRUE, Program
from gdl.prolog.triggers import Triggers
from gdl.rulesheet import Rulesheet
from gdl.syntax.terms import Position, name_of

_LINKS = [
    Clause(Literal(("true", "?f")), (Literal(("init", "?f")),), None, guard=True),
    Clause(Literal(("true", "?f")), (Literal(("next", "?f")),), None, guard=True),
    Clause(Literal(("does", "?r", "?m")), (Literal(("legal", "?r", "?m")), Literal(("role", "?r"))), None, guard=True),
]


def ground(rules: Rulesheet, budget: GroundingLimits) -> GroundRules:
    process = PrologProcess("grounder")
    try:
        return _Grounder(rules, budget, process).run()
    finally:
        process.close()


class _Grounder:
    def __init__(self, rules: Rulesheet, budget: GroundingLimits, process: PrologProcess) -> None:
        self._rules = rules
        self._budget = budget
        self._process = process
        self._program = Program(flatten(rules.rules), rules.has_percepts)
        self._names = Names(rules.spelling)
        self._planner = Planner(Domains(self._program))
        self._triggers = Triggers(self._names, self._planner)
        # A relation that negates itself has no strata to be evaluated by, so it too is left for the circuit.
        tangled = [relation for part in self._program.components if part.negates_itself for relation in part.relations]
        self._varying = self._program.depending_on([TRUE, DOES, *tangled])
        self._clauses: list[Clause] = []  # by the number that Prolog knows them by
        self._instances: list[list[list[int]]] = []  # for each of them

    def run(self) -> GroundRules:
        budget = self._budget
        self._ask(f"start({budget.steps},{budget.instances},{budget.term_length},{budget.cpu_seconds})")
        self._ask(self._triggers.declare_views([*self._program.clauses, *_LINKS]))
        for component in self._program.components:
            if not component.relations & self._varying:
                self._evaluate_static(component.clauses)
        varying = self._split([clause for clause in self._program.clauses if clause.head.relation in self._varying])
        # Guards are left out of the ground rules, but the parts that were split off vary with the state.
        self._varying |= {clause.head.relation for clause in varying if not clause.guard}
        self._saturate([*varying, *_LINKS], self._varying)
        return self._result([clause for clause in varying if not clause.guard])

    def _split(self, clauses: list[Clause]) -> list[Clause]:
        return [part for clause in clauses for part in self._planner.split(clause)]

    def _evaluate_static(self, clauses: list[Clause]) -> None:
        first = len(self._clauses)
        if clauses:
            self._saturate(self._split(clauses), frozenset())
        for relation, heads in self._heads(first).items():
            self._planner.learn_size(relation, len(heads))

    def _saturate(self, clauses: list[Clause], varying: Set[Relation]) -> None:
        growing = {clause.head.relation for clause in clauses}
        views = self._triggers.declare_views(clauses)
        code = [
            text
            for number, clause in enumerate(clauses, len(self._clauses))
            for text in self._triggers.translate(number, clause, growing, varying)
        ]
        self._clauses += clauses
        self._instances += [[] for _ in clauses]
        printed, _, last_line = self._ask(f"{views}, add({listed(code)}), saturate").rpartition("\n")
        for instance in json.loads(f"[{printed.replace('][', '],[')}]"):
            self._instances[instance[0]].append(instance)
        outcome, at_work = last_line.split()
        if outcome != "done":
            raise self._over_budget(outcome, self._clauses[int(at_work)])

    def _over_budget(self, outcome: str, at_work: Clause) -> OverBudgetError:
        sizes = self._sizes_by_rule()
        largest = max(sizes, key=sizes.__getitem__)
        culprit = largest if outcome == "instances" else at_work.position or largest
        rule = f"this rule for '{self._head_name(culprit)}'"
        cause = {
            "instances": f"they have over {self._budget.instances:,} instances, and {rule} has the most",
            "steps": f"grounding takes over {self._budget.steps:,} steps, and ran out of them in {rule}",
            "time": f"grounding takes over {self._budget.cpu_seconds:g} seconds, and ran out of them in {rule}",
            "length": f"{rule} builds ever larger terms",
        }[outcome]
        return OverBudgetError(culprit, cause)

    def _head_name(self, position: Position) -> str:
        return next(self._rules.spell(name_of(rule.head)) for rule in self._rules.rules if rule.position == position)

    def _sizes_by_rule(self) -> Counter[Position]:
        sizes: Counter[Position] = Counter()
        for clause, instances in zip(self._clauses, self._instances, strict=True):
            if clause.position is not None:
                sizes[clause.position] += len(instances)
        return sizes

    def _heads(self, first_clause: int = 0) -> dict[Relation, set[int]]:
        heads: dict[Relation, set[int]] = defaultdict(set)
        for clause, instances in zip(self._clauses[first_clause:], self._instances[first_clause:], strict=True):
            heads[clause.head.relation].update(instance[1] for instance in instances)
        return heads

    def _result(self, varying: list[Clause]) -> GroundRules:
        bodies: dict[int, list[list[int]]] = defaultdict(list)
        outputs = self._program.outputs
        for clause, instances in zip(self._clauses, self._instances, strict=True):
            if not clause.guard and (clause.head.relation in self._varying or clause.head.relation in outputs):
                for instance in instances:
                    bodies[instance[1]].append(instance[2:])
        heads = self._heads()
        static = Stratum([atom for output in outputs if output not in self._varying for atom in heads[output]], False)
        strata = [
            Stratum(sorted(atom for relation in component.relations for atom in heads[relation]), component.recursive)
            for component in Program(varying, self._rules.has_percepts).components
            if component.clauses
        ]
        atoms = {relation[0]: self._atoms(relation) for relation in (TRUE, DOES, *outputs) if relation != ROLE}
        if SCORE in self._program.depending_on([DOES]):
            atoms["score"] = {}
        return GroundRules(dict(bodies), [static, *strata], atoms, self._silent_rules())

    def _atoms(self, relation: Relation) -> dict[tuple[str, ...], int]:
        lines = self._ask(f"atoms({self._names.relation(relation)},{relation[1]})").splitlines()
        return {tuple(map(self._names.to_kif, arguments)): int(atom) for atom, *arguments in map(str.split, lines)}

    def _silent_rules(self) -> list[Position]:
        """A part that was split off may have instances where the rule as a whole has none."""
        wholes = [
            (clause.position, bool(instances))
            for clause, instances in zip(self._clauses, self._instances, strict=True)
            if clause.position is not None and not is_helper(clause.head.relation)
        ]
        return sorted({position for position, _ in wholes} - {position for position, fired in wholes if fired})

    def _ask(self, goal: str) -> str:
        return self._process.ask(goal, self._budget.seconds)
