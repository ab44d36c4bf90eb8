"""The clauses that matter to play, and how their relations depend on one another."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import networkx as nx

from gdl.percepts import SEES
from gdl.prolog.clauses import Clause, Kind, Relation

TRUE, DOES, INIT, NEXT = ("true", 1), ("does", 2), ("init", 1), ("next", 1)
ROLE, LEGAL, TERMINAL, GOAL, SCORE = ("role", 1), ("legal", 2), ("terminal", 0), ("goal", 2), ("score", 2)
OUTPUTS = (ROLE, INIT, LEGAL, TERMINAL, GOAL, SCORE, NEXT)


@dataclass(frozen=True)
class Component:
    """Relations that are defined in terms of each other, or one relation that is not."""

    relations: frozenset[Relation]
    clauses: list[Clause]

    @property
    def recursive(self) -> bool:
        return any(atom.relation in self.relations for clause in self.clauses for atom in clause.atoms)

    @property
    def negates_itself(self) -> bool:
        """Valid rules may, as long as no ground atom depends on its own negation."""
        atoms = (atom for clause in self.clauses for atom in clause.atoms)
        return any(atom.kind is Kind.NEGATIVE and atom.relation in self.relations for atom in atoms)


class Program:
    """Clauses that nothing in `outputs` or `also` depends on, such as those of `base` and `input`, are left out."""

    def __init__(self, clauses: Iterable[Clause], percepts: bool = False, also: Sequence[Relation] = ()) -> None:
        self.outputs = outputs = (*OUTPUTS, SEES) if percepts else OUTPUTS
        definitions = defaultdict(list)
        graph = nx.DiGraph()  # from a relation to those that it reads
        graph.add_nodes_from([TRUE, DOES, *outputs, *also])
        for clause in clauses:
            definitions[clause.head.relation].append(clause)
            graph.add_edges_from((clause.head.relation, atom.relation) for atom in clause.atoms)
        needed = {TRUE, DOES, *outputs, *also}.union(*(nx.descendants(graph, one) for one in {*outputs, *also}))
        graph.remove_nodes_from(set(graph) - needed)
        self._graph = graph
        self.relations: list[Relation] = list(graph)
        # Each component comes after those that it reads.
        self.components = [
            Component(frozenset(members), [clause for member in sorted(members) for clause in definitions[member]])
            for members in components_in_order(graph)
        ]
        self.clauses = [clause for component in self.components for clause in component.clauses]

    def depending_on(self, relations: Iterable[Relation]) -> set[Relation]:
        """These relations, and all that read them, however indirectly."""
        return set().union(*({relation, *nx.ancestors(self._graph, relation)} for relation in relations))


def components_in_order(graph: nx.DiGraph) -> list[set]:
    """The strongly connected components, each after all that it has an edge to."""
    condensed = nx.condensation(graph)
    return [condensed.nodes[index]["members"] for index in reversed(list(nx.topological_sort(condensed)))]
