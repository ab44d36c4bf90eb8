"""Ground terms grouped by shape, so that their arguments can be compared column by column."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import NDArray

from gdl.syntax.terms import Term

BLANK = "_"


@dataclass(frozen=True)
class Family:
    """The terms that differ only in their symbols, such as every `(cell (p _ _) _)`."""

    skeleton: Term
    members: list[int]  # indices into the list of terms
    arguments: list[tuple[str, ...]]  # of each member, flattened
    met: Container[int] | None = None  # the members that random play has met, where that is known

    @cached_property
    def domains(self) -> list[frozenset[str]]:
        return [frozenset(column) for column in zip(*self.arguments, strict=True)]

    @cached_property
    def usual(self) -> "Family":
        """Only the members that random play has met, if there are any."""
        kept = [n for n, member in enumerate(self.members) if member in self.met] if self.met else []
        return (
            Family(self.skeleton, [self.members[n] for n in kept], [self.arguments[n] for n in kept]) if kept else self
        )

    def groups(self, columns: Iterable[int]) -> list[list[int]]:
        """The members, grouped by what they have in `columns`."""
        columns = list(columns)
        groups = defaultdict(list)
        for member, arguments in zip(self.members, self.arguments, strict=True):
            groups[tuple(arguments[column] for column in columns)].append(member)
        return list(groups.values())

    def occupancy(self, columns: Iterable[int], truth: NDArray[np.bool_]) -> NDArray[np.int16]:
        """[states, groups]: how many facts of each group hold in each sample state."""
        groups = self.groups(columns)
        starts = np.cumsum([0, *map(len, groups[:-1])])
        return np.add.reduceat(truth.take(np.concatenate(groups), axis=1), starts, axis=1, dtype=np.int16)


def families_of(terms: Sequence[Term], met: Container[int] | None = None) -> list[Family]:
    families: dict[Term, Family] = {}
    for index, term in enumerate(terms):
        skeleton = with_arguments(term, [BLANK] * len(arguments := arguments_of(term)))
        family = families.get(skeleton) or families.setdefault(skeleton, Family(skeleton, [], [], met))
        family.members.append(index)
        family.arguments.append(arguments)
    return list(families.values())


def arguments_of(term: Term) -> tuple[str, ...]:
    """The symbols in argument positions, from left to right, through any nesting."""
    if isinstance(term, str):
        return ()
    if _is_flat(term):
        return cast(tuple[str, ...], term[1:])
    return tuple(leaf for part in term[1:] for leaf in ((part,) if isinstance(part, str) else arguments_of(part)))


def with_arguments(term: Term, arguments: Iterable[str]) -> Term:
    """`term` with other symbols in the places that `arguments_of` lists."""

    def fill(compound: tuple[Term, ...], symbols: Iterator[str]) -> Term:
        return (compound[0], *(next(symbols) if isinstance(p, str) else fill(p, symbols) for p in compound[1:]))

    if isinstance(term, str):
        return term
    return (term[0], *arguments) if _is_flat(term) else fill(term, iter(arguments))


def _is_flat(compound: tuple[Term, ...]) -> bool:
    """Most are, and a game may have very many."""
    return tuple not in map(type, compound)
