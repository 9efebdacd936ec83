"""What the tellers of things, facts and steps share: the game, its names and the readings in force."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from rulecheck.diagnostics import RulesError
from rulecheck.machine.program import Settings
from rulecheck.machine.shapes import Value
from rulecheck.meaning.game import Game, Role, Symbol
from rulecheck.meaning.purity import does_something
from rulecheck.publish.english.grammar import CLOSE, MIDDLE, OPEN, Phrase, clean
from rulecheck.publish.english.naming import locals_of, noun_of, piece_noun
from rulecheck.publish.text.names import words_of
from rulecheck.publish.text.variants import variants
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, NUMBER, Type

FIGURE = "#"
"""Marked words that are only this stand for the value of the name that they carry."""


class Speaker(ABC):
    def __init__(self, game: Game, marks: bool = False, settles: bool = False) -> None:
        """`marks` the words that stand for declarations. `settles` each ruling by its default reading."""
        self.game, self.marks, self.settles = game, marks, settles
        self.locals = locals_of(game)
        self.variants = variants(game)
        self.settings: Settings | None = None
        self._settled: dict[n.Expr, n.Expr] = {}
        self.stand_ins: dict[Symbol, Phrase] = {}

    @abstractmethod
    def thing(self, expr: n.Expr) -> Phrase: ...

    @abstractmethod
    def fact(self, expr: n.Expr, truth: bool = True) -> Phrase: ...

    @contextmanager
    def calling(self, symbol: Symbol, phrase: Phrase) -> Iterator[None]:
        earlier = dict(self.stand_ins)
        self.stand_ins[symbol] = phrase
        yield
        self.stand_ins = earlier

    def symbol(self, expr: n.Node) -> Symbol | None:
        return self.game.meanings.get(expr.name if isinstance(expr, n.Index | n.Apply) else expr)

    def deed(self, condition: n.Expr | None) -> n.Apply | None:
        """The call that a condition is, with or without `not`, if its rule does more than give a result."""
        call = condition.operand if isinstance(condition, n.Unary) else condition
        rule = self.game.called_rule(call)
        return call if rule and isinstance(call, n.Apply) and does_something(self.game, rule) else None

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
        """The digits, if it is a number or names one."""
        expr = self.settled(expr)
        if isinstance(expr, n.Literal) and self.type(expr) == NUMBER:
            return str(expr.value)
        symbol = self.game.meanings.get(expr)
        if not symbol or symbol.type != NUMBER or symbol.role not in (Role.CONSTANT, Role.SETTING):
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
        return next((state for state in states if state.axes == symbol.axes), None) is symbol

    def known(self, expr: n.Expr) -> bool | None:
        """Whether it holds, if it is written as true or false or the default readings decide it."""
        if isinstance(expr, n.Literal):
            return expr.value if isinstance(expr.value, bool) else None
        if not self.settles or self.game.types.get(expr) != BOOL:
            return None
        if (callee := self.symbol(expr)) and isinstance(callee.node, n.Define):
            return self.known(self.settled(callee.node.value))
        return None if (value := self.ruled_value(expr)) is None else bool(value)

    def ruled_value(self, expr: n.Expr) -> Value:
        """None unless the default readings decide it."""
        read = [symbol for node in expr.walk() if (symbol := self.game.meanings.get(node))]
        if any(symbol.reads_state or symbol in self.locals for symbol in read):
            return None
        behind = [self.game.symbols[name].node for name in self.variants.settings_behind(expr)]
        if not behind or not all(isinstance(node, n.Ruling) for node in behind):
            return None
        try:
            return self.variants.parts().value(expr)
        except RulesError:
            return None

    def settled(self, expr: n.Expr) -> n.Expr:
        """The expression without the parts that the default readings rule out."""
        if self.settles and expr not in self._settled:
            self._settled[expr] = self._settle(expr)
        return self._settled.get(expr, expr)

    def _settle(self, expr: n.Expr) -> n.Expr:
        if (truth := self.known(expr)) is not None:
            return n.Literal(expr.span, truth)
        match expr:
            case n.Conditional() if (truth := self.known(self.settled(expr.condition))) is not None:
                return self.settled(expr.then if truth else expr.otherwise)
            case n.Unary(operator="not") if (truth := self.known(self.settled(expr.operand))) is not None:
                return n.Literal(expr.span, not truth)
            case n.Binary(operator="and" | "or"):
                sides = self.settled(expr.left), self.settled(expr.right)
                for side, other in (sides, sides[::-1]):
                    if (truth := self.known(side)) is not None:
                        return side if truth == (expr.operator == "or") else other
            case n.Binary(operator="+") if isinstance(right := self.settled(expr.right), n.Listed):
                return expr if right.items else self.settled(expr.left)
        return expr

    def test(self, condition: n.Expr | None) -> n.Expr | None:
        """A `where` or a `when`, unless it always holds."""
        return None if condition is None or self.known(self.settled(condition)) else self.settled(condition)

    def own_words(self, symbol: Symbol) -> str:
        return self.mark(symbol, words_of(symbol.name))
