"""Warnings about names that look mistyped or misused."""

from collections.abc import Iterator

from gdl.arithmetic.operators import is_operator
from gdl.checks.program import ParsedRules
from gdl.checks.shapes import USAGE
from gdl.checks.slips import one_slip_apart
from gdl.percepts import CHANCE
from gdl.syntax.literals import COUNT
from gdl.syntax.matching import signature_of
from gdl.syntax.problems import Problem
from gdl.syntax.terms import Rule, Term, arguments_of, is_variable, name_of
from gdl.uses import KEYWORDS, annotation_names

_ARITHMETIC = ("<", ">", ">=", "=", "==", "!=", "+", "-", "*", "/")
_READ_FROM_OUTSIDE = {*USAGE, *KEYWORDS}


def undefined_relations(program: ParsedRules) -> Iterator[Problem]:
    defined = dict.fromkeys([*(name for name, _ in program.definitions), *USAGE, "or"])
    state_facts = {name_of(rule.head[1]) for name in ("init", "next") for rule in program.rules_for(name, 1)}
    for rule, (atom, negated) in program.conditions:
        name = name_of(atom)
        if name in defined or name in program.unread or program.is_built_in(atom):
            continue
        if name in state_facts:
            advice = f" It is a state fact: write {program.quote(('true', atom))}."
        elif is_operator(atom) or name == COUNT:
            advice = " To have it built in, add the line (use arithmetic)."
        elif name in _ARITHMETIC:
            advice = " Plain GDL has no arithmetic. With (use arithmetic), there are 'plus', 'minus', 'less' and more."
        else:
            advice = program.suggest(name, defined) or " Define it, or remove the condition."
        effect = "this rule can never fire" if atom in rule.body and not negated else "it is always false"
        yield program.warning(f"The relation {program.quote(name)} is never defined, so {effect}.{advice}", rule, atom)


def mixed_arities(program: ParsedRules) -> Iterator[Problem]:
    """Each relation, and each kind of state fact, that has another number of arguments than where it is defined."""
    uses = [(rule, rule.head) for rule in program.rules]
    uses += [(rule, atom) for rule, (atom, _) in program.conditions if not program.is_built_in(atom)]
    facts = [(rule, atom[1]) for rule, atom in uses if name_of(atom) in ("init", "next", "true")]
    for kind, terms in (("relation", uses), ("state fact", facts)):
        first: dict[str, tuple[Rule, int]] = {}
        reported = set()
        for rule, term in terms:
            name, arity = signature_of(term)
            first_rule, first_arity = first.setdefault(name, (rule, arity))
            if arity != first_arity and (name, arity) not in reported:
                reported.add((name, arity))
                message = (
                    f"The {kind} {program.quote(name)} is used with two arities: {arity} argument{'s' * (arity != 1)} "
                    f"here, {first_arity} on line {first_rule.position.line}. These are unrelated: make them agree, "
                    "or rename one."
                )
                yield program.warning(message, rule, term)


def unknown_roles(program: ParsedRules) -> Iterator[Problem]:
    roles = {name_of(rule.head[1]): None for rule in program.rules_for("role", 1)}
    for rule, atom in program.atoms() if roles else ():
        if name_of(atom) in ("legal", "goal", "does") and not _may_be_among(atom[1], roles, program):
            advice = program.suggest(name_of(atom[1]), roles) or f" The first argument of '{atom[0]}' must be one."
            yield program.warning(f"{program.quote(atom[1])} is not a role.{advice}", rule, atom, atom[1])


def neglected_roles(program: ParsedRules) -> Iterator[Problem]:
    advice = {"legal": "Every role needs a move at every turn, if only 'noop'.", "goal": "Give it one for each ending."}
    for keyword in ("legal", "goal"):
        served = {rule.head[1] for rule in program.rules_for(keyword, 2)}
        if not served or any(map(is_variable, served)) or keyword in program.unread:
            continue
        for rule in program.rules_for("role", 1):
            if (role := rule.head[1]) not in served and (keyword, role) != ("goal", CHANCE):
                message = f"No '{keyword}' rule is for the role {program.quote(role)}. {advice[keyword]}"
                yield program.warning(message, rule, role)


def stray_definitions(program: ParsedRules) -> Iterator[Problem]:
    """Relations that nothing reads are common and harmless, unless they look like a typo or like prose."""
    read = {name for name, _ in program.used} | _READ_FROM_OUTSIDE | annotation_names(program.uses) | program.unread
    prose_lines = set()
    for (name, arity), (rule, *_) in program.definitions.items():
        if name in read or name == "int":  # a common table of numbers, not a slip for `init`
            continue
        keywords = [keyword for keyword, usage in USAGE.items() if len(arguments_of(usage)) == arity]
        if suggestion := program.suggest(name, [keyword for keyword in keywords if one_slip_apart(name, keyword)]):
            yield program.warning(f"Nothing uses the relation {program.quote(name)}.{suggestion}", rule, rule.head)
        elif arity == 0 and not rule.body and rule.position.line not in prose_lines:
            prose_lines.add(rule.position.line)
            message = f"Nothing uses the fact {program.quote(name)}. If this is a comment, start it with ';'."
            yield program.warning(message, rule)


def logic_in_state_facts(program: ParsedRules) -> Iterator[Problem]:
    for rule, atom in program.atoms():
        if name_of(atom) in ("init", "next", "true") and (name := name_of(atom[1])) in ("not", "or", "distinct"):
            message = (
                f"Inside '{atom[0]}', '{name}' is only the name of a fact. "
                "Move it outside to use it as a keyword; a fact that no 'next' derives is false already."
            )
            yield program.warning(message, rule, atom, atom[1])


def _may_be_among(term: Term, names: dict[str, None], program: ParsedRules) -> bool:
    return is_variable(term) or term in names or (term in program.unread and "role" in program.unread)
