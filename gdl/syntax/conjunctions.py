"""Classic GDL has no `and`, so an infix rule such as `p :- a | (b & c)` becomes several rules."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, product
from math import prod

from gdl.syntax.literals import MAX_ALTERNATIVES, MAX_EXPANDED_WORDS
from gdl.syntax.problems import MalformedError
from gdl.syntax.source import Source
from gdl.syntax.terms import Rule, Term, arguments_of, name_of, words_of

Body = tuple[Term, ...]


def without_and(rules: Iterable[Rule], source: Source) -> list[Rule]:
    """Raises `MalformedError` at the rule that passes a limit."""
    plain, words_left = [], MAX_EXPANDED_WORDS
    for rule in rules:
        most = min(MAX_ALTERNATIVES, words_left // (size := len(words_of(rule.as_term()))))
        try:
            bodies = _bodies(("and", *rule.body), False, max(1, most))
        except OverflowError:
            limit = f"{MAX_ALTERNATIVES:,} alternatives for a rule, or {MAX_EXPANDED_WORDS:,} words for a file"
            message = f"Multiplied out, the '|'s pass the limit of {limit}. Move each '|' into a relation of its own."
            raise MalformedError(source.locate(rule), message) from None
        words_left -= size * (len(bodies) - 1)
        plain += [replace(rule, body=body) for body in bodies]
    return plain


def _bodies(formula: Term, negated: bool, most: int) -> list[Body]:
    name, parts = name_of(formula), arguments_of(formula)
    if name == "not" and len(parts) == 1:
        return _bodies(parts[0], not negated, most)
    if name not in ("and", "or") or isinstance(formula, str):
        return [(("not", formula) if negated else formula,)]
    choices = [_bodies(part, negated, most) for part in parts]
    needs_all = (name == "and") != negated
    if not needs_all and all(len(body) == 1 for bodies in choices for body in bodies):
        return [(("or", *(body[0] for bodies in choices for body in bodies)),)]
    if (prod(map(len, choices)) if needs_all else sum(map(len, choices))) > most:
        raise OverflowError
    return [tuple(chain(*chosen)) for chosen in product(*choices)] if needs_all else list(chain(*choices))
