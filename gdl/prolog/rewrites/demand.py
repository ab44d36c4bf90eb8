"""Guards that keep each argument of a relation to the values that some rule asks about.

These are magic sets with one set for each argument, which stay small however many atoms are asked about. As in a
prover, an atom is asked about with the values that the head and the atoms before it give to its variables.
"""

from collections.abc import Iterator, Set
from dataclasses import replace

from gdl.prolog.clauses import Body, Clause, Kind, Literal, Relation, bound_by
from gdl.prolog.program import DOES, TRUE, Program
from gdl.syntax.terms import Term, arguments_of, is_variable, variables_of

Place = tuple[Relation, int]


def guard_by_demand(program: Program, varying: Set[Relation]) -> list[Clause]:
    """The clauses with their guards, and those that define the guards. Many of the latter are never read."""
    places = _places_always_given(program, varying)
    narrow = varying | {_asked(place, "?value").relation for place in places}
    clauses = []
    for clause in program.clauses:
        clauses.append(replace(clause, body=(*_guards(clause, places), *clause.body)))
        clauses += [
            Clause(_asked(place, term), _sources(term, context, narrow), clause.position, guard=True)
            for atom, context in _calls(clause, places)
            for place, term in _arguments(atom)
            if place in places
        ]
    return list(dict.fromkeys(clauses))


def _guards(clause: Clause, places: Set[Place]) -> list[Literal]:
    """A variable needs none if it is read from the state or the moves, or from a place that has guards of its own."""
    read = bound_by(atom for atom in clause.body if atom.relation in (TRUE, DOES))
    passed_on = {term for atom in clause.body if atom.binds for place, term in _arguments(atom) if place in places}
    return [guard for guard in _asked_of_head(clause, places) if not guard.variables <= read | passed_on]


def _places_always_given(program: Program, varying: Set[Relation]) -> set[Place]:
    """The argument places for which every reader has a value."""
    relations = varying - {TRUE, DOES, *program.outputs}
    places = {(relation, index) for relation in relations for index in range(relation[1])}
    while open_places := {
        place
        for clause in program.clauses
        for atom, context in _calls(clause, places)
        for place, term in _arguments(atom)
        if place in places and variables_of(term) and term not in bound_by(context)
    }:
        places -= open_places
    return places


def _calls(clause: Clause, places: Set[Place]) -> Iterator[tuple[Literal, Body]]:
    """Each atom, with the atoms that hold whenever it matters. Negations come last."""
    context = tuple(_asked_of_head(clause, places))
    atoms = [literal for literal in clause.body if literal.kind is not Kind.TEST]
    for atom in sorted(atoms, key=lambda atom: not atom.binds):
        yield atom, context
        context += (atom,) * atom.binds


def _asked_of_head(clause: Clause, places: Set[Place]) -> list[Literal]:
    return [_asked(place, term) for place, term in _arguments(clause.head) if place in places and is_variable(term)]


def _asked(place: Place, term: Term) -> Literal:
    (name, arity), index = place
    return Literal((f"asked of {name} {arity} {index}", term))  # no written name has a space


def _arguments(atom: Literal) -> Iterator[tuple[Place, Term]]:
    return (((atom.relation, index), term) for index, term in enumerate(arguments_of(atom.term)))


def _sources(term: Term, context: Body, narrow: Set[Relation]) -> Body:
    """Few atoms that limit the term's values: a `narrow` one, or else a table and the sources of its arguments."""
    variables, atoms = variables_of(term), list[Literal]()
    for variable in variables:  # which grows
        source = min((atom for atom in context if variable in atom.variables), key=lambda a: a.relation not in narrow)
        atoms.append(source)
        if source.relation not in narrow:
            variables += sorted(source.variables.difference(variables))
    return tuple(dict.fromkeys(atoms))
