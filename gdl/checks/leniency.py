"""Faults that public rule files have, and that leave no doubt about the game. They are warnings, and are mended."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from gdl.checks.program import ParsedRules
from gdl.checks.safety import unsafe_in
from gdl.syntax.matching import signature_of
from gdl.syntax.problems import MAX_PROBLEMS, Problem
from gdl.syntax.terms import Rule
from gdl.uses import KEYWORDS

_LISTS = ("base", "input")


def with_roles_bound(program: ParsedRules) -> tuple[ParsedRules, list[Problem]]:
    """`(legal ?p noop)`, where nothing binds ?p, is for every role."""
    rules, warnings = [], []
    for rule in program.rules:
        unsafe = unsafe_in(program, rule) if signature_of(rule.head) == ("legal", 2) else ()
        if any(one.variable == rule.head[1] for one in unsafe):
            role = rule.head[1]
            message = (
                f"Nothing gives {program.quote(role)} a value, so it stands for every role. "
                f"Other GDL programs need the condition {program.quote(('role', role))}."
            )
            warnings.append(program.warning(message, rule, rule.head, role))
            rule = replace(rule, body=(("role", role), *rule.body))
        rules.append(rule)
    return replace(program, rules=tuple(rules)) if warnings else program, warnings[:MAX_PROBLEMS]


def in_unused_rules(program: ParsedRules, errors: Sequence[Problem]) -> dict[Problem, Rule]:
    """The errors in rules that only `base` and `input` need, each with its rule."""
    if not errors:
        return {}
    listing = program.behind(relation for relation in program.definitions if relation[0] in _LISTS)
    play = KEYWORDS.difference(_LISTS)
    unused = listing - program.behind(one for one in program.definitions if one not in listing or one[0] in play)
    starts = [rule.position for rule in program.rules]
    rules = {error: program.rules[index - 1] for error in errors if (index := bisect_right(starts, error.position))}
    return {error: rule for error, rule in rules.items() if signature_of(rule.head) in unused}


def as_warning(error: Problem) -> Problem:
    message = f"{error.message} This rule is left out, as only 'base' or 'input' needs it, and ggp needs neither."
    return replace(error, severity="warning", message=message)
