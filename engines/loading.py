"""Choosing and loading the engine for a game. Prolog and the compiler are imported only when they are needed."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from engines.cache import CacheEntry
from engines.circuit.circuit import Circuit
from engines.circuit.engine import CompiledEngine
from engines.interface import Engine
from engines.resources import collector_paused
from engines.secrecy import hides_something
from engines.values import is_score
from gdl.errors import GGPError, Notify, did_you_mean
from gdl.percepts import tells_every_move
from gdl.progress import announced
from gdl.prolog.ground_rules import GroundingLimits, OverBudgetError
from gdl.prolog.process import PrologLimitError
from gdl.rulesheet import Rulesheet

KINDS = ("auto", "compiled", "prolog")
BUDGET = GroundingLimits()


class CannotCompileError(GGPError):
    """The rules are valid, but only the Prolog engine can run them."""


def load_engine(
    rules: Rulesheet, kind: str = "auto", notify: Notify | None = None, budget: GroundingLimits = BUDGET
) -> Engine:
    """`auto` compiles the rules if they fit the budget, and otherwise interprets them, with a notice."""
    if kind not in KINDS:
        raise GGPError(f"There is no engine '{kind}'; choose from {', '.join(KINDS)}.{did_you_mean(kind, KINDS)}")
    notify = notify or (lambda _: None)
    if kind == "prolog":
        return _prolog_engine(rules, cache(lambda: _circuit_if_any(rules, notify, budget)))
    try:
        return CompiledEngine(load_circuit(rules, notify, budget))
    except CannotCompileError as error:
        if kind == "compiled":
            raise
        notify(f"{error} Using the Prolog engine, which is far slower.")
        return _prolog_engine(rules, lambda: None)


def load_circuit(rules: Rulesheet, notify: Notify, budget: GroundingLimits = BUDGET) -> Circuit:
    """From the cache, or compiled into it."""
    entry = CacheEntry(rules, budget)
    outcome = entry.read()
    if outcome is None:
        with announced(f"Compiling {rules.label}, which happens once", notify), entry.locked():
            outcome = entry.read()
            if outcome is None:
                outcome = _compile(rules, budget)
                entry.write(outcome)
    if isinstance(outcome, OverBudgetError):
        place = f"{rules.origin}:{outcome.position.line}:{outcome.position.column}"
        raise CannotCompileError(f"{place}: The rules are too large to compile: {outcome.cause}.")
    return outcome


def _compile(rules: Rulesheet, budget: GroundingLimits) -> Circuit | OverBudgetError:
    from engines.compiler.assembly import assemble
    from gdl.prolog.grounder import ground

    try:
        with collector_paused():
            circuit = assemble(rules, ground(rules, budget))
    except OverBudgetError as error:
        return error
    except PrologLimitError as error:  # raised, not remembered: it may be due to a busy machine
        raise CannotCompileError(f"{rules.origin}: The rules could not be compiled. {error}") from error
    if rules.no_repeat:
        _refuse_simultaneous_start(CompiledEngine(circuit))
    return replace(circuit, hidden=circuit.hidden and hides_something(CompiledEngine(circuit)))


def _prolog_engine(rules: Rulesheet, compiled: Callable[[], Circuit | None]) -> Engine:
    from engines.prolog.engine import PrologEngine
    from gdl.prolog.scores import possible_scores

    hidden = rules.has_percepts and not tells_every_move(rules.rules)
    if hidden and (circuit := compiled()):
        hidden = circuit.hidden
    # The quick estimate may include atoms that never occur. Where it is in doubt, the ground rules decide.
    roles, values = possible_scores(rules)
    well_formed = bool(values) and roles <= set(rules.roles) and all(map(is_score, values))
    engine = PrologEngine(rules, well_formed, hidden)
    in_doubt = bool(values) and not (well_formed and engine.starts_with_score())
    if in_doubt and (circuit := compiled()) and (len(circuit.scores) > 0) != well_formed:
        engine = PrologEngine(rules, not well_formed, hidden)
    if rules.no_repeat:
        _refuse_simultaneous_start(engine)
    return engine


def _circuit_if_any(rules: Rulesheet, notify: Notify, budget: GroundingLimits) -> Circuit | None:
    try:
        return load_circuit(rules, notify, budget)
    except CannotCompileError:
        return None


def _refuse_simultaneous_start(engine: Engine) -> None:
    """Under `no_repeat`, `expand` raises wherever two roles have a choice. Most such games show it at once."""
    engine.expand(engine.initial(1))
