"""Drawing a uniformly random legal move in every lane at once, with no work for any one lane.

Numbers are bit-sliced too: a number takes one row for each of its bits, lowest first. The legal moves are the leaves
of a binary tree of sums. A random rank is drawn below the sum at the root, and walks down to the leaf that it counts.

A node at height h takes h + 1 rows. On the way up they hold its sum; on the way down, h bits of the rank within it,
and then the lanes whose rank lies within it. So a leaf's one row first says "legal", and in the end "chosen".
The nodes of a height stand side by side, padded to an even number, after those of the height below.
"""

import numpy as np
from numpy.typing import NDArray

from engines.circuit.lanes import Lanes, Sheet, any_lane, load, no_lanes, random_lanes, store
from engines.jit import helper_kernel, inline_kernel


def tree_rows(leaves: int) -> int:
    """The tree, and room above its root to draw a rank in."""
    height = max(leaves, 1).bit_length()
    return sum((leaves // 2**below + 2) * (below + 1) for below in range(height)) + 3 * (height + 1)


@helper_kernel
def choose_leaves(tree: Sheet, leaves: int, counter: NDArray[np.int64]) -> Lanes:
    """Leave just one of the true leaves true in each lane. Returns the lanes that had more than one."""
    if leaves <= 1:
        return no_lanes(tree)
    height, base = 0, 0
    while 1 << height < leaves:
        base = _sum_pairs(tree, base, _nodes(leaves, height), height + 1)
        height += 1
    several = _draw_rank(tree, base, height, counter)
    while height:
        height -= 1
        pairs = _nodes(leaves, height + 1)
        base -= 2 * pairs * (height + 1)
        _pass_ranks_down(tree, base, pairs, height + 1)
    return several


@inline_kernel
def _nodes(leaves: int, height: int) -> int:
    return ((leaves - 1) >> height) + 1


@inline_kernel
def _sum_pairs(tree: Sheet, base: int, nodes: int, bits: int) -> int:
    """Add up one height's nodes two by two, and return where the sums begin."""
    pairs = (nodes + 1) // 2
    parents = base + 2 * pairs * bits
    for row in range(base + nodes * bits, parents):
        store(tree, row, no_lanes(tree))
    for pair in range(pairs):
        left, parent, carry = base + 2 * pair * bits, parents + pair * (bits + 1), no_lanes(tree)
        for bit in range(bits):
            first, second = load(tree, left + bit), load(tree, left + bits + bit)
            store(tree, parent + bit, first ^ second ^ carry)
            carry = (first & second) | (carry & (first ^ second))
        store(tree, parent + bits, carry)
    return parents


@inline_kernel
def _draw_rank(tree: Sheet, root: int, height: int, counter: NDArray[np.int64]) -> Lanes:
    """Replace the root's sum with a rank below it: draw as many bits as the sum has, until the number is smaller."""
    masks, ranks = root + height + 1, root + 2 * (height + 1)
    occupied, bits = no_lanes(tree), 0
    for bit in range(height, -1, -1):
        occupied |= load(tree, root + bit)
        store(tree, masks + bit, occupied)
        store(tree, ranks + bit, no_lanes(tree))
        bits += any_lane(occupied)
    several = waiting = load(tree, masks + 1)
    while any_lane(waiting):
        smaller = no_lanes(tree)
        for bit in range(bits):
            counter[0] += 1
            drawn, limit = random_lanes(tree, counter[0]) & load(tree, masks + bit), load(tree, root + bit)
            smaller = _borrow(drawn, limit, smaller)
            store(tree, ranks + bit, (drawn & waiting) | (load(tree, ranks + bit) & ~waiting))
        waiting &= ~smaller
    for bit in range(height):
        store(tree, root + bit, load(tree, ranks + bit))
    store(tree, root + height, occupied)
    return several


@inline_kernel
def _pass_ranks_down(tree: Sheet, base: int, pairs: int, bits: int) -> None:
    """A rank below the left child's sum goes left as it is; any other goes right, less that sum."""
    parents = base + 2 * pairs * bits
    for pair in range(pairs):
        left, parent, goes_left = base + 2 * pair * bits, parents + pair * (bits + 1), no_lanes(tree)
        for bit in range(bits):
            rank, left_sum = load(tree, parent + bit), load(tree, left + bit)
            store(tree, left + bit, rank)
            store(tree, left + bits + bit, rank ^ left_sum ^ goes_left)
            goes_left = _borrow(rank, left_sum, goes_left)
        within = load(tree, parent + bits)
        store(tree, left + bits - 1, within & goes_left)
        store(tree, left + 2 * bits - 1, within & ~goes_left)


@inline_kernel
def _borrow(first: Lanes, second: Lanes, borrow: Lanes) -> Lanes:
    """One bit of the subtraction `first - second`. After the last bit, the borrow says that first < second."""
    return (~first & second) | (borrow & ~(first ^ second))
