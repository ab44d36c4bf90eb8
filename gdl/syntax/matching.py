"""Unification, and an index that finds the terms that unify with a given one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TypeAlias

from gdl.syntax.terms import Term, arguments_of, is_variable, rename, variables_of

Bindings: TypeAlias = dict[str, Term]
Signature: TypeAlias = tuple[str, int]
_Path: TypeAlias = tuple[Signature | int, ...]

MAX_COMPARISONS = 300_000


class TooManyComparisonsError(Exception):
    """An index has done more work than any real game asks of it."""


def signature_of(term: Term) -> Signature:
    """The name and the number of arguments."""
    return (term, 0) if isinstance(term, str) else (str(term[0]), len(term) - 1)


def match(pattern: Term, ground: Term, bindings: Bindings) -> bool:
    """Extend the bindings so that the pattern becomes the ground term, if that can be done."""
    if isinstance(pattern, str):
        return (bindings.setdefault(pattern, ground) if is_variable(pattern) else pattern) == ground
    if isinstance(ground, str) or len(pattern) != len(ground):
        return False
    return all(match(part, value, bindings) for part, value in zip(pattern, ground, strict=True))


def unifier(first: Term, second: Term) -> Bindings | None:
    """The least bindings that make the terms equal, if any do. Where two variables meet, the second's is kept."""
    bindings: Bindings = {}
    pending = [(first, second)]
    while pending:
        left, right = (rename(term, bindings) for term in pending.pop())
        if is_variable(right) and not is_variable(left):
            left, right = right, left
        if is_variable(left) and left not in variables_of(right):
            bound = {str(left): right}
            bindings = {variable: rename(value, bound) for variable, value in bindings.items()} | bound
        elif signature_of(left) == signature_of(right):
            pending += zip(arguments_of(left), arguments_of(right), strict=True)
        else:
            return None
    return bindings


def can_unify(first: Term, second: Term) -> bool:
    """Whether terms from different rules can be made equal. With no occurs check, it errs towards yes."""
    apart = {variable: variable + " " for variable in variables_of(second)}  # no written name has a space
    pending = [(first, rename(second, apart) if apart else second)]
    merged: dict[Term, Term] = {}
    while pending:
        left, right = pending.pop()
        left, right = _representative(left, merged), _representative(right, merged)
        if left == right:
            continue
        if is_variable(right):
            left, right = right, left
        merged[left] = right
        if not is_variable(left):
            if signature_of(left) != signature_of(right):
                return False
            pending.extend(zip(arguments_of(left), arguments_of(right), strict=True))
    return True


def _representative(term: Term, merged: dict[Term, Term]) -> Term:
    while term in merged:
        term = merged[term]
    return term


class TermIndex:
    """A set of terms, filed under the name at each place in them, so that a search compares only a few."""

    def __init__(self, terms: Iterable[Term] = ()) -> None:
        self.terms: dict[Term, None] = {}
        self._shelves: dict[_Path, list[Term]] = defaultdict(list)
        self._comparisons = 0
        for term in terms:
            self.add(term)

    def add(self, term: Term) -> None:
        if term not in self.terms:
            self.terms[term] = None
            self._file(term, term, ())

    def unifying(self, pattern: Term) -> Iterator[Term]:
        """The terms that unify with the pattern. Raises `TooManyComparisonsError` once the index is overworked."""
        for term in self.terms if is_variable(pattern) else chain.from_iterable(self._shortlist(pattern, ())):
            self._comparisons += 1
            if self._comparisons > MAX_COMPARISONS:
                raise TooManyComparisonsError
            if can_unify(pattern, term):
                yield term

    def has_unifying(self, pattern: Term) -> bool:
        return next(self.unifying(pattern), None) is not None

    def _file(self, term: Term, part: Term, place: _Path) -> None:
        """A variable goes on the shelf of its place; anything else on that of its place and signature."""
        shelf = place if is_variable(part) else (*place, signature_of(part))
        self._shelves[shelf].append(term)
        for number, argument in enumerate(arguments_of(part)):
            self._file(term, argument, (*shelf, number))

    def _shortlist(self, part: Term, place: _Path) -> list[list[Term]]:
        """Shelves that between them hold every term that fits this part of a pattern."""
        shelf = (*place, signature_of(part))
        choices = [[self._shelves.get(shelf, [])]]
        for number, argument in enumerate(arguments_of(part)):
            if not is_variable(argument):
                choices.append(self._shortlist(argument, (*shelf, number)))
        return [self._shelves.get(place, []), *min(choices, key=lambda shelves: sum(map(len, shelves)))]
