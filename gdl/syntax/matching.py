"""Unification, and an index that finds the terms that might unify with a given one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from gdl.syntax.terms import Term, arguments_of, is_variable, name_of

Bindings: TypeAlias = dict[str, Term]
Signature: TypeAlias = tuple[str, int]


def signature_of(term: Term) -> Signature:
    """The name and the number of arguments."""
    return name_of(term), len(arguments_of(term))


def match(pattern: Term, ground: Term, bindings: Bindings) -> bool:
    """Extend the bindings so that the pattern becomes the ground term, if that can be done."""
    if isinstance(pattern, str):
        return (bindings.setdefault(pattern, ground) if is_variable(pattern) else pattern) == ground
    if isinstance(ground, str) or len(pattern) != len(ground):
        return False
    return all(match(part, value, bindings) for part, value in zip(pattern, ground, strict=True))
