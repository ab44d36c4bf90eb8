"""The built-in relations other than `count`: which of their arguments must be known, and what they then give."""

import re
from collections.abc import Iterator, Set
from functools import lru_cache

from gdl.syntax.terms import Term, arguments_of, is_variable, name_of, variables_of

MAX_DIGITS = 15

USAGE: dict[str, Term] = {
    "between": ("between", "low", "high", "number"),
    "plus": ("plus", "a", "b", "sum"),
    "minus": ("minus", "a", "b", "difference"),
    "times": ("times", "a", "b", "product"),
    "quotient": ("quotient", "a", "b", "quotient"),
    "remainder": ("remainder", "a", "b", "remainder"),
    "less": ("less", "a", "b"),
    "leq": ("leq", "a", "b"),
}

_NUMBER = re.compile(rf"0|-?[1-9][0-9]{{0,{MAX_DIGITS - 1}}}")


class NumberTooLargeError(Exception):
    """A result has more than MAX_DIGITS digits."""


def is_operator(atom: Term) -> bool:
    return name_of(atom) in USAGE


@lru_cache(1 << 14)
def number_of(term: Term) -> int | None:
    """`007` is not the symbol `7`, and so it is no number."""
    return int(term) if isinstance(term, str) and _NUMBER.fullmatch(term) else None


def missing_inputs(atom: Term, bound: Set[str]) -> list[str]:
    """The variables that need values before the operator can be worked out. Any two arguments of a sum will do."""
    unknown = [[name for name in variables_of(argument) if name not in bound] for argument in arguments_of(atom)]
    if name_of(atom) in ("plus", "minus") and sum(map(bool, unknown)) <= 1:
        return []
    return [*unknown[0], *unknown[1]]


def instances(atom: Term) -> Iterator[Term]:
    """Those that hold, of an operator that has no missing inputs."""
    name, arguments = name_of(atom), arguments_of(atom)
    known = [number for number in map(number_of, arguments) if number is not None]
    if len(known) == len(arguments):
        yield from [atom] * _holds(name, known)
        return
    index = [*map(number_of, arguments)].index(None)
    for result in _results(name, index, *known) if len(known) == 2 and is_variable(arguments[index]) else ():
        if abs(result) >= 10**MAX_DIGITS:
            raise NumberTooLargeError
        yield (name, *arguments[:index], str(result), *arguments[index + 1 :])


def _holds(name: str, numbers: list[int]) -> bool:
    a, b = numbers[:2]
    if name in ("less", "leq"):
        return a < b or (name == "leq" and a == b)
    return numbers[2] in _results(name, 2, a, b)


def _results(name: str, unknown: int, a: int, b: int) -> range | list[int]:
    """The values of the argument at `unknown`, where the other two are `a` and `b`."""
    match name, unknown:
        case "between", _:
            return range(a, b + 1)
        case ("plus", 2) | ("minus", 0):
            return [a + b]
        case "plus", _:
            return [b - a]
        case "minus", _:
            return [a - b]
        case "times", _:
            return [a * b]
    return [] if b == 0 else [a // b if name == "quotient" else a % b]
