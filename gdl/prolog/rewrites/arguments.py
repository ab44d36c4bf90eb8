"""Dropping the arguments that a clause takes but does not use.

    (<= (attacks ?from ?to ?ignored) (adjacent ?from ?to) (true (king ?from)) (square ?ignored))

says the same for every `?ignored`. So it defines a *variant* of `attacks` without that argument, and each reader of
`attacks` tests `(square ?ignored)` itself. The reader may then have no use for the argument either.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, replace
from itertools import chain, product

from gdl.prolog.clauses import MAX_EXPANSION, Body, Clause, Helpers, Kind, Literal, Relation, used_by
from gdl.prolog.program import Program
from gdl.syntax.terms import Term, arguments_of, variables_of

# Each variant multiplies the clauses that read it, so it must save at least this factor, and there are few.
_LEAST_SAVING = 8
_MOST_VARIANTS = 6

Tables = tuple[tuple[str, tuple[int, ...]], ...]  # static relations, each with the argument places that it tests


@dataclass(frozen=True)
class _Variant:
    name: str
    tables: Tables

    def atom(self, arguments: tuple[Term, ...]) -> Literal:
        dropped = {place for _, places in self.tables for place in places}
        return Literal((self.name, *(term for place, term in enumerate(arguments) if place not in dropped)))

    def conditions(self, arguments: tuple[Term, ...]) -> Body:
        return tuple(Literal((table, *(arguments[place] for place in places))) for table, places in self.tables)


def drop_unused_arguments(program: Program, varying: Set[Relation], tables: Mapping[Relation, int]) -> list[Clause]:
    """`tables` has the size of each static relation that only lists values."""
    variants, clauses = _Variants(varying - set(program.outputs), tables), []
    for component in program.components:
        clauses += variants.rewrite(component.clauses) if component.relations & varying else component.clauses
    return [*clauses, *variants.wholes(program)]


class _Variants:
    def __init__(self, relations: Set[Relation], tables: Mapping[Relation, int]) -> None:
        self._relations = relations
        self._tables = tables
        self._helpers = Helpers("variant")
        self._variants: dict[Relation, dict[Tables, _Variant]] = defaultdict(dict)
        self._defined: set[Relation] = set()  # the relations that have been replaced by their variants

    def rewrite(self, clauses: list[Clause]) -> list[Clause]:
        """Clauses that read each other are rewritten until they give no new variant."""
        self._defined |= {clause.head.relation for clause in clauses} & self._relations
        while True:
            known = sum(map(len, self._variants.values()))
            rewritten = [self._narrowed(way) for clause in clauses for way in self._unfolded(clause)]
            if sum(map(len, self._variants.values())) == known:
                return rewritten

    def wholes(self, program: Program) -> Iterator[Clause]:
        """Each relation under its own name, for the readers that cannot take its variants one by one."""
        positions = {clause.head.relation: clause.position for clause in program.clauses}
        for (name, arity), variants in self._variants.items():
            arguments = tuple(f"?{place}" for place in range(arity))
            for variant in variants.values():
                body = (*variant.conditions(arguments), variant.atom(arguments))
                yield Clause(Literal((name, *arguments)), body, positions[name, arity])

    def _unfolded(self, clause: Clause) -> Iterator[Clause]:
        choices: list[list[Body]] = []
        for literal in clause.body:
            ways = self._ways(literal)
            choices.append(ways if math.prod(map(len, choices)) * len(ways) <= MAX_EXPANSION else [(literal,)])
        for choice in product(*choices):
            yield replace(clause, body=tuple(dict.fromkeys(chain.from_iterable(choice))))

    def _ways(self, literal: Literal) -> list[Body]:
        """The conjunctions of which one holds just when the literal does."""
        if literal.kind is Kind.TEST or literal.relation not in self._defined:
            return [(literal,)]
        arguments, variants = arguments_of(literal.term), self._variants[literal.relation].values()
        pairs = [(variant.conditions(arguments), variant.atom(arguments)) for variant in variants]
        if not all(_is_flat(condition) for conditions, _ in pairs for condition in conditions):
            return [(literal,)]  # tables are stored only in the shapes that the rules read them in
        if literal.binds:
            return [(*conditions, atom) for conditions, atom in pairs]
        return [tuple(Literal(atom.term, Kind.NEGATIVE, conditions) for conditions, atom in pairs)]

    def _narrowed(self, clause: Clause) -> Clause:
        if clause.head.relation not in self._defined:
            return clause
        arguments, variants = arguments_of(clause.head.term), self._variants[clause.head.relation]
        conditions = self._only_listing(clause)
        tables = tuple(sorted((c.relation[0], tuple(map(arguments.index, arguments_of(c.term)))) for c in conditions))
        saving = math.prod(self._tables[condition.relation] for condition in conditions)
        if tables not in variants and (saving < _LEAST_SAVING or len(variants) >= _MOST_VARIANTS):
            conditions, tables = [], ()
        if tables not in variants:
            variants[tables] = _Variant(self._helpers.name(), tables)
        body = tuple(literal for literal in clause.body if literal not in conditions)
        return Clause(variants[tables].atom(arguments), body, clause.position)

    def _only_listing(self, clause: Clause) -> list[Literal]:
        """The tables that list values for arguments of the head, which nothing else in the clause mentions."""
        arguments, in_head = arguments_of(clause.head.term), Counter(variables_of(clause.head.term))
        unused = {variable for variable in in_head if in_head[variable] == 1 and variable in arguments}
        listing = [a for a in clause.body if a.binds and a.relation in self._tables and a.variables and a.is_general]
        while True:
            unused -= used_by(literal for literal in clause.body if literal not in listing)
            fewer = [atom for atom in listing if atom.variables <= unused]
            if fewer == listing:
                return listing
            listing = fewer


def _is_flat(atom: Literal) -> bool:
    return all(isinstance(term, str) for term in arguments_of(atom.term))
