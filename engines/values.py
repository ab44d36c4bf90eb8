"""The numbers in `goal` and `score`, read the same way by both engines."""

import re

from engines.interface import NO_GOAL
from gdl.checks.essentials import GOAL_VALUE

_SCORE = re.compile(r"[-+]?[0-9]{1,30}(\.[0-9]+)?")


def goal_value(text: str) -> int:
    match = GOAL_VALUE.fullmatch(text)
    return int(match[1]) if match else NO_GOAL


def is_score(text: str) -> bool:
    return _SCORE.fullmatch(text) is not None
