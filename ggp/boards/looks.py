"""How each kind of thing on a board looks, and whose it is, going by the hints, by play and by its name."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engines.interface import NOBODY
from gdl.hints import COLOURS, is_about
from gdl.rulesheet import Rulesheet
from gdl.syntax.terms import Term, name_of, words_of
from ggp.boards.blanks import blank_kinds
from ggp.boards.words import Direction, direction_in, parts_of
from nets.encoding.board import Point
from nets.encoding.families import BLANK, arguments_of
from nets.encoding.pieces import piece_owners
from nets.encoding.structure import GameStructure

FIGURES = {"k": "king", "q": "queen", "r": "rook", "b": "bishop", "n": "knight", "p": "pawn"}
_COLOUR_WORDS = {colour: colour for colour in COLOURS} | {"light": "white", "dark": "black", "gray": "grey"}
_WALL_WORDS = {"wall", "blocked", "fence", "barrier"}


@dataclass(frozen=True)
class Look:
    owner: str | None  # a role
    caption: str = ""  # empty where the colour says it all
    glyph: str | None = None  # from a hint, or a count: shown just as it is
    colour: str | None = None  # one of the hints' colours; otherwise it has its owner's
    figure: str | None = None  # a chess piece, or "crown" for a king among draughts
    wall: Direction | None = None  # the side of its cell that it stands on
    fence: Direction | None = None  # of a wall two cells long, whose middle is its cell's last corner
    blank: bool = False

    @property
    def is_between_cells(self) -> bool:
        return bool(self.wall or self.fence)


def looks_of(
    structure: GameStructure, rules: Rulesheet, kinds: Mapping[Term, list[int]], main: Collection[str]
) -> dict[Term, Look]:
    """`kinds` has the facts of each, and `main` the names of the relations that are the board itself."""
    company, played = _company(rules), piece_owners(structure).tolist()
    counted = {kind: structure.counts[facts[0]].symbol for kind, facts in kinds.items() if facts[0] in structure.counts}
    counts = {kind: re.sub(r"^[^\d-]+(?=-?\d)", "", symbol) for kind, symbol in counted.items()}  # `s3` is 3
    owners = {kind: None if kind in counts else _owner(kind, rules, played[kinds[kind][0]], company) for kind in kinds}
    blanks = blank_kinds(structure, kinds, [kind for kind in kinds if owners[kind]])
    blanks -= {kind for kind in kinds if hinted({**rules.hints.glyphs, **rules.hints.colours}, kind)}
    drawn = [kind for kind in kinds if kind not in blanks]
    held = {kind: int(structure.truth[:, kinds[kind]].sum()) for kind in drawn}
    captions = _without_common_word({kind: _caption(kind, owners[kind]) for kind in drawn}, held)
    figures = {kind: _figure(captions[kind], owners[kind], company) for kind in drawn}
    draughts = {"pawn", "king"}.issuperset(filter(None, figures.values()))
    looks = {kind: Look(None, blank=True) for kind in blanks}
    for kind in drawn:
        owner, caption, figure, parts = owners[kind], captions[kind], figures[kind], parts_of(kind, rules)
        colour = hinted(rules.hints.colours, kind) or _colour_in(arguments_of(kind))
        fellows = [other for other in drawn if owner and owners[other] == owner and other != kind]
        needless = owner and caption not in ("x", "o") and all(captions[other] == caption for other in fellows)
        caption = "" if needless or figure else caption
        if not caption and not figure and not ((owner or colour) and (name_of(kind) in main or not fellows)):
            caption = name_of(kind)
        looks[kind] = Look(
            owner=owner,
            caption=caption,
            glyph=hinted(rules.hints.glyphs, kind) or counts.get(kind),
            colour=colour,
            figure=("crown" if figure == "king" else None) if draughts else figure,
            wall=direction_in(parts, initials=True) if _WALL_WORDS.intersection(parts) else None,
            fence=_fence(parts, [structure.fact_spots[fact].cell for fact in kinds[kind]], structure),
        )
    return looks


def role_colours(rules: Rulesheet, looks: Iterable[Look] = ()) -> list[str | None]:
    """For each role: from a hint, from its name, or the one colour of its pieces."""
    owned = defaultdict(set)
    for look in looks:
        owned[look.owner].add(look.colour)
    return [
        rules.hints.colours.get(role.casefold())
        or _COLOUR_WORDS.get(_bare(role))
        or (next(iter(owned[role])) if len(owned[role]) == 1 else None)
        for role in rules.roles
    ]


def hinted(hints: Mapping[Term, str], fact: Term) -> str | None:
    """A pattern prevails over a word, and otherwise the later hint."""
    fitting = [subject for subject in hints if is_about(subject, fact)]
    return hints[max(reversed(fitting), key=lambda subject: isinstance(subject, tuple))] if fitting else None


def _fence(parts: Sequence[str], cells: Sequence[Point], structure: GameStructure) -> Direction | None:
    """Of `(wall 2 2 h)` or `(vwall 2 2)`, if no such wall is on a last row or column."""
    board, name = structure.board, " ".join(parts)
    found = re.search(r"\b([hv])(or|orizontal|ert?|ertical|wall|fence)?\b", name)
    inner = board and len(board.shape) == 2 and (np.max(cells, axis=0) + 1 < board.shape).all()
    is_wall = any(word in name for word in _WALL_WORDS)
    return {"h": (1, 0), "v": (0, 1)}[found[1]] if found and inner and is_wall else None


def _company(rules: Rulesheet) -> dict[str, set[str]]:
    """For each symbol, those that share a fact of the rules with it, as in `(piece wk white king)`."""
    company: dict[str, set[str]] = defaultdict(set)
    for rule in rules.rules:
        if not rule.body and name_of(rule.head) not in ("init", "base", "input", "legal"):
            for symbol in (symbols := arguments_of(rule.head)):
                company[symbol].update(symbols)
    return company


def _owner(kind: Term, rules: Rulesheet, played_by: int, company: Mapping[str, set[str]]) -> str | None:
    """The role that it names, or that puts it on the board, or that the rules list it with."""
    if len(rules.roles) == 1:
        return None
    roles, parts = {role.casefold(): role for role in rules.roles}, parts_of(kind, rules)
    symbols = [symbol for symbol in arguments_of(kind) if symbol != BLANK and not symbol.isdigit()]
    guesses = (
        {role for role in roles if role in words_of(kind)},
        {role for role in roles if _bare(role) in parts[1:] or any(s.startswith(role) for s in symbols if role[2:])},
        {rules.roles[played_by].casefold()} if played_by != NOBODY else set(),
        {role for role in roles for symbol in symbols if role in company[symbol]},
        {role for role in roles for symbol in symbols if symbol[:1] == role[:1] and symbol[1:] in FIGURES},
    )
    return next((roles[guess.pop()] for guess in guesses if len(guess) == 1), None)


def _caption(kind: Term, owner: str | None) -> str:
    """Its arguments, less what its colour shows."""
    shown = [*_COLOUR_WORDS, *[(owner or "").casefold()] * bool(owner)]
    prefix = re.compile(f"^({'|'.join(map(re.escape, shown))})[-_]?(?=[a-z]{{4}})")
    return " ".join(prefix.sub("", symbol) for symbol in arguments_of(kind) if symbol not in (BLANK, *shown))


def _without_common_word(captions: Mapping[Term, str], held: Mapping[Term, int]) -> Mapping[Term, str]:
    """Where most pieces are like `pawn unpromoted`, only the exceptions need their last word."""
    endings: Counter[str] = Counter()
    for kind, caption in captions.items():
        endings[caption.rpartition(" ")[2] if " " in caption else ""] += held[kind]
    common = next((ending for ending, count in endings.items() if 2 * count > endings.total()), "")
    return {kind: caption.removesuffix(f" {common}") for kind, caption in captions.items()}


def _figure(caption: str, owner: str | None, company: Mapping[str, set[str]]) -> str | None:
    listed = company.get(caption, set()).intersection(FIGURES.values())
    coded = len(caption) == 2 and caption[0] in ("w", "b", (owner or "w")[0].casefold())
    if caption in FIGURES.values() or len(listed) == 1:
        return caption if caption in FIGURES.values() else listed.pop()
    return FIGURES.get(caption[1]) if coded else None


def _colour_in(symbols: Iterable[str]) -> str | None:
    """Of `red`, `red_pawn` or `redPawn`."""
    found = (re.match(f"({'|'.join(_COLOUR_WORDS)})($|[-_\\d]|[a-z]{{4}})", symbol) for symbol in symbols)
    return next((_COLOUR_WORDS[match[1]] for match in found if match), None)


def _bare(role: str) -> str:
    return re.sub(r"_?player$", "", role.casefold())
