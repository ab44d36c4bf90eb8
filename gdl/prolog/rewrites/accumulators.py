"""Loops that carry a running total, turned round so that they are grounded from where they start.

    (<= (tally ?cell ?n ?total) (add ?cell ?n ?m) (after ?cell ?later) (tally ?later ?m ?total))

has an instance for every `?n` and every `?total`. If it is only asked for `(tally first 0 ?total)`, it is enough to
know which `?cell` and `?n` are reached from there. This is the factoring of right-linear recursion.
"""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace

from gdl.prolog.clauses import Clause, Helpers, Literal, Relation, bound_by, used_by
from gdl.prolog.program import Component, Program
from gdl.syntax.terms import Term, arguments_of, variables_of


@dataclass(frozen=True)
class _Loop:
    """A relation's argument places, by what each recursive clause does with them."""

    clauses: list[Clause]
    changing: list[int]
    fixed: list[int]  # read, and passed on as they are
    results: list[int]  # only passed on


def reverse_accumulators(program: Program, varying: Set[Relation]) -> list[Clause]:
    helpers = Helpers("loop")
    loops = {
        relation: loop
        for component in program.components
        for relation in component.relations & varying
        if (loop := _as_loop(component))
    }
    names: dict[tuple[Relation, tuple[Term, ...]], str] = {}  # of the answers to a loop from one start

    def turned(literal: Literal, caller: Clause) -> Literal:
        loop = loops.get(literal.relation)
        if loop is None or literal.relation == caller.head.relation:
            return literal
        start = _at(literal, loop.changing)
        if any(map(variables_of, start)):
            return literal
        if (literal.relation, start) not in names:
            names[literal.relation, start] = helpers.name()
            pending.extend(_forwards(loop, start, names[literal.relation, start]))
        return replace(literal, term=(names[literal.relation, start], *_at(literal, loop.fixed + loop.results)))

    pending, clauses = list(program.clauses), []
    for clause in pending:  # which grows, as one loop may call another
        clauses.append(replace(clause, body=tuple(turned(literal, clause) for literal in clause.body)))
    return clauses


def _as_loop(component: Component) -> _Loop | None:
    if len(component.relations) > 1 or not component.recursive or component.negates_itself:
        return None
    steps = [(clause, call) for clause in component.clauses for call in _recursive_calls(clause)]
    if len({clause for clause, _ in steps}) < len(steps):
        return None
    loop = _Loop(component.clauses, [], [], [])
    for place in range(steps[0][1].relation[1]):
        if any(_at(clause.head, [place]) != _at(call, [place]) for clause, call in steps):
            loop.changing.append(place)
        elif all(_is_only_passed_on(clause, place) for clause, _ in steps):
            loop.results.append(place)
        else:
            loop.fixed.append(place)
    return loop if loop.results and all(_runs_forwards(loop, *step) for step in steps) else None


def _is_only_passed_on(clause: Clause, place: int) -> bool:
    term = arguments_of(clause.head.term)[place]
    variables = [variable for literal in (clause.head, *clause.body) for variable in variables_of(literal.term)]
    return sum(variable == term for variable in variables) == 2


def _runs_forwards(loop: _Loop, clause: Clause, call: Literal) -> bool:
    """Whether the step needs no value from the recursive call, and builds no ever larger terms for it."""
    rest = [literal for literal in clause.body if literal != call]
    bound = bound_by([*rest, Literal(("start", *_at(clause.head, loop.changing)))])
    passed = Literal(("next step", *_at(call, loop.fixed + loop.changing)))
    builds = any(arguments_of(term) and variables_of(term) for term in _at(call, loop.changing))
    return used_by([*rest, passed]) <= bound and not builds


def _forwards(loop: _Loop, start: tuple[Term, ...], name: str) -> Iterator[Clause]:
    def reached(literal: Literal) -> Literal:
        return Literal((f"{name} reaches", *_at(literal, loop.fixed + loop.changing)))

    yield Clause(Literal((f"{name} starts", *start)), (), loop.clauses[0].position)
    for clause in loop.clauses:
        calls = _recursive_calls(clause)
        head = reached(calls[0]) if calls else Literal((name, *_at(clause.head, loop.fixed + loop.results)))
        rest = [literal for literal in clause.body if literal not in calls]
        for source in (Literal((f"{name} starts", *_at(clause.head, loop.changing))), reached(clause.head)):
            yield Clause(head, (source, *rest), clause.position)


def _recursive_calls(clause: Clause) -> list[Literal]:
    return [atom for atom in clause.atoms if atom.relation == clause.head.relation]


def _at(literal: Literal, places: Sequence[int]) -> tuple[Term, ...]:
    return tuple(arguments_of(literal.term)[place] for place in places)
