"""What the names and rules of a translation stand for, so that an explanation can keep to the author's words."""

from dataclasses import dataclass, field

from gdl.syntax.terms import Rule


@dataclass(frozen=True)
class Origins:
    names: dict[str, str] = field(default_factory=dict)  # a new relation or variable -> the one that was written
    formulas: dict[str, Rule] = field(default_factory=dict)  # a new relation -> its atom, with what was written as body
    guards: set[str] = field(default_factory=set)  # the relations that only list the values that callers give
    implied: dict[Rule, str] = field(default_factory=dict)  # a rule that nobody wrote -> a sentence that says it
