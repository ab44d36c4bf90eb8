"""What a rule file may add to GDL: `option` with `option_value`, and `no_repeat`."""

from collections.abc import Sequence

from gdl.checks.evaluation import derive
from gdl.syntax.terms import Rule, arguments_of, is_variable, name_of


def declared_option(rule: Rule) -> tuple[str, str] | None:
    """The name and the default, if the rule has the shape `(option size 5)`."""
    match rule.head:
        case ("option", str(name), str(default)) if not (rule.body or is_variable(name) or is_variable(default)):
            return name, default
    return None


def option_values(rules: Sequence[Rule]) -> dict[str, tuple[str, ...]]:
    """The values that each option may take, the default first."""
    defaults = dict(filter(None, map(declared_option, rules)))
    values: dict[str, list[str]] = {}
    for fact in derive(rules, ("option_value", 2)) if defaults else ():
        name, value = arguments_of(fact)
        if isinstance(name, str) and isinstance(value, str):
            values.setdefault(name, []).append(value)
    return {
        name: tuple(dict.fromkeys([default, *values[name]])) for name, default in defaults.items() if name in values
    }


def no_repeat_relations(rules: Sequence[Rule]) -> tuple[str, ...]:
    names = [rule.head[1] for rule in rules if name_of(rule.head) == "no_repeat" and len(arguments_of(rule.head)) == 1]
    return tuple(dict.fromkeys(name for name in names if isinstance(name, str) and not is_variable(name)))
