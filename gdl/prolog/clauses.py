"""Rules as flat clauses: no `or` is left but between comparisons, and `not` stands only before an atom."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from itertools import chain, count, product
from math import prod

from gdl.syntax.literals import Condition, alternatives
from gdl.syntax.matching import Signature, signature_of
from gdl.syntax.terms import Position, Rule, Term, arguments_of, is_variable, name_of, variables_of

Relation = Signature

# A body whose `or`s multiply out to more clauses than this is cut into a chain of helper relations instead.
MAX_EXPANSION = 16


class Kind(Enum):
    POSITIVE = "positive"
    NEGATIVE = "negative"
    TEST = "test"  # the term is ("or", comparison...), each ("distinct", a, b) or ("same", a, b)


@dataclass(frozen=True)
class Literal:
    term: Term
    kind: Kind = Kind.POSITIVE
    provided: tuple["Literal", ...] = ()  # of a negation: static atoms, without all of which it holds anyway

    @cached_property
    def variables(self) -> frozenset[str]:
        return frozenset(variables_of(self.term)) | used_by(self.provided)

    @cached_property
    def relation(self) -> Relation:
        return signature_of(self.term)

    @property
    def binds(self) -> bool:
        return self.kind is Kind.POSITIVE

    @property
    def is_general(self) -> bool:
        """Whether its arguments are different variables, so that it matches every atom of its relation."""
        arguments = arguments_of(self.term)
        return len(set(filter(is_variable, arguments))) == len(arguments)


Body = tuple[Literal, ...]


@dataclass(frozen=True)
class Clause:
    head: Literal
    body: Body
    position: Position | None  # of the source rule; None for the clauses that link `true` to `next` and the like
    guard: bool = False  # the body says only that the head is possible, and is left out of the ground rules

    @property
    def atoms(self) -> list[Literal]:
        return [atom for literal in self.body if literal.kind is not Kind.TEST for atom in (*literal.provided, literal)]


class Helpers:
    """Makes new relations. A space in their names keeps them apart from any in a rule file."""

    def __init__(self, purpose: str) -> None:
        self._names = (f"{purpose} {number}" for number in count())

    def name(self) -> str:
        return next(self._names)

    def atom(self, variables: Iterable[str]) -> Literal:
        return Literal((self.name(), *sorted(variables)))


def is_helper(relation: Relation) -> bool:
    return " " in relation[0]


def used_by(literals: Iterable[Literal]) -> frozenset[str]:
    return frozenset().union(*(literal.variables for literal in literals))


def bound_by(literals: Iterable[Literal]) -> frozenset[str]:
    return used_by(literal for literal in literals if literal.binds)


def flatten(rules: Iterable[Rule]) -> list[Clause]:
    helpers = Helpers("or")
    return [clause for rule in rules for clause in _flatten_rule(rule, helpers)]


# One element of a rule's body: the conjunctions of which one must hold.
Choice = list[Body]


def _flatten_rule(rule: Rule, helpers: Helpers) -> Iterator[Clause]:
    head = Literal(rule.head)
    choices = [_choice(element) for element in rule.body]
    while prod(map(len, choices)) > MAX_EXPANSION and (cut := _first_link(head, choices)):
        link, rest, shared = cut
        helper = helpers.atom(shared)
        yield from _multiply_out(helper, link, rule.position)
        choices = [[(helper,)], *rest]
    yield from _multiply_out(head, choices, rule.position)


def _multiply_out(head: Literal, choices: Sequence[Choice], position: Position) -> Iterator[Clause]:
    for ways in product(*choices):
        yield Clause(head, tuple(dict.fromkeys(chain.from_iterable(ways))), position)


def _first_link(head: Literal, choices: list[Choice]) -> tuple[list[Choice], list[Choice], frozenset[str]] | None:
    """The plain atoms and one `or` that can be solved ahead of the rest; the rest; and the variables they share."""
    plain = [choice for choice in choices if len(choice) == 1 and all(literal.binds for literal in choice[0])]
    bound = bound_by(literal for choice in plain for literal in choice[0])
    for choice in choices:
        if len(choice) == 1:
            continue
        link = [*plain, choice]
        rest = [other for other in choices if not any(other is taken for taken in link)]
        shared = _mentioned(link) & (head.variables | _mentioned(rest))
        if all(shared | used_by(way) <= bound | bound_by(way) for way in choice):
            return link, rest, shared
    return None


def _mentioned(choices: Iterable[Choice]) -> frozenset[str]:
    return used_by(literal for choice in choices for way in choice for literal in way)


def _choice(element: Term) -> Choice:
    ways = [tuple(map(literal_of, conditions)) for conditions in alternatives([element])]
    if len(ways) > 1 and all(len(way) == 1 and way[0].kind is Kind.TEST for way in ways):
        comparisons = chain.from_iterable(arguments_of(way[0].term) for way in ways)
        return [(Literal(("or", *comparisons), Kind.TEST),)]
    return ways


def literal_of(condition: Condition) -> Literal:
    if name_of(condition.atom) == "distinct":
        comparison = ("same" if condition.negated else "distinct", *arguments_of(condition.atom))
        return Literal(("or", comparison), Kind.TEST)
    return Literal(condition.atom, Kind.NEGATIVE if condition.negated else Kind.POSITIVE)
