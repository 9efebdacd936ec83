"""Takes out of the rules what the default readings of the rulings leave no use for."""

from collections.abc import Iterator

from rulecheck.diagnostics import RulesError
from rulecheck.machine.program import Settings
from rulecheck.machine.shapes import Value
from rulecheck.meaning.game import Game, Symbol
from rulecheck.meaning.purity import does_something
from rulecheck.publish.english.naming import locals_of
from rulecheck.publish.text.variants import variants
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL


class Readings:
    def __init__(self, game: Game, settles: bool) -> None:
        """`settles` each ruling by its default reading."""
        self.game, self.settles = game, settles
        self.locals = locals_of(game)
        self.variants = variants(game)
        self.modes: Settings = {}
        """Options that are settled as the rulings are, at these values."""
        self._settled: dict[n.Expr, n.Expr] = {}

    def symbol(self, expr: n.Node) -> Symbol | None:
        return self.game.meanings.get(expr.name if isinstance(expr, n.Index | n.Apply) else expr)

    def deed(self, condition: n.Expr | None) -> n.Apply | None:
        """The call that a condition is, with or without `not`, if its rule does more than give a result."""
        call = condition.operand if isinstance(condition, n.Unary) else condition
        rule = self.game.called_rule(call)
        return call if rule and isinstance(call, n.Apply) and does_something(self.game, rule) else None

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
        behind = [self.game.symbols[name] for name in self.variants.settings_behind(expr)]
        if not behind or not all(isinstance(s.node, n.Ruling) or s.name in self.modes for s in behind):
            return None
        try:
            return self.variants.parts(self.variants.defaults | self.modes).value(expr)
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

    def in_force(self, root: n.Node) -> Iterator[n.Node]:
        """Like `walk`, without claims and without the branches that are never taken."""
        if isinstance(root, n.Check):
            return
        root = self.settled(root) if isinstance(root, n.Expr) else root
        yield root
        for part in self._parts(root):
            yield from self.in_force(part)

    def _parts(self, node: n.Node) -> list[n.Node]:
        if isinstance(node, n.If) and (truth := self.known(self.settled(node.condition))) is not None:
            return list(filter(None, [node.then if truth else node.otherwise]))
        test = node.condition if isinstance(node, n.Branch | n.While | n.Ability) else None
        if test and self.known(self.settled(test)) is False:
            return []
        parts = (
            part for value in vars(node).values() for part in (value if isinstance(value, list) else [value])
        )
        return [
            part for part in parts if isinstance(part, n.Node) and not isinstance(part, n.Prose | n.Wording)
        ]
