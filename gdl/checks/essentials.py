"""What every game needs: roles, moves, an end and goals, all in plain GDL."""

import re
from collections.abc import Iterator

from gdl.checks.program import ParsedRules
from gdl.syntax.problems import Problem
from gdl.syntax.terms import Rule, Term, arguments_of, is_variable, name_of

GOAL_VALUE = re.compile(r"0*(100|[0-9]{1,2})")
_REQUIRED = {
    ("role", 1): "Name each player with a fact such as (role white).",
    ("legal", 2): "Say which moves there are, with (<= (legal role move) condition ...).",
    ("goal", 2): "Give each role a result from 0 to 100, with (<= (goal role value) condition ...).",
    ("terminal", 0): "Say when the game ends, with (<= terminal condition ...).",
}


def missing_keywords(program: ParsedRules) -> Iterator[Problem]:
    for (name, arity), advice in _REQUIRED.items():
        if not program.rules_for(name, arity) and name not in program.unread:
            yield program.source.problem("error", 0, f"The game has no '{name}'. {advice}")


def role_errors(program: ParsedRules) -> Iterator[Problem]:
    seen: dict[Term, Rule] = {}
    for rule in program.rules_for("role", 1):
        role = rule.head[1]
        first = seen.setdefault(role, rule)
        if not isinstance(role, str):
            yield program.error("A role is one word, as in (role white).", rule, role)
        elif first is not rule:
            message = f"The role {program.quote(role)} is already declared on line {first.position.line}. Remove one."
            yield program.error(message, rule, role)


def goal_errors(program: ParsedRules) -> Iterator[Problem]:
    for rule in program.rules_for("goal", 2):
        value = rule.head[2]
        if not is_variable(value) and not (isinstance(value, str) and GOAL_VALUE.fullmatch(value)):
            message = f"A goal value must be a whole number from 0 to 100, not {program.quote(value)}."
            yield program.error(message, rule, rule.head, value)


def sees_errors(program: ParsedRules) -> Iterator[Problem]:
    """A `sees` that is both defined and read is an ordinary relation, such as a line of sight."""
    if ("sees", 2) in program.definitions and ("sees", 2) in program.used:
        return
    for rule, atom in program.atoms() if ("sees", 2) in program.layers else ():
        if name_of(atom) == "sees" and len(arguments_of(atom)) == 2:
            message = (
                "'sees' belongs to GDL-II, for games with hidden information, which is not supported. "
                "Remove the 'sees' rules to play with the whole state in view."
            )
            yield program.error(message, rule, atom)
            return


def gdl_ii_notices(program: ParsedRules) -> Iterator[Problem]:
    for rule in program.rules_for("role", 1):
        if rule.head[1] == "random":
            message = (
                "The role 'random' is an ordinary role here: a player chooses its moves, not chance as in GDL-II. "
                "Seat the player 'random' there to have it move by chance."
            )
            yield program.problem("notice", message, rule, "random")
    if ("sees", 2) in program.used:
        for rule in program.rules_for("sees", 2)[:1]:
            message = "'sees' is an ordinary relation here: unlike in GDL-II, every role sees the whole state."
            yield program.problem("notice", message, rule, rule.head)
