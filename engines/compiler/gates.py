"""A growing circuit of AND gates, simplified as it is built. Wires are as in `Circuit`: `wire ^ 1` negates one."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain

FALSE, TRUE = 0, 1

_negated = TRUE.__xor__


class Gates:
    def __init__(self) -> None:
        self.inputs: list[tuple[int, ...]] = [()]  # for each node, its wires; none for facts, moves and move sets
        self.loops: list[int] = [0]  # for each node, the number of its loop, or 0
        self.latches: set[int] = set()
        self.move_sets: dict[int, tuple[int, frozenset[int]]] = {}  # node -> a role, and the moves that make it true
        self._shared: dict[object, int] = {}  # what a node computes -> its wire
        self._move_wires: set[int] = set()  # of the move sets, and their negations
        self._moves_of: dict[int, frozenset[int]] = {}
        self._open_loop: int | None = None

    def new_input(self) -> int:
        return self._add((), 0)

    def new_moves(self, role: int, count: int) -> list[int]:
        """The nodes of all of a role's moves. Gates read them through `any_move`."""
        nodes = [self.new_input() >> 1 for _ in range(count)]
        self._moves_of[role] = frozenset(nodes)
        return nodes

    def any_move(self, role: int, moves: frozenset[int]) -> int:
        """A role makes exactly one move, so "one of most" is "none of the rest". This collapses frame axioms."""
        every = self._moves_of[role]
        if not moves:
            return FALSE
        if 2 * len(moves) > len(every) or (2 * len(moves) == len(every) and min(every) not in moves):
            return self.any_move(role, every - moves) ^ 1
        if (role, moves) not in self._shared:
            wire = self._shared[role, moves] = self.new_input()
            self.move_sets[wire >> 1] = role, moves
            self._move_wires |= {wire, wire ^ 1}
        return self._shared[role, moves]

    def all_of(self, wires: Iterable[int]) -> int:
        inputs = self._simplified(wires)
        if len(inputs) <= 1:
            return next(iter(inputs), TRUE)
        key = tuple(sorted(inputs))
        if key not in self._shared:
            loop = self._open_loop
            self._shared[key] = self._add(key, loop if loop and any(self.loops[w >> 1] == loop for w in key) else 0)
        return self._shared[key]

    def any_of(self, wires: Iterable[int]) -> int:
        return self.all_of(map(_negated, wires)) ^ 1

    def sum_of_products(self, products: Iterable[Iterable[int]]) -> int:
        """The OR of ANDs, with products that differ only in their move merged, and common wires factored out."""
        moves_by_rest: dict[frozenset[int], list[int]] = defaultdict(list)
        for product in map(self._simplified, products):
            if FALSE not in product:
                move = next(filter(self._move_wires.__contains__, product), TRUE)
                product.discard(move)
                moves_by_rest[frozenset(product)].append(move)
        merged = (
            rest if moves == [TRUE] else (rest | {self.any_of(moves)}) - {TRUE} for rest, moves in moves_by_rest.items()
        )
        return self._factored(set(merged))

    @contextmanager
    def loop(self) -> Iterator[None]:
        """Gates built inside belong to one loop, if they depend on any of its latches."""
        self._open_loop = len(self.inputs)
        yield
        self._open_loop = None

    def new_latch(self) -> int:
        assert self._open_loop is not None
        latch = self._add((), self._open_loop)
        self.latches.add(latch >> 1)
        return latch

    def feed(self, latch: int, wire: int) -> None:
        self.inputs[latch >> 1] = (wire,)

    def _add(self, inputs: tuple[int, ...], loop: int) -> int:
        self.inputs.append(inputs)
        self.loops.append(loop)
        return 2 * (len(self.inputs) - 1)

    def _simplified(self, wires: Iterable[int]) -> set[int]:
        """The same conjunction, without constants unless it is {FALSE}, and with one move set a role."""
        inputs = set(wires)
        on_moves = inputs & self._move_wires
        if len(on_moves) > 1:
            inputs.difference_update(on_moves)
            inputs.update(self._merged_move_sets(on_moves))
        inputs.discard(TRUE)
        return {FALSE} if FALSE in inputs or not inputs.isdisjoint(map(_negated, inputs)) else inputs

    def _merged_move_sets(self, wires: set[int]) -> Iterator[int]:
        by_role: dict[int, tuple[list[frozenset[int]], list[frozenset[int]]]] = defaultdict(lambda: ([], []))
        for wire in wires:
            role, moves = self.move_sets[wire >> 1]
            by_role[role][wire & 1].append(moves)
        for role, (required, excluded) in by_role.items():
            if required:
                yield self.any_move(role, frozenset.intersection(*required).difference(*excluded))
            else:
                yield self.any_move(role, frozenset().union(*excluded)) ^ 1

    def _factored(self, products: Collection[frozenset[int]]) -> int:
        """Each product goes with the others that share its commonest wire: ab + ac + d becomes a(b + c) + d."""
        if len(products) <= 1:
            return self.all_of(next(iter(products), [FALSE]))
        if not all(products):
            return TRUE
        uses = Counter(chain.from_iterable(products))
        if len(uses) == sum(map(len, products)):  # they share nothing
            return self.any_of(list(map(self.all_of, products)))
        rank = {wire: (count, -wire) for wire, count in uses.items()}
        groups = defaultdict(list)
        for product in products:
            groups[max(product, key=rank.__getitem__)].append(product)
        return self.any_of([self._factored_group(group) for group in groups.values()])

    def _factored_group(self, products: list[frozenset[int]]) -> int:
        if len(products) == 1:
            return self.all_of(products[0])
        common = frozenset.intersection(*products)
        return self.all_of([*common, self._factored([product - common for product in products])])
