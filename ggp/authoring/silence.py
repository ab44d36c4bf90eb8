"""The rules that can never fire, other than those that an option has switched off."""

import contextlib

from engines.circuit.engine import circuit_of
from engines.interface import Engine
from engines.loading import load_circuit
from gdl.errors import GGPError
from gdl.loading import rules_from_text
from gdl.progress import notify
from gdl.rulesheet import Rulesheet
from gdl.syntax.literals import conditions_in
from gdl.syntax.matching import signature_of
from gdl.syntax.terms import Position, name_of

MOST_VARIANTS = 4  # of the game, each of which is compiled


def silent_rules(rules: Rulesheet, engine: Engine) -> list[Position]:
    silent = set(circuit_of(engine).silent_rules)
    for name, value in _switches(rules)[:MOST_VARIANTS]:
        with contextlib.suppress(GGPError):
            if silent:
                variant = rules_from_text(rules.text, rules.name, {**rules.options, name: value}, rules.origin)
                silent.intersection_update(load_circuit(variant, notify).silent_rules)
    return sorted(silent)


def _switches(rules: Rulesheet) -> list[tuple[str, str]]:
    """For each condition such as `(option swap on)`, a setting that gives it the other verdict."""
    switches = []
    for atom, _ in (condition for rule in rules.written for condition in conditions_in(rule.body)):
        if signature_of(atom) == ("option", 2) and atom[2] in rules.option_values.get(name := name_of(atom[1]), ()):
            values = (name_of(atom[2]), *rules.option_values[name])
            switches += [(name, value) for value in values if value != rules.options[name]][:1]
    return list(dict.fromkeys(switches))
