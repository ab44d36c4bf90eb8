"""Finding the slip behind a YAML error. The parser often notices it only on a later line, and in its own terms."""

import re

import yaml

_SLIPS = {
    r"^ *\t": "Indent with spaces, not tabs.",
    r"^\s*```": "Remove any ``` lines.",
    r"^\s*[\w.]+\s*=": "Write `key: value`, with a colon in place of the equals sign.",
    r"^\s*[\w.]+\s*\uff1a": "Use a plain colon, and not a full-width one.",
    r"^\s*[\w.]+:\S": "Put a space after the colon.",
    r"^\s*[\w.]+:\s*\t": "Put a space after the colon, not a tab.",
    r"^\s*(//|;)": "A comment starts with #.",
    r"^\s*[\w.]+ +[^\s:][^:]*$": "Put a colon after the key.",
    r'^[^#]*"[^"]*\\': "Put a path that has backslashes in single quotes.",
    r"^\s*[\w.]+: +[^#{\[]*: ": "Give each key a line of its own, or put a value that has `: ` in quotes.",
}
_UNCLOSED = {
    "while scanning a quoted scalar": "this quote is never closed.",
    "while parsing a flow sequence": "this bracket is never closed, or a comma is missing in it.",
    "while parsing a flow mapping": "this brace is never closed, or a comma is missing in it.",
}


def advice_on_line(line: object) -> str | None:
    """A sentence, with a leading space."""
    return next((f" {advice}" for slip, advice in _SLIPS.items() if re.search(slip, str(line))), None)


def explain_yaml_error(error: yaml.MarkedYAMLError, text: str) -> tuple[yaml.Mark | None, str]:
    """The place to blame, and what is wrong there."""
    mark, problem, lines = error.problem_mark or error.context_mark, error.problem or "", text.split("\n")
    if error.context in _UNCLOSED:
        return error.context_mark, _UNCLOSED[error.context]
    if error.context == "expected a single document in the stream":
        return mark, "a second document begins here. Remove the `---` line."
    for number, line in enumerate(lines[: mark.line + 1] if mark else ()):
        if (advice := advice_on_line(line)) and not _is_key_and_value(line):
            return yaml.Mark("", 0, number, 0, None, 0), f"this line cannot be read.{advice}"
    if "mapping values are not allowed" in problem or "expected <block end>" in problem:
        return mark, "this line is indented wrongly. The keys of one section must line up."
    return mark, f"{problem}."


def _is_key_and_value(line: str) -> bool:
    try:
        return isinstance(yaml.compose(line, yaml.SafeLoader), yaml.MappingNode)
    except yaml.YAMLError:
        return False
