"""A short sign for each kind of thing that can be on a board."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ggp.boards import DrawnBoard, words_in
from ggp.games import Game

EMPTY = "."
ROLE_SIGNS = "XO@#%&"
ROLE_COLOURS = ("cyan", "yellow", "magenta", "green", "red", "blue")
SHORT_SIGN = 3
LONGEST_SIGN = 5  # of a name that stands for itself, as its initials are another's too


@dataclass(frozen=True)
class Glyph:
    sign: str
    meaning: str  # empty where the sign says it all
    colour: str | None = None


def glyphs_of(game: Game, board: DrawnBoard) -> dict[str, Glyph]:
    """By kind, for the facts that lie on a single cell. No two have the same sign."""
    kinds = sorted({mark.kind for mark in board.facts.values() if len(mark.cells) == 1})
    words = {kind: [word for word in words_in(kind) if word != "_"] for kind in kinds}
    several_relations = len({named[0] for named in words.values() if named[1:]}) > 1
    kinds_owned = Counter(board.owners[kind] for kind in kinds if kind in board.owners)
    labels = {kind: named[1:] or named for kind, named in words.items()}
    all_initials = Counter(map(_initials, labels.values()))
    glyphs, taken = {}, {EMPTY}
    # Short names come first, so that they can stand for themselves.
    for kind in sorted(kinds, key=lambda kind: len("".join(labels[kind]))):
        label, owner = labels[kind], board.owners.get(kind)
        seat = None if owner is None else game.roles.index(owner)
        role_sign = ROLE_SIGNS[seat : seat + 1] if seat is not None and kinds_owned[game.roles[seat]] == 1 else ""
        free = (sign for sign in _signs(label, role_sign, all_initials) if sign and sign not in taken)
        sign = EMPTY if kind in board.blanks else next(free)
        taken.add(sign)
        meaning = " ".join(map(game.rules.spell, words[kind] if several_relations else label))
        meaning = "" if meaning.casefold() == sign.casefold() else meaning
        if owner and len(game.roles) > 1 and owner.casefold() not in label:
            meaning = f"{meaning} ({owner})" if meaning else owner
        glyphs[kind] = Glyph(sign, meaning, None if seat is None else ROLE_COLOURS[seat % len(ROLE_COLOURS)])
    return glyphs


def _signs(label: list[str], role_sign: str, all_initials: Counter[str]) -> Iterator[str]:
    """The best first."""
    whole, initials = "".join(label), _initials(label)
    if len(whole) <= 2:
        yield whole.upper() if len(whole) == 1 else whole
    yield role_sign
    if len(whole) <= (SHORT_SIGN if all_initials[initials] == 1 else LONGEST_SIGN):
        yield whole
    yield initials
    yield from (initials + letter for letter in label[-1][1:])
    yield from (f"{initials}{number}" for number in itertools.count(2))


def _initials(label: list[str]) -> str:
    parts = re.findall(r"[^\s_-]+", " ".join(label)) or label
    return "".join(part if part.isdigit() else part[0] for part in parts)[:SHORT_SIGN]
