"""A short sign for each kind of thing that can be on a board."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ggp.boards import DrawnBoard, words_in
from ggp.boards.looks import Look, role_colours
from ggp.games import Game

EMPTY = "."
ROLE_SIGNS = "XO@#%&"
ROLE_COLOURS = ("cyan", "yellow", "magenta", "green", "red", "blue")
SHORT_SIGN = 3
LONGEST_SIGN = 5  # of a name that stands for itself, as its initials are another's too

Colour = str | int | tuple[int, int, int] | None  # as click takes it

TERMINAL_COLOURS: dict[str, Colour] = {name: name for name in ROLE_COLOURS}
TERMINAL_COLOURS |= {
    "blue": "bright_blue",
    "orange": 208,
    "teal": 37,
    "purple": 135,
    "pink": 211,
    "brown": 130,
    "grey": 245,
}


@dataclass(frozen=True)
class Glyph:
    sign: str
    meaning: str  # empty where the sign says it all
    colour: Colour


def glyphs_of(game: Game, board: DrawnBoard) -> dict[str, Glyph]:
    """By kind, for all but the blanks. No two have the same sign, unless hints give them one."""
    looks = {kind: look for kind, look in sorted(board.looks.items()) if not look.blank}
    on_cells = {mark.kind for mark in board.facts.values() if len(mark.cells) == 1 and mark.kind in looks}
    kinds = [kind for kind in looks if kind in on_cells and not looks[kind].is_between_cells]
    words = {kind: [word for word in words_in(kind) if word != "_"] for kind in kinds}
    several_relations = len({named[0] for named in words.values() if named[1:]}) > 1 and not board.stacked
    labels = {kind: named[1:] or named for kind, named in words.items()}
    owned = Counter(owner for owner, _ in {(looks[kind].owner, tuple(labels[kind])) for kind in kinds})
    all_initials = Counter(map(_initials, set(map(tuple, labels.values()))))
    seat_colours = dict(zip(game.roles, role_colours(game.rules, looks.values()), strict=True))
    glyphs = {kind: Glyph("", "", _colour(look, game, seat_colours)) for kind, look in looks.items()}
    signs = {EMPTY: "", **{look.glyph: "" for look in looks.values() if look.glyph}}  # with their meanings
    # Short names come first, so that they can stand for themselves.
    for kind in sorted(kinds, key=lambda kind: len("".join(labels[kind]))):
        label, look = labels[kind], looks[kind]
        meaning = " ".join(map(game.rules.spell, words[kind] if several_relations else label))
        seat = game.roles.index(look.owner) if look.owner and owned[look.owner] == 1 else len(ROLE_SIGNS)
        offered = _signs(label, ROLE_SIGNS[seat : seat + 1], all_initials)
        sign = look.glyph or next(sign for sign in offered if sign and signs.setdefault(sign, meaning) == meaning)
        if meaning.casefold() == sign.casefold() or (sign.lstrip("-").isdigit() and meaning.endswith(sign)):
            meaning = ""
        if look.figure and not meaning:
            meaning = look.figure.replace("crown", "king")
        if look.owner and look.owner.casefold() not in "".join(label):
            meaning = f"{meaning} ({look.owner})" if meaning else look.owner
        glyphs[kind] = Glyph(sign, meaning, glyphs[kind].colour)
    return glyphs


def _colour(look: Look, game: Game, seat_colours: Mapping[str, str | None]) -> Colour:
    """Black and white would each vanish on some terminals, so those pieces get their seat's colour."""
    colour = look.colour or seat_colours.get(look.owner or "") or ""
    if colour.startswith("#"):
        return int(colour[1:3], 16), int(colour[3:5], 16), int(colour[5:], 16)
    by_seat = ROLE_COLOURS[game.roles.index(look.owner) % len(ROLE_COLOURS)] if look.owner else None
    return TERMINAL_COLOURS.get(colour, by_seat)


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


def _initials(label: Sequence[str]) -> str:
    parts = re.findall(r"[^\s_-]+", " ".join(label)) or label
    return "".join(part if part.isdigit() else part[0] for part in parts)[:SHORT_SIGN]
