"""Warnings about rules that can never fire, as far as the text alone shows it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from gdl.checks.extensions import declared_option
from gdl.checks.program import ParsedRules
from gdl.syntax.matching import TermIndex, TooManyComparisonsError, can_unify, signature_of
from gdl.syntax.problems import Problem
from gdl.syntax.terms import Rule, Term, arguments_of, name_of, words_of


def rules_that_never_fire(program: ParsedRules) -> Iterator[Problem]:
    with suppress(TooManyComparisonsError):  # a warning is not worth a long wait
        is_supplied = cache(TermIndex(atom for rule in program.rules for atom in _supplies(rule)).has_unifying)
        doubted = set()
        for rule, (atom, negated) in program.conditions:
            if not program.is_built_in(atom) and not is_supplied(atom):
                doubted.add(rule.position)
                if reason := _why_unsupplied(program, atom):
                    effect = "This rule can never fire" if atom in rule.body and not negated else "This is always false"
                    yield program.warning(f"{effect}: {reason}", rule, atom)
        for rule in program.rules:
            for literal, reason in _contradictions(program, rule):
                yield program.warning(f"This rule can never fire: {reason}", rule, literal)
        if not program.unread:
            # Rules already in doubt count as firing, so that one typo does not condemn all that follows from it.
            sound = [rule for rule in program.rules if rule.position not in doubted]
            yield from _unfounded_rules(program, sound)


def _supplies(rule: Rule) -> list[Term]:
    """The conditions that a rule can make true."""
    name, arguments = name_of(rule.head), arguments_of(rule.head)
    if option := declared_option(rule):
        return [("option", option[0], "?any")]
    if name in ("init", "next"):
        return [rule.head, ("true", *arguments)]
    return [rule.head, ("does", *arguments)] if name == "legal" else [rule.head]


def _why_unsupplied(program: ParsedRules, atom: Term) -> str | None:
    """Nothing where another warning says it better, or where a broken rule may be the cause."""
    name = name_of(atom)
    if name in ("true", "does"):
        keywords = {"init", "next"} if name == "true" else {"legal"}
        if keywords & program.unread and name_of(atom[-1]) in program.unread:
            return None
        heads = [rule.head for keyword in sorted(keywords) for rule in program.rules_for(keyword, len(atom) - 1)]
        complaint = (
            f"no 'init' or 'next' ever sets {program.quote(atom[1])}."
            if name == "true"
            else f"the move {program.quote(atom[2])} is never legal for {program.quote(atom[1])}."
        )
    elif signature_of(atom) in program.definitions and name not in program.unread:
        heads = [rule.head for rule in program.definitions[signature_of(atom)]]
        complaint = f"no fact or rule gives {program.quote(atom)}."
    else:
        return None
    return complaint + (_suggest_word(program, atom, heads) or " Check its spelling and its arguments.")


def _suggest_word(program: ParsedRules, atom: Term, heads: list[Term]) -> str:
    known = dict.fromkeys(word for head in heads[:1000] for word in words_of(head)[1:] if not word.startswith("?"))
    unknown = (word for word in words_of(atom)[1:] if word not in known and word[0].isalpha())
    return program.suggest(next(unknown, ""), known)


def _contradictions(program: ParsedRules, rule: Rule) -> Iterator[tuple[Term, str]]:
    literals = set(rule.body)
    moves: dict[Term, Term] = {}
    for literal in rule.body:
        match literal:
            case ("distinct", left, right) if left == right:
                yield literal, f"{program.quote(left)} is never distinct from itself. Correct one of the two."
            case ("not", ("distinct", left, right)) if not can_unify(left, right):
                yield literal, f"{program.quote(left)} never equals {program.quote(right)}. Correct one of the two."
            case ("not", atom) if atom in literals:
                yield literal, f"it needs {program.quote(atom)} to be both true and false. Remove one of the two."
            case ("does", role, move) if not can_unify(moves.setdefault(role, move), move):
                yield literal, f"{program.quote(role)} makes only one move at a time. Write a rule for each move."


def _unfounded_rules(program: ParsedRules, sound: list[Rule]) -> Iterator[Problem]:
    """Rules that wait for each other, as in a recursion with no base case, or a fact that is only ever kept."""
    waiting = defaultdict(list)
    unmet = {id(rule): set(_needs(program, rule)) for rule in sound}
    for rule in sound:
        for atom in unmet[id(rule)]:
            waiting[atom].append(rule)
    needs = TermIndex(waiting)
    needs_met_by = cache(lambda supplied: list(needs.unifying(supplied)))
    firing = [rule for rule in program.rules if not unmet.get(id(rule))]
    for rule in firing:
        for atom in (atom for supplied in _supplies(rule) for atom in needs_met_by(supplied)):
            for other in waiting.pop(atom, ()):
                unmet[id(other)].remove(atom)
                if not unmet[id(other)]:
                    firing.append(other)
    for rule in sound:
        for atom in [atom for atom in rule.body if atom in unmet[id(rule)]][:1]:
            message = (
                f"This rule can never fire: {program.quote(atom)} comes only from rules that never fire either. "
                "Add a fact, an 'init' or a base case to start from."
            )
            yield program.warning(message, rule, atom)


def _needs(program: ParsedRules, rule: Rule) -> list[Term]:
    return [one for one in rule.body if name_of(one) not in ("not", "or") and not program.is_built_in(one)]
