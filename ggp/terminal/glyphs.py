"""A short sign for each kind of thing that can be on a board."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ggp.boards import Board
from ggp.games import Game

EMPTY = "."
ROLE_SIGNS = "XO@#%&"
ROLE_COLOURS = ("cyan", "yellow", "magenta", "green", "red", "blue")
LONGEST_SIGN = 3


@dataclass(frozen=True)
class Glyph:
    sign: str
    meaning: str
    colour: str | None = None


def glyphs_of(game: Game, board: Board) -> dict[str, Glyph]:
    """By kind, for the facts that lie on a single cell. No two have the same sign."""
    kinds = sorted({mark.kind for mark in board.facts.values() if len(mark.cells) == 1})
    words = {kind: [word for word in words_in(kind) if word != "_"] for kind in kinds}
    several_relations = len({named[0] for named in words.values() if named[1:]}) > 1
    kinds_owned = Counter(board.owners[kind] for kind in kinds if kind in board.owners)
    blank, glyphs, taken = _blank_kind(game, board), {}, {EMPTY}
    # Short names come first, so that they can stand for themselves.
    for kind in sorted(kinds, key=lambda kind: len("".join(words[kind][1:]) or words[kind][0])):
        label, owner = words[kind][1:] or words[kind], board.owners.get(kind)
        seat = None if owner is None else game.roles.index(owner)
        role_sign = ROLE_SIGNS[seat : seat + 1] if seat is not None and kinds_owned[game.roles[seat]] == 1 else ""
        sign = EMPTY if kind == blank else next(s for s in _signs(label, role_sign) if s and s not in taken)
        taken.add(sign)
        meaning = " ".join(map(game._rules.spell, words[kind] if several_relations else label))
        glyphs[kind] = Glyph(sign, meaning, None if seat is None else ROLE_COLOURS[seat % len(ROLE_COLOURS)])
    return glyphs


def words_in(term: str) -> list[str]:
    return re.findall(r"[^\s()]+", term)


def _signs(label: list[str], role_sign: str) -> Iterator[str]:
    """The best first."""
    whole = "".join(label)
    if len(whole) == 1:
        yield whole.upper()
    yield role_sign
    if len(whole) <= LONGEST_SIGN:
        yield whole
    parts = [part for word in label for part in re.split(r"[_-]", word) if part] or label
    initials = "".join(part if part.isdigit() else part[0] for part in parts)[:LONGEST_SIGN]
    yield initials
    yield from (initials + letter for letter in parts[-1][1:])
    yield from (f"{initials}{number}" for number in itertools.count(2))


def _blank_kind(game: Game, board: Board) -> str | None:
    """Many games state that a cell is empty. That is the commonest kind on a full board, if it is nobody's."""
    marks = [mark for fact in game.initial.facts if (mark := board.facts.get(fact)) and len(mark.cells) == 1]
    counts = Counter(mark.kind for mark in sorted(marks, key=lambda mark: mark.kind) if mark.kind not in board.owners)
    if not counts or {mark.cells[0] for mark in marks} != board.cells:
        return None
    kind, count = counts.most_common(1)[0]
    return kind if 4 * count >= len(board.cells) and count > 1 and not words_in(kind)[-1].isdigit() else None
