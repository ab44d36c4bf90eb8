"""What a rule file's comments say: about the game, and about a single rule."""

import re
import textwrap
from itertools import takewhile

from gdl.rulesheet import Rulesheet
from gdl.syntax.terms import Rule

# Not a heading, a row of dashes, or a rule that was commented out.
_WORDS = {mark: re.compile(rf"{mark}{{1,2}}\s*([\w?].*)") for mark in ";%"}
_LEAST_WORDS = 3  # fewer are a label, such as "; terminal states"


def leading_comment(rules: Rulesheet) -> str:
    """The comments above the first rule, without their marks."""
    mark = rules.comment_mark
    lines = takewhile(lambda line: line[:1] in ("", mark), map(str.strip, rules.text.split("\n")))
    return textwrap.dedent("\n".join(line.strip(mark) for line in lines)).strip("\n")


def comment_on(rules: Rulesheet, rule: Rule) -> str | None:
    """The comment at the end of the rule's first line, or else the one right above it."""
    *above, first = rules.text.split("\n")[: rule.position.line]
    pattern, beside = _WORDS[rules.comment_mark], rules.comment_mark in first
    nearest = [pattern.search(first)] if beside else (pattern.match(line.strip()) for line in reversed(above))
    words = [word for line in reversed([*takewhile(bool, nearest)]) if line for word in line[1].split()]
    return " ".join(words) if len(words) >= _LEAST_WORDS else None
