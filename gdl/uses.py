"""`(use NAME)` lines, which switch on additions to GDL. Without its line, an addition's names are ordinary ones."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set

from gdl.graphs import behind
from gdl.syntax.literals import conditions_in
from gdl.syntax.terms import Rule, name_of

ARITHMETIC, TESTS, DRAWING = "arithmetic", "tests", "drawing"

# For each addition, the relations that it reads as annotations: they say something about a game, but are no part of it.
ANNOTATIONS: dict[str, tuple[str, ...]] = {ARITHMETIC: (), TESTS: ("never", "example")}
ANNOTATIONS[DRAWING] = ("glyph", "colour", "hide", "board_shape", "board_axes", "cell_at")

# The relations that ggp, or another GDL program, reads from a game.
KEYWORDS = {"role", "init", "legal", "next", "goal", "terminal", "sees", "base", "input"}
KEYWORDS |= {"score", "option", "option_value", "no_repeat"}


def declared_use(rule: Rule) -> str | None:
    """The addition that the rule switches on, if it is a fact such as `(use tests)`."""
    match rule.head:
        case ("use", str(name)) if name in ANNOTATIONS and not rule.body:
            return name
    return None


def uses_of(rules: Iterable[Rule]) -> frozenset[str]:
    return frozenset(filter(None, map(declared_use, rules)))


def annotation_names(uses: Iterable[str]) -> frozenset[str]:
    return frozenset(name for use in uses for name in ANNOTATIONS[use])


def split_off_annotations(rules: Sequence[Rule], uses: Set[str]) -> tuple[tuple[Rule, ...], tuple[Rule, ...]]:
    """The game, and the annotations with the rules that only they need. A new test then leaves trained nets valid."""
    reads: dict[str, set[str]] = defaultdict(set)
    for rule in rules:
        conditions = conditions_in(rule.body, counts=ARITHMETIC in uses)
        reads[name_of(rule.head)].update(name_of(atom) for atom, _ in conditions)
    aside = behind(annotation_names(uses), reads)
    aside -= behind(KEYWORDS | (reads.keys() - aside), reads)
    game = tuple(rule for rule in rules if name_of(rule.head) not in aside and not declared_use(rule))
    return game, tuple(rule for rule in rules if name_of(rule.head) in aside)
