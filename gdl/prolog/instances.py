"""The instances that Prolog has found so far, and the ground rules that they make."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Set

from gdl.prolog.clauses import Clause, Relation, is_helper
from gdl.prolog.ground_rules import GroundingLimits, GroundRules, OverBudgetError, Stratum
from gdl.prolog.names import Names, listed
from gdl.prolog.planning import Planner
from gdl.prolog.process import PrologProcess
from gdl.prolog.program import DOES, ROLE, TRUE, Program
from gdl.prolog.triggers import Triggers
from gdl.rulesheet import Rulesheet
from gdl.syntax.terms import Position, name_of


class Instances:
    def __init__(self, rules: Rulesheet, budget: GroundingLimits, planner: Planner) -> None:
        self._rules = rules
        self._budget = budget
        self._names = Names(rules.spelling)
        self._triggers = Triggers(self._names, planner)
        self._clauses: list[Clause] = []  # by the number that Prolog knows them by
        self._instances: list[list[list[int]]] = []  # for each of them
        self._count = 0
        self._process = PrologProcess("grounder")
        self._ask(f"start({budget.steps},{budget.term_length},{budget.cpu_seconds})")

    def __len__(self) -> int:
        return self._count

    def close(self) -> None:
        self._process.close()

    def expect(self, clauses: list[Clause]) -> None:
        """Must come before any atom that these clauses read is derived."""
        self._ask(self._triggers.declare_views(clauses))

    def add(self, clauses: list[Clause], varying: Set[Relation] = frozenset(), most: int | None = None) -> bool:
        """Find all that follows from these clauses and the earlier ones, or nothing if it has over `most` instances."""
        growing = {clause.head.relation for clause in clauses}
        views = self._triggers.declare_views(clauses)
        code = [
            text
            for number, clause in enumerate(clauses, len(self._clauses))
            for text in self._triggers.translate(number, clause, growing, varying)
        ]
        self._clauses += clauses
        self._instances += [[] for _ in clauses]
        left = self._budget.instances - self._count
        allowed = left if most is None else min(left, most)
        printed, _, last_line = self._ask(f"{views}, add({listed(code)}), saturate({allowed})").rpartition("\n")
        outcome, at_work = last_line.split()
        if outcome == "instances" and most is not None:
            self._ask(f"forget({listed(f'{self._names.relation(relation)}/{relation[1]}' for relation in growing)})")
            return False
        if outcome != "done":
            raise self._over_budget(outcome, self._clauses[int(at_work)], printed)
        found = json.loads(f"[{printed.replace('][', '],[')}]")
        self._count += len(found)
        for instance in found:
            self._instances[instance[0]].append(instance)
        return True

    def heads(self, last_clauses: int = 0) -> dict[Relation, set[int]]:
        """The atoms that so many of the latest clauses have derived, or by default all clauses."""
        heads: dict[Relation, set[int]] = defaultdict(set)
        for clause, instances in zip(self._clauses[-last_clauses:], self._instances[-last_clauses:], strict=True):
            heads[clause.head.relation].update(instance[1] for instance in instances)
        return heads

    def ground_rules(self, clauses: list[Clause], varying: Set[Relation]) -> GroundRules:
        """`clauses` are those that define the `varying` relations."""
        program = Program(clauses, self._rules.has_percepts)
        bodies: dict[int, list[list[int]]] = defaultdict(list)
        outputs = program.outputs
        for clause, instances in zip(self._clauses, self._instances, strict=True):
            if not clause.guard and (clause.head.relation in varying or clause.head.relation in outputs):
                for instance in instances:
                    bodies[instance[1]].append(instance[2:])
        heads = self.heads()
        static = Stratum([atom for output in outputs if output not in varying for atom in heads[output]], False)
        strata = [
            Stratum(sorted(atom for relation in component.relations for atom in heads[relation]), component.recursive)
            for component in program.components
            if component.clauses
        ]
        atoms = {relation[0]: self._atoms(relation) for relation in (TRUE, DOES, *outputs) if relation != ROLE}
        return GroundRules(dict(bodies), [static, *strata], atoms, self._silent_rules())

    def _over_budget(self, outcome: str, at_work: Clause, printed: str) -> OverBudgetError:
        sizes = self._sizes_by_rule(printed)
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

    def _sizes_by_rule(self, printed: str) -> Counter[Position]:
        """Counting also the instances that Prolog has just printed."""
        latest, sizes = Counter(re.findall(r"\[(\d+)", printed)), Counter[Position]()
        for number, (clause, instances) in enumerate(zip(self._clauses, self._instances, strict=True)):
            if clause.position is not None:
                sizes[clause.position] += len(instances) + latest[str(number)]
        return sizes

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
