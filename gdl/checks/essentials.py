"""What every game needs: roles, moves, an end and goals."""

import re
from collections.abc import Iterator

from gdl.checks.extensions import no_repeat_relations
from gdl.checks.program import ParsedRules
from gdl.percepts import NO_ROLE, SEES, chance_role, has_percepts
from gdl.syntax.matching import Signature
from gdl.syntax.problems import Problem
from gdl.syntax.terms import Rule, Term, is_variable, name_of

GOAL_VALUE = re.compile(r"0*(100|[0-9]{1,2})")
_REQUIRED: dict[Signature, tuple[str, Term]] = {
    ("role", 1): ("Name each player with a fact such as", ("role", "white")),
    ("legal", 2): ("Say which moves there are, with", ("<=", ("legal", "role", "move"), "condition", "...")),
    ("goal", 2): ("Give each role a result from 0 to 100, with", ("<=", ("goal", "role", "value"), "condition", "...")),
    ("terminal", 0): ("Say when the game ends, with", ("<=", "terminal", "condition", "...")),
}


def missing_keywords(program: ParsedRules) -> Iterator[Problem]:
    for (name, arity), (advice, example) in _REQUIRED.items():
        if not program.rules_for(name, arity) and name not in program.unread:
            one_place = name == "legal" and program.source.syntax == "operations"
            shown = program.spell(("<=", ("legal", "move"), "condition", "...") if one_place else example)
            yield program.source.problem("error", 0, f"The game has no '{name}'. {advice} {shown}.")


def role_errors(program: ParsedRules) -> Iterator[Problem]:
    seen: dict[Term, Rule] = {}
    for rule in program.rules_for("role", 1):
        role = rule.head[1]
        first = seen.setdefault(role, rule)
        if not isinstance(role, str):
            yield program.error(f"A role is one word, as in {program.spell(('role', 'white'))}.", rule, role)
        elif first is not rule:
            message = f"The role {program.quote(role)} is already declared on line {first.position.line}. Remove one."
            yield program.error(message, rule, role)


def goal_errors(program: ParsedRules) -> Iterator[Problem]:
    for rule in program.rules_for("goal", 2):
        value = rule.head[2]
        if not is_variable(value) and not (isinstance(value, str) and GOAL_VALUE.fullmatch(value)):
            message = f"A goal value must be a whole number from 0 to 100, not {program.quote(value)}."
            yield program.error(message, rule, rule.head, value)


def gdl_ii_errors(program: ParsedRules) -> Iterator[Problem]:
    roles = [name_of(rule.head[1]) for rule in program.rules_for("role", 1)]
    if no_repeat_relations(program) and (chance_role(roles) != NO_ROLE or has_percepts(program.rules)):
        message = "'no_repeat' cannot be used with the role 'random' or with 'sees'. Count the plies instead."
        yield program.error(message, program.rules_for("no_repeat", 1)[0])


def gdl_ii_notices(program: ParsedRules) -> Iterator[Problem]:
    for rule in program.rules_for(*SEES)[:1]:
        if not has_percepts(program.rules):
            message = (
                "'sees' is an ordinary relation here, so every role sees the whole state. To hide some of it, "
                "give 'sees' a role as its first argument, and let it depend on 'does'."
            )
            yield program.problem("notice", message, rule, rule.head)
