"""Terms and rules as plain, hashable values."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, count
from typing import TypeAlias

# A symbol ("noop"), a variable ("?x"), or a name followed by its arguments (("cell", "1", "?y")).
Term: TypeAlias = str | tuple["Term", ...]


@dataclass(frozen=True, order=True)
class Position:
    """A place in a rule file, counted from 1."""

    line: int
    column: int


@dataclass(frozen=True)
class Rule:
    """`(<= head body...)`, case-folded. A fact has no body. `not`, `or` and `distinct` are terms in the body."""

    head: Term
    body: tuple[Term, ...]
    position: Position = field(compare=False)

    def as_term(self) -> Term:
        return ("<=", self.head, *self.body) if self.body else self.head


def is_variable(term: Term) -> bool:
    return isinstance(term, str) and term.startswith("?")


def to_kif(term: Term) -> str:
    return term if isinstance(term, str) else f"({' '.join(map(to_kif, term))})"


def compound(name: str, *arguments: Term) -> Term:
    return (name, *arguments) if arguments else name


def name_of(term: Term) -> str:
    """The symbol or variable itself, or the name at the front of a compound term."""
    return term if isinstance(term, str) else str(term[0])


def arguments_of(term: Term) -> tuple[Term, ...]:
    return () if isinstance(term, str) else term[1:]


def variables_of(term: Term) -> list[str]:
    """The variables in order of appearance, with repeats."""
    if isinstance(term, str):
        return [term] if term.startswith("?") else []
    return [variable for argument in term[1:] for variable in variables_of(argument)]


def variable_depths(term: Term, depth: int = 0) -> Iterator[tuple[str, int]]:
    """Each occurrence of a variable, with the number of compound terms around it."""
    if is_variable(term):
        yield str(term), depth
    for argument in arguments_of(term):
        yield from variable_depths(argument, depth + 1)


def rename(term: Term, names: Mapping[str, Term]) -> Term:
    """The term with each symbol or variable that is in `names` replaced."""
    return names.get(term, term) if isinstance(term, str) else tuple(rename(part, names) for part in term)


def words_of(term: Term) -> list[str]:
    """Every name, symbol and variable in order of appearance, with repeats."""
    return [term] if isinstance(term, str) else [word for part in term for word in words_of(part)]


class FreshNames:
    """Makes names that some rules do not have. They are ordinary symbols, so that the result can be written out."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._taken = {word for rule in rules for word in words_of((rule.head, *rule.body))}

    def like(self, name: str) -> str:
        candidates = chain([name], (f"{name}_{number}" for number in count(2)))
        self._taken.add(fresh := next(candidate for candidate in candidates if candidate not in self._taken))
        return fresh
