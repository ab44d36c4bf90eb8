"""Safety: every variable must get its values from a positive condition."""

from collections.abc import Iterator

from gdl.checks.program import ParsedRules
from gdl.syntax.literals import conditions_in
from gdl.syntax.problems import Problem
from gdl.syntax.terms import Rule, Term, arguments_of, name_of, variables_of


def unsafe_variables(program: ParsedRules) -> Iterator[Problem]:
    for rule in program.rules:
        bound = set().union(*map(_always_bound, rule.body))
        reported = set()
        for atom, where in _atoms_needing_values(rule):
            for variable in variables_of(atom):
                if variable not in bound and variable not in reported:
                    reported.add(variable)
                    message = f"Unsafe variable {program.quote(variable)} {where}: {_advice(rule, variable)}"
                    yield program.error(message + program.suggest(variable, sorted(bound)), rule, atom, variable)


def _always_bound(literal: Term) -> set[str]:
    name, parts = name_of(literal), arguments_of(literal)
    if name == "or" and parts:
        return set.intersection(*map(_always_bound, parts))
    return set() if name in ("not", "distinct") else set(variables_of(literal))


def _atoms_needing_values(rule: Rule) -> Iterator[tuple[Term, str]]:
    yield rule.head, "in the head" if rule.body else "in a fact"
    for condition in conditions_in(rule.body):
        if not condition.binds:
            yield condition.atom, "under 'not'" if condition.negated else "in 'distinct'"


def _advice(rule: Rule, variable: str) -> str:
    if not rule.body:
        return "nothing gives it a value. Write a constant, or a rule (<= head condition ...) that binds it."
    if any(condition.binds and variable in variables_of(condition.atom) for condition in conditions_in(rule.body)):
        return "only some branches of an 'or' give it a value. Bind it in every branch, or outside the 'or'."
    return "no positive condition gives it a value. Add one that lists its values; 'not' and 'distinct' only test."
