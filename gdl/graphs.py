"""Reachability and strongly connected components. Importing networkx for them would take longer than loading a game."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import TypeVar

Vertex = TypeVar("Vertex", bound=Hashable)


def behind(roots: Iterable[Vertex], successors: Mapping[Vertex, Iterable[Vertex]]) -> set[Vertex]:
    """The roots, and every vertex that can be reached from them."""
    return set(_postorder(roots, successors, set()))


def components(successors: Mapping[Vertex, Iterable[Vertex]]) -> dict[Vertex, int]:
    """Number the vertices so that those on a common cycle share a number, and no edge leads to a higher one."""
    predecessors = defaultdict(list)
    for vertex, targets in successors.items():
        for target in targets:
            predecessors[target].append(vertex)
    # Kosaraju's algorithm: the vertex that a backward search leaves last is in a component with no way out.
    order = list(_postorder([*successors, *predecessors], predecessors, set()))
    seen: set[Vertex] = set()
    return {
        vertex: number for number, root in enumerate(reversed(order)) for vertex in _postorder([root], successors, seen)
    }


def _postorder(
    roots: Iterable[Vertex], edges: Mapping[Vertex, Iterable[Vertex]], seen: set[Vertex]
) -> Iterator[Vertex]:
    path: list[Vertex] = []
    choices = [iter(roots)]
    while choices:
        vertex = next((choice for choice in choices[-1] if choice not in seen), None)
        if vertex is not None:
            seen.add(vertex)
            path.append(vertex)
            choices.append(iter(edges.get(vertex, ())))
        else:
            choices.pop()
            if path:
                yield path.pop()
