"""What a rule file may add to GDL: `option` with `option_value`, `no_repeat`, and `use`.

In any other shape than the documented one these are ordinary relations, since public games may use the names freely.
"""

from collections.abc import Iterator

from gdl.arithmetic.counts import NamedCounts
from gdl.arithmetic.operators import NumberTooLargeError
from gdl.checks.program import ParsedRules
from gdl.evaluation.clauses import Dependencies, clauses_of
from gdl.evaluation.model import Evaluation, Model, OverworkedError
from gdl.syntax.matching import TooManyComparisonsError, signature_of
from gdl.syntax.problems import Problem, RulesError
from gdl.syntax.terms import FreshNames, Rule, Term, arguments_of, is_variable, name_of, variables_of
from gdl.uses import ANNOTATIONS, annotation_names, declared_use

_OPTION_VALUE = ("option_value", 2)
_MAX_STEPS = 1_000_000


def declared_option(rule: Rule) -> tuple[str, str] | None:
    """The name and the default, if the rule has the shape `(option size 5)`."""
    match rule.head:
        case ("option", str(name), str(default)) if not (rule.body or is_variable(name) or is_variable(default)):
            return name, default
    return None


def read_options(program: ParsedRules) -> dict[str, tuple[str, ...]]:
    """The values that each option may take, the default first. The rules must be free of other errors."""
    declarations = [(rule, option) for rule in program.rules_for("option", 2) if (option := declared_option(rule))]
    values = _option_values(program) if declarations else {}
    allowed: dict[str, tuple[str, ...]] = {}
    errors = []
    for rule, (name, default) in declarations:
        if name not in values:
            continue
        if name in allowed:
            errors.append(program.error(f"The option {program.quote(name)} already has a default. Remove one.", rule))
            continue
        if default not in values[name]:
            message = (
                f"The default {program.quote(default)} is not an 'option_value' of {program.quote(name)}. "
                f"Add it, or choose one of: {', '.join(values[name])}."
            )
            errors.append(program.error(message, rule, default))
        allowed[name] = tuple(dict.fromkeys([default, *values[name]]))
    if errors:
        raise RulesError(errors)
    return allowed


def no_repeat_relations(program: ParsedRules) -> tuple[str, ...]:
    """The kinds of state fact that facts of the shape `(no_repeat cell)` name."""
    named = [name for _, name in _no_repeat_facts(program)]
    known = _state_fact_names(program) if named else {}
    return tuple(dict.fromkeys(name for name in named if name in known))


def extension_warnings(program: ParsedRules) -> Iterator[Problem]:
    known = _state_fact_names(program)
    for rule, name in _no_repeat_facts(program):
        if name not in known and name not in program.unread and ("no_repeat", 1) not in program.used:
            message = f"This 'no_repeat' has no effect: no state fact is named {program.quote(name)}."
            yield program.warning(message + program.suggest(name, known), rule, name)

    offered = {name_of(rule.head[1]): rule for rule in program.rules_for(*_OPTION_VALUE)}
    if offered and not any(map(is_variable, offered)):
        for rule in program.rules_for("option", 2):
            if (option := declared_option(rule)) and option[0] not in offered and option[0] not in program.unread:
                message = f"The option {program.quote(option[0])} cannot be set: no 'option_value' lists its values."
                yield program.warning(message + program.suggest(option[0], offered), rule, option[0])


def use_warnings(program: ParsedRules) -> Iterator[Problem]:
    for rule in program.rules_for("use", 1) if ("use", 1) not in program.used else ():
        if not declared_use(rule):
            name = name_of(rule.head[1])
            advice = (
                program.suggest(name, ANNOTATIONS) or f" Write it as a fact, with one of: {', '.join(ANNOTATIONS)}."
            )
            yield program.warning(f"This 'use' has no effect.{advice}", rule, rule.head[1])


def annotation_errors(program: ParsedRules) -> Iterator[Problem]:
    """A game must be the same without its annotations."""
    names = annotation_names(program.uses)
    for rule, (atom, _) in program.conditions:
        if name_of(atom) in names and name_of(rule.head) not in names:
            use = next(use for use in sorted(program.uses) if name_of(atom) in ANNOTATIONS[use])
            message = (
                f"With (use {use}), {program.quote(name_of(atom))} is no part of the game, so no rule can read it. "
                "Give this relation another name."
            )
            yield program.error(message, rule, atom)


def _option_values(program: ParsedRules) -> dict[str, list[str]]:
    relations = program.behind([_OPTION_VALUE])
    rules = [rule for rule in program.rules if signature_of(rule.head) in relations]
    if errors := [error for rule in rules for error in _beyond_evaluation(program, rule)]:
        raise RulesError(errors)
    try:
        facts = _derived_values(rules, program.arithmetic)
    except (OverworkedError, NumberTooLargeError, TooManyComparisonsError):
        message = "Working out 'option_value' passes the limit on steps or on numbers. List the values as facts."
        raise RulesError([program.error(message, program.rules_for(*_OPTION_VALUE)[0])]) from None
    values: dict[str, list[str]] = {}
    for name, value in map(arguments_of, facts):
        if isinstance(name, str) and isinstance(value, str):
            values.setdefault(name, []).append(value)
    return values


def _derived_values(rules: list[Rule], arithmetic: bool) -> list[Term]:
    counts = NamedCounts(FreshNames(rules))
    rules = [*map(counts.replaced_in, rules)] if arithmetic else rules
    model = Model(Evaluation(_MAX_STEPS, arithmetic, counts.counts))
    for fact in (rule.head for rule in rules if not rule.body):
        model.add(fact)
    dependencies = Dependencies(clauses_of(rule for rule in rules if rule.body), counts.counts)
    model.saturate(dependencies.strata(dependencies.clauses))
    return model.atoms(_OPTION_VALUE)


def _beyond_evaluation(program: ParsedRules, rule: Rule) -> Iterator[Problem]:
    """The values of options must be known before the game is, and without Prolog."""
    refusal = "The rules behind 'option_value' may not {}. List the values as facts, or take them from a table."
    if any(not isinstance(argument, str) and variables_of(argument) for argument in arguments_of(rule.head)):
        yield program.error(refusal.format("build compound terms"), rule, rule.head)
    for atom, negated in program.conditions_of(rule):
        if name_of(atom) in ("true", "does", "option"):
            yield program.error(refusal.format(f"depend on '{name_of(atom)}'"), rule, atom)
        elif negated and program.layer(atom) == program.layer(rule.head):
            yield program.error(refusal.format("negate a relation within its own recursion"), rule, atom)


def _no_repeat_facts(program: ParsedRules) -> Iterator[tuple[Rule, str]]:
    for rule in program.rules_for("no_repeat", 1):
        if isinstance(name := rule.head[1], str) and not rule.body:
            yield rule, name


def _state_fact_names(program: ParsedRules) -> dict[str, None]:
    return {name_of(atom[1]): None for _, atom in program.atoms() if name_of(atom) in ("init", "next", "true")}
