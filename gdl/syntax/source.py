"""A rule file's text, and the way from a term back to its place there."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import Literal, NamedTuple, TypeAlias

from gdl.syntax.matching import signature_of
from gdl.syntax.problems import Problem, Severity
from gdl.syntax.terms import Position, Rule, Term

Syntax: TypeAlias = Literal["prefix", "infix", "operations"]


class Node(NamedTuple):
    """A term as written."""

    term: Term
    offset: int
    children: tuple["Node", ...] = ()

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


class Source:
    def __init__(self, text: str, origin: str) -> None:
        self.text = text
        self.origin = origin
        # The parser fills these in.
        self.syntax: Syntax = "prefix"
        self.nodes: dict[Position, Node] = {}  # each rule as written
        self.sentences: dict[Position, str] = {}  # the text of each infix rule, on one line
        self._lines = text.split("\n")
        self._line_starts = [0, *accumulate(len(line) + 1 for line in self._lines[:-1])]

    def position(self, offset: int) -> Position:
        line = bisect_right(self._line_starts, offset)
        return Position(line, offset - self._line_starts[line - 1] + 1)

    def problem(self, severity: Severity, offset: int, message: str) -> Problem:
        position = self.position(offset)
        return Problem(severity, self.origin, position, message, self._lines[position.line - 1])

    def locate(self, rule: Rule, *terms: Term) -> int:
        """The offset of the last of `terms`, each being sought inside the one before, and the first in the rule."""
        node = self.nodes[rule.position]
        for term in terms:
            if self.syntax == "operations" and signature_of(term) == ("true", 1):  # which the translation added
                term = term[1]
            direct = (child for child in node.children if child.term == term)
            nested = (inner for inner in node.walk() if inner.term == term)
            node = next(direct, None) or next(nested, node)
        return node.offset
