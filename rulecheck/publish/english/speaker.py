"""What the tellers of things, facts and steps share: the game, its names and the readings in force."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rulecheck.diagnostics import RulesError
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game, Role, Symbol
from rulecheck.publish.english.grammar import CLOSE, MARKED, MIDDLE, OPEN, Phrase, clean
from rulecheck.publish.english.naming import noun_of, piece_noun
from rulecheck.publish.english.readings import Readings
from rulecheck.publish.english.usage import usage_of
from rulecheck.publish.text.names import title_of, words_of
from rulecheck.publish.text.variants import Variation
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, NUMBER, Type

FIGURE = "#"
"""Marked words that are only this stand for the value of the name that they carry."""
_NAMING_FIGURES = (Role.CONSTANT, Role.SETTING)


class Speaker(Readings, ABC):
    def __init__(self, game: Game, marks: bool = False, settles: bool = False) -> None:
        """`marks` the words that stand for declarations. `settles` each ruling by its default reading."""
        super().__init__(game, settles)
        self.marks, self.usage = marks, usage_of(game)
        self.settings: Settings | None = None
        self._formulas: dict[n.Expr, int] = {}
        self._made_up: dict[n.Node, Symbol] = {}
        self.stand_ins: dict[Symbol, Phrase] = {}
        self.just_named: dict[str, Phrase] = {}
        """Short words for calls that the sentence has already spelt out, by their source text."""

    @abstractmethod
    def thing(self, expr: n.Expr) -> Phrase: ...

    @abstractmethod
    def fact(self, expr: n.Expr, truth: bool = True) -> Phrase: ...

    @abstractmethod
    def operand(self, expr: n.Expr) -> Phrase:
        """As `thing`, with brackets round a sum."""

    @contextmanager
    def calling(self, symbol: Symbol, phrase: Phrase) -> Iterator[None]:
        earlier = dict(self.stand_ins)
        self.stand_ins[symbol] = phrase
        yield
        self.stand_ins = earlier

    @contextmanager
    def speaking_of(self, name: n.Name, phrase: Phrase, type: Type) -> Iterator[None]:
        """While it lasts, a name that is in no rule stands for something of that type."""
        self._made_up[name] = Symbol("", Role.FIXED, type=type)
        with self.calling(self._made_up[name], phrase):
            yield
        del self._made_up[name]

    def symbol(self, expr: n.Node) -> Symbol | None:
        return self._made_up.get(expr) or super().symbol(expr)

    def team_member(self, expr: n.Expr) -> n.Expr | None:
        """The player, if it asks for their team."""
        is_team = self.game.team is not None and self.symbol(expr) is self.game.team
        return expr.arguments[0] if is_team and isinstance(expr, n.Apply) else None

    def role(self, expr: n.Node) -> Role | None:
        symbol = self.symbol(expr)
        return symbol.role if symbol else None

    def type(self, expr: n.Expr) -> Type:
        """The game's table lacks names that declare or are assigned, and the tests that `settled` makes."""
        symbol = self.symbol(expr)
        return self.game.types.get(expr, symbol.type if symbol else BOOL)

    def piece(self, collection: n.Expr) -> str:
        noun = piece_noun if self.role(collection) is Role.ZONE else noun_of
        return noun(self.game, self.type(collection).inner)

    def mark(self, symbol: Symbol, words: str) -> str:
        is_declared = self.game.symbols.get(symbol.name) is symbol
        return f"{OPEN}{words}{MIDDLE}{symbol.name}{CLOSE}" if self.marks and is_declared else words

    def label(self, symbol: Symbol) -> str:
        labels = self.variants.parts().machine.words.labels
        return clean(labels.get((symbol.type.name, symbol.name)) or symbol.name.replace("_", " "))

    def figure(self, expr: n.Expr) -> str | None:
        """The digits, if it is a number, names one or is worked out from those alone."""
        expr = self.settled(expr)
        if isinstance(expr, n.Literal) and self.type(expr) == NUMBER:
            return str(expr.value)
        if self._is_worked_out(expr):
            return self._folded(expr)
        symbol = self.game.meanings.get(expr)
        if not symbol or symbol.type != NUMBER or symbol.role not in _NAMING_FIGURES:
            return None
        if self.settings and symbol.name != "players":
            return str(self.variants.parts(self.settings).value(expr))
        if self.variants.is_ruled(expr) and not self.settles:
            return None
        if symbol.name == "players" or not (variation := self.variants.of(expr)).cases:
            return None
        if not variation.names:
            return variation.usual
        return self.mark(symbol, FIGURE) if self.marks else None

    def _is_worked_out(self, expr: n.Expr) -> bool:
        if not isinstance(expr, n.Binary | n.Unary | n.Apply) or self.type(expr) != NUMBER:
            return False
        if isinstance(expr, n.Apply):
            is_sum, parts = (
                any(self.game.is_built_in(expr, name) for name in ("min", "max", "abs")),
                expr.arguments,
            )
        else:
            is_sum, parts = True, [expr.operand] if isinstance(expr, n.Unary) else [expr.left, expr.right]
        read = (symbol for node in expr.walk() if (symbol := self.game.meanings.get(node)))
        is_constant = is_sum and not any(symbol.reads_state or symbol in self.locals for symbol in read)
        return is_constant and all(map(self.figure, parts))

    def _folded(self, expr: n.Expr) -> str | None:
        if self.settings:
            with suppress(RulesError):
                return str(self.variants.parts(self.settings).value(expr))
            return None
        variation = self.variants.of(expr)
        if not variation.names:
            return variation.usual or None
        named = (self.game.meanings[node] for node in expr.walk() if isinstance(node, n.Name))
        cause = next(
            (
                s
                for s in named
                if s.role in _NAMING_FIGURES
                and s.node
                and self.variants.settings_behind(s.node) | {s.name} >= {variation.names[0]}
            ),
            None,
        )
        if not (cause and self.marks):
            return None
        name = f"{cause.name}={self._formulas.setdefault(expr, len(self._formulas))}"
        return f"{OPEN}{FIGURE}{MIDDLE}{name}{CLOSE}"

    def variation_of(self, marked: str) -> tuple[str, Variation]:
        """For the name that a marked figure carries: the declaration that explains it, and its values."""
        name, _, number = marked.partition("=")
        node = self.game.symbols[name].node
        assert isinstance(node, n.NamedDeclaration)
        return name, self.variants.of(list(self._formulas)[int(number)] if number else node.name)

    def may_be_one(self, figure: str) -> bool:
        """Whether it is 1 by default, but not always."""
        marked = MARKED.fullmatch(figure)
        return marked is not None and self.variation_of(marked[2])[1].usual == "1"

    def is_board(self, symbol: Symbol | None) -> bool:
        """Whether it is the first state on its board, and says which piece is on each place."""
        if not symbol or symbol.role is not Role.STATE or len(symbol.axes) != 1:
            return False
        kind = self.game.kinds.get(symbol.axes[0].name)
        if not kind or not kind.is_board or symbol.type.plain.form != "named":
            return False
        # On a map, a record with another name, such as `owner` or `market`, reads better under that name.
        if kind.is_map and symbol.name != "board":
            return False
        states = (self.game.meanings[state.name] for state in self.game.all(n.State))
        pieces = (
            state for state in states if state.axes == symbol.axes and state.type.plain not in state.axes
        )
        return next(pieces, None) is symbol

    def known(self, expr: n.Expr) -> bool | None:
        if self.settles and expr in self.usage.unchanging:
            return self.usage.unchanging[expr]
        return super().known(expr)

    def _settle(self, expr: n.Expr) -> n.Expr:
        formula = self.usage.spoken_in_place(expr)
        return self.settled(formula) if formula else super()._settle(expr)

    def title(self, rule: Symbol) -> str:
        return f"“{self.mark(rule, title_of(rule.name))}”"

    def own_words(self, symbol: Symbol) -> str:
        return self.mark(symbol, words_of(symbol.name))
