"""A game whose names and types are checked, before any configuration is picked."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import TypeVar

from rulecheck.built_ins import FUNCTIONS
from rulecheck.built_ins.record import BuiltIn
from rulecheck.diagnostics import Source
from rulecheck.syntax import nodes
from rulecheck.syntax.traces import Trace
from rulecheck.value_types import PLAYER, UNKNOWN, Type, named

FAULTS = ("stuck", "shortage", "range", "ambiguous", "no_result", "runaway")
WARNINGS = ("endless", "unwinnable", "dead_rule", "leak", "vacuous")
BUILT_IN_CHECKS = (*FAULTS, "trap", *WARNINGS)
MISSING_EFFECT = "missing_effect"
"""A warning that only some games have, so its name is not reserved."""
IDLE_SEAT, IGNORED_PICK, EXPOSED, ORDER_MATTERS = "idle_seat", "ignored_pick", "exposed", "order_matters"
OVERSIGHTS = (IDLE_SEAT, IGNORED_PICK, EXPOSED, ORDER_MATTERS)
"""Warnings that have a result only where they are found. A claim may take one's name, and so its place."""
DIRECTIONS = ("north", "east", "south", "west")
COMPASS_POINTS = (*DIRECTIONS, "northeast", "southeast", "southwest", "northwest")

_D = TypeVar("_D", bound=nodes.Declaration)


class Role(Enum):
    """What a name stands for, in words fit for a message."""

    CONSTANT = "a constant"
    SETTING = "a setting"
    STATE = "state"
    ZONE = "a zone"
    FIXED = "a fixed value"
    MEMBER = "a named value"
    CELL = "a cell"
    TYPE = "a type"
    DIE = "a die"
    DEFINE = "a define"
    RULE = "a rule"
    EVENT = "an event"
    BONUS = "a bonus"
    BUILT_IN = "built in"
    UNREADABLE = "unreadable"


@dataclass(eq=False)
class Symbol:
    name: str
    role: Role
    node: nodes.Node | None = None
    type: Type = UNKNOWN
    """That of a type's or die's values, of a table's entries, or of a define's or rule's result."""
    axes: list[Type] = field(default_factory=list)
    parameters: list["Symbol"] = field(default_factory=list)
    index: int = 0
    reads_state: bool = False
    reads_settings: bool = False


@dataclass(eq=False)
class Kind:
    """A type with named values. Grids, patterns and zones with state get theirs from the configuration."""

    name: str
    node: nodes.Declaration | None
    members: list[str] = field(default_factory=list)
    attributes: dict[str, Type] = field(default_factory=dict)
    indexed_by: dict[str, Type] = field(default_factory=dict)
    """For each attribute that has entries, the type of its index. The attribute is the list of them."""

    @property
    def is_map(self) -> bool:
        return isinstance(self.node, nodes.Members) and self.node.linked_by is not None

    @property
    def is_board(self) -> bool:
        return self.is_map or isinstance(self.node, nodes.Grid)

    @property
    def is_cards(self) -> bool:
        return isinstance(self.node, nodes.Members) and self.node.are_cards


@dataclass(eq=False)
class CardAbility:
    """A line of a `card` block, as one of its cards has it."""

    card: Symbol
    node: nodes.Ability
    this: Symbol
    zone: nodes.Zone | None
    """Where it listens."""


Choice = nodes.Choose | nodes.Menu


@dataclass(eq=False)
class Wish:
    """One preference of a strategy, at one choice. Its formulas are copies, checked for that choice."""

    strategy: str
    rule: str
    """The rule or card that the line names."""
    when: nodes.Expr | None
    bot: str = ""
    label: str | None = None
    values: list[nodes.Expr] = field(default_factory=list)
    """One for each part of the choice. With no values, label or bot, it is for any option that is a value."""
    names: list[nodes.Expr] = field(default_factory=list)
    where: nodes.Expr | None = None
    keys: list[nodes.Expr] = field(default_factory=list)

    @property
    def formulas(self) -> list[nodes.Expr]:
        return [each for each in (self.when, *self.values, *self.names, self.where, *self.keys) if each]


@dataclass(eq=False)
class Game:
    source: Source
    declarations: list[nodes.Declaration]
    aids: list[nodes.Aid] = field(default_factory=list)
    """These are kept apart from `declarations`, so that nothing which reads the rules is swayed by them."""
    symbols: dict[str, Symbol] = field(default_factory=dict)
    kinds: dict[str, Kind] = field(default_factory=dict)
    types: dict[nodes.Node, Type] = field(default_factory=dict)
    meanings: dict[nodes.Node, Symbol] = field(default_factory=dict)
    """What each name stands for, where it is declared and where it is used."""
    pictures: dict[nodes.Expr, list[list[nodes.Expr]]] = field(default_factory=dict)
    formula_calls: set[nodes.Apply] = field(default_factory=set)
    """The calls of rules that only work something out: those inside a formula or `after`."""
    abilities: dict[Symbol, list[CardAbility]] = field(default_factory=dict)
    """For each event and bonus, as they are written."""
    nesting: set[Symbol] = field(default_factory=set)
    """The rules and events that can come round to themselves."""
    as_cards: set[nodes.Expr] = field(default_factory=set)
    """The expressions whose copies stand for their cards. Their types are still those of copies."""
    team_wins: set[nodes.End] = field(default_factory=set)
    saved_plays: dict[nodes.Witness, Trace] = field(default_factory=dict)
    team_tests: dict[nodes.Binary, nodes.Expr] = field(default_factory=dict)
    """Each comparison of `winners` with a team, and that team."""
    in_view: dict[Choice, dict[str, Symbol]] = field(default_factory=dict)
    """The locals at each choice, which a strategy may read."""
    wishes: dict[Choice, list[Wish]] = field(default_factory=dict)
    """For each choice, in the order in which they are tried."""
    put_away: dict[nodes.Roll, nodes.Expr] = field(default_factory=dict)
    """For a roll that the next line stores whole, the zone or state where it goes."""

    def all(self, kind: type[_D]) -> list[_D]:
        return [declaration for declaration in self.declarations if isinstance(declaration, kind)]

    @property
    def measures(self) -> list[str]:
        return [node.name.word for node in self.aids if isinstance(node, nodes.Measure)]

    @property
    def strategies(self) -> list[str]:
        return [node.name.word for node in self.aids if isinstance(node, nodes.Strategy)]

    @property
    def written(self) -> list[nodes.Declaration]:
        """The rules and the aids."""
        return [*self.declarations, *self.aids]

    @property
    def title(self) -> str:
        return self.all(nodes.Title)[0].text

    @property
    def player_counts(self) -> range:
        players = self.all(nodes.Players)[0]
        return range(players.fewest, players.most + 1)

    @property
    def play(self) -> nodes.Rule:
        return next(rule for rule in self.all(nodes.Rule) if rule.name.word == "play")

    @cached_property
    def claims(self) -> dict[str, nodes.Claim | nodes.Check]:
        """Every named claim. A `check` written in several places is given by its first."""
        found: dict[str, nodes.Claim | nodes.Check] = {}
        for declaration in self.declarations:
            if isinstance(declaration, nodes.Claim | nodes.Rule | nodes.Card):
                for node in declaration.walk():
                    if isinstance(node, nodes.Claim | nodes.Check) and node.name:
                        found.setdefault(node.name.word, node)
        return found

    @property
    def may_miss_effects(self) -> bool:
        """Whether it has the check `MISSING_EFFECT`."""
        return any(block.abilities for block in self.all(nodes.Card)) and MISSING_EFFECT not in self.claims

    @property
    def oversights(self) -> list[str]:
        return [name for name in OVERSIGHTS if name not in self.claims]

    def is_warning(self, check: str) -> bool:
        return check in WARNINGS or check in self.oversights

    @cached_property
    def labels(self) -> set[str]:
        """Those of every menu's branches and every way to decline."""
        written = (node for declaration in self.declarations for node in declaration.walk())
        return {node.label for node in written if isinstance(node, nodes.Branch)}

    @property
    def team(self) -> Symbol | None:
        return next((self.symbols.get("team") for node in self.all(nodes.Define) if node.is_team), None)

    @property
    def procedures(self) -> dict[nodes.Procedure, str]:
        """Every rule and effect in the order written, with its name or that of its first card."""
        found: dict[nodes.Procedure, str] = {}
        for node in self.declarations:
            if isinstance(node, nodes.Rule):
                found[node] = node.name.word
            elif isinstance(node, nodes.Card) and (card := self.meanings.get(node.cards[0])):
                found |= {line: card.name for line in node.abilities if isinstance(line, nodes.Effect)}
        return found

    @property
    def blocks(self) -> dict[nodes.Block, nodes.Procedure]:
        """Every body and indented block, in the order written, with the rule or effect that it is in."""
        return {
            node: rule for rule in self.procedures for node in rule.walk() if isinstance(node, nodes.Block)
        }

    def layout_of(self, kind: str) -> nodes.Display | None:
        """The `display` line that lays out the faces of a type."""
        return next((d for d in self.all(nodes.Display) if d.slots and d.type.word == kind), None)

    def prose_of(self, ability: nodes.Ability) -> nodes.Prose | None:
        """That above its `card` block."""
        return self._card_blocks[ability].prose

    @cached_property
    def _card_blocks(self) -> dict[nodes.Ability, nodes.Card]:
        return {ability: block for block in self.all(nodes.Card) for ability in block.abilities}

    def bodies(self, symbol: Symbol) -> list[nodes.Node]:
        """What may run, or be read, where a rule, define, event or bonus is used."""
        if symbol.role in (Role.EVENT, Role.BONUS):
            return list(dict.fromkeys(ability.node for ability in self.abilities.get(symbol, ())))
        return [symbol.node] if symbol.node and symbol.role in (Role.RULE, Role.DEFINE) else []

    def uses(self, root: nodes.Node) -> Iterator[tuple[nodes.Node, Symbol]]:
        """Each use of a rule, define, event or bonus that is written in it."""
        written = list(root.walk())
        not_uses = {n.name for n in written if isinstance(n, nodes.Apply | nodes.NamedDeclaration)}
        not_uses |= {n.subject for n in written if isinstance(n, nodes.Ability)}
        for node in written:
            symbol = self.team if node in self.team_wins else None
            if isinstance(node, nodes.Apply | nodes.Name) and node not in not_uses:
                symbol = self.named_by(node)
            if symbol and symbol.role in (Role.RULE, Role.DEFINE, Role.EVENT, Role.BONUS):
                yield node, symbol

    def is_really_run(self, use: nodes.Node, symbol: Symbol) -> bool:
        """Whether it is a step in the rules, and not part of a formula."""
        return symbol.role in (Role.RULE, Role.EVENT) and use not in self.formula_calls

    def copies_in(self, type: Type) -> nodes.Zone | None:
        """The zone, if the type is that of its copies, or a collection of them."""
        while type.parts:
            type = type.inner
        kind = self.kinds.get(type.name)
        return kind.node if kind and isinstance(kind.node, nodes.Zone) else None

    def as_card(self, type: Type) -> Type:
        """The same type, with cards in place of copies."""
        if type.parts:
            return Type(type.form, parts=(self.as_card(type.inner),))
        return self.symbols[type.name].type.inner if self.copies_in(type) else type

    def contents_of(self, zone: Symbol) -> Type:
        """The type of the items of a zone, in an expression."""
        has_state = isinstance(zone.node, nodes.Zone) and zone.node.fields
        return named(zone.name) if has_state else zone.type.inner

    def field_of(self, value: nodes.Expr) -> nodes.Field | None:
        """If it is the state of a copy, such as `u.damage`, the declaration of that."""
        if not isinstance(value, nodes.Attribute):
            return None
        owner = self.types.get(value.owner, UNKNOWN).plain
        zone = self.copies_in(owner) if owner.form == "named" else None
        return next((f for f in zone.fields if f.name.word == value.name.word), None) if zone else None

    def list_and_position(self, value: nodes.Expr) -> tuple[nodes.Expr, nodes.Expr] | None:
        """If it is an item of a list, or an entry of an attribute."""
        if isinstance(value, nodes.Item):
            return value.items, value.indices[0]
        is_item = isinstance(value, nodes.Index) and (s := self.named_by(value)) and not s.axes
        return (value.name, value.indices[0]) if is_item and isinstance(value, nodes.Index) else None

    def called_rule(self, value: nodes.Expr | None) -> Symbol | None:
        symbol = self.meanings.get(value.name) if isinstance(value, nodes.Apply) else None
        return symbol if symbol and symbol.role is Role.RULE else None

    def rules_run_by(self, roots: Iterable[nodes.Node]) -> list[nodes.Procedure]:
        """Directly or through others. Effects are among them."""
        found: dict[nodes.Node, None] = {}
        pending = list(roots)
        while pending:
            for _, symbol in self.uses(pending.pop()):
                fresh = [body for body in self.bodies(symbol) if body not in found]
                found |= dict.fromkeys(fresh)
                pending += fresh
        return [body for body in found if isinstance(body, nodes.Procedure)]

    def rules_in_formulas(self) -> set[nodes.Procedure]:
        """Those that formulas run. An aid counts only for the rules that play has no use for."""
        in_rules = {node for declaration in self.declarations for node in declaration.walk()}
        for_aids = set(self.rules_run_by(self.aids)).difference(self.rules_run_by([self.play]))
        return for_aids.union(self.rules_run_by(self.formula_calls & in_rules))

    def may_be_secret(self, roll: nodes.Roll) -> bool:
        """Whether it is put away in a place that is marked, or in a zone parameter, which may be."""
        home = self.named_by(self.put_away[roll]) if roll in self.put_away else None
        if home and isinstance(home.node, nodes.State | nodes.Zone):
            return home.node.visibility is not nodes.Visibility.PUBLIC
        return home is not None

    def links_of(self, board: str) -> str | None:
        """The name of the type whose values join the places of a board."""
        node = self.kinds[board].node
        if isinstance(node, nodes.Members):
            return node.linked_by.word if node.linked_by else None
        return next((links.name.word for links in self.all(nodes.Links) if links.grid.word == board), None)

    def board_of(self, links: str) -> str | None:
        boards = (name for name, kind in self.kinds.items() if kind.is_board)
        return next((name for name in boards if self.links_of(name) == links), None)

    def turn_taker(self, rule: Symbol) -> Symbol | None:
        """If the rule is a turn, the parameter that says whose."""
        is_marked = isinstance(rule.node, nodes.Rule) and rule.node.is_marked_as_turn
        seats = (p for p in rule.parameters if p.type == PLAYER and p.role is Role.FIXED)
        return next(seats, None) if is_marked or rule.name == "turn" else None

    def named_by(self, value: nodes.Expr) -> Symbol | None:
        """What a name, an entry or a call refers to."""
        return self.meanings.get(value.name if isinstance(value, nodes.Index | nodes.Apply) else value)

    def function(self, value: nodes.Expr) -> BuiltIn | None:
        symbol = self.named_by(value) if isinstance(value, nodes.Apply) else None
        return FUNCTIONS.get(symbol.name) if symbol and symbol.role is Role.BUILT_IN else None

    def is_built_in(self, value: nodes.Expr, name: str) -> bool:
        symbol = self.named_by(value)
        return symbol is not None and symbol.role is Role.BUILT_IN and symbol.name == name
