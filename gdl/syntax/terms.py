"""Terms and rules as plain, hashable values."""

from dataclasses import dataclass, field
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


def is_variable(term: Term) -> bool:
    return isinstance(term, str) and term.startswith("?")


def to_kif(term: Term) -> str:
    return term if isinstance(term, str) else f"({' '.join(map(to_kif, term))})"
