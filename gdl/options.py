"""Options: `(option size 5)` states a default, and the `option_value` relation what may replace it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal, InvalidOperation

from gdl.checks.extensions import declared_option
from gdl.errors import GGPError, did_you_mean
from gdl.syntax.terms import Rule


def choose_options(game: str, allowed: Mapping[str, Sequence[str]], wanted: Mapping[str, object]) -> dict[str, str]:
    """The value of every option: the wanted one, or else the default, which is the first allowed."""
    chosen = {name: values[0] for name, values in allowed.items()}
    for given_name, given_value in wanted.items():
        name = str(given_name).strip().casefold()
        if name not in allowed:
            offer = f"Its options are: {', '.join(allowed)}." if allowed else "It has no options."
            raise GGPError(f"{game} has no option '{given_name}'.{did_you_mean(name, allowed)} {offer}")
        matches = _values_meant(given_value, allowed[name])
        if len(matches) != 1:
            offer = ", ".join(sorted(allowed[name], key=_numbers_in_order))
            raise GGPError(f"The option '{name}' of {game} cannot be '{given_value}'. The allowed values are: {offer}.")
        chosen[name] = matches[0]
    return chosen


def apply_options(rules: Sequence[Rule], chosen: Mapping[str, str]) -> tuple[Rule, ...]:
    """The rules with each default replaced by the chosen value."""

    def applied(rule: Rule) -> Rule:
        option = declared_option(rule)
        return replace(rule, head=("option", option[0], chosen[option[0]])) if option and option[0] in chosen else rule

    return tuple(map(applied, rules))


def _values_meant(given: object, allowed: Sequence[str]) -> list[str]:
    if isinstance(given, bool):  # YAML reads all of these words as booleans
        return [value for value in allowed if value in (("true", "yes", "on") if given else ("false", "no", "off"))]
    text = str(given).strip().casefold()
    if text in allowed:
        return [text]
    number = _number(text)
    return [value for value in allowed if number is not None and _number(value) == number]


def _number(text: str) -> Decimal | None:
    try:
        number = Decimal(text)
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


def _numbers_in_order(value: str) -> tuple[bool, Decimal]:
    number = _number(value)
    return number is None, number or Decimal()
