"""Rules without `or`, and which of them can give the atoms that others read."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import filterfalse, groupby

from gdl.arithmetic.counts import Count
from gdl.graphs import behind, components
from gdl.syntax.literals import Condition, alternatives, conditions_in
from gdl.syntax.matching import TermIndex
from gdl.syntax.terms import Rule, Term, arguments_of, name_of

_READ_AS = {"init": "true", "next": "true", "legal": "does"}


@dataclass(frozen=True, eq=False)
class Clause:
    head: Term
    body: tuple[Condition, ...]
    rule: Rule


def clauses_of(rules: Iterable[Rule]) -> list[Clause]:
    return [Clause(rule.head, body, rule) for rule in rules for body in alternatives(rule.body)]


class Dependencies:
    """Judged on atoms that can unify. With `across_plies`, `true` reads `init` and `next`, and `does` reads `legal`."""

    def __init__(self, clauses: Iterable[Clause], counts: Mapping[str, Count], across_plies: bool = False) -> None:
        self.clauses = list(clauses)
        self._counts = counts
        givers = defaultdict(list)
        for clause in self.clauses:
            givers[clause.head].append(clause)
            if across_plies and (name := name_of(clause.head)) in _READ_AS:
                givers[_READ_AS[name], *arguments_of(clause.head)].append(clause)
        heads = TermIndex(givers)
        self.giving: Callable[[Term], list[Clause]] = cache(
            lambda atom: [clause for head in heads.unifying(atom) for clause in givers[head]]
        )
        self._reads = {
            clause: [other for atom, _ in self.atoms_in(clause.body) for other in self.giving(atom)]
            for clause in self.clauses
        }
        self._layers = components(self._reads)

    def atoms_in(self, conditions: Iterable[Condition]) -> Iterator[Condition]:
        """What a count reads is given as negated, since it too must be complete before it is read."""
        for condition in conditions:
            yield condition
            if count := self._counts.get(name_of(condition.atom)):
                yield from self.atoms_in(conditions_in(count.conditions, negated=True))

    def behind(self, clauses: Iterable[Clause]) -> set[Clause]:
        """These clauses, and all that they read, however indirectly."""
        return behind(clauses, self._reads)

    def depending_on(
        self, clauses: Iterable[Clause], but_through: Callable[[Clause], bool] = lambda _: False
    ) -> set[Clause]:
        readers = defaultdict(list)
        for clause, others in self._reads.items():
            for other in filterfalse(but_through, others):
                readers[other].append(clause)
        return behind(clauses, readers)

    def reading(self, *names: str) -> list[Clause]:
        return [one for one in self.clauses if any(name_of(atom) in names for atom, _ in self.atoms_in(one.body))]

    def is_recursive(self, clause: Clause) -> bool:
        return any(self._layers[other] == self._layers[clause] for other in self._reads[clause])

    def negates_itself(self, clause: Clause) -> bool:
        negated = (atom for atom, negated in self.atoms_in(clause.body) if negated)
        return any(self._layers[other] == self._layers[clause] for atom in negated for other in self.giving(atom))

    def strata(self, wanted: Iterable[Clause]) -> list[list[Clause]]:
        """Each reads only itself and those before it. Within one, the clauses keep the file's order."""
        ordered = sorted(filter(set(wanted).__contains__, self.clauses), key=self._layers.__getitem__)
        return [list(stratum) for _, stratum in groupby(ordered, key=self._layers.__getitem__)]
