"""Plain GDL for the atoms of an operator that play can need."""

from collections.abc import Callable, Iterator, Sequence

from gdl.syntax.terms import FreshNames, Position, Rule, Term, arguments_of

_MOST_LISTED = 5000
_BASE = 32

# All that the high digits need to know of the low ones.
_CARRIES: dict[str, Callable[[int, int], int]] = {
    "plus": lambda a, b: (a + b) // _BASE,
    "minus": lambda a, b: (a - b) // _BASE,
    "less": lambda a, b: int(a < b),
    "leq": lambda a, b: int(a <= b),
}


def table(operator: str, name: str, atoms: Sequence[Term], place: Position, names: FreshNames) -> Iterator[Rule]:
    """Defines `name` to hold for these atoms' arguments, and only where the operator does."""
    if len(atoms) <= _MOST_LISTED or operator not in _CARRIES:
        rows = sorted(tuple(int(str(number)) for number in arguments_of(atom)) for atom in atoms)
        yield from (Rule((name, *map(str, row)), (), place) for row in rows)
    else:
        yield from _by_digits(name, _CARRIES[operator], atoms, place, names)


def _by_digits(
    name: str, carry_of: Callable[[int, int], int], atoms: Sequence[Term], place: Position, names: FreshNames
) -> Iterator[Rule]:
    """Two counts of 361 cells can be compared in 130,000 ways. As two digits each, they need 2,000 facts."""
    digits, low, high = (names.like(f"{name}_{part}") for part in ("digits", "low", "high"))
    rows = [[*map(int, map(str, atom[1:]))] for atom in atoms]
    carries = [carry_of(row[0] % _BASE, row[1] % _BASE) for row in rows]
    columns = list(zip(*rows, strict=True))
    lows = zip(*([number % _BASE for number in column] for column in columns), carries, strict=True)
    highs = zip(*([number // _BASE for number in column] for column in columns), carries, strict=True)
    facts = [(low, row) for row in set(lows)] + [(high, row) for row in set(highs)]
    facts += [(digits, (number, *divmod(number, _BASE))) for number in set().union(*columns)]
    yield from (Rule((relation, *map(str, row)), (), place) for relation, row in sorted(facts))
    wholes = ("?a", "?b", "?c")[: len(arguments_of(atoms[0]))]
    a, b, *result = ((digits, whole, f"{whole}_high", f"{whole}_low") for whole in wholes)
    low_digits = (low, *(f"{whole}_low" for whole in wholes), "?carry")
    high_digits = (high, *(f"{whole}_high" for whole in wholes), "?carry")
    yield Rule((name, *wholes), (a, b, low_digits, high_digits, *result), place)
