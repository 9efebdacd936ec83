"""The machine itself: blocks of actions, joined by jumps and pauses."""

from dataclasses import dataclass, field
from typing import Literal

from rulecheck.diagnostics import Span
from rulecheck.machine.expr import Expr
from rulecheck.machine.shapes import Value
from rulecheck.machine.storage import Supply, Table, Zone
from rulecheck.machine.words import Vocabulary
from rulecheck.syntax.nodes import Prose
from rulecheck.value_types import UNKNOWN, Type

Settings = dict[str, int | bool | str]
"""A configuration: `players`, and each option and ruling, with values as the designer writes them."""

PLAYING, WON, TIED, LOST = range(4)


@dataclass(frozen=True)
class Site:
    """A place where a fault can happen, a `check` can fail, or play can pause."""

    check: str
    span: Span
    rule: str
    prose: Prose | None
    before: str = ""
    after: str = ""
    """The message is `before`, then the value at fault if `type` is known, then `after`."""
    type: Type = UNKNOWN
    constants: tuple[tuple[str, str], ...] = ()
    """The locals that lowering replaced by their values, so that a report can still show them."""

    def message(self, value: Value, words: Vocabulary) -> str:
        shown = "" if value is None or self.type == UNKNOWN else words.show(value, self.type)
        return f"{self.before}{shown}{self.after}"


@dataclass(frozen=True)
class BagRef:
    """One bag of a zone, or with no row whichever of them holds the piece. The row never faults."""

    zone: Zone
    row: Expr | None


@dataclass(eq=False)
class Assign:
    table: Table
    index: Expr | None
    """With no index, every slot gets the value."""
    value: Expr


@dataclass(eq=False)
class Copy:
    table: Table
    original: Table


@dataclass(eq=False)
class Transfer:
    """Moves pieces. It faults for any that is missing, then unclear, then for lack of room."""

    pieces: Expr
    origin: BagRef | None
    target: BagRef | None
    missing: int | None
    unclear: int | None
    full: int | None


@dataclass(eq=False)
class Check:
    condition: Expr
    site: int


@dataclass(eq=False)
class Mark:
    """Records that an indented block ran. The number is its place in `Game.blocks`."""

    number: int


@dataclass(eq=False)
class Turn:
    """Records that a player's turn begins. The seat never faults."""

    seat: Expr


@dataclass(eq=False)
class Reveal:
    number: int
    """Its place in `Machine.reveals`."""
    value: Expr
    type: Type
    label: str
    table: Table | None
    """If the value is stored, where: a state's table or a zone's sizes."""
    index: Expr | None
    audience: Expr


@dataclass(eq=False)
class Veil:
    """Opens or closes a stretch of play in which players do not see what the others do."""

    drawn: bool


Action = Assign | Copy | Transfer | Check | Mark | Turn | Reveal | Veil


@dataclass(eq=False)
class Jump:
    target: int


@dataclass(eq=False)
class Fork:
    condition: Expr
    then: int
    otherwise: int


@dataclass(eq=False)
class Decline:
    label: str
    condition: Expr
    target: int


@dataclass(eq=False)
class Pause:
    """A position. `variable` runs over `items`; those that meet `condition` are the options."""

    kind: Literal["choice", "roll", "draw"]
    who: Expr | None
    variable: Expr
    items: Expr
    condition: Expr
    type: Type
    store: Table
    target: int
    site: int
    subject: str
    """What is being picked, in the designer's words."""
    labels: tuple[str, ...] = ()
    """For a menu, the label of each value."""
    decline: Decline | None = None
    secret: bool = False
    seen_in: tuple[BagRef, ...] = ()
    """Who sees the pick: for a draw, those who see any of these; for others, those who see them all."""
    any_order: Expr | None = None
    """For a draw from an ordered pile, the whole pile: a safe stand-in for `items` that ignores the order."""


@dataclass(eq=False)
class Finish:
    pass


@dataclass(eq=False)
class Fail:
    site: int


Exit = Jump | Fork | Pause | Finish | Fail


@dataclass(eq=False)
class Loop:
    head: int
    runaway: int | None
    """The site of its `runaway` fault, unless it is bounded by its form."""


@dataclass(eq=False)
class Block:
    """A block that pauses or finishes has no actions, so a block's number names a place in the play."""

    loops: tuple[Loop, ...]
    actions: list[Action] = field(default_factory=list)
    exit: Exit = field(default_factory=Finish)
    live: frozenset[Table] = frozenset()
    """The locals still needed on entry."""
    stale: tuple[Table, ...] = ()
    """The locals to blank on entry to a position, so that equal positions have equal slots."""

    @property
    def parts(self) -> list[Action | Exit]:
        return [*self.actions, self.exit]


@dataclass(eq=False)
class Claim:
    kind: str
    name: str
    condition: Expr
    site: int


def premise_name(claim: str) -> str:
    """Of the hidden `possible` claim that a claim ever applies. No designer's name has a space."""
    return f"{claim} applies"


@dataclass(eq=False)
class Machine:
    """One game in one configuration. Slot 0 holds the number of the block where play stands."""

    title: str
    settings: Settings
    words: Vocabulary
    initial: list[Value] = field(default_factory=lambda: [0])
    tables: list[Table] = field(default_factory=list)
    zones: list[Zone] = field(default_factory=list)
    supplies: list[Supply] = field(default_factory=list)
    sites: list[Site] = field(default_factory=list)
    blocks: dict[int, Block] = field(default_factory=dict)
    """Play starts at block 0."""
    spinning: dict[int, Loop] = field(default_factory=dict)
    """The loops that might come round without a pause, by head. Every other path pauses or ends."""
    claims: list[Claim] = field(default_factory=list)
    reveals: list[Reveal] = field(default_factory=list)
    consulted: set[str] = field(default_factory=set)
    """The options and rulings that made a difference to this machine."""
    scores: list[Expr] = field(default_factory=list)
    ending: Table = field(init=False)
    winners: Table = field(init=False)

    @property
    def players(self) -> int:
        return int(self.settings["players"])

    @property
    def pauses(self) -> dict[int, Pause]:
        return {number: b.exit for number, b in self.blocks.items() if isinstance(b.exit, Pause)}

    @property
    def marks(self) -> set[int]:
        return {a.number for block in self.blocks.values() for a in block.actions if isinstance(a, Mark)}
