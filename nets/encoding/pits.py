"""Rows of pits, as in Kalah: cells that hold counts, and are sown in a ring."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from nets.encoding.board import Board, Place, Point
from nets.encoding.clues import Clues
from nets.encoding.families import Family

FEWEST_COUNTS = 8  # that a pit can hold


def holds_counts(family: Family, board: Board, clues: Clues) -> bool:
    others = (domain for column, domain in enumerate(family.domains) if column not in board.columns)
    return any(len(domain) >= FEWEST_COUNTS and clues.orders.of(domain) for domain in others)


def as_pits(board: Board, family: Family, clues: Clues, ring: Sequence[Place] | None) -> Board | None:
    """Without a `ring` in the rules, a row for each role or a pair of stores shows that there is one."""
    if not holds_counts(family, board, clues):
        return None
    owners = [column for column, domain in enumerate(family.domains) if len(domain) == 2 and domain <= clues.roles]
    if len(owners) == 1 and board.axes:  # `(pit south 3 4)` lies in the row of south
        roles = [role for role in map(str.casefold, clues.vocabulary.roles) if role in family.domains[owners[0]]]
        order = 1 if owners[0] < board.columns[0] else -1
        board = replace(board, columns=(owners[0], *board.columns)[::order])
        ring = [(role, pit)[::order] for role in roles for pit in board.axes[0]]
    pits = ring or [(name,) for axis in board.axes for name in axis]
    stores = _stores(pits, clues)
    return board.rearranged(_two_rows(pits, stores)) if ring or stores else None


def _stores(pits: Collection[Place], clues: Clues) -> set[Place]:
    """The two pits that some kind of move never names."""
    named = (domain | clues.roles for moves in clues.move_families for domain in moves.domains)
    left_out = ({pit for pit in pits if not symbols.issuperset(pit)} for symbols in named)
    return next((stores for stores in left_out if len(stores) == 2), set())


def _two_rows(ring: Sequence[Place], stores: Collection[Place]) -> dict[Place, Point]:
    """Anticlockwise, with the stores at the ends if they face each other."""
    half, at = (len(ring) + 1) // 2, [n for n, place in enumerate(ring) if place in stores]
    if len(at) != 2 or at[1] - at[0] != len(ring) / 2:
        return {place: (n, 0) if n < half else (2 * half - 1 - n, 1) for n, place in enumerate(ring)}
    from_store = [*ring[at[0] or half :], *ring[: at[0] or half]]
    return {
        place: (half - n, 2 if n else 1) if n < half else (n - half, 0 if n > half else 1)
        for n, place in enumerate(from_store)
    }
