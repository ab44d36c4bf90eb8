"""Words that look like a slip for another, and the warning of a variable that does."""

from collections import Counter
from collections.abc import Iterable, Iterator

from gdl.checks.program import ParsedRules
from gdl.syntax.problems import Problem
from gdl.syntax.terms import variables_of

_MOST_COMPARED = 100  # variables of one rule
_LONGEST_COMPARED = 60
_SERIES = ("uvwxyz", "abcd", "ijk", "mn", "pq", "rc", "bw")


def lone_variables(program: ParsedRules) -> Iterator[Problem]:
    """A variable that appears once usually just means "any". It is suspect beside one that is spelled much like it."""
    for rule in program.rules:
        uses = Counter(variables_of(rule.as_term()))
        warned = set()
        for variable in reversed(uses) if len(uses) <= _MOST_COMPARED else ():
            if uses[variable] == 1 and (meant := slip_for(variable, uses)) and meant not in warned:
                warned.add(variable)
                message = (
                    f"The variable {program.quote(variable)} appears only once in this rule, so it matches anything. "
                    f"Did you mean {program.quote(meant)}? If not, start its name with '_'."
                )
                yield program.warning(message, rule, variable)


def slip_for(variable: str, others: Iterable[str]) -> str | None:
    """Series such as ?x1, ?x2 and ?fromx, ?fromy differ on purpose."""
    if variable.startswith("?_") or len(variable) > _LONGEST_COMPARED:
        return None
    return next((other for other in others if other != variable and _is_slip(variable[1:], other[1:])), None)


def _is_slip(word: str, other: str) -> bool:
    short, long = sorted((word, other), key=len)
    if not one_slip_apart(short, long) or _letters(short) == _letters(long):
        return False
    if len(short) < len(long):
        return len(_letters(short)) > 2 or set(short) == set(long)  # the latter as in ?xx for ?x
    changed = {letter for pair in zip(short, long, strict=True) if pair[0] != pair[1] for letter in pair}
    in_series = short[0] != long[0] or (short[:-1] == long[:-1] and any(changed <= set(one) for one in _SERIES))
    return len(_letters(short)) > 2 and (sorted(short) == sorted(long) or not in_series)


def _letters(word: str) -> list[str]:
    return [*filter(str.isalpha, word)]


def one_slip_apart(word: str, other: str) -> bool:
    """Whether dropping at most a letter from each makes them equal."""

    def shortened(text: str) -> set[str]:
        return {text[:index] + text[index + 1 :] for index in range(len(text) + 1)}

    return abs(len(word) - len(other)) <= 1 and bool(shortened(word) & shortened(other))
