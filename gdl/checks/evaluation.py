"""A small bottom-up evaluator, so that the values of options are known without starting Prolog."""

from collections import defaultdict
from collections.abc import Sequence

from gdl.syntax.literals import Condition, alternatives, conditions_in
from gdl.syntax.matching import Bindings, Signature, match, signature_of
from gdl.syntax.terms import Rule, Term, rename


def derive(rules: Sequence[Rule], goal: Signature) -> list[Term]:
    """The facts of a relation, in the order derived."""
    cone = rules_behind(rules, goal)
    facts: dict[Signature, dict[Term, None]] = defaultdict(dict)
    known = -1
    while known < (known := sum(map(len, facts.values()))):
        for rule in cone:
            for body in alternatives(rule.body):
                heads = [rename(rule.head, bindings) for bindings in _solve(body, facts)]
                facts[signature_of(rule.head)].update(dict.fromkeys(heads))
    return list(facts[goal])


def rules_behind(rules: Sequence[Rule], goal: Signature) -> list[Rule]:
    """The rules of a relation and of all that it depends on."""
    unvisited = defaultdict(list)
    for rule in rules:
        unvisited[signature_of(rule.head)].append(rule)
    cone = unvisited.pop(goal, [])
    for rule in cone:
        for condition in conditions_in(rule.body):
            cone.extend(unvisited.pop(signature_of(condition.atom), []))
    return cone


def _solve(body: Sequence[Condition], facts: dict[Signature, dict[Term, None]]) -> list[Bindings]:
    solutions: list[Bindings] = [{}]
    for condition in sorted(body, key=lambda condition: not condition.binds):
        atom = condition.atom
        if condition.binds:
            attempts = ((dict(bindings), fact) for bindings in solutions for fact in facts[signature_of(atom)])
            solutions = [bindings for bindings, fact in attempts if match(atom, fact, bindings)]
        else:
            solutions = [
                bindings
                for bindings in solutions
                if (rename(atom[1], bindings) != rename(atom[2], bindings)) != condition.negated
            ]
    return solutions
