"""A small bottom-up evaluator for static rules, so that the values of options are known without starting Prolog."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby

from gdl.checks.program import ParsedRules
from gdl.syntax.literals import Condition, alternatives, conditions_in
from gdl.syntax.matching import Bindings, Signature, TermIndex, match, signature_of
from gdl.syntax.terms import Rule, Term, name_of, rename


def rules_behind(program: ParsedRules, relation: Signature) -> list[Rule]:
    """The rules of a relation and of all that it depends on."""
    unvisited = dict(program.definitions)
    cone = list(unvisited.pop(relation, []))
    for rule in cone:
        for condition in conditions_in(rule.body):
            cone.extend(unvisited.pop(signature_of(condition.atom), []))
    return cone


def derive(program: ParsedRules, relation: Signature) -> list[Term]:
    """The facts of a relation, in the order derived. Its rules must be safe, and negate only lower layers."""

    def layer(rule: Rule) -> int:
        return program.layer(rule.head)

    facts = TermIndex()
    for _, rules in groupby(sorted(rules_behind(program, relation), key=layer), key=layer):
        _saturate(rules, facts)
    return [fact for fact in facts.terms if signature_of(fact) == relation]


def _saturate(rules: Iterable[Rule], facts: TermIndex) -> None:
    """Apply each rule once, and then again wherever a new fact fits one of its conditions."""
    pending: list[Term] = []
    waiting = defaultdict(list)
    for rule in rules:
        for body in alternatives(rule.body):
            pending.extend(rename(rule.head, bindings) for bindings in _solve(body, {}, facts))
            for condition in body:
                if condition.binds:
                    waiting[condition.atom].append((rule.head, body))
    triggers = TermIndex(waiting)
    for fact in pending:
        if fact in facts.terms:
            continue
        facts.add(fact)
        for atom in triggers.unifying(fact):
            for head, body in waiting[atom]:
                solutions = _solve(body, _extended({}, atom, fact), facts)
                pending.extend(rename(head, bindings) for bindings in solutions)


def _solve(body: Sequence[Condition], known: Bindings, facts: TermIndex) -> list[Bindings]:
    solutions = [known]
    for atom in (condition.atom for condition in body if condition.binds):
        solutions = [
            _extended(bindings, atom, fact) for bindings in solutions for fact in facts.unifying(rename(atom, bindings))
        ]
    tests = [condition for condition in body if not condition.binds]
    return [
        bindings
        for bindings in solutions
        if all(_holds(rename(atom, bindings), facts) != negated for atom, negated in tests)
    ]


def _extended(bindings: Bindings, atom: Term, fact: Term) -> Bindings:
    extended = dict(bindings)
    match(atom, fact, extended)
    return extended


def _holds(atom: Term, facts: TermIndex) -> bool:
    return atom[1] != atom[2] if name_of(atom) == "distinct" else atom in facts.terms
