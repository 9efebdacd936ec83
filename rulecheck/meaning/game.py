"""A game whose names and types are checked, before any configuration is picked."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import TypeVar

from rulecheck.built_ins import FUNCTIONS
from rulecheck.built_ins.record import BuiltIn
from rulecheck.diagnostics import Source
from rulecheck.syntax import nodes
from rulecheck.value_types import PLAYER, UNKNOWN, Type

FAULTS = ("stuck", "shortage", "range", "ambiguous", "no_result", "runaway")
WARNINGS = ("endless", "unwinnable", "dead_rule", "leak", "vacuous")
BUILT_IN_CHECKS = (*FAULTS, "trap", *WARNINGS)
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
    """A type with named values. Grids and patterns get theirs from the configuration."""

    name: str
    node: nodes.Declaration | None
    members: list[str] = field(default_factory=list)
    attributes: dict[str, Type] = field(default_factory=dict)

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
class Game:
    source: Source
    declarations: list[nodes.Declaration]
    symbols: dict[str, Symbol] = field(default_factory=dict)
    kinds: dict[str, Kind] = field(default_factory=dict)
    types: dict[nodes.Node, Type] = field(default_factory=dict)
    meanings: dict[nodes.Node, Symbol] = field(default_factory=dict)
    """What each name stands for, where it is declared and where it is used."""
    pictures: dict[nodes.Expr, list[list[nodes.Expr]]] = field(default_factory=dict)
    formula_calls: set[nodes.Apply] = field(default_factory=set)
    """The calls of rules that only work something out: those inside a formula or `after`."""

    def all(self, kind: type[_D]) -> list[_D]:
        return [declaration for declaration in self.declarations if isinstance(declaration, kind)]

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
            if isinstance(declaration, nodes.Claim | nodes.Rule):
                for node in declaration.walk():
                    if isinstance(node, nodes.Claim | nodes.Check) and node.name:
                        found.setdefault(node.name.word, node)
        return found

    @cached_property
    def labels(self) -> set[str]:
        """Those of every menu's branches and every way to decline."""
        written = (node for declaration in self.declarations for node in declaration.walk())
        return {node.label for node in written if isinstance(node, nodes.Branch)}

    @property
    def blocks(self) -> dict[nodes.Block, nodes.Rule]:
        """Every rule's body and indented block, in the order written, with the rule that it is in."""
        return {
            node: rule
            for rule in self.all(nodes.Rule)
            for node in rule.walk()
            if isinstance(node, nodes.Block)
        }

    def called_rule(self, value: nodes.Expr | None) -> Symbol | None:
        symbol = self.meanings.get(value.name) if isinstance(value, nodes.Apply) else None
        return symbol if symbol and symbol.role is Role.RULE else None

    def rules_run_by(self, roots: Iterable[nodes.Node]) -> list[nodes.Rule]:
        """Directly or through others."""
        found: dict[nodes.Rule, None] = {}
        pending = list(roots)
        while pending:
            for node in pending.pop().walk():
                symbol = self.called_rule(node) if isinstance(node, nodes.Apply) else None
                if symbol and isinstance(symbol.node, nodes.Rule) and symbol.node not in found:
                    found[symbol.node] = None
                    pending.append(symbol.node)
        return list(found)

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
