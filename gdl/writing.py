"""A game as plain GDL, which any GDL program can read."""

from gdl.rulesheet import Rulesheet
from gdl.syntax.terms import FreshNames, rename
from gdl.uses import ARITHMETIC


def plain_gdl(rules: Rulesheet) -> str:
    """A rule a line, with the options applied, and without the annotations."""
    heading = [f"; {rules.description}"] * bool(rules.description)
    heading.append(f"; {' '.join(rules.label.split())}, written as plain GDL by ggp.")
    # Tables of numbers are right only for the options that they were made with, so no others may be on offer.
    fixed = {"option_value": FreshNames(rules.rules).like("option_choice")} if ARITHMETIC in rules.uses else {}
    return "\n".join([*heading, "", *(rules.spell(rename(rule.as_term(), fixed)) for rule in rules.rules), ""])
