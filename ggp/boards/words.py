"""Reading what the authors of rules call things."""

import re
from collections.abc import Iterable

from gdl.rulesheet import Rulesheet
from gdl.syntax.terms import Term

Direction = tuple[int, int]  # across and up

COMPASS: dict[str, Direction] = {"north": (0, 1), "south": (0, -1), "east": (1, 0), "west": (-1, 0)}
_DIRECTIONS = COMPASS | {"up": (0, 1), "above": (0, 1), "down": (0, -1), "below": (0, -1)}
_DIRECTIONS |= {"right": (1, 0), "left": (-1, 0)}
_INITIALS = {word[0]: direction for word, direction in COMPASS.items()}


def words_in(term: str) -> list[str]:
    return re.findall(r"[^\s()]+", term)


def parts_of(term: Term, rules: Rulesheet) -> list[str]:
    """The words within its symbols, case-folded: `(hasMoved white_king)` has four."""
    return [part.casefold() for part in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+", rules.spell(term))]


def direction_in(parts: Iterable[str], initials: bool = False) -> Direction | None:
    """That of words such as `up` or `southeast`, and with `initials` of `se` too."""
    found: list[Direction] = []
    for part in parts:
        if initials and re.fullmatch("[ns]?[ew]?", part):
            found += map(_INITIALS.__getitem__, part)
        elif re.fullmatch(f"({'|'.join(_DIRECTIONS)})+", part):
            found += map(_DIRECTIONS.__getitem__, re.findall("|".join(_DIRECTIONS), part))
    return (sum(x for x, _ in found), sum(y for _, y in found)) if found else None
