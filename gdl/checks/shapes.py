"""Whether each rule, taken alone, has the shape of a rule: keywords in their places, with their arguments."""

from collections.abc import Iterator

from gdl.arithmetic import operators
from gdl.checks.program import ParsedRules
from gdl.percepts import SEES
from gdl.syntax.forms import INFIX
from gdl.syntax.literals import COUNT, MAX_ALTERNATIVES, MAX_EXPANDED_WORDS, count_alternatives
from gdl.syntax.matching import signature_of
from gdl.syntax.problems import Problem
from gdl.syntax.terms import Rule, Term, arguments_of, is_variable, name_of, words_of

# `base` and `input` are left out: nothing here reads them, and older games use those names freely.
USAGE: dict[str, Term] = {
    "role": ("role", "name"),
    "init": ("init", "fact"),
    "true": ("true", "fact"),
    "next": ("next", "fact"),
    "legal": ("legal", "role", "move"),
    "does": ("does", "role", "move"),
    "goal": ("goal", "role", "value"),
    "terminal": "terminal",
    "distinct": ("distinct", "term", "term"),
    "not": ("not", "condition"),
}

_NEVER_IN_A_HEAD = {
    "true": "Use 'init' for the first state, or 'next' for the following one.",
    "does": "Use 'legal' to say which moves a role may make.",
    "distinct": "It is built in: give this relation another name.",
    "not": "Whatever no rule derives is false already.",
    "or": "Write one rule for each conclusion.",
    "<=": "Remove one '(<=', or give this relation another name.",
}
_NEVER_IN_A_BODY = {
    "init": "Use 'true' for the present state, or keep the starting position in a relation of its own.",
    "next": "Use 'true' for the present state, or move what both rules need into a relation of its own.",
    "<=": "If a new rule starts here, close the one before with ')'. To compare numbers, use 'leq'.",
}
_ROLE = ("role", "white")
_ARROWS = ("<=", ":-", "<-", "=>", "->")
_INFIX_OPERATORS = (*_ARROWS, "&", "&&", "|", "||", "~", "\\+")


def shape_errors(program: ParsedRules, rule: Rule) -> Iterator[Problem]:
    if complaint := _head_complaint(program, rule):
        yield program.error(complaint, rule, rule.head)
    for literal in _literals_in(rule.body, program.arithmetic):
        if complaint := _body_complaint(program, rule, literal):
            yield program.error(complaint, rule, literal)


def expansion_errors(program: ParsedRules) -> Iterator[tuple[Rule, Problem]]:
    """The rules that become too many once each `or` is multiplied out."""
    words = 0
    for rule in program.rules:
        counts = (atom[2:] for atom, _ in program.conditions_of(rule) if program.arithmetic and name_of(atom) == COUNT)
        count = max(map(count_alternatives, [rule.body, *counts]))
        if count == 1:
            continue
        words += min(count, MAX_ALTERNATIVES) * len(words_of((rule.head, *rule.body)))
        if count > MAX_ALTERNATIVES:
            limit = f"{MAX_ALTERNATIVES:,} alternatives for a rule"
        elif words > MAX_EXPANDED_WORDS:
            limit = f"{MAX_EXPANDED_WORDS:,} words for a file"
        else:
            continue
        message = f"Multiplied out, the 'or's pass the limit of {limit}. Move each 'or' into a relation of its own."
        yield rule, program.error(message, rule)


def _literals_in(body: tuple[Term, ...], counts: bool) -> Iterator[Term]:
    for literal in body:
        yield literal
        if name_of(literal) in ("not", "or"):
            yield from _literals_in(arguments_of(literal), counts)
        elif counts and name_of(literal) == COUNT:
            yield from _literals_in(arguments_of(literal)[1:], counts)


def _head_complaint(program: ParsedRules, rule: Rule) -> str | None:
    name, arguments = name_of(rule.head), arguments_of(rule.head)
    if name in _NEVER_IN_A_HEAD:
        return f"The keyword '{name}' cannot be a fact or the head of a rule. {_NEVER_IN_A_HEAD[name]}"
    if program.is_built_in(rule.head):
        return f"With (use arithmetic), '{name}' is built in. Remove this, or give your relation another name."
    if signature_of(rule.head) not in program.used:
        if name in _ARROWS:
            return f"A rule starts with '<=', not with '{name}'. Write (<= head condition ...)."
        if len(arguments) > 1 and arguments[0] in _ARROWS:
            return INFIX
    if name == "role" and rule.body:
        return (
            f"The keyword 'role' cannot be the head of a rule. List the roles as facts, such as {program.spell(_ROLE)}."
        )
    return _atom_complaint(program, rule.head)


def _body_complaint(program: ParsedRules, rule: Rule, literal: Term) -> str | None:
    name = name_of(literal)
    excused = (name, name_of(rule.head)) == ("init", "base") or (name == "next" and _only_tells(program, rule))
    if name in _NEVER_IN_A_BODY and not excused:
        return f"The keyword '{name}' cannot be in the body of a rule. {_NEVER_IN_A_BODY[name]}"
    if literal == "or":
        return "The keyword 'or' needs conditions. Write (or condition condition ...)."
    if program.is_built_in(literal) and name != "distinct":
        return _arithmetic_complaint(program, literal)
    if signature_of(literal) not in program.definitions:
        if name in _INFIX_OPERATORS:
            return INFIX
        if name == "and":
            return "GDL has no 'and'. List the conditions in the body, or move them into a relation of their own."
    return _atom_complaint(program, literal)


def _arithmetic_complaint(program: ParsedRules, atom: Term) -> str | None:
    name, arguments = name_of(atom), arguments_of(atom)
    if name == COUNT and len(arguments) < 2:
        return "'count' takes a number and a condition, as in (count ?n (true (cell ?x ?y black)))."
    if name != COUNT and len(atom if arguments else ()) != len(usage := operators.USAGE[name]):
        return f"'{name}' takes {len(usage) - 1} arguments, not {len(arguments)}. Write {program.quote(usage)}."
    for argument in arguments[:1] if name == COUNT else arguments:
        if not is_variable(argument) and operators.number_of(argument) is None:
            number = f"a whole number of up to {operators.MAX_DIGITS} digits, without '+' or leading zeros"
            advice = "" if isinstance(argument, str) else " Give each step of a calculation a condition of its own."
            return f"'{name}' needs a variable here, or {number}, and not {program.quote(argument)}.{advice}"
    return None


def _only_tells(program: ParsedRules, rule: Rule) -> bool:
    """Whether the rule serves `sees` and nothing else of play. Public games read `next` there."""
    play = [signature_of(usage) for usage in USAGE.values()]
    return signature_of(rule.head) in program.behind([SEES]) - program.behind(play)


def _atom_complaint(program: ParsedRules, atom: Term) -> str | None:
    name, arguments = name_of(atom), arguments_of(atom)
    if is_variable(atom):
        return f"The variable {program.quote(atom)} stands where a relation belongs. Check the parentheses around it."
    if name in USAGE and len(arguments) != (arity := len(arguments_of(USAGE[name]))):
        return (
            f"The keyword '{name}' takes {arity} argument{'s' * (arity != 1)}, not {len(arguments)}. "
            f"Write {program.spell(USAGE[name])}, and check the parentheses."
        )
    if name in ("init", "next", "true") and signature_of(arguments[0]) in (("true", 1), ("does", 2)):
        return f"The keyword '{name_of(arguments[0])}' cannot be inside '{name}'. Put only the fact there."
    return None
