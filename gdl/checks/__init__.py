"""Static checks: errors that make rules unusable, and warnings of likely mistakes."""

from gdl.checks.validation import find_warnings, validate
from gdl.syntax.problems import Problem, RulesError

__all__ = ["Problem", "RulesError", "find_warnings", "validate"]
