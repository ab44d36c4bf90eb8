"""Drawing hints: what a rule file says about its looks after `(use drawing)`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from gdl.syntax.terms import Term, words_of

ANYTHING = "_"
SHAPES = ("squares", "hexagons", "none")
DIRECTIONS = ("across", "up", "down", "layer")
COLOURS = tuple("black white red blue green yellow orange teal cyan magenta purple pink brown grey".split())  # noqa: SIM905


@dataclass(frozen=True)
class Hints:
    """A *subject* is a word, such as `king`, or a pattern, such as `(cell _ _ king)`."""

    glyphs: Mapping[Term, str] = field(default_factory=dict)  # by subject, in the letter case of the file
    colours: Mapping[Term, str] = field(default_factory=dict)  # by subject: one of COLOURS, or #rrggbb
    hidden: Sequence[Term] = ()  # subjects
    shape: str | None = None  # one of SHAPES
    axes: Term | None = None  # such as `(cell down across _)`
    positions: Mapping[str, tuple[int, int]] = field(default_factory=dict)  # of named cells: across and up, from 1

    def hides(self, fact: Term) -> bool:
        return any(is_about(subject, fact) for subject in self.hidden)


def is_about(subject: Term, fact: Term) -> bool:
    return subject in words_of(fact) if isinstance(subject, str) else _fits(subject, fact)


def _fits(pattern: Term, term: Term) -> bool:
    if isinstance(pattern, str):
        return pattern in (ANYTHING, term)
    return isinstance(term, tuple) and len(term) == len(pattern) and all(map(_fits, pattern, term))
