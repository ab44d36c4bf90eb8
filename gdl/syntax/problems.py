"""What is wrong with a rule file, and where."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from gdl.errors import GGPError
from gdl.syntax.terms import Position, Term, to_kif

Severity: TypeAlias = Literal["error", "warning", "notice"]

MAX_PROBLEMS = 100  # of one kind; past this many, a file is not worth reading further
MAX_NESTING = 100
MAX_RULE_TOKENS = 10_000
_EXCERPT_WIDTH = 160
_QUOTE_WIDTH = 60


@dataclass(frozen=True)
class Problem:
    severity: Severity
    origin: str  # the file
    position: Position
    message: str  # what is wrong, and what to do
    source_line: str

    def __str__(self) -> str:
        column = self.position.column - 1
        start = max(0, column - _EXCERPT_WIDTH // 2) if len(self.source_line) > _EXCERPT_WIDTH else 0
        window = self.source_line[start : start + _EXCERPT_WIDTH]
        excerpt = "".join(character if character.isprintable() else " " for character in window)
        return (
            f"{self.origin}:{self.position.line}:{self.position.column}: {self.severity}: {self.message}\n"
            f"    {excerpt.rstrip()}\n"
            f"    {' ' * (column - start)}^"
        )


class RulesError(GGPError):
    """The rules cannot be used. `problems` holds the errors in file order, then the warnings."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(sorted(problems, key=lambda problem: (problem.severity != "error", problem.position)))
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class MalformedError(Exception):
    """A reader gives up on one rule, and reports this."""

    def __init__(self, offset: int, message: str) -> None:
        self.offset = offset
        self.message = message


def quote(term: Term) -> str:
    """A term as it stands in a message, cut short if it is long."""
    text = to_kif(term)
    return f"'{text}'" if len(text) <= _QUOTE_WIDTH else f"'{text[:_QUOTE_WIDTH]}...'"
