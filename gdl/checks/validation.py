"""Run the checks in order."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import islice

from gdl.checks import essentials, extensions, firing, hints, leniency, names, rule_tests
from gdl.checks.program import ParsedRules
from gdl.checks.recursion import unbounded_recursion
from gdl.checks.safety import unsafe_variables
from gdl.checks.shapes import expansion_errors, shape_errors
from gdl.checks.slips import lone_variables
from gdl.checks.stratification import unstratified_negation
from gdl.checks.timing import timing_errors
from gdl.hints import Hints
from gdl.rulesheet import Rulesheet
from gdl.syntax.parser import Parsed, parse_rules
from gdl.syntax.problems import MAX_PROBLEMS, Problem, RulesError
from gdl.syntax.terms import Rule

_ERROR_CHECKS = (
    essentials.missing_keywords,
    essentials.role_errors,
    essentials.goal_errors,
    extensions.annotation_errors,
    rule_tests.malformed_tests,
    unsafe_variables,
    timing_errors,
    unstratified_negation,
    unbounded_recursion,
)
_WARNING_CHECKS = (
    names.undefined_relations,
    names.mixed_arities,
    names.unknown_roles,
    names.neglected_roles,
    names.stray_definitions,
    names.logic_in_state_facts,
    lone_variables,
    firing.rules_that_never_fire,
    extensions.extension_warnings,
    extensions.use_warnings,
    rule_tests.tests_without_use,
    hints.hint_warnings,
)


@dataclass(frozen=True)
class Valid:
    """Rules without errors, and what they add to plain GDL."""

    program: ParsedRules
    mended: list[Problem]  # a warning for each rule that had to be changed or left out
    option_values: Mapping[str, tuple[str, ...]]
    no_repeat: tuple[str, ...]
    hints: Hints


def validate(parsed: Parsed) -> Valid:
    """Raise `RulesError` with every error, and the warnings beside them, unless the rules are valid."""
    if parsed.problems and not parsed.rules:
        raise RulesError(parsed.problems)
    program, errors, mended = _checked(whole := _program(parsed))
    if 0 < len(unused := leniency.in_unused_rules(whole, errors)) < MAX_PROBLEMS:
        program, errors, mended = _checked(whole.without(unused.values()))
        mended += map(leniency.as_warning, unused)
    errors = [*parsed.problems, *errors] or _run([essentials.gdl_ii_errors], program)  # which needs safe rules
    if not errors:
        try:
            options, no_repeat = extensions.read_options(program), extensions.no_repeat_relations(program)
            return Valid(program, mended, options, no_repeat, hints.read_hints(program))
        except RulesError as error:
            errors.extend(error.problems)
    raise RulesError([*errors, *mended, *_warnings(program)])


def find_warnings(rules: Rulesheet) -> list[Problem]:
    """The warnings and notices for valid rules, in file order."""
    program, kept = _program(parse_rules(rules.text, rules.origin)), {rule.position for rule in rules.written}
    found = list(rules.warnings)
    if rules.syntax != "operations":
        program = replace(
            program.without(one for one in program.rules if one.position not in kept), rules=rules.written
        )
        found += _run([essentials.gdl_ii_notices], program)
    found += _warnings(program)
    return sorted(found, key=lambda problem: problem.position)


def _warnings(program: ParsedRules) -> list[Problem]:
    """Most checks would be of rules that a translation made. The dialect with operations has warnings of its own."""
    return _run([lone_variables] if program.source.syntax == "operations" else _WARNING_CHECKS, program)


def _program(parsed: Parsed) -> ParsedRules:
    return ParsedRules(parsed.source, parsed.rules, parsed.spelling, parsed.unread)


def _checked(program: ParsedRules) -> tuple[ParsedRules, list[Problem], list[Problem]]:
    """The rules that could be checked, the errors, and the warnings for what was mended."""
    program, misshapen = _well_shaped(program)
    program, mended = leniency.with_roles_bound(program)
    return program, misshapen + _run(_ERROR_CHECKS, program), mended


def _well_shaped(program: ParsedRules) -> tuple[ParsedRules, list[Problem]]:
    """Set aside the rules that the other checks could not make sense of."""
    faults = ((rule, problem) for rule in program.rules for problem in shape_errors(program, rule))
    program, misshapen = _set_aside(program, faults)
    program, oversized = _set_aside(program, expansion_errors(program))
    program = hints.with_wildcards(program)
    program, faulty_hints = _set_aside(program, hints.hint_errors(program))
    return program, misshapen + oversized + faulty_hints


def _set_aside(program: ParsedRules, faults: Iterable[tuple[Rule, Problem]]) -> tuple[ParsedRules, list[Problem]]:
    found = list(islice(faults, MAX_PROBLEMS))
    broken = [rule for rule, _ in found]
    if len(found) == MAX_PROBLEMS:  # the rest went unexamined
        broken.extend(rule for rule in program.rules if rule.position > found[-1][0].position)
    return program.without(broken) if broken else program, [problem for _, problem in found]


def _run(checks: Iterable[Callable[[ParsedRules], Iterable[Problem]]], program: ParsedRules) -> list[Problem]:
    return [problem for check in checks for problem in dict.fromkeys(islice(check(program), MAX_PROBLEMS))]
