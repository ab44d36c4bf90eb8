"""Cells: places that hold one of a few facts at a time. They need not lie on a grid."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gdl.syntax.terms import to_kif
from nets.encoding.board import Place, Point
from nets.encoding.families import BLANK, Family, with_arguments
from nets.encoding.orders import Orders
from nets.encoding.structure import MOST_CONTENTS, GameStructure

FEWEST_CELLS = 4  # of a family


@dataclass(frozen=True)
class Cell:
    kind: str  # the facts that it can hold, with its place blanked; cells of one kind share their weights
    place: Place  # the arguments that name it
    point: Point  # their ranks
    codes: dict[int, int]  # for each of its facts. 0 also stands for holding none.
    radix: int  # how many codes its kind has


def find_cells(structure: GameStructure) -> list[Cell]:
    """`(cell 1 2 red)` and `(cell 1 2 black)` are contents of one cell, and so are `(red 1 2)` and `(black 1 2)`."""
    kinds: list[dict[Place, dict[str, int]]] = []
    for family in structure.families:
        if places := _places(family, structure):
            shared = next((kind for kind in kinds if _can_share(kind, places, structure)), None)
            if shared is None:
                kinds.append(places)
            else:
                shared |= {place: shared.get(place, {}) | contents for place, contents in places.items()}
    return [cell for kind in kinds for cell in _cells_of(kind, structure)]


def _places(family: Family, structure: GameStructure) -> dict[Place, dict[str, int]]:
    """The family's facts by place and by content; nothing if it does not describe cells."""
    columns, truth = range(len(family.domains)), structure.truth
    if not columns or family.members[0] in structure.bookkeeping or truth[:, family.members].sum(axis=1).max() <= 1:
        return {}
    labels = [column for column in columns if not structure.orders.of(family.domains[column])]
    for content in labels, [columns[-1]], *([column] for column in columns[:-1]):
        place = [column for column in columns if column not in content]
        varies = len(family.groups(place)) < len(family.members)  # or the content would only be more of the place
        if place and varies and family.occupancy(place, truth).max() <= 1:
            break
    else:
        place = list(columns)
    places: dict[Place, dict[str, int]] = defaultdict(dict)
    for fact, arguments in zip(family.members, family.arguments, strict=True):
        blanked = (BLANK if column in place else symbol for column, symbol in enumerate(arguments))
        places[tuple(arguments[column] for column in place)][to_kif(with_arguments(family.skeleton, blanked))] = fact
    return dict(places) if len(places) >= FEWEST_CELLS and len(_contents(places)) <= MOST_CONTENTS else {}


def _contents(places: dict[Place, dict[str, int]]) -> list[str]:
    return sorted(set().union(*places.values()))


def _can_share(one: dict[Place, dict[str, int]], other: dict[Place, dict[str, int]], structure: GameStructure) -> bool:
    common = one.keys() & other.keys()
    if 2 * len(common) < len(other) or len(_contents(one) + _contents(other)) > MOST_CONTENTS:
        return False
    return all(structure.truth[:, [*one[at].values(), *other[at].values()]].sum(axis=1).max() <= 1 for at in common)


def _cells_of(places: dict[Place, dict[str, int]], structure: GameStructure) -> Iterator[Cell]:
    contents = _contents(places)
    may_be_empty = not all(structure.truth[:, list(facts.values())].any(axis=1).all() for facts in places.values())
    if not may_be_empty:  # code 0 costs the net least, so it goes to the commonest content
        facts_of = {name: [facts[name] for facts in places.values() if name in facts] for name in contents}
        commonest = max(contents, key=lambda name: structure.truth[:, facts_of[name]].sum())
        contents.sort(key=lambda name: name != commonest)
    for point, place in sorted(zip(_points(list(places), structure.orders), places, strict=True)):
        codes = {fact: contents.index(name) + may_be_empty for name, fact in places[place].items()}
        yield Cell(" ".join(contents), place, point, codes, len(contents) + may_be_empty)


def _points(places: Sequence[Place], orders: Orders) -> list[Point]:
    """A name such as `c4` counts as two coordinates. Symbols that have no order are ranked by their spelling."""
    axes: list[Sequence[str]] = []
    for column in zip(*places, strict=True):
        parts = [re.fullmatch(r"([a-z]+)(\d+)", symbol) for symbol in column]
        split = all(parts) and not orders.of(frozenset(column))
        axes += zip(*(part.groups() for part in parts if part), strict=True) if split else [column]
    ranked = [(orders.of(frozenset(axis)) or sorted(set(axis)), axis) for axis in axes]
    return list(zip(*(map(order.index, axis) for order, axis in ranked), strict=True))
