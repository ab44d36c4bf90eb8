"""Whether the invariants and the example games of `(use tests)` have their shapes."""

from collections.abc import Iterator

from gdl.checks.program import ParsedRules
from gdl.examples import part_of
from gdl.syntax.problems import Problem
from gdl.syntax.terms import Rule, arguments_of, name_of, variables_of
from gdl.uses import TESTS

_NEVER = "Write an invariant as (<= (never NAME) condition ...), with the conditions that must never all hold."
_EXAMPLE = "Write an example as (example NAME (moves move ...) (expect condition ...))."


def malformed_tests(program: ParsedRules) -> Iterator[Problem]:
    for rule in program.rules if TESTS in program.uses else ():
        if name_of(rule.head) == "never" and (len(arguments_of(rule.head)) != 1 or not rule.body):
            yield program.error(_NEVER, rule)
        elif name_of(rule.head) == "example":
            yield from _example_errors(program, rule)


def tests_without_use(program: ParsedRules) -> Iterator[Problem]:
    """They would pass for ever."""
    for (name, arity), (rule, *_) in program.definitions.items() if TESTS not in program.uses else ():
        shaped = (name, arity) == ("never", 1) or (name == "example" and part_of(rule, "moves"))
        if shaped and (name, arity) not in program.used:
            yield program.warning(f"Nothing uses '{name}'. If this is a test, add the line (use tests).", rule)


def _example_errors(program: ParsedRules, rule: Rule) -> Iterator[Problem]:
    name, *parts = arguments_of(rule.head) or ("",)
    if not isinstance(name, str) or [*map(name_of, parts)] != ["options", "moves"]:
        yield program.error(f"{_EXAMPLE} Any (options (name value) ...) come before the moves.", rule)
    elif variables := variables_of(rule.head):
        yield program.error("An example may have variables only in what it expects.", rule, variables[0])
    else:
        options = part_of(rule, "options")
        for option in [one for one in options if [*map(type, arguments_of(one))] != [str]][:1]:
            yield program.error("Write each option as (name value), as in (options (size 3)).", rule, option)
