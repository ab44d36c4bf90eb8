"""Clauses as the `view`, `seed` and `fire` clauses that grounder.pl runs."""

from collections.abc import Iterable, Iterator, Set

from gdl.prolog.clauses import Clause, Kind, Literal, Relation, used_by
from gdl.prolog.names import Names, call, listed, rule
from gdl.prolog.planning import Planner
from gdl.syntax.terms import Term, arguments_of, name_of

# Prolog indexes on no more arguments than this at once, and scans for the rest. A wider atom is found by its id.
_INDEXED_LEAVES = 4


class Triggers:
    def __init__(self, names: Names, planner: Planner) -> None:
        self._names = names
        self._planner = planner
        self._views: dict[str, str] = {}  # a shape such as r1(s2(X0,X1)) -> the predicate that stores its leaves

    def declare_views(self, clauses: Iterable[Clause]) -> str:
        """A goal that must run before any atom that these clauses read is derived."""
        predicates, views = [], []
        for atom in (atom for clause in clauses for atom in clause.atoms):
            shape, leaves = self._shape(atom)
            if shape not in self._views:
                name = self._views[shape] = f"v{len(self._views)}"
                predicates.append(f"{name}/{len(leaves) + 1}")
                views.append(f"view({shape},Id,{call(name, [*(f'X{i}' for i in range(len(leaves))), 'Id'])})")
        return f"dynamic({listed(predicates)}), add({listed(views)})"

    def translate(self, number: int, clause: Clause, growing: Set[Relation], varying: Set[Relation]) -> Iterator[str]:
        """`growing` relations are still being derived; `varying` ones differ by state, so instances list them."""
        ids = {literal: f"I{index}" for index, literal in enumerate(clause.body)}
        listing = [] if clause.guard else [atom for atom in clause.atoms if atom.relation in varying]
        result = f"{number},{self._names.atom(clause.head)},{listed(ids[atom] for atom in listing)}"
        # The relaxation: a negation that varies is taken to hold, and is only recorded.
        relaxed = [atom for atom in clause.atoms if not atom.binds and atom.relation in varying]
        recording = [self._recording(atom, ids[atom]) for atom in relaxed]
        if clause.guard and clause.head.variables < used_by(clause.body):
            recording.append(f"\\+ derived({self._names.atom(clause.head)})")  # one instance for each head is enough
        joined = [literal for literal in clause.body if literal not in relaxed]

        def body(literals: Iterable[Literal], bound: frozenset[str]) -> list[str]:
            goals = []
            for literal in self._planner.order(literals, bound):
                settled = literal.relation not in growing and literal.relation not in varying
                goals.append(self._goal(literal, ids[literal], literal.variables <= bound, settled))
                bound |= literal.variables
            return [f"nb_setval(clause,{number})", *goals, *recording]

        triggers = [atom for atom in clause.atoms if atom.binds and atom.relation in growing]
        for trigger in triggers:
            others = (literal for literal in joined if literal != trigger)
            yield rule(f"fire({self._view(trigger, ids[trigger])},{result})", body(others, trigger.variables))
        if not triggers:
            yield rule(f"seed({result})", body(joined, frozenset()))

    def _recording(self, negation: Literal, id_variable: str) -> str:
        goal = f"negated({self._names.atom(negation)},{id_variable})"
        provided = ",".join(self._view(atom, "_") for atom in negation.provided)
        return f"({provided} -> {goal} ; negated(never,{id_variable}))" if provided else goal

    def _goal(self, literal: Literal, id_variable: str, ground: bool, settled: bool) -> str:
        if literal.kind is Kind.TEST:
            return self._names.test(literal)
        goal = self._view(literal, id_variable)
        leaves = len(self._shape(literal)[1]) if ground else 0
        if settled and leaves > 2:  # Prolog may otherwise make do with an index that it has built for fewer arguments
            goal = f"derived({self._names.atom(literal)})"
        elif leaves > _INDEXED_LEAVES:
            goal = f"known({self._names.atom(literal)},{id_variable}),{goal}"
        return goal if literal.binds else f"\\+ ({goal})"

    def _view(self, atom: Literal, id_variable: str) -> str:
        shape, leaves = self._shape(atom)
        return call(self._views[shape], [*leaves, id_variable])

    def _shape(self, atom: Literal) -> tuple[str, list[str]]:
        """The atom with a new variable for each symbol and variable in it, and what those replace."""
        leaves: list[str] = []

        def outline(term: Term) -> str:
            if isinstance(term, str):
                leaves.append(self._names.term(term))
                return f"X{len(leaves) - 1}"
            return f"{self._names.term(name_of(term))}({','.join(map(outline, arguments_of(term)))})"

        return call(self._names.relation(atom.relation), map(outline, arguments_of(atom.term))), leaves
