"""Bounded recursion: a cycle of rules must not build ever larger terms.

Recursion that obeys GDL's restriction is accepted. So is recursion that breaks it harmlessly, as many public games
do: the fault is only where a value is wrapped in a term and can come round to be wrapped again.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from gdl.checks.program import ParsedRules
from gdl.graphs import components
from gdl.syntax.literals import alternatives
from gdl.syntax.matching import Signature, signature_of
from gdl.syntax.problems import Problem
from gdl.syntax.terms import Rule, Term, arguments_of, variable_depths, variables_of

_Slot: TypeAlias = tuple[Signature, int]  # one argument of a relation


class _Occurrence(NamedTuple):
    slot: _Slot
    depth: int


class _Step(NamedTuple):
    """One alternative of a recursive rule."""

    rule: Rule
    recursive: list[Term]  # the positive conditions on the same cycle as the head
    anchored: set[str]  # the variables that a condition outside the cycle binds


class _Flow(NamedTuple):
    """A variable carries a value from recursive conditions to the head."""

    rule: Rule
    variable: str
    sources: list[_Occurrence]
    target: _Occurrence


def unbounded_recursion(program: ParsedRules) -> Iterator[Problem]:
    steps = list(_steps(program))
    suspect_layers = {program.layer(step.rule.head) for step in steps if not _obeys_restriction(step)}
    flows = [flow for step in steps if program.layer(step.rule.head) in suspect_layers for flow in _flows(step)]
    graph: dict[_Slot, set[_Slot]] = defaultdict(set)
    for flow in flows:
        graph[flow.target.slot].update(source.slot for source in flow.sources)
    cycles = components(graph)
    growing = {flow.rule.position: flow for flow in flows if _grows(flow, cycles)}
    for rule, variable, _, target in growing.values():
        wrapper = arguments_of(rule.head)[target.slot[1]]
        message = (
            f"Unbounded recursion: each round wraps {program.quote(variable)} in {program.quote(wrapper)} again, "
            "without end. Bind the variable with a condition outside the recursion, such as a table of its values."
        )
        yield program.error(message, rule, rule.head, wrapper)


def _steps(program: ParsedRules) -> Iterator[_Step]:
    recursive_rules = {
        id(rule): rule
        for rule, condition in program.conditions
        if program.layer(condition.atom) == program.layer(rule.head)
    }
    for rule in recursive_rules.values():
        layer = program.layer(rule.head)
        for body in alternatives(rule.body):
            atoms = [condition.atom for condition in body if condition.binds]
            anchored = {variable for atom in atoms if program.layer(atom) != layer for variable in variables_of(atom)}
            yield _Step(rule, [atom for atom in atoms if program.layer(atom) == layer], anchored)


def _obeys_restriction(step: _Step) -> bool:
    """Each argument of a recursive condition is ground, an argument of the head, or bound outside the cycle."""
    head_arguments = set(arguments_of(step.rule.head))
    return all(
        argument in head_arguments or step.anchored.issuperset(variables_of(argument))
        for atom in step.recursive
        for argument in arguments_of(atom)
    )


def _flows(step: _Step) -> Iterator[_Flow]:
    sources: dict[str, dict[_Slot, _Occurrence]] = defaultdict(dict)
    for atom in step.recursive:
        for variable, occurrence in _occurrences(atom):
            deepest = sources[variable]
            deepest[occurrence.slot] = max(occurrence, deepest.get(occurrence.slot, occurrence))
    listed = {variable: list(deepest.values()) for variable, deepest in sources.items()}
    for variable, target in _occurrences(step.rule.head):
        if variable in listed and variable not in step.anchored:
            yield _Flow(step.rule, variable, listed[variable], target)


def _grows(flow: _Flow, cycles: dict[_Slot, int]) -> bool:
    """A single source that is off the cycle, or as deep as the target, is enough to bound the value."""
    return all(
        source.depth < flow.target.depth and cycles[source.slot] == cycles[flow.target.slot] for source in flow.sources
    )


def _occurrences(atom: Term) -> Iterator[tuple[str, _Occurrence]]:
    for number, argument in enumerate(arguments_of(atom)):
        for variable, depth in variable_depths(argument):
            yield variable, _Occurrence((signature_of(atom), number), depth)
