"""Which values can stand in each argument place: a quick overestimate, made without running the rules."""

from collections import defaultdict
from collections.abc import Iterator

from gdl.prolog.clauses import Clause, Kind, Literal, Relation
from gdl.prolog.program import Program
from gdl.syntax.matching import signature_of
from gdl.syntax.terms import Term, arguments_of, is_variable, name_of

Place = tuple[str, int, int]  # a function's name and arity, and an argument's index
Value = str | Relation  # a symbol, or any term with this name and arity

# What one of these relations yields, the other reads in the next state.
_FLOWS_INTO = {"init": "true", "next": "true", "legal": "does"}

# Terms may nest without end, so sizes count this many levels and no more.
_COUNTED_DEPTH = 3


class Domains:
    def __init__(self, program: Program) -> None:
        self._values: dict[Place, set[Value]] = defaultdict(set)
        self._sizes: dict[tuple[Place, int], float] = {}
        clauses = program.clauses
        while sum(self._widen(clause) for clause in clauses):
            clauses = [clause for clause in clauses if clause.head.variables]

    def values(self, relation: Relation, index: int) -> set[Value]:
        name, arity = relation
        return self._values[_relation_key(name), arity, index]

    def sizes(self, literal: Literal) -> list[tuple[str, float]]:
        """Each symbol and variable in an atom, with the number of terms that can stand in its place."""
        return [(term, self._size(place)) for place, term in _places(literal) if isinstance(term, str)]

    def relation_size(self, relation: Relation) -> float:
        """How many atoms there would be if every combination of arguments occurred."""
        return self._combinations((_relation_key(relation[0]), relation[1]), _COUNTED_DEPTH + 1)

    def _widen(self, clause: Clause) -> bool:
        """Let the values in a clause's body flow to its head, and say whether any was new there."""
        bindings = self._bindings(clause) if clause.head.variables else {}
        grew = False
        for place, term in _places(clause.head):
            values = bindings[name_of(term)] if is_variable(term) else {_value(term)}
            if not values <= self._values[place]:
                self._values[place] |= values
                grew = True
        return grew

    def _bindings(self, clause: Clause) -> dict[str, set[Value]]:
        bindings: dict[str, set[Value]] = {}
        for literal in clause.body:
            for place, term in _places(literal) if literal.binds else ():
                if is_variable(term):
                    bindings[name_of(term)] = self._values[place] & bindings.get(name_of(term), self._values[place])
        for variable, symbol in _exclusions(clause):
            bindings[variable].discard(symbol)
        return bindings

    def _size(self, place: Place, depth: int = _COUNTED_DEPTH) -> float:
        if (place, depth) not in self._sizes:
            counts = (
                1 if isinstance(v, str) or not depth else self._combinations(v, depth) for v in self._values[place]
            )
            self._sizes[place, depth] = max(1, sum(counts))
        return self._sizes[place, depth]

    def _combinations(self, function: Relation, depth: int) -> float:
        combinations = 1.0
        for index in range(function[1]):
            combinations = min(combinations * self._size((*function, index), depth - 1), 1e30)
        return combinations


def _relation_key(name: str) -> str:
    """A relation and a function of the same name have different places."""
    return f"relation {_FLOWS_INTO.get(name, name)}"


def _value(term: Term) -> Value:
    return term if isinstance(term, str) else signature_of(term)


def _places(literal: Literal) -> Iterator[tuple[Place, Term]]:
    return _places_in(_relation_key(name_of(literal.term)), arguments_of(literal.term))


def _places_in(name: str, arguments: tuple[Term, ...]) -> Iterator[tuple[Place, Term]]:
    for index, argument in enumerate(arguments):
        yield (name, len(arguments), index), argument
        if not isinstance(argument, str):
            yield from _places_in(name_of(argument), arguments_of(argument))


def _exclusions(clause: Clause) -> Iterator[tuple[str, str]]:
    """The variable and the symbol of each `(distinct ?variable symbol)`."""
    for literal in clause.body:
        match literal.kind, literal.term:
            case Kind.TEST, ("or", ("distinct", str(left), str(right))) if is_variable(left) != is_variable(right):
                yield (left, right) if is_variable(left) else (right, left)
