"""Plain GDL for a count that varies with the state: a network of full adders, about one for each item.

Each wire has the value 0 or 1 as its last argument, so that the recursion through the adders needs no negation.
"""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import count as count_from, product

from gdl.arithmetic.counts import Count
from gdl.evaluation.relations import Row
from gdl.syntax.terms import FreshNames, Position, Rule, Term, compound

_ZERO = 0  # a wire that no item sets; wires 1, 2... are those of a group's items
_PARTS = ("group", "item", "input", "holds", "wire", "adder", "total", "output", "add", "digit", "binary")


def adder_network(
    name: str, count: Count, groups: Mapping[Row, Collection[Row]], place: Position, names: FreshNames
) -> Iterator[Rule]:
    """Defines `(name shared... ?n)` for these groups. Each has the items that its conditions can ever hold for."""
    group, item, input_, holds, wire, adder, total, output, add, digit, binary = (
        names.like(f"{name}_{part}") for part in _PARTS
    )
    shared, size = count.shared, max(map(len, groups.values()))
    adders, digits = _wiring(size)

    def facts(relation: str, rows: Iterable[Iterable[Term | int]]) -> Iterator[Rule]:
        for row in rows:
            yield Rule(compound(relation, *(str(one) if isinstance(one, int) else one for one in row)), (), place)

    def rule(head: Term, *body: Term) -> Rule:
        return Rule(head, body, place)

    def wire_is(number: str, value: str) -> Term:
        return (wire, *shared, number, value)

    bits = [f"?bit{number}" for number in range(len(digits))]
    in_group, held = compound(group, *shared), (holds, *shared, "?w")
    yield rule((name, *shared, "?n"), in_group, *map(wire_is, map(str, digits), bits), (binary, "?n", *bits))
    yield from facts(binary, ((n, *(n >> bit & 1 for bit in range(len(digits)))) for n in range(size + 1)))
    yield from facts(group, groups)
    if size:
        yield rule(held, (item, *shared, "?w", *count.counted), *count.conditions)
        yield rule(wire_is("?w", "1"), held)
        yield rule(wire_is("?w", "0"), (input_, "?w"), in_group, ("not", held))
        yield from facts(item, ((*key, w, *row) for key, rows in groups.items() for w, row in enumerate(rows, 1)))
        yield from facts(input_, ([w] for w in range(size + 1)))
    if adders:
        summed = (total, *shared, "?adder", "?total")
        inputs = map(wire_is, ("?a", "?b", "?c"), ("?x", "?y", "?z"))
        yield rule(summed, (adder, "?adder", "?a", "?b", "?c"), *inputs, (add, "?x", "?y", "?z", "?total"))
        yield rule(wire_is("?w", "?x"), (output, "?w", "?adder", "?place"), summed, (digit, "?total", "?place", "?x"))
        yield from facts(adder, ((w, *reads) for w, reads in adders.items()))
        yield from facts(output, ((w + bit, w, bit) for w in adders for bit in (0, 1)))
        yield from facts(add, ((*values, sum(values)) for values in product((0, 1), repeat=3)))
        yield from facts(digit, ((n, bit, n >> bit & 1) for n in range(4) for bit in (0, 1)))


def _wiring(size: int) -> tuple[dict[int, list[int]], list[int]]:
    """The wires that each adder reads, and those of the result's binary digits, the lowest first.

    An adder has the number of the wire for its sum. The next wire is its carry.
    """
    adders: dict[int, list[int]] = {}
    digits = []
    numbers = count_from(size + 1, 2)
    column = deque(range(1, size + 1))
    for _ in range(size.bit_length()):
        carries: deque[int] = deque()
        while len(column) > 1:
            adders[wire := next(numbers)] = [column.popleft() if column else _ZERO for _ in range(3)]
            column.append(wire)
            carries.append(wire + 1)
        digits.append(column[0])
        column = carries
    return adders, digits
