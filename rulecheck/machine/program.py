"""The machine itself: blocks of actions, joined by jumps and pauses."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import Any, Literal

from rulecheck.diagnostics import Span
from rulecheck.machine.events import Event
from rulecheck.machine.expr import Expr, Select, Var, Within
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


class _Part(ABC):
    """An action or an exit. Each says what it reads, what it writes and how it can fault."""

    @property
    @abstractmethod
    def expressions(self) -> list[Expr]: ...

    @property
    @abstractmethod
    def writes(self) -> set[Table]: ...

    @property
    def reads(self) -> set[Table]:
        return {table for expr in self.expressions for table in expr.reads}

    @property
    def sites(self) -> list[int]:
        """Those of the faults that can stop play here."""
        nodes = (node for root in self.expressions if root.can_fault for node in root.walk())
        return [site for node in nodes for site in _own_sites(node)]


def _own_sites(node: Expr) -> Sequence[int]:
    return (
        [node.site] if isinstance(node, Within | Select) else node.routine.sites if node.op == "run" else []
    )


class _ReadOnly(_Part):
    @property
    def writes(self) -> set[Table]:
        return set()


class _Bare(_ReadOnly):
    @property
    def expressions(self) -> list[Expr]:
        return []


def _given(*exprs: Expr | None) -> list[Expr]:
    return [expr for expr in exprs if expr]


@dataclass(eq=False)
class Assign(_Part):
    table: Table
    index: Expr | None
    """With no index, every slot gets the value."""
    value: Expr

    @property
    def expressions(self) -> list[Expr]:
        return _given(self.index, self.value)

    @property
    def writes(self) -> set[Table]:
        return {self.table}


@dataclass(eq=False)
class Copy(_Part):
    table: Table
    original: Table

    @property
    def expressions(self) -> list[Expr]:
        return []

    @property
    def reads(self) -> set[Table]:
        return {self.original}

    @property
    def writes(self) -> set[Table]:
        return {self.table}


@dataclass(eq=False)
class Transfer(_Part):
    """Moves pieces. It faults for any that is missing, then unclear, then for lack of room."""

    pieces: Expr
    origin: BagRef | None
    target: BagRef | None
    missing: int | None
    unclear: int | None
    full: int | None
    is_open: bool = False
    """Whether everybody is told at once which pieces they are."""

    @property
    def ends(self) -> list[BagRef]:
        return [end for end in (self.origin, self.target) if end]

    @property
    def expressions(self) -> list[Expr]:
        return _given(self.pieces, *(end.row for end in self.ends))

    @property
    def writes(self) -> set[Table]:
        return {table for end in self.ends for table in (end.zone.counts, end.zone.sizes)}

    @property
    def sites(self) -> list[int]:
        return [site for site in (self.missing, self.unclear, self.full) if site is not None] + super().sites


@dataclass(eq=False)
class Check(_ReadOnly):
    """A fault in its condition breaks the claim, and play goes on."""

    condition: Expr
    site: int

    @property
    def expressions(self) -> list[Expr]:
        return [self.condition]

    @property
    def sites(self) -> list[int]:
        return []


@dataclass(eq=False)
class Mark(_Bare):
    """Records that an indented block ran. The number is its place in `Game.blocks`."""

    number: int


@dataclass(eq=False)
class Turn(_ReadOnly):
    """Records that a player's turn begins. The seat never faults."""

    seat: Expr

    @property
    def expressions(self) -> list[Expr]:
        return [self.seat]


@dataclass(eq=False)
class Forecast(_ReadOnly):
    """Counts laps that are about to be made, so that play need not go through with too long a loop."""

    laps: Expr

    @property
    def expressions(self) -> list[Expr]:
        return [self.laps]


@dataclass(eq=False)
class Observe(_ReadOnly):
    """Tells some seats of an event. Play is the same without it, so it is read only if somebody is watching.

    If one of its expressions faults, so does the action that follows.
    """

    event: Event
    audience: Expr
    values: tuple[Expr, ...]

    @property
    def expressions(self) -> list[Expr]:
        return [self.audience, *self.values]

    @property
    def sites(self) -> list[int]:
        return []


Action = Assign | Copy | Transfer | Check | Mark | Turn | Forecast | Observe


@dataclass(eq=False)
class Jump(_Bare):
    target: int

    @property
    def targets(self) -> list[int]:
        return [self.target]


@dataclass(eq=False)
class Fork(_ReadOnly):
    condition: Expr
    then: int
    otherwise: int

    @property
    def expressions(self) -> list[Expr]:
        return [self.condition]

    @property
    def targets(self) -> list[int]:
        return [self.then, self.otherwise]


@dataclass(eq=False)
class Decline:
    label: str
    condition: Expr
    target: int


Bot = Literal["random", "search"]


@dataclass(frozen=True)
class Preference:
    """What a strategy tries at a pause. It is skipped if `when` is false or faults, or no option suits."""

    when: Expr
    option: Var
    wants: Literal["values", "declining"] | Bot
    test: Expr
    keys: tuple[Expr, ...] = ()
    """It wants those of the values that pass the test whose keys are highest. A fault leaves one out."""

    @property
    def expressions(self) -> list[Expr]:
        return [self.when, self.test, *self.keys]


@dataclass(eq=False)
class Pause(_Part):
    """A position. `variable` runs over `items`; those that meet `condition` are the options."""

    kind: Literal["choice", "roll", "draw"]
    who: Expr | None
    variable: Var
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
    route: tuple[BagRef, BagRef] | None = None
    """For a draw, the bag that the piece leaves and the one that it enters."""
    any_order: Expr | None = None
    """For a draw from an ordered pile, the whole pile: a safe stand-in for `items` that ignores the order."""
    is_open: bool = False
    """Whether everybody is told at once what is picked."""
    is_veiled: bool = False
    """Whether it lies inside `together`."""
    is_in_subroutine: bool = False
    preferences: dict[str, list[Preference]] = field(default_factory=dict)
    """By strategy, in the order in which they are tried. They keep locals alive, but never stop play."""

    @property
    def reads(self) -> set[Table]:
        wanted = (e for each in self.preferences.values() for one in each for e in one.expressions)
        return super().reads.union(*(expr.reads for expr in wanted))

    @property
    def expressions(self) -> list[Expr]:
        return _given(self.who, self.items, self.condition, self.decline.condition if self.decline else None)

    @property
    def writes(self) -> set[Table]:
        return {self.store}

    @property
    def sites(self) -> list[int]:
        return [self.site, *super().sites]

    @property
    def targets(self) -> list[int]:
        return [self.target, self.decline.target] if self.decline else [self.target]


@dataclass(eq=False)
class Finish(_Bare):
    @property
    def targets(self) -> list[int]:
        return []


@dataclass(eq=False)
class Fail(_ReadOnly):
    site: int
    value: Expr | None = None
    """For the message. It never faults."""

    @property
    def expressions(self) -> list[Expr]:
        return _given(self.value)

    @property
    def sites(self) -> list[int]:
        return [self.site]

    @property
    def targets(self) -> list[int]:
        return []


Exit = Jump | Fork | Pause | Finish | Fail


@dataclass(eq=False)
class Cycle:
    """A loop among the blocks."""

    head: int
    runaway: int | None
    """The site of its `runaway` fault, unless it is bounded by its form."""
    calls: bool = False
    """Whether it runs a subroutine, whose blocks are not counted as its own."""
    span: Span | None = None
    """The statement that it was made for."""


@dataclass(eq=False)
class Block:
    """A block that pauses or finishes has no actions, so a block's number names a place in the play."""

    loops: tuple[Cycle, ...]
    actions: list[Action] = field(default_factory=list)
    exit: Exit = field(default_factory=Finish)
    live: frozenset[Table] = frozenset()
    """The locals still needed on entry."""
    stale: tuple[Table, ...] = ()
    """The locals to blank on entry to a position, so that equal positions have equal slots."""

    @property
    def parts(self) -> list[Action | Exit]:
        return [*self.actions, self.exit]


@dataclass(eq=False, kw_only=True)
class Flowgraph:
    blocks: dict[int, Block] = field(default_factory=dict)
    """It starts at block 0."""
    spinning: dict[int, Cycle] = field(default_factory=dict)
    """The loops that might come round without a pause, by head. Every other path pauses or ends."""

    @property
    def actions(self) -> list[Action]:
        return [action for block in self.blocks.values() for action in block.actions]

    @property
    def parts(self) -> list[Action | Exit]:
        return [part for block in self.blocks.values() for part in block.parts]

    @property
    def runaways(self) -> dict[int, tuple[int, int | None]]:
        """For each spinning loop, how deeply it is nested and the site of its fault."""
        return {head: (len(self.blocks[head].loops), loop.runaway) for head, loop in self.spinning.items()}

    @property
    def fault_sites(self) -> list[int]:
        found = {site for part in self.parts for site in part.sites}
        return sorted(found | {loop.runaway for loop in self.spinning.values() if loop.runaway is not None})


@dataclass(eq=False)
class Routine(Flowgraph):
    """A rule that never pauses, for a `Run`. It assigns, moves and forecasts, up to a `Finish`."""

    parameters: list[Table]
    locals: frozenset[Table] = frozenset()
    """Its own tables, the parameters among them. They are blank whenever it starts."""

    @cached_property
    def writes(self) -> frozenset[Table]:
        """Apart from its locals."""
        return frozenset(table for part in self.parts for table in part.writes) - self.locals

    @cached_property
    def reads(self) -> frozenset[Table]:
        """A move reads the zones that it changes."""
        return (frozenset(table for part in self.parts for table in part.reads) | self.writes) - self.locals

    @cached_property
    def sites(self) -> list[int]:
        return self.fault_sites


@dataclass(eq=False)
class Claim:
    kind: str
    name: str
    condition: Expr
    site: int


@dataclass(frozen=True)
class Measure:
    value: Expr
    """For an ending. It faults, and is never `none`, where the play is to be left out."""
    type: Type
    """A number, or true or false."""
    text: str


@dataclass(frozen=True)
class Strategy:
    """Its preferences are kept by the pauses."""

    otherwise: Bot
    may_search: bool
    text: str


def premise_name(claim: str) -> str:
    """Of the hidden `possible` claim that a claim ever applies. No designer's name has a space."""
    return f"{claim} applies"


@dataclass(eq=False)
class Machine(Flowgraph):
    """One game in one configuration. Slot 0 holds the number of the block where play stands."""

    title: str
    settings: Settings
    words: Vocabulary
    initial: list[Value] = field(default_factory=lambda: [0])
    tables: list[Table] = field(default_factory=list)
    zones: list[Zone] = field(default_factory=list)
    supplies: list[Supply] = field(default_factory=list)
    sites: list[Site] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    spans: dict[Expr | Forecast, Span] = field(default_factory=dict)
    """Where the loops that play has to count were written."""
    consulted: set[str] = field(default_factory=set)
    """The options and rulings that made a difference to this machine."""
    scores: list[Expr] = field(default_factory=list)
    teams: list[Expr] = field(default_factory=list)
    """Each seat's, of `team_type`. One that cannot be read is `none`, so their guards never fail."""
    team_type: Type = UNKNOWN
    passes: frozenset[Enum] = frozenset()
    """The optimisations that are switched on, some of which are left to a back end."""
    routines: list[Routine] = field(default_factory=list)
    """Each comes after those that it runs."""
    given_plays: list[list[Any]] = field(default_factory=list)
    """The designer's own plays, as the names of their picks. They need not fit this configuration."""
    measures: dict[str, Measure] = field(default_factory=dict)
    strategies: dict[str, Strategy] = field(default_factory=dict)
    """Only those that were asked for."""
    ending: Table = field(init=False)
    winners: Table = field(init=False)

    @property
    def players(self) -> int:
        return int(self.settings["players"])

    @property
    def pauses(self) -> dict[int, Pause]:
        return {number: b.exit for number, b in self.blocks.items() if isinstance(b.exit, Pause)}

    @property
    def has_secrets(self) -> bool:
        return not all(pause.is_open for pause in self.pauses.values())

    @property
    def marks(self) -> set[int]:
        return {action.number for action in self.actions if isinstance(action, Mark)}

    @cached_property
    def events(self) -> dict[Event, int]:
        """All that can be observed, each with the number by which a back end reports it."""
        found = dict.fromkeys(action.event for action in self.actions if isinstance(action, Observe))
        return {event: number for number, event in enumerate(found)}
