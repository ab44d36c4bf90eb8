"""`(use NAME)` lines, which switch on additions to GDL. Without its line, an addition's names are ordinary ones."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from gdl.syntax.literals import conditions_in
from gdl.syntax.terms import Rule, name_of

ARITHMETIC, TESTS, DRAWING = "arithmetic", "tests", "drawing"

# For each addition, the relations that it reads as annotations: they say something about a game, but are no part of it.
ANNOTATIONS: dict[str, tuple[str, ...]] = {ARITHMETIC: (), TESTS: ("never", "example"), DRAWING: ()}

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


def split_off_annotations(rules: Sequence[Rule], uses: Iterable[str]) -> tuple[tuple[Rule, ...], tuple[Rule, ...]]:
    """The game, and the annotations with the rules that only they need. A new test then leaves trained nets valid."""
    reads: dict[str, set[str]] = defaultdict(set)
    for rule in rules:
        reads[name_of(rule.head)].update(name_of(condition.atom) for condition in conditions_in(rule.body))
    aside = _behind(annotation_names(uses), reads)
    aside -= _behind(KEYWORDS | (reads.keys() - aside), reads)
    game = tuple(rule for rule in rules if name_of(rule.head) not in aside and not declared_use(rule))
    return game, tuple(rule for rule in rules if name_of(rule.head) in aside)


def _behind(names: Iterable[str], reads: dict[str, set[str]]) -> set[str]:
    found = set(pending := list(names))
    while pending:
        pending += (new := reads.get(pending.pop(), set()) - found)
        found |= new
    return found
