"""The names in view at one point of a file, and the problems found so far."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from rulecheck.diagnostics import Code, Diagnostic, RulesError, error, listing, suggest
from rulecheck.meaning.advice import BORROWED_NAMES
from rulecheck.meaning.game import COMPASS_POINTS, Game, Kind, Role, Symbol
from rulecheck.syntax import nodes
from rulecheck.value_types import COMPASS, DIRECTION, UNKNOWN, Type, named

CELL_NAME = re.compile(r"([a-z]{1,2})([1-9][0-9]{0,2})")
_MOST_SUGGESTIONS = 20


@dataclass
class Globals:
    game: Game
    problems: list[Diagnostic]
    settle: Callable[[Symbol, nodes.Node], None]
    """Checks a declaration on its first use, so that declarations may come in any order."""
    members: dict[str, list[Symbol]] = field(default_factory=dict)
    built_ins: dict[str, Symbol] = field(default_factory=dict)
    unreadable: set[str] = field(default_factory=set)
    last: list[Callable[[], None]] = field(default_factory=list)
    """The checks that follow calls and triggers, and so must wait until every body has been read."""

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Note a mistake and go on, so that one run finds them all."""
        try:
            yield
        except RulesError as problem:
            self.problems += problem.diagnostics

    def compass(self) -> Type:
        """Only a game that uses the type has it among its kinds."""
        self.game.kinds.setdefault(COMPASS.name, Kind(COMPASS.name, None, list(COMPASS_POINTS)))
        return COMPASS

    def refuse_duplicate(self, name: nodes.Name, earlier: Symbol | None) -> None:
        if earlier is not None and earlier.node is not None:
            place = earlier.node.span
            where = f"line {place.line}" if place.source == name.span.source else str(place)
            message = f"`{name.word}` is already {earlier.role.value} ({where})"
            raise error(Code.DUPLICATE_NAME, name.span, message, "give one of the two another name")


@dataclass
class Scope:
    world: Globals
    owner: Symbol
    """The declaration being checked, which collects what its expressions read."""
    locals: dict[str, Symbol] = field(default_factory=dict)
    constant_for: str = ""
    """If not empty, what needs a constant here, such as "a range"."""
    outer: frozenset[Symbol] = frozenset()
    """The locals that a constant may not read."""
    may_look_back: bool = False
    is_measure: bool = False

    def inner(self) -> "Scope":
        return replace(self, locals=dict(self.locals))

    def constant(self, purpose: str) -> "Scope":
        return Scope(self.world, self.owner, dict(self.locals), purpose, frozenset(self.locals.values()))

    def declare(self, name: nodes.Name, role: Role, type: Type, node: nodes.Node | None = None) -> Symbol:
        symbol = Symbol(name.word, role, node or name, type)
        world = self.world
        with world.attempt():
            world.refuse_duplicate(name, self.locals.get(name.word) or world.game.symbols.get(name.word))
            for member in world.members.get(name.word, []):
                world.refuse_duplicate(name, member)
        self.locals[name.word] = world.game.meanings[name] = symbol
        return symbol

    def peek(self, word: str) -> Symbol | None:
        return self.locals.get(word) or self.world.game.symbols.get(word)

    def knows(self, word: str) -> bool:
        world = self.world
        return bool(self.peek(word)) or any(
            word in n for n in (world.members, world.built_ins, world.unreadable)
        )

    def is_new(self, word: str) -> bool:
        """Whether the word is neither a name nor a slip for one."""
        return not self.knows(word) and not self._suggest(word, self._own_names())

    def find(self, name: nodes.Name, expected: Type = UNKNOWN) -> Symbol:
        symbol = (
            self.peek(name.word)
            or self.member(name, name.word, expected)
            or self.world.built_ins.get(name.word)
            or self._cell(name, expected)
            or self._unknown(name, expected)
        )
        return self.use(name, symbol)

    def find_all(self, name: nodes.Name) -> None:
        """For the `all` that stands for every piece."""
        if self.find(name).role is Role.MEMBER:
            message = "`all` could mean every piece, or the value called `all`"
            raise error(Code.AMBIGUOUS_NAME, name.span, message, "rename the value, or write `[all]` for it")

    def use(self, name: nodes.Name, symbol: Symbol) -> Symbol:
        self.world.settle(symbol, name)
        self.world.game.meanings[name] = symbol
        if symbol.type == COMPASS:
            self.world.compass()
        self.owner.reads_state |= symbol.reads_state
        self.owner.reads_settings |= symbol.reads_settings
        if self.constant_for and (symbol.reads_state or symbol in self.outer):
            raise error(
                Code.NOT_CONSTANT,
                name.span,
                f"{self.constant_for} needs a constant, but `{name.word}` depends on the play",
                "use numbers, components, `players`, options, rulings and top-level `let` constants",
            )
        return symbol

    def member(self, at: nodes.Node, word: str, expected: Type) -> Symbol | None:
        members = self.world.members.get(word, [])
        if expected.plain == COMPASS and word in COMPASS_POINTS:
            return Symbol(word, Role.MEMBER, type=self.world.compass(), index=COMPASS_POINTS.index(word))
        fitting = [member for member in members if member.type == expected.plain] or members
        designers = [member for member in fitting if member.node] or fitting
        if len(designers) > 1:
            raise error(
                Code.AMBIGUOUS_NAME,
                at.span,
                f"`{word}` could be {listing((member.type for member in designers), 'or')}",
                f"say which, as in `{designers[0].type.name}.{word}`"
                if word.isidentifier()
                else "give one of them another name",
            )
        return designers[0] if designers else None

    def needs_context(self, expr: nodes.Expr) -> bool:
        """Whether the expression's type is best settled by what it is compared or combined with."""
        if isinstance(expr, nodes.Listed):
            return all(map(self.needs_context, expr.items))
        if isinstance(expr, nodes.Conditional):
            return self.needs_context(expr.then) and self.needs_context(expr.otherwise)
        if isinstance(expr, nodes.Name):
            return self.peek(expr.word) is None and len(self.world.members.get(expr.word, [])) != 1
        return isinstance(expr, nodes.Text) or (isinstance(expr, nodes.Literal) and expr.value is None)

    def values_of(self, expected: Type) -> str:
        """Help for a name that should have been a value of this type."""
        kind = self.world.game.kinds.get(expected.plain.name)
        if kind and 0 < len(kind.members) <= 12:
            members = (f"`{m}`" if m.isidentifier() else f'`"{m}"`' for m in kind.members)
            return f"{expected.plain} is {listing(members, 'or')}"
        if kind and kind.is_map and isinstance(kind.node, nodes.Members):
            home = kind.node.sheet.value if kind.node.sheet else kind.name
            return f"name a place of `{home}`, or add it there"
        return ""

    def meant_by(self, word: str, expected: Type) -> str:
        """Help for the name of a built-in function, written as a value, if it was not meant at all."""
        return self._directions() if expected.plain == DIRECTION else self._suggest(word, self._own_names())

    def _directions(self) -> str:
        return f"{self.values_of(DIRECTION)}, and a `Compass` may also be a diagonal such as `northeast`"

    def _cell(self, name: nodes.Name, expected: Type) -> Symbol | None:
        grids = [named(grid.name.word) for grid in self.world.game.all(nodes.Grid)]
        fitting = [grid for grid in grids if grid == expected.plain] or grids
        if not CELL_NAME.fullmatch(name.word) or not fitting or expected.plain not in (*grids, UNKNOWN):
            return None
        if len(fitting) > 1:
            help = f"say which grid, as in `{fitting[0].name}.{name.word}`"
            raise error(Code.AMBIGUOUS_NAME, name.span, f"`{name.word}` is a cell of several grids", help)
        return Symbol(name.word, Role.CELL, type=fitting[0])

    def _unknown(self, name: nodes.Name, expected: Type) -> Symbol:
        world = self.world
        if name.word in world.unreadable:
            return Symbol(name.word, Role.UNREADABLE)
        otherwise = self.values_of(expected) or "declare it; a local name lasts only to the end of its block"
        if expected.plain == DIRECTION:
            otherwise = self._directions()
        card = world.game.kinds.get(self.locals["this"].type.name) if "this" in self.locals else None
        if card and name.word in card.attributes:
            help = f"write `this.{name.word}`"
        elif name.word in BORROWED_NAMES and self.is_new(name.word) and expected.plain != DIRECTION:
            help = BORROWED_NAMES[name.word]
        else:
            help = self._suggest(name.word, [*self._own_names(), *world.built_ins]) or otherwise
        raise error(Code.UNKNOWN_NAME, name.span, f"nothing here is called `{name.word}`", help)

    def _own_names(self) -> list[str]:
        return [*self.locals, *self.world.game.symbols, *self.world.members]

    def _suggest(self, word: str, known: list[str]) -> str:
        # Each suggestion compares every name, which adds up when a whole file's names are missing.
        return suggest(word, known if len(self.world.problems) < _MOST_SUGGESTIONS else [], "")
