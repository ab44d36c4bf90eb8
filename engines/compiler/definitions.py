"""Gates for the atoms of ground rules."""

from collections.abc import Iterable
from itertools import chain

import networkx as nx

from engines.compiler.gates import FALSE, Gates
from gdl.prolog.ground_rules import GroundRules
from gdl.prolog.program import components_in_order


class Definitions:
    def __init__(self, rules: GroundRules, gates: Gates) -> None:
        self._rules = rules
        self._gates = gates
        self._wires: dict[int, int] = {}  # for atoms and their negations
        self._sums: dict[tuple[tuple[int, ...], ...], int] = {}  # in a large game, many atoms have the same bodies

    def assign(self, atom: int, wire: int) -> None:
        self._wires[atom], self._wires[-atom] = wire, wire ^ 1

    def wires(self, atoms: Iterable[int]) -> list[int]:
        """Build what these atoms need and has not been built. Inputs must have been assigned."""
        atoms = list(atoms)
        needed = self._undefined_below(atoms)
        for atom in needed - self._rules.bodies.keys():
            self.assign(atom, FALSE)
        for stratum in self._rules.strata:
            members = [atom for atom in stratum.atoms if atom in needed]
            if stratum.recursive:
                self._define_recursive(members)
            else:
                for atom in members:
                    self.assign(atom, self._build(atom))
        return [self._wires[atom] for atom in atoms]

    def _undefined_below(self, atoms: Iterable[int]) -> set[int]:
        found: set[int] = set()
        frontier = set(atoms)
        while frontier := {atom for atom in frontier - found if atom not in self._wires}:
            found |= frontier
            frontier = self._reads(frontier)
        return found

    def _reads(self, atoms: Iterable[int]) -> set[int]:
        bodies = chain.from_iterable(filter(None, map(self._rules.bodies.get, atoms)))
        return set(map(abs, set(chain.from_iterable(bodies))))

    def _build(self, atom: int) -> int:
        wire_of = self._wires.__getitem__
        products = tuple([tuple(map(wire_of, body)) for body in self._rules.bodies[atom]])
        if len(products) == 1:
            return self._gates.all_of(products[0])
        if (wire := self._sums.get(products)) is None:
            wire = self._sums[products] = self._gates.sum_of_products(products)
        return wire

    def _define_recursive(self, atoms: list[int]) -> None:
        """A relation may be recursive where its ground atoms are not, as when it counts. Only true cycles loop."""
        members = set(atoms)
        graph = nx.DiGraph()
        graph.add_nodes_from(atoms)
        graph.add_edges_from((atom, read) for atom in atoms for read in sorted(self._reads([atom]) & members))
        for component in components_in_order(graph):
            first = min(component)
            if len(component) == 1 and not graph.has_edge(first, first):
                self.assign(first, self._build(first))
            else:
                self._define_cycle(sorted(component))

    def _define_cycle(self, atoms: list[int]) -> None:
        """Each atom is a latch, and so reads the newest value of those that come before it in the loop."""
        with self._gates.loop():
            for atom in atoms:
                self.assign(atom, self._gates.new_latch())
            for atom in atoms:
                self._gates.feed(self._wires[atom], self._build(atom))
