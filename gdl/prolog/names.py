"""Prolog text for GDL terms. Every name in it is generated, so nothing in a rule file can become Prolog code."""

import re
from collections.abc import Iterable, Mapping

from gdl.prolog.clauses import Kind, Literal, Relation
from gdl.syntax.terms import Term, arguments_of, is_variable, name_of

_TOKEN = re.compile(r"(s\d+\(?|,)")
_OPERATORS = {"distinct": "\\==", "same": "=="}


class Names:
    """Symbols become s0, s1...; variables V0, V1...; relations r0, r1..."""

    def __init__(self, spelling: Mapping[str, str]) -> None:
        self._spelling = spelling
        self._symbols: dict[str, int] = {}
        self._kif = {",": " "}  # for each token
        self._variables: dict[str, int] = {}
        self._relations: dict[Relation, int] = {}

    def relation(self, relation: Relation) -> str:
        return f"r{self._relations.setdefault(relation, len(self._relations))}"

    def term(self, term: Term) -> str:
        if not isinstance(term, str):
            return f"{self._symbol(name_of(term))}({','.join(map(self.term, arguments_of(term)))})"
        if is_variable(term):
            return f"V{self._variables.setdefault(term, len(self._variables))}"
        return self._symbol(term)

    def atom(self, literal: Literal) -> str:
        return call(self.relation(literal.relation), map(self.term, arguments_of(literal.term)))

    def test(self, literal: Literal) -> str:
        """A goal that succeeds at most once."""
        assert literal.kind is Kind.TEST
        comparisons = [
            f" {_OPERATORS[name_of(comparison)]} ".join(map(self.term, arguments_of(comparison)))
            for comparison in arguments_of(literal.term)
        ]
        return comparisons[0] if len(comparisons) == 1 else f"(({';'.join(comparisons)}) -> true)"

    def to_kif(self, text: str) -> str:
        """A ground term that Prolog wrote, as the rule file first spells it."""
        return "".join([self._kif.get(part, part) for part in _TOKEN.split(text)]).replace(" )", ")")

    def _symbol(self, symbol: str) -> str:
        if symbol not in self._symbols:
            number = self._symbols[symbol] = len(self._symbols)
            spelled = self._spelling.get(symbol, symbol)
            self._kif |= {f"s{number}": spelled, f"s{number}(": f"({spelled} "}
        return f"s{self._symbols[symbol]}"


def call(name: str, arguments: Iterable[str]) -> str:
    joined = ",".join(arguments)
    return f"{name}({joined})" if joined else name


def rule(head: str, goals: Iterable[str]) -> str:
    return f"({head} :- {','.join(goals) or 'true'})"


def listed(items: Iterable[str]) -> str:
    return f"[{','.join(items)}]"
