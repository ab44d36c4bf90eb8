"""Plans for grounding: in which order to join a clause's literals, and where to split it to leave fewer instances."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from gdl.prolog.clauses import Body, Clause, Helpers, Kind, Literal, Relation, bound_by, is_helper, used_by
from gdl.prolog.domains import Domains
from gdl.prolog.program import DOES, LEGAL
from gdl.syntax.terms import is_variable

# All sizes here are natural logarithms, so that products are sums and cannot overflow.
_WORTH_SPLITTING = math.log(50)
_LEAST_GAIN = math.log(1.5)

# A clause is grounded once for each literal that can complete it, so long bodies are cut into parts of this length.
_LONGEST_PART = 8

# Without a bound, the search for a split would take minutes on a body with a hundred variables.
_VARIABLES_TRIED = 16

# A static relation with this share of all combinations of its arguments does little more than list values.
_DENSE = math.log(0.5)

_ROUNDS_OF_ESTIMATES = 8


class Planner:
    """Estimates sizes as a database does: from the sizes of domains and relations, as if they were independent."""

    def __init__(self, domains: Domains) -> None:
        self._domains = domains
        self._helpers = Helpers("part")
        self._atoms: dict[Relation, int] = {}  # of complete static relations
        self._density: dict[Relation, float] = {}  # a relation that is not here counts as full
        self._variables: dict[Literal, dict[str, float]] = {}  # the size of the domain of each variable in an atom

    def learn_size(self, relation: Relation, atoms: int) -> None:
        if not is_helper(relation):
            self._atoms[relation] = atoms
            self._density[relation] = self._density_at(relation, math.log(max(atoms, 1)))

    def dense_tables(self) -> dict[Relation, int]:
        """The static relations that hardly tie their arguments to each other, with their sizes."""
        return {r: atoms for r, atoms in self._atoms.items() if r[1] == 1 or self._density[r] >= _DENSE}

    def estimate_sizes(self, domains: Domains, clauses: list[Clause]) -> None:
        """Plan for new clauses from now on, and guess from them how full the relations that they define are."""
        self._domains, self._variables = domains, {}
        self._density = {r: self._density_at(r, math.log(max(atoms, 1))) for r, atoms in self._atoms.items()}
        definitions = defaultdict(list)
        for clause in clauses:
            definitions[clause.head.relation].append(clause)
        self._density |= {relation: self._density_at(relation, 0) for relation in definitions}
        for _ in range(_ROUNDS_OF_ESTIMATES):
            for relation, own in definitions.items():
                self._density[relation] = self._density_at(relation, _log_of_sum([*map(self._heads, own)]))
            self._density[DOES] = self._density.get(LEGAL, 0)

    def _heads(self, clause: Clause) -> float:
        sizes = self._variable_sizes(clause.body)
        possible = math.fsum(sizes[variable] for variable in clause.head.variables)
        return min(possible, self._instances(clause.body, used_by(clause.body), sizes))

    def _density_at(self, relation: Relation, size: float) -> float:
        return min(0, size - math.log(self._domains.relation_size(relation)))

    def order(self, literals: Iterable[Literal], bound: frozenset[str]) -> list[Literal]:
        """Tests as soon as their variables are bound; otherwise the atom that should have the fewest matches."""
        waiting, ordered = list(literals), []
        while waiting:
            ready = [literal for literal in waiting if literal.variables <= bound]
            if not ready:
                ready = [min((atom for atom in waiting if atom.binds), key=lambda atom: self._matches(atom, bound))]
                bound |= ready[0].variables
            ordered += ready
            waiting = [literal for literal in waiting if not literal.variables <= bound or literal not in ready]
        return ordered

    def split(self, clause: Clause) -> Iterator[Clause]:
        """Equivalent clauses, in which variables that only a part of the body uses are projected out of it."""
        while part := self._best_part(clause) or _ground_part(clause):
            rest = tuple(literal for literal in clause.body if literal not in part)
            helper = self._helper(used_by(part) & used_by([clause.head, *rest]), clause.body)
            guards = [
                Clause(self._helper(atom.variables & helper.variables, [atom]), (atom,), clause.position, guard=True)
                for atom in rest
                if atom.binds and atom.variables & helper.variables
            ]
            yield from guards
            # The guards keep the part to what the rest can use, and bind the variables that it only tests.
            yield from self.split(replace(clause, head=helper, body=(*part, *(guard.head for guard in guards))))
            clause = replace(clause, body=(*rest, helper))
        yield clause

    def _best_part(self, clause: Clause) -> Body | None:
        if used_by(clause.body) <= clause.head.variables:
            return None
        sizes = self._variable_sizes(clause.body)
        whole = self._instances(clause.body, used_by(clause.body), sizes)
        if whole < _WORTH_SPLITTING:
            return None
        costs = {part: self._cost_of_split(clause, part, sizes) for part in self._parts(clause)}
        best = min(costs, key=costs.__getitem__, default=None)
        return best if best is not None and costs[best] < whole - _LEAST_GAIN else None

    def _parts(self, clause: Clause) -> Iterator[Body]:
        """Around each variable that the head lacks: the literals that use it, then their neighbours, and so on."""
        appearing = dict.fromkeys(variable for literal in clause.body for variable in sorted(literal.variables))
        hidden = [variable for variable in appearing if variable not in clause.head.variables]
        for variable in sorted(hidden[:_VARIABLES_TRIED]):
            local, previous = frozenset([variable]), frozenset[str]()
            while local != previous and len(local) <= _VARIABLES_TRIED:
                reached = used_by(literal for literal in clause.body if literal.variables & local)
                around = [literal for literal in clause.body if literal.variables <= reached]
                narrow = tuple(literal for literal in around if literal.variables & local or self._is_filter(literal))
                # With all the atoms that add no variable, the part may hide several variables at once.
                wide = tuple(literal for literal in around if literal.variables or literal in narrow)
                yield from (part for part in (narrow, wide) if len(part) < len(clause.body))
                local, previous = reached - clause.head.variables, local

    def _is_filter(self, literal: Literal) -> bool:
        return literal.kind is Kind.TEST or literal.relation in self._atoms

    def _cost_of_split(self, clause: Clause, part: Body, sizes: dict[str, float]) -> float:
        rest = [literal for literal in clause.body if literal not in part]
        shared = used_by(part) & used_by([clause.head, *rest])
        if not used_by(part) <= bound_by(part) | (shared & bound_by(rest)):
            return math.inf
        guards = (self._guard_density(atom, shared, sizes) for atom in rest if atom.binds and atom.variables & shared)
        inner = self._instances(part, used_by(part), sizes) + math.fsum(guards)
        helper_density = min(0, inner - math.fsum(sizes[variable] for variable in shared))
        outer = self._instances(rest, shared | used_by(rest), sizes) + helper_density
        return _log_of_sum([inner, outer])

    def _guard_density(self, atom: Literal, kept: frozenset[str], sizes: dict[str, float]) -> float:
        """Of an estimated relation without its other variables, which the kept ones are taken to half determine."""
        if atom.relation in self._atoms:
            return 0
        dropped = math.fsum(sizes[variable] for variable in atom.variables - kept)
        return min(0, self._density.get(atom.relation, 0) + dropped / 2)

    def _instances(self, literals: Iterable[Literal], variables: frozenset[str], sizes: dict[str, float]) -> float:
        densities = [self._density.get(literal.relation, 0) for literal in literals if literal.binds]
        return math.fsum([*densities, *(sizes[variable] for variable in variables)])

    def _matches(self, atom: Literal, bound: frozenset[str]) -> float:
        free = (size for variable, size in self._sizes_in(atom).items() if variable not in bound)
        return self._density.get(atom.relation, 0) + math.fsum(free)

    def _helper(self, variables: frozenset[str], sources: Iterable[Literal]) -> Literal:
        helper, sizes = self._helpers.atom(variables), self._variable_sizes(sources)
        self._variables[helper] = {variable: sizes[variable] for variable in variables}
        return helper

    def _variable_sizes(self, literals: Iterable[Literal]) -> dict[str, float]:
        sizes: dict[str, float] = {}
        for literal in literals:
            for variable, size in self._sizes_in(literal).items() if literal.binds else ():
                sizes[variable] = min(size, sizes.get(variable, size))
        return sizes

    def _sizes_in(self, atom: Literal) -> dict[str, float]:
        if atom not in self._variables:
            sizes = self._domains.sizes(atom)
            self._variables[atom] = {term: math.log(size) for term, size in sizes if is_variable(term)}
        return self._variables[atom]


def _log_of_sum(logs: list[float]) -> float:
    *others, largest = sorted(logs)
    return largest + math.log1p(math.fsum(math.exp(log - largest) for log in others))


def _ground_part(clause: Clause) -> Body | None:
    ground = tuple(literal for literal in clause.body if not literal.variables)
    return ground[:_LONGEST_PART] if len(ground) > _LONGEST_PART else None
