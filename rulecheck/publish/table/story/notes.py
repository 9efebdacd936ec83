"""What a `Narrated` event can say, each with the values that come with it."""

from dataclasses import dataclass

from rulecheck.machine.storage import Table, Zone
from rulecheck.meaning.game import Symbol
from rulecheck.syntax import nodes as n
from rulecheck.value_types import Type

UNTOLD, HOLDS, FAILS = range(3)


@dataclass(frozen=True)
class Cause:
    """(subject, unless it is a rule): what follows is the work of this rule, card or pattern."""

    source: n.Procedure | Type | None
    subject: Type | None = None
    """That of the card, or of the placement's cells."""
    prose: n.Prose | None = None


@dataclass(frozen=True)
class Tested:
    """(`UNTOLD`, `HOLDS` or `FAILS`), the value of each term, and then both sides if it compares numbers."""

    test: n.Expr
    terms: tuple[n.Expr, ...]
    has_figures: bool
    is_reason: bool = False
    """Whether it is why the game ends."""


@dataclass(frozen=True)
class Ranked:
    """(items, their keys), just before the best of them are taken."""

    ranking: n.Comprehension


@dataclass(frozen=True)
class Named:
    """(value) of a local: a running total, or the player that a rule has found."""

    symbol: Symbol


@dataclass(frozen=True)
class Ended:
    """(the places that settle it, if they are known)"""

    prose: n.Prose | None
    is_own_prose: bool
    places: Type | None = None


@dataclass(frozen=True)
class TurnBegun:
    """(seat)"""


@dataclass(frozen=True)
class Scored:
    """(each seat's score), as a turn begins."""


@dataclass(frozen=True)
class Wrote:
    """(row or -1, value), just before."""

    table: Table


@dataclass(frozen=True)
class Shifted:
    """(pieces, origin's row, target's row), just before any move that is not a draw."""

    origin: Zone | None
    target: Zone | None


@dataclass(frozen=True)
class Reached:
    """(block)"""


Note = Cause | Tested | Ranked | Named | Ended | TurnBegun | Scored | Wrote | Shifted | Reached
