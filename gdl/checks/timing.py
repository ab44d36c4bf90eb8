"""What may depend on what: the first state comes before any other, and a state before the moves made in it."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator

from gdl.checks.program import ParsedRules
from gdl.syntax.matching import Signature, signature_of
from gdl.syntax.problems import Problem
from gdl.uses import TESTS

_DOES = ("does", 2)
_STATE = [("true", 1), _DOES, ("legal", 2), ("goal", 2), ("terminal", 0), ("next", 1)]
_BEFORE_THE_MOVES = [("legal", 2), ("goal", 2), ("terminal", 0)]
_TESTS = [("never", 1), ("example", 3)]
_MAX_ROUTE_SHOWN = 6


def timing_errors(program: ParsedRules) -> Iterator[Problem]:
    advice = "It is decided before the roles move: record the move with 'next', and test that with 'true'."
    yield from _forbid(program, _BEFORE_THE_MOVES + _TESTS * (TESTS in program.uses), [_DOES], advice)
    yield from _forbid(program, [("init", 1)], _STATE, "The first state must follow from static facts alone.")


def _forbid(program: ParsedRules, heads: list[Signature], sources: list[Signature], advice: str) -> Iterator[Problem]:
    routes = _routes_to(program, sources, not_through=heads)
    for rule, condition in program.conditions:
        head, relation = signature_of(rule.head), signature_of(condition.atom)
        if head in heads and relation in routes:
            *between, source = (program.quote(name) for name in _follow(routes, relation))
            if len(between) > _MAX_ROUTE_SHOWN:
                between[_MAX_ROUTE_SHOWN:] = ["..."]
            through = f", as it does here through {' -> '.join(between)}" if between else ""
            yield program.error(f"'{head[0]}' may not depend on {source}{through}. {advice}", rule, condition.atom)


def _routes_to(
    program: ParsedRules, sources: Iterable[Signature], not_through: list[Signature]
) -> dict[Signature, Signature | None]:
    """Each relation that depends on a source, with the next step on a shortest way there."""
    readers = defaultdict(list)
    for reader, relations in program.dependencies.items():
        for relation in relations:
            readers[relation].append(reader)
    routes: dict[Signature, Signature | None] = dict.fromkeys(sources)
    pending = deque(routes)
    while pending:
        relation = pending.popleft()
        for reader in readers[relation]:
            if reader not in routes and reader not in not_through:
                routes[reader] = relation
                pending.append(reader)
    return routes


def _follow(routes: dict[Signature, Signature | None], relation: Signature | None) -> Iterator[str]:
    while relation is not None:
        yield relation[0]
        relation = routes[relation]
