"""Proposals for boards within boards, whose facts have more coordinates than the board that is inferred for them."""

from collections.abc import Iterator, Mapping
from itertools import permutations, product

import numpy as np

from nets.encoding.families import Family
from nets.encoding.orders import Order
from nets.encoding.structure import GameStructure
from nets.symmetry.group import Permutation

MOST_PARTS = 4  # such as quadrants, all of whose orders are tried


def propose_nested(structure: GameStructure) -> Iterator[Permutation]:
    """Turn both pairs of `(mark I J X Y _)` alike, or turn `(cell PART X Y _)` and put its parts in any order."""
    main = max(structure.families, key=lambda family: len(family.members), default=None)
    axes = [axis for domain in main.domains if (axis := structure.orders.of(domain))] if main else []
    if main is None or len(axes) < 2 or axes[-1] != axes[-2]:
        return
    paired = {column for pair in _pairs(main, axes[-1]) for column in pair}
    parts = sorted(main.domains[0]) if 0 not in paired and len(main.domains[0]) <= MOST_PARTS else []
    if len(paired) + bool(parts) < 3:
        return
    for order, turn in product(permutations(parts), product((False, True), repeat=3)):
        facts = np.empty(len(structure.fact_spots), np.int32)
        for family in structure.families:
            renamed = dict(zip(parts, order, strict=True)) if family is main else {}
            facts[family.members] = _images(family, axes[-1], renamed, *turn)
        if facts.min() >= 0:
            yield facts


def _pairs(family: Family, axis: Order) -> list[tuple[int, int]]:
    """Of the columns that run along the axis, counted from the right."""
    along = [c for c, domain in enumerate(family.domains) if domain >= set(axis) and len(domain) <= len(axis) + 1]
    return list(zip(along[-2::-2], along[::-2], strict=False))


def _images(
    family: Family, axis: Order, parts: Mapping[str, str], swap: bool, flip_first: bool, flip_second: bool
) -> list[int]:
    """The image of each of the family's facts, or -1 if there is no such fact."""
    mirrored, pairs = dict(zip(axis, reversed(axis), strict=True)), _pairs(family, axis)
    facts, images = dict(zip(family.arguments, family.members, strict=True)), []
    for arguments in family.arguments:
        image = [parts.get(symbol, symbol) if column == 0 else symbol for column, symbol in enumerate(arguments)]
        for pair in pairs:
            for source, target, flip in zip(pair, pair[:: -1 if swap else 1], (flip_first, flip_second), strict=True):
                image[target] = mirrored.get(arguments[source], arguments[source]) if flip else arguments[source]
        images.append(facts.get(tuple(image), -1))
    return images
