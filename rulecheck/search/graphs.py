"""Questions about directed graphs whose nodes are numbered from 0."""

from collections import deque
from collections.abc import Iterable, Sequence

Graph = Sequence[Sequence[int]]


def predecessors(graph: Graph) -> list[list[int]]:
    before: list[list[int]] = [[] for _ in graph]
    for node, targets in enumerate(graph):
        for target in targets:
            before[target].append(node)
    return before


def finishing_order(graph: Graph) -> list[int]:
    """The order in which a depth-first search is done with the nodes."""
    finished, entered = [], [False] * len(graph)
    for root in range(len(graph)):
        stack = [] if entered[root] else [(root, iter(graph[root]))]
        entered[root] = True
        while stack:
            target = next((t for t in stack[-1][1] if not entered[t]), None)
            if target is None:
                finished.append(stack.pop()[0])
            else:
                entered[target] = True
                stack.append((target, iter(graph[target])))
    return finished


def components(graph: Graph) -> list[list[int]]:
    """The strongly connected components that hold a cycle, by Kosaraju's method."""
    before, placed, found = predecessors(graph), [False] * len(graph), []
    for root in reversed(finishing_order(graph)):
        members = [] if placed[root] else [root]
        placed[root] = True
        for node in members:
            for source in before[node]:
                if not placed[source]:
                    placed[source] = True
                    members.append(source)
        if len(members) > 1 or (members and root in graph[root]):
            found.append(members)
    return found


def staying(graph: Graph, needs_all: Sequence[bool], allowed: Iterable[int]) -> set[int]:
    """The most nodes of `allowed` within which one can stay for ever. At some, every edge must stay."""
    inside, before = set(allowed), predecessors(graph)
    ways = {node: sum(target in inside for target in graph[node]) for node in inside}
    lost = [n for n in inside if ways[n] < (max(1, len(graph[n])) if needs_all[n] else 1)]
    inside.difference_update(lost)
    for node in lost:
        for source in before[node]:
            if source in inside:
                ways[source] -= 1
                if needs_all[source] or not ways[source]:
                    inside.remove(source)
                    lost.append(source)
    return inside


def shortest_cycle(graph: Graph, start: int, inside: set[int]) -> list[int]:
    """The nodes after `start`, ending with `start`, which must lie on a cycle within `inside`."""
    came_from: dict[int, int] = {}
    pending = deque([start])
    while start not in came_from:
        node = pending.popleft()
        for target in graph[node]:
            if target in inside and target not in came_from:
                came_from[target] = node
                pending.append(target)
    path = [start]
    while came_from[path[-1]] != start:
        path.append(came_from[path[-1]])
    return path[::-1]
