"""The structure of a rule's body: `not`, `or` and the atoms under them."""

from collections.abc import Iterable, Iterator
from itertools import chain, product
from math import prod
from typing import NamedTuple

from gdl.syntax.terms import Term, arguments_of, name_of

COUNT = "count"
MAX_ALTERNATIVES = 10_000
MAX_EXPANDED_WORDS = 2_000_000


class Condition(NamedTuple):
    """An atom or a `distinct`, perhaps under `not`."""

    atom: Term
    negated: bool

    @property
    def binds(self) -> bool:
        """Whether it gives values to its variables; any other condition only tests them."""
        return not self.negated and name_of(self.atom) != "distinct"


def conditions_in(literals: Iterable[Term], negated: bool = False, counts: bool = False) -> Iterator[Condition]:
    """Every condition, whichever `or` it stands in.

    With `counts`, each count is followed by its own conditions. They are given as negated, since they too bind nothing
    outside, and must be worked out in full first.
    """
    for literal in literals:
        name = name_of(literal)
        if name in ("not", "or"):
            yield from conditions_in(arguments_of(literal), negated or name == "not", counts)
        else:
            yield Condition(literal, negated)
            if counts and name == COUNT:
                yield from conditions_in(arguments_of(literal)[1:], True, counts)


def alternatives(body: Iterable[Term]) -> Iterator[tuple[Condition, ...]]:
    """The bodies without `or` that together mean the same as this one."""
    return _all_of(body, negated=False)


def count_alternatives(body: Iterable[Term]) -> int:
    """How many `alternatives` there are, without making them."""
    return prod(_count(literal, negated=False) for literal in body)


def _all_of(literals: Iterable[Term], negated: bool) -> Iterator[tuple[Condition, ...]]:
    for choice in product(*(_ways(literal, negated) for literal in literals)):
        yield tuple(chain.from_iterable(choice))


def _ways(literal: Term, negated: bool) -> Iterable[tuple[Condition, ...]]:
    name, parts = name_of(literal), arguments_of(literal)
    if name == "not":
        return _ways(parts[0], not negated)
    if name != "or":
        return [(Condition(literal, negated),)]
    return _all_of(parts, negated) if negated else [way for part in parts for way in _ways(part, negated)]


def _count(literal: Term, negated: bool) -> int:
    name, parts = name_of(literal), arguments_of(literal)
    if name == "not":
        return _count(parts[0], not negated)
    if name != "or":
        return 1
    counts = [_count(part, negated) for part in parts]
    return prod(counts) if negated else sum(counts)
