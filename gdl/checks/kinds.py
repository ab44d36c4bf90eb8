"""Which terms can stand in an argument, judged by the other arguments that it shares a variable with."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from gdl.graphs import behind
from gdl.syntax.matching import Signature, signature_of
from gdl.syntax.terms import Rule, Term, arguments_of, is_variable, name_of

Place: TypeAlias = tuple[Signature, int]  # an argument of a relation or of a compound term


class Kinds:
    """`alike` are places that are known to hold the same kind of term."""

    def __init__(self, rules: Iterable[Rule], alike: Iterable[Place] = ()) -> None:
        self.terms: dict[Place, dict[Term, None]] = defaultdict(dict)  # those that are written there
        self._links: dict[Place, list[Place]] = defaultdict(list)
        self._join([("?alike", place) for place in alike])
        for rule in rules:
            self._join(places_in(rule))

    def places_like(self, places: Iterable[Place]) -> list[Place]:
        return sorted(behind(places, self._links))

    def terms_like(self, places: Iterable[Place]) -> list[Term]:
        return list(dict.fromkeys(term for place in self.places_like(places) for term in self.terms[place]))

    def _join(self, arguments: Iterable[tuple[Term, Place]]) -> None:
        first: dict[Term, Place] = {}
        for term, place in arguments:
            if is_variable(term):
                self._links[place].append(first.setdefault(term, place))
                self._links[first[term]].append(place)
            else:
                self.terms[place][term] = None


def places_in(rule: Rule) -> Iterator[tuple[Term, Place]]:
    """Each argument, however deep, with its place."""
    pending = [rule.head, *rule.body]
    while pending:
        term = pending.pop()
        pending += arguments_of(term)
        if name_of(term) not in ("distinct", "not", "or", "and"):
            yield from ((argument, (signature_of(term), index)) for index, argument in enumerate(arguments_of(term)))
