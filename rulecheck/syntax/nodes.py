"""The syntax tree. Nodes compare by identity, so later stages can keep tables keyed by node."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum

from rulecheck.diagnostics import Span

COLOUR = re.compile(r"#[0-9a-fA-F]{6}")


@dataclass(eq=False)
class Node:
    span: Span

    def walk(self) -> Iterator["Node"]:
        """This node and everything written inside it, apart from prose and wordings."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            for value in reversed(vars(node).values()):
                if isinstance(value, list):
                    pending += (child for child in reversed(value) if isinstance(child, Node))
                elif isinstance(value, Node) and not isinstance(value, Prose | Wording):
                    pending.append(value)


class Expr(Node):
    pass


@dataclass(eq=False)
class Prose(Node):
    """The `##` lines above something: its clause ids, and its text around the `{constants}`."""

    clauses: list[str]
    parts: list[str | Expr]


@dataclass(eq=False)
class Described(Node):
    prose: Prose | None = field(default=None, kw_only=True)


@dataclass(eq=False)
class Name(Expr):
    word: str


@dataclass(eq=False)
class Hole(Node):
    """`{cost}`, or `{suit.rank}`, where each name after the first is an attribute of the one before."""

    names: list[Name]


@dataclass(eq=False)
class Wording(Node):
    """Text for readers, with holes to fill."""

    parts: list[str | Hole]

    @property
    def holes(self) -> list[Hole]:
        return [part for part in self.parts if isinstance(part, Hole)]


@dataclass(eq=False)
class Literal(Expr):
    value: int | bool | None


@dataclass(eq=False)
class Text(Expr):
    value: str


@dataclass(eq=False)
class Unary(Expr):
    operator: str
    operand: Expr


@dataclass(eq=False)
class Binary(Expr):
    left: Expr
    operator: str
    right: Expr


class Amount(Binary):
    """`2 wood`, whose operator is `*`."""


@dataclass(eq=False)
class Conditional(Expr):
    then: Expr
    condition: Expr
    otherwise: Expr


@dataclass(eq=False)
class Attribute(Expr):
    owner: Expr
    name: Name


@dataclass(eq=False)
class Index(Expr):
    name: Name
    indices: list[Expr]


@dataclass(eq=False)
class Item(Expr):
    """Square brackets after anything but a name: an item of a list, or an entry of an attribute."""

    items: Expr
    indices: list[Expr]


@dataclass(eq=False)
class Apply(Expr):
    name: Name
    arguments: list[Expr]


@dataclass(eq=False)
class Listed(Expr):
    items: list[Expr]


@dataclass(eq=False)
class Clause(Node):
    """`name in items where condition`"""

    name: Name
    items: Expr
    condition: Expr | None


@dataclass(eq=False)
class Comprehension(Expr):
    """`[body for ...]`, or `function(body for ... by keys)`."""

    function: Name | None
    body: Expr
    clauses: list[Clause]
    keys: list[Expr]


class TypeExpr(Node):
    pass


@dataclass(eq=False)
class NamedType(TypeExpr):
    name: Name


@dataclass(eq=False)
class NumberType(TypeExpr):
    low: Expr
    high: Expr


@dataclass(eq=False)
class OptionalType(TypeExpr):
    inner: TypeExpr


@dataclass(eq=False)
class CollectionType(TypeExpr):
    item: TypeExpr


@dataclass(eq=False)
class Parameter(Node):
    name: Name
    type: TypeExpr
    is_zone: bool = False
    axes: list[TypeExpr] = field(default_factory=list)
    """Only an attribute has any."""


class Visibility(Enum):
    PUBLIC = "public"
    OWNER = "seen by owner"
    TEAM = "seen by team"
    OTHERS = "seen by others"
    HIDDEN = "hidden"


class Statement(Described):
    pass


@dataclass(eq=False)
class Block(Node):
    """Indented statements. The span is that of the line which opens them."""

    statements: list[Statement]


@dataclass(eq=False)
class Declaration(Described):
    assumed: bool = field(default=False, kw_only=True)


@dataclass(eq=False)
class NamedDeclaration(Declaration):
    name: Name


@dataclass(eq=False)
class State(NamedDeclaration, Statement):
    axes: list[TypeExpr]
    type: TypeExpr
    visibility: Visibility
    initial: Expr
    is_unlisted: bool = False


@dataclass(eq=False)
class Let(NamedDeclaration, Statement):
    value: Expr


@dataclass(eq=False)
class Assign(Statement):
    target: Expr
    operator: str
    value: Expr


@dataclass(eq=False)
class If(Statement):
    condition: Expr
    then: Block
    otherwise: "Block | If | None"


@dataclass(eq=False)
class Case(Described):
    values: list[Expr]
    """Empty for `else`."""
    body: Block


@dataclass(eq=False)
class Match(Statement):
    value: Expr
    cases: list[Case]


@dataclass(eq=False)
class Trigger(Statement):
    call: Expr
    card: Expr | None
    chooser: Expr | None
    """Who puts the listeners in order."""
    if_cancelled: Block | None
    unless_cancelled: Block | None


class Cancel(Statement):
    pass


@dataclass(eq=False)
class While(Statement):
    """`while condition:`, or a bare `repeat:`."""

    condition: Expr | None
    body: Block
    decreasing: "Decreasing | None" = None


@dataclass(eq=False)
class Repeat(Statement):
    times: Expr
    body: Block


@dataclass(eq=False)
class For(Statement):
    together: bool
    clause: Clause
    body: Block


class Break(Statement):
    pass


class Pass(Statement):
    pass


@dataclass(eq=False)
class Return(Statement):
    value: Expr | None


@dataclass(eq=False)
class Picks(Described):
    who: Name
    values: list[Expr]
    allowed: bool


@dataclass(eq=False)
class Call(Statement):
    """Runs a rule, or with no `call` the whole play. Only an example gives `picks`."""

    call: Expr | None
    picks: list[Picks]


@dataclass(eq=False)
class Branch(Described):
    label: str
    condition: Expr | None
    body: Block | None


@dataclass(eq=False)
class Choose(Statement):
    who: Expr
    secretly: bool
    clauses: list[Clause]
    """One for each part."""
    decline: Branch | None


@dataclass(eq=False)
class Menu(Statement):
    who: Expr
    secretly: bool
    branches: list[Branch]


@dataclass(eq=False)
class Roll(Statement):
    clause: Clause


@dataclass(eq=False)
class Draw(Statement):
    count: Expr | None
    origin: Expr
    under: bool
    target: Expr
    name: Name | None
    up_to: bool = False


@dataclass(eq=False)
class Move(Statement):
    """`move`; with no origin `add`; with no target `remove`."""

    pieces: Expr
    origin: Expr | None
    under: bool
    target: Expr | None
    name: Name | None = None


@dataclass(eq=False)
class Shuffle(Statement):
    pile: Expr


@dataclass(eq=False)
class Check(Statement):
    name: Name | None
    condition: Expr


@dataclass(eq=False)
class Decreasing(Check):
    """The check, named for its keyword, that a number falls with each lap. `condition` is the number."""


@dataclass(eq=False)
class Reveal(Statement):
    value: Expr
    audience: Expr | None


@dataclass(eq=False)
class End(Statement):
    word: str
    winners: Expr | None


@dataclass(eq=False)
class Title(Declaration):
    text: str


@dataclass(eq=False)
class Players(Declaration):
    fewest: int
    most: int


@dataclass(eq=False)
class Use(Declaration):
    file: Text


@dataclass(eq=False)
class Note(Declaration):
    kind: str
    title: str


@dataclass(eq=False)
class Option(NamedDeclaration):
    type: TypeExpr
    default: Expr


@dataclass(eq=False)
class Reading(Described):
    name: Name
    as_written: bool
    text: str


@dataclass(eq=False)
class Ruling(NamedDeclaration):
    question: str
    readings: list[Reading]


@dataclass(eq=False)
class TypeAlias(NamedDeclaration):
    type: TypeExpr


@dataclass(eq=False)
class Row(Described):
    name: Name
    copies: Expr | None
    values: list[Expr]
    colour: str = ""
    """From a sheet's `colour` column."""
    point: tuple[float, float] | None = None
    """From the `x` and `y` columns of a map's sheet."""
    text: str = ""
    """From a sheet's `text` column."""


@dataclass(eq=False)
class Members(NamedDeclaration):
    """An `enum`, `cards` or `map` declaration."""

    are_cards: bool
    attributes: list[Parameter]
    rows: list[Row]
    sheet: Text | None
    linked_by: Name | None = None
    """Only a map has one."""


@dataclass(eq=False)
class Die(NamedDeclaration):
    faces: list[Expr]


@dataclass(eq=False)
class Grid(NamedDeclaration):
    """With no `rows` it is a hexagon, and `columns` is the length of a side."""

    columns: Expr
    rows: Expr | None
    cells: str
    """`squares`, `diagonals` or `hexagonal`."""
    wraps: tuple[bool, bool]
    """East to west, and north to south."""


@dataclass(eq=False)
class Links(NamedDeclaration):
    grid: Name


@dataclass(eq=False)
class Pattern(NamedDeclaration):
    grid: Name
    turned: bool
    mirrored: bool
    rows: list[Text]


@dataclass(eq=False)
class Look(Described):
    member: Name
    label: str
    colour: Text | None


@dataclass(eq=False)
class Slot(Node):
    """A part of a card's face, and what it shows."""

    name: Name
    wording: Wording


@dataclass(eq=False)
class Display(Declaration):
    """A block has `looks`, and the one-line layout of a face has `slots`."""

    type: Name
    looks: list[Look]
    slots: list[Slot] = field(default_factory=list)


@dataclass(eq=False)
class Field(Node):
    """State that each copy in a zone has."""

    name: Name
    type: TypeExpr
    initial: Expr
    is_unlisted: bool = False


@dataclass(eq=False)
class Zone(NamedDeclaration):
    axes: list[TypeExpr]
    type: TypeExpr
    ordered: bool
    capacity: Expr | None
    visibility: Visibility
    initial: Expr | None
    fields: list[Field] = field(default_factory=list)
    is_unlisted: bool = False


@dataclass(eq=False)
class Define(NamedDeclaration):
    parameters: list[Parameter]
    value: Expr
    is_score: bool = False
    is_team: bool = False
    reads: Wording | None = None


@dataclass(eq=False)
class Rule(NamedDeclaration):
    """A rule. `play` is the rule of that name."""

    parameters: list[Parameter]
    result: TypeExpr | None
    body: Block
    is_marked_as_turn: bool = False
    nests: Expr | None = None


@dataclass(eq=False)
class Event(NamedDeclaration):
    parameters: list[Parameter]
    nests: Expr | None


@dataclass(eq=False)
class Bonus(NamedDeclaration):
    parameters: list[Parameter]


@dataclass(eq=False)
class Presence(Node):
    """`while in zone`"""

    once: bool
    zone: Expr


@dataclass(eq=False)
class Ability(Described):
    """A line of a `card` block. Its subject is an event or a bonus."""

    subject: Name
    parameters: list[Name]
    presence: Presence | None
    condition: Expr | None


@dataclass(eq=False)
class Effect(Ability):
    body: Block


@dataclass(eq=False)
class Addition(Ability):
    amount: Expr


@dataclass(eq=False)
class Card(Declaration):
    cards: list[Expr]
    abilities: list[Ability]


Procedure = Rule | Effect


@dataclass(eq=False)
class Claim(Declaration):
    kind: str
    name: Name
    condition: Expr


@dataclass(eq=False)
class Expect(Declaration):
    check: Name
    rule: Name | None
    condition: Expr | None
    reason: str


@dataclass(eq=False)
class Setting(Node):
    name: Name
    value: Expr


@dataclass(eq=False)
class Example(Declaration):
    title: str
    settings: list[Setting]
    body: Block


@dataclass(eq=False)
class Witness(Declaration):
    file: Text


@dataclass(eq=False)
class Measure(Declaration):
    name: Name
    value: Expr


@dataclass(eq=False)
class Tactic(Described):
    """A line of a strategy."""

    rule: Name | None
    """A rule, `play` or a card. None for `otherwise`."""
    when: Expr | None
    bot: str
    """`random` or `search`, or empty for `prefer`."""
    preferences: list[Expr] = field(default_factory=list)
    where: Expr | None = None
    keys: list[Expr] = field(default_factory=list)


@dataclass(eq=False)
class Strategy(Declaration):
    name: Name
    tactics: list[Tactic]


Aid = Measure | Strategy
"""A declaration that serves playtesting, and is no part of the rules."""


@dataclass(eq=False)
class Unreadable(Declaration):
    """A declaration with a syntax error. Its words are kept so that their uses raise no further errors."""

    words: list[str]
