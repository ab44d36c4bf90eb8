"""Static checks: errors that make rules unusable, and warnings of likely mistakes."""

from gdl.rulesheet import Rulesheet
from gdl.syntax.problems import Problem, RulesError

__all__ = ["Problem", "RulesError", "find_warnings"]


def find_warnings(rules: Rulesheet) -> list[Problem]:
    return []
