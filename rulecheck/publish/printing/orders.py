"""What is asked of a printing and what can go wrong in it. None of this needs the `print` extra."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from importlib.util import find_spec
from typing import Literal

_LIBRARIES = ("typst", "PIL", "pypdf")


class Paper(StrEnum):
    a4 = "a4"
    letter = "letter"

    @property
    def size(self) -> tuple[float, float]:
        """In millimetres."""
        return (210, 297) if self is Paper.a4 else (215.9, 279.4)


@dataclass(frozen=True)
class Order:
    pins: Mapping[str, object] = field(default_factory=dict)
    papers: tuple[Paper, ...] = (Paper.a4,)
    """With several, each PDF has its paper in its name."""
    sheets_at: str = ""
    """What goes before a sheet's file name in the saved object."""


@dataclass(frozen=True)
class Problem:
    """Something that is printed, but not as the designer meant."""

    kind: Literal["overflow", "glyph", "art"]
    part: str
    """A type of card, or `boards`, `tokens` or `rulebook`."""
    card: str | None
    message: str

    def __str__(self) -> str:
        return f"{self.part}{f' `{self.card}`' if self.card else ''}: {self.message}"


def is_installed() -> bool:
    return all(map(find_spec, _LIBRARIES))


def no_glyph(part: str, card: str | None, characters: list[str]) -> list[Problem]:
    told = ", ".join(f"{c} (U+{ord(c):04X})" for c in characters[:8]) + " and others" * (len(characters) > 8)
    message = f"no font has {told}; install one that does, or reword it"
    return [Problem("glyph", part, card, message)] if characters else []
