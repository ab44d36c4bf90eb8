"""A config as it is put together from a file and overrides, knowing where each value came from."""

import copy
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from gdl.errors import GGPError, did_you_mean
from selfplay.config.schema import METHODS, Config
from selfplay.config.section import Section
from selfplay.config.yaml_errors import advice_on_line, explain_yaml_error

MOST_VALUES = 10_000  # aliases can make a short file stand for a huge one
DEEPEST = 6

Key = tuple[str, ...]

_EXPECTED = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "bool": "true or false",
    "string": "text",
    "list": "a list",
    "dict": "a set of `key: value` lines",
    "model": "a set of `key: value` lines",
}


class Draft:
    """YAML's scalars are kept as text for the schema to read, so `1e-3` is a number and `007` can be a symbol."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self._places: dict[Key, str] = {}
        self._count = 0

    def read(self, text: str, path: Path) -> None:
        values = self.parse(text, str(path))
        if not isinstance(values, dict | None):
            advice = advice_on_line(values) if isinstance(values, str) else None
            raise GGPError(
                f"{path}:1:1: A config is a set of `key: value` lines, such as `game: reversi`.{advice or ''}"
            )
        self.values = values or {}

    def parse(self, text: str, origin: str) -> Any:
        try:
            node = yaml.compose(text, yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            mark, cause = explain_yaml_error(error, text)
            raise GGPError(f"{_place(origin, mark)}: This is not valid YAML: {cause}") from None
        except yaml.YAMLError as error:
            raise GGPError(f"{origin}:1:1: This is not valid YAML: {str(error).splitlines()[0]}.") from None
        except RecursionError:
            raise GGPError(f"{origin}:1:1: This is nested far too deeply for a config.") from None
        return None if node is None else self._plain(node, origin, ())

    def override(self, dotted_key: str, value: Any, source: str) -> None:
        *sections, name = key = tuple(dotted_key.strip().lower().split("."))
        values = self.values
        for depth, section in enumerate(sections, start=1):
            if not isinstance(values.get(section), dict):
                values[section] = {}
                self._places[key[:depth]] = source
            values = values[section]
        values[name] = copy.deepcopy(value)  # a later key may write into it
        self._places[key] = source

    def forget(self, *dotted_keys: str) -> None:
        for *sections, name in (key.split(".") for key in dotted_keys):
            values = self.values.get(sections[0]) if sections else self.values
            if isinstance(values, dict):
                values.pop(name, None)

    def place(self, *key: str) -> str:
        """Where a key, or else the nearest section around it, was given."""
        return next((self._places[key[:n]] for n in range(len(key), 0, -1) if key[:n] in self._places), "config")

    def checked(self) -> Config:
        try:
            config = Config.model_validate(_without_nulls(self.values))
        except ValidationError as error:
            raise GGPError("\n".join(map(self._explain, error.errors()))) from None
        possible = {config.method} if "method" in config.model_fields_set else {config.method, "mmd"}
        for other in (method for method in METHODS if method not in possible and self.values.get(method)):
            if "method" not in config.model_fields_set or self.place(other).startswith("--"):
                raise GGPError(
                    f"{self.place(other)}: The method is {config.method}, so `{other}` would have no effect."
                    f" Set `method: {other}`, or remove it."
                )
        return config

    def _plain(self, node: yaml.Node, origin: str, key: Key) -> Any:
        self._count += 1
        if self._count > MOST_VALUES or len(key) > DEEPEST:
            raise GGPError(f"{_place(origin, node.start_mark)}: This is too large, or nested too deeply, for a config.")
        if isinstance(node, yaml.ScalarNode):
            return None if node.tag.endswith(":null") else node.value
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, origin, (*key, str(index))) for index, item in enumerate(node.value)]
        values: dict[str, Any] = {}
        for name_node, value in node.value:
            place = _place(origin, name_node.start_mark)
            if not isinstance(name_node, yaml.ScalarNode):
                raise GGPError(f"{place}: A key must be a word.")
            if (name := name_node.value.lower()) in values:
                raise GGPError(f"{place}: The key '{name}' is given twice.")
            self._places[*key, name] = place
            values[name] = self._plain(value, origin, (*key, name))
        return values

    def _explain(self, error: ErrorDetails) -> str:
        key = tuple(map(str, error["loc"]))
        place, dotted = self.place(*key), ".".join(key)
        if error["type"] == "extra_forbidden":
            known = list(all_keys())
            if "." in key[-1] and dotted in known:
                section, name = key[-1].rsplit(".", 1)
                return f"{place}: In a file, write `{section}:` on a line of its own, and indent `{name}:` under it."
            if advice := advice_on_line(key[-1]):
                return f"{place}: Unknown key '{dotted}'.{advice}"
            ours = f"{self.values.get('method') or 'alphazero'}.".lower()
            elsewhere = sorted(
                (k for k in known if k.rpartition(".")[2] == key[-1]), key=lambda k: not k.startswith(ours)
            )
            siblings = [other for other in known if other.split(".")[:-1] == list(key[:-1])]
            nearest = did_you_mean(key[-1], [other.rpartition(".")[2] for other in siblings])
            hint = f" Did you mean '{elsewhere[0]}'?" if elsewhere else nearest
            return f"{place}: Unknown key '{dotted}'.{hint or ' The keys are: ' + ', '.join(siblings) + '.'}"
        if error["type"] == "missing":
            return f"{place}: '{dotted}' is missing."
        if error["type"] == "ambiguous":
            return f"{place}: In '{dotted}', {error['msg']}."
        if error["type"] == "value_error":
            return f"{place}: '{dotted}' must be {error['ctx']['error']}, not {error['input']!r}."
        advice = advice_on_line(error["input"]) if error["type"] in ("model_type", "dict_type") else None
        expected = _EXPECTED.get(error["type"].partition("_")[0]) or error["msg"].removeprefix("Input should be ")
        if key == ("device",):
            expected = "auto, cpu, cuda, cuda:N or mps"
        return f"{place}: '{dotted}' must be {expected}, not {str(error['input'])[:60]!r}.{advice or ''}"


def all_keys(section: type[Section] = Config, prefix: str = "") -> Iterator[str]:
    for name, field in section.model_fields.items():
        yield prefix + name
        if isinstance(field.default, Section):
            yield from all_keys(type(field.default), f"{prefix}{name}.")


def _without_nulls(values: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """A known key with no value has its default."""
    known = set(all_keys())
    return {
        name: _without_nulls(value, f"{prefix}{name}.") if isinstance(value, dict) else value
        for name, value in values.items()
        if value is not None or prefix + name not in known
    }


def _place(origin: str, mark: Any) -> str:
    return f"{origin}:{mark.line + 1}:{mark.column + 1}" if mark else origin
