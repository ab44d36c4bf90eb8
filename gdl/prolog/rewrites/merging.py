"""Clauses that differ in one atom, merged so that the rest of their body is grounded once."""

from collections import defaultdict
from collections.abc import Set

from gdl.prolog.clauses import Clause, Helpers, Literal, Relation, used_by

# A head, a body without one of its atoms, and that atom's variables.
_Outline = tuple[Literal, frozenset[Literal], frozenset[str]]


def merge_alternatives(clauses: list[Clause], varying: Set[Relation]) -> list[Clause]:
    """`h :- a(x), c(x, y)` and `h :- b(x), c(x, y)` become `h :- either(x), c(x, y)`."""
    helpers, clauses = Helpers("either"), list(dict.fromkeys(clauses))
    groups: dict[_Outline, dict[Clause, Literal]] = defaultdict(dict)
    for clause in (clause for clause in clauses if clause.head.relation in varying):
        variables = used_by(clause.body)
        for atom in clause.body:
            if atom.binds and atom.relation in varying and atom.variables < variables:
                groups[clause.head, frozenset(clause.body) - {atom}, atom.variables][clause] = atom
    merged: dict[Clause, list[Clause]] = {}  # what stands in for each clause
    for (head, _, variables), group in sorted(groups.items(), key=lambda item: -len(item[1])):
        members = {clause: atom for clause, atom in group.items() if clause not in merged}
        if len(members) > 1:
            either, first = helpers.atom(variables), next(iter(members))
            merged |= {clause: [Clause(either, (atom,), clause.position)] for clause, atom in members.items()}
            body = tuple(either if literal == members[first] else literal for literal in first.body)
            merged[first].append(Clause(head, body, first.position))
    return [part for clause in clauses for part in merged.get(clause, [clause])]
