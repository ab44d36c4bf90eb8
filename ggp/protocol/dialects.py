"""The same rules in other words: as a manager spells them, and as a net knows them."""

import contextlib
import re
from collections.abc import Iterable, Mapping

from gdl.checks import find_warnings
from gdl.errors import GGPError
from gdl.loading import rules_from_text
from gdl.percepts import tells_every_move
from gdl.rulesheet import Rulesheet
from gdl.syntax.forms import Tokens
from gdl.syntax.terms import Rule, Term, is_variable, rename, variables_of, words_of

# What every scrambler leaves alone, with the integers. Some rename `base` and `input`.
_UNSCRAMBLED = {"role", "init", "true", "next", "legal", "does", "goal", "terminal", "random"}
_UNSCRAMBLED |= {"<=", "not", "or", "distinct"}
_KEYWORDS = _UNSCRAMBLED | {"base", "input", "sees"}  # which are read in any case
_WORD = re.compile(r"[^\s();]+")

NAME = "the manager's game"


class Dialect:
    """A renaming of words. Those that it does not know stay as they are."""

    def __init__(self, ours_by_theirs: Mapping[str, str]) -> None:
        self._ours = dict(ours_by_theirs)
        self._theirs = {ours.casefold(): theirs for theirs, ours in ours_by_theirs.items()}

    def ours(self, text: str) -> str:
        return _WORD.sub(lambda word: self._ours.get(word[0], word[0]), text)

    def theirs(self, text: str) -> str:
        return _WORD.sub(lambda word: self._theirs.get(word[0].casefold(), word[0]), text)


def read_sent_rules(text: str) -> tuple[Rulesheet, Dialect]:
    """GDL ignores case, but ggp-base does not, and a manager does not say which it follows. So `b` and `B` are read
    as two symbols if the rules make as much sense that way."""
    spellings: dict[str, dict[str, None]] = {}
    for word in Tokens.of(text).words:
        if word.casefold() not in _KEYWORDS and not is_variable(word):
            spellings.setdefault(word.casefold(), {})[word] = None
    later = {word: f"{word}~{n}" for spelled in spellings.values() for n, word in enumerate(spelled) if n}
    folded = rules_from_text(text, NAME)
    with contextlib.suppress(GGPError):
        if later:
            apart = rules_from_text(Dialect(later).ours(text), NAME)
            if len(find_warnings(apart)) <= len(find_warnings(folded)):
                return apart, Dialect(later)
    return folded, Dialect({})


def dialect_between(sent: Rulesheet, known: Rulesheet) -> Dialect | None:
    """From case-folded `sent` to `known`, if they are one game: its rules in any order, or in order but scrambled."""
    # A GDL-II manager adds such a rule to a game that has no percepts.
    own = [rule for rule in sent.rules if known.has_percepts or not tells_every_move([rule])]
    theirs, ours = [*map(_with_plain_variables, own)], [*map(_with_plain_variables, known.rules)]
    roles = [[role.casefold() for role in rules.roles] for rules in (sent, known)]
    if set(theirs) == set(ours) and roles[0] == roles[1]:
        return Dialect({})
    if len(symbols := _symbols(theirs)) != len(known_symbols := _symbols(ours)):
        return None
    pairs = dict(zip(symbols, known_symbols, strict=True))
    return Dialect(pairs) if [rename(rule, pairs) for rule in theirs] == ours else None


def _with_plain_variables(rule: Rule) -> Term:
    whole = ("<=", rule.head, *rule.body)
    return rename(whole, {name: f"?{number}" for number, name in enumerate(dict.fromkeys(variables_of(whole)))})


def _symbols(rules: Iterable[Term]) -> list[str]:
    """Those that a scrambler replaces, in the order in which they first appear."""
    words = dict.fromkeys(word for rule in rules for word in words_of(rule))
    return [word for word in words if not (word in _UNSCRAMBLED or is_variable(word) or re.fullmatch(r"-?\d+", word))]
