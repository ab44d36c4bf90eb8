"""What a rule file's comments say: about the game, and about a single rule."""

import re
import textwrap
from itertools import takewhile

from gdl.rulesheet import Rulesheet
from gdl.syntax.terms import Rule

# Not a heading, a row of dashes, or a rule that was commented out.
_WORDS = re.compile(r";{1,2}\s*([\w?].*)")
_LEAST_WORDS = 3  # fewer are a label, such as "; terminal states"


def leading_comment(rules: Rulesheet) -> str:
    """The comments above the first rule, without their semicolons."""
    lines = takewhile(lambda line: line[:1] in ("", ";"), map(str.strip, rules.text.split("\n")))
    return textwrap.dedent("\n".join(line.strip(";") for line in lines)).strip("\n")


def comment_on(rules: Rulesheet, rule: Rule) -> str | None:
    """The comment at the end of the rule's first line, or else the one right above it."""
    *above, first = rules.text.split("\n")[: rule.position.line]
    nearest = [_WORDS.search(first)] if ";" in first else (_WORDS.match(line.strip()) for line in reversed(above))
    words = [word for line in reversed([*takewhile(bool, nearest)]) if line for word in line[1].split()]
    return " ".join(words) if len(words) >= _LEAST_WORDS else None
