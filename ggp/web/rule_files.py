"""A rule file that the user named, which is read again whenever it has been saved."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gdl.checks import RulesError, find_warnings
from gdl.errors import GGPError
from gdl.loading import bundled_games, rules_from_text, split_spec
from gdl.paths import user_path
from gdl.rulesheet import Rulesheet
from gdl.syntax.text import read_text

SETTLING_SECONDS = 0.1  # an editor may be halfway through writing


@dataclass(frozen=True)
class Version:
    number: int
    text: str | None  # None if the file could not be read
    rules: Rulesheet  # the last that were valid
    error: GGPError | None = None


class RuleFile:
    def __init__(self, path: Path, rules: Rulesheet, options: Mapping[str, str]) -> None:
        self._path, self._options = path, options
        self._version = Version(0, rules.text, rules)

    @staticmethod
    def named(spec: str, rules: Rulesheet) -> "RuleFile | None":
        """None for a bundled game, and for what can be read only once, such as a pipe."""
        location, options = split_spec(spec)
        path = user_path(location).absolute()
        return RuleFile(path, rules, options) if location.casefold() not in bundled_games() and path.is_file() else None

    def latest(self) -> Version:
        last = self._version
        if self._read()[0] != last.text:
            time.sleep(SETTLING_SECONDS)
            text, error = self._read()
            rules = last.rules
            try:
                rules = rules if text is None else _with_remaining_options(text, rules, self._options)
            except GGPError as refusal:
                error = refusal
            self._version = Version(last.number + 1, text, rules, error)
        return self._version

    def _read(self) -> tuple[str | None, GGPError | None]:
        try:
            return read_text(self._path), None
        except GGPError as error:
            return None, error


def remaining_options(options: Mapping[str, str], rules: Rulesheet) -> dict[str, str]:
    """Those that these rules still allow."""
    return {name: value for name, value in options.items() if value in rules.option_values.get(name, ())}


def problems_of(cause: Rulesheet | GGPError) -> list[dict[str, Any]]:
    """For the page: the warnings about valid rules, or else what is wrong."""
    if isinstance(cause, GGPError) and not isinstance(cause, RulesError):
        return [{"severity": "error", "message": str(cause), "line": None, "column": None, "source": None}]
    return [
        {"severity": one.severity, "message": one.message, **vars(one.position), "source": one.source_line}
        for one in (cause.problems if isinstance(cause, RulesError) else find_warnings(cause))
    ]


def _with_remaining_options(text: str, last: Rulesheet, options: Mapping[str, str]) -> Rulesheet:
    rules = rules_from_text(text, last.name, {}, last.origin)
    remaining = remaining_options(options, rules)
    return rules_from_text(text, last.name, remaining, last.origin) if remaining else rules
