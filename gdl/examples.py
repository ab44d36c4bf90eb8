"""The example games of `(use tests)`, each as a rule `(<= (example NAME OPTIONS MOVES) EXPECTED...)`."""

from collections.abc import Sequence
from dataclasses import replace

from gdl.syntax.terms import Rule, Term, arguments_of, name_of
from gdl.uses import TESTS, uses_of


def with_expectations_as_bodies(rules: Sequence[Rule]) -> tuple[Rule, ...]:
    """What an example expects is then checked, lowered and explained like the conditions of any rule."""

    def as_rule(rule: Rule) -> Rule:
        match rule.head:
            case ("example", name, *parts):
                expected = arguments_of(parts.pop()) if parts and name_of(parts[-1]) == "expect" else ()
                head = ("example", name, *["options"] * (len(parts) == 1), *parts)
                return replace(rule, head=head, body=(*rule.body, *expected))
        return rule

    return tuple(map(as_rule, rules) if TESTS in uses_of(rules) else rules)


def part_of(example: Rule, name: str) -> tuple[Term, ...]:
    """What its `options` or its `moves` list."""
    return next((arguments_of(part) for part in arguments_of(example.head)[1:] if name_of(part) == name), ())
