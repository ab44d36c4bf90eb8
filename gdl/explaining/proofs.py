"""Which rule proves an atom in a state, and with which values; or else where each rule that might have done fails."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import networkx as nx

from gdl.explaining.solver import Solver
from gdl.syntax.literals import Condition, alternatives, conditions_in
from gdl.syntax.matching import Bindings, Signature, signature_of
from gdl.syntax.terms import Rule, Term, is_variable, rename, variables_of
from gdl.uses import ARITHMETIC

MOST_WAYS = 1000  # to satisfy a rule's first conditions, among which the nearest miss is sought
MOST_PROOFS, MOST_ATOMS = 100, 2000  # of each atom, and atoms in all, in the search for a short recursive proof


@dataclass(frozen=True)
class Proof:
    """One step of a proof. Each condition that is not negated has a proof of its own, or is given."""

    rule: Rule
    bindings: Bindings
    conditions: tuple[Condition, ...]  # with their values; of an `or`, the branch that holds


class Trial(NamedTuple):
    literal: Term  # with the values that it was tried with
    holds: bool | None  # None if it needs a value from a condition that failed


@dataclass(frozen=True)
class Miss:
    """How near a rule comes to giving an atom."""

    rule: Rule
    bindings: Bindings
    trials: tuple[Trial, ...]
    others: bool  # whether the first condition that fails was also tried with other values

    @property
    def distance(self) -> tuple[bool, int, int]:
        """Least where something holds, then where least fails, then where the first failure comes latest."""
        verdicts = [trial.holds is True for trial in self.trials]
        return not any(verdicts), verdicts.count(False), -[*verdicts, False].index(False)


class Prover:
    def __init__(self, solver: Solver) -> None:
        self.solver = solver
        self._proofs: dict[Term, Proof] = {}

    def prove(self, atom: Term) -> Proof | None:
        """Of a ground atom: by the first rule that gives it, or in a recursion by one that does not go in a circle."""
        if atom not in self._proofs and not self._prove_recursively(atom):
            return next(self._ways_to_prove(atom), None)
        return self._proofs[atom]

    def misses(self, atom: Term) -> list[Miss]:
        """Of an atom that does not hold, with the nearest first."""
        return sorted(
            (self.miss(*candidate) for candidate in self.solver.candidates(atom)), key=lambda miss: miss.distance
        )

    def miss(self, rule: Rule, given: Bindings) -> Miss:
        """It fails first at the earliest condition that no values of the ones before it can satisfy."""
        solver, body = self.solver, self.solver.in_order([rename(literal, given) for literal in rule.body])
        unsatisfied = (n for n in range(len(body)) if next(solver.solutions(body[: n + 1]), None) is None)
        first = next(unsatisfied, len(body))
        ways = list(islice(solver.solutions(body[:first]), MOST_WAYS))
        others = len({rename(literal, way) for literal in body[first : first + 1] for way in ways}) > 1
        verdicts: list[bool | None] = [True] * first
        lost: set[str] = set()  # the variables that a failed condition was to bind
        for literal in body[first:]:
            further = (more for way in ways for more in solver.solutions([literal], way))
            found = list(islice(further, MOST_WAYS)) if lost.isdisjoint(variables_of(literal)) else None
            verdicts.append(None if found is None else bool(found))
            ways = found or ways
            lost |= solver.bound_by(literal) - ways[0].keys()
        trials = (Trial(rename(literal, ways[0]), holds) for literal, holds in zip(body, verdicts, strict=True))
        return Miss(rule, _values(rule, given, ways[0]), tuple(trials), others)

    def reads(self, literal: Term, source: Signature) -> bool:
        """Whether it depends on that relation, however indirectly."""
        relations = map(signature_of, self._atoms_in([literal]))
        return any(one == source or (one in self._graph and source in self._behind(one)) for one in relations)

    def _prove_recursively(self, goal: Term) -> bool:
        """Gathers proofs breadth first, and accepts one as soon as all that it needs in the recursion has one."""
        relation, waiting = signature_of(goal), defaultdict[Term, list[tuple[Term, Proof]]](list)
        cycle = {other for other in self._behind(relation) if relation in self._behind(other)}
        atoms = [goal] * bool(cycle)
        for atom in islice(atoms, MOST_ATOMS):
            offers = [(atom, proof) for proof in islice(self._ways_to_prove(atom), MOST_PROOFS)]
            for head, proof in offers:
                needed = (one for one, negated in proof.conditions if not negated and signature_of(one) in cycle)
                if unproved := [one for one in needed if one not in self._proofs]:
                    atoms += [unproved[0]] * (unproved[0] not in waiting)
                    waiting[unproved[0]].append((head, proof))
                elif head not in self._proofs:
                    self._proofs[head] = proof
                    offers += waiting.pop(head, ())
            if goal in self._proofs:
                return True
        return False

    def _ways_to_prove(self, atom: Term) -> Iterator[Proof]:
        for rule, given in self.solver.candidates(atom):
            for conditions in alternatives(rename(literal, given) for literal in rule.body):
                body = self.solver.in_order([("not", one) if negated else one for one, negated in conditions])
                for found in self.solver.solutions(body):
                    solved = conditions_in(rename(literal, found) for literal in body)
                    yield Proof(rule, _values(rule, given, found), tuple(solved))

    def _atoms_in(self, body: Sequence[Term]) -> Iterator[Term]:
        return (atom for atom, _ in conditions_in(body, counts=ARITHMETIC in self.solver.rules.uses))

    def _behind(self, relation: Signature) -> set[Signature]:
        """All that it reads, which includes itself only if it is recursive."""
        node = self._graph.nodes.get(relation, {"behind": set()})
        if "behind" not in node:
            node["behind"] = {read for _, read in nx.edge_dfs(self._graph, relation)}
        return node["behind"]

    @cached_property
    def _graph(self) -> nx.DiGraph:
        rules = self.solver.rules.written
        return nx.DiGraph((signature_of(r.head), signature_of(atom)) for r in rules for atom in self._atoms_in(r.body))


def _values(rule: Rule, given: Bindings, found: Bindings) -> Bindings:
    """Of the rule's own variables, in their order."""
    variables = variables_of(("<=", rule.head, *rule.body))
    values = {variable: rename(given.get(variable, variable), found) for variable in variables}
    return {variable: value for variable, value in values.items() if not is_variable(value)}
