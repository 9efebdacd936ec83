"""Boards: places with fixed neighbours, numbered from 0."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

Link = tuple[int, int]


class Board(ABC):
    @property
    @abstractmethod
    def size(self) -> int: ...

    @property
    @abstractmethod
    def links(self) -> tuple[Link, ...]: ...

    @cached_property
    def links_at(self) -> list[tuple[int, ...]]:
        found: list[list[int]] = [[] for _ in range(self.size)]
        for number, ends in enumerate(self.links):
            for end in ends:
                found[end].append(number)
        return list(map(tuple, found))

    @cached_property
    def neighbours(self) -> list[tuple[int, ...]]:
        return [
            tuple(sorted({sum(self.links[link]) - place for link in links}))
            for place, links in enumerate(self.links_at)
        ]

    def distances(self, start: int) -> dict[int, int]:
        """To each place that can be reached."""
        found, pending = {start: 0}, [start]
        for place in pending:
            for other in self.neighbours[place]:
                if other not in found:
                    found[other] = found[place] + 1
                    pending.append(other)
        return found


@dataclass(frozen=True)
class Map(Board):
    points: tuple[tuple[float, float] | None, ...]
    """Where the designer wants each place drawn."""
    ends: tuple[Link, ...]

    @property
    def size(self) -> int:
        return len(self.points)

    @property
    def links(self) -> tuple[Link, ...]:
        return self.ends
