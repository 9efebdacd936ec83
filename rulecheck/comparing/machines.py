"""Lowers a version for comparing: without its claims, and if need be with some settings left open."""

from collections.abc import Collection
from dataclasses import replace

from rulecheck.diagnostics import Span
from rulecheck.lowering.components import Components
from rulecheck.lowering.context import Context
from rulecheck.lowering.expressions import translate
from rulecheck.lowering.lower import assemble, components
from rulecheck.lowering.statements import Exits, Statements
from rulecheck.machine import build
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Check, Machine, Settings
from rulecheck.machine.shapes import Scalar, Value
from rulecheck.machine.storage import Table, Use
from rulecheck.meaning.game import Game, Symbol
from rulecheck.syntax import nodes as n


class ValueNeeded(Exception):
    """A setting decides a size, a table of cards or some other constant, so it cannot be left open."""

    def __init__(self, name: str) -> None:
        self.name = name


class _OnlyPlay(Statements):
    """Leaves out `check` lines. Each ending gets one that fails, so that a play's log shows its line."""

    def statement(self, node: n.Statement, context: Context, exits: Exits) -> Context:
        if isinstance(node, n.End):
            self._graph.do(Check(build.FALSE, self._parts.site("ending", node.span, context, "")))
        return context if isinstance(node, n.Check) else super().statement(node, context, exits)


class _OpenComponents(Components):
    """Reads each open setting from a slot, so that one machine stands for all of its values."""

    def __init__(self, game: Game, settings: Settings, left_open: Collection[str]) -> None:
        self._left_open = left_open
        self.open: dict[Table, str] = {}
        super().__init__(game, settings, translate)

    def constant(self, symbol: Symbol) -> Expr:
        node = symbol.node
        if isinstance(node, n.Option | n.Ruling) and symbol.name in self._left_open:
            shape = self.bounds(node.type) if isinstance(node, n.Option) else self.whole(symbol.type)
            table = self.table(symbol.name, Use.FIXED, symbol.type, shape)
            table.lasting, self.open[table] = True, symbol.name
            return build.load(table)
        if isinstance(node, n.Let):
            value = translate(self, node.value, Context())
            if value.reads and isinstance(value.shape, Scalar) and not value.can_fault:
                return value
        return super().constant(symbol)

    def evaluate(self, expr: Expr, span: Span) -> Value:
        if expr.reads:
            raise ValueNeeded(min(self.open[table] for table in expr.reads))
        return super().evaluate(expr, span)


def playable(game: Game, settings: Settings) -> Machine:
    return assemble(components(_without_claims(game), settings), _OnlyPlay)


def with_open_settings(
    game: Game, settings: Settings, left_open: Collection[str]
) -> tuple[Machine, dict[Table, str]]:
    """A machine to read and not to play, and the table of each open setting that the rules mention."""
    parts = _OpenComponents(_without_claims(game), settings, left_open)
    return assemble(parts, _OnlyPlay), parts.open


def _without_claims(game: Game) -> Game:
    kept = [node for node in game.declarations if not isinstance(node, n.Claim | n.Example | n.Expect)]
    return replace(game, declarations=kept)
