"""What a page reads from the module at a pause: the locals that matter, and a selection's totals."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from rulecheck.checking.results import Json
from rulecheck.diagnostics import RulesError
from rulecheck.lowering.components import Components
from rulecheck.lowering.context import Context
from rulecheck.lowering.expressions import Translator
from rulecheck.machine import build
from rulecheck.machine.expr import Expr, Load, Var
from rulecheck.machine.program import Pause
from rulecheck.machine.shapes import Many, Scalar
from rulecheck.machine.storage import Table, Use
from rulecheck.publish.english.naming import named, noun_of
from rulecheck.publish.table.insight import Insight
from rulecheck.publish.table.kinds import Kinds
from rulecheck.publish.table.prompts import Demand, Demands, Written
from rulecheck.publish.text.names import words_of
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, NUMBER, PLAYER, Type
from rulecheck.wasm.probes import Probe

_TURNED = {"==": "==", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Readouts:
    def __init__(self, parts: Components, kinds: Kinds, insight: Insight, demands: Demands) -> None:
        self._parts, self._game, self._kinds = parts, parts.game, kinds
        self._insight, self._demands = insight, demands
        self.probes: dict[Probe, int] = {}
        """Each with the number by which the module knows it."""
        nodes = [node for rule in self._game.procedures for node in rule.walk()]
        self._unlisted = {node.name.word for node in nodes if isinstance(node, n.State) and node.is_unlisted}

    def locals(self, number: int, pause: Pause) -> list[Json]:
        """The local state that play still needs, and what the present rule has named."""
        live, bound = self._parts.machine.blocks[number].live, self._parts.contexts[pause.site].names
        found: dict[str, Json] = {}
        for table in sorted(filter(self._is_worth_showing, live), key=lambda table: table.base):
            row = build.var(Scalar(0, table.size - 1)) if table.axes else None
            probe = self._probe(number, build.load(table, row or build.ZERO), row)
            found[table.name] = self._local(table.name, table.type) | {"probe": probe, "isEach": bool(row)}
        for symbol, value in bound.items():
            if isinstance(value, Load) and value.table in live and self._is_telling(symbol.name, symbol.type):
                found[symbol.name] = self._local(symbol.name, symbol.type) | {
                    "probe": self._probe(number, value)
                }
        return [local for local in found.values() if local["probe"]]

    def totals(self, number: int, pause: Pause, node: n.Choose) -> list[Json]:
        """For each demand on a collection, how to tell whether a selection meets it, or how nearly."""
        clause, shape = node.clauses[0], pause.variable.shape
        if not isinstance(shape, Many) or isinstance(shape.item, Many):
            return []
        # The shape of the options may promise what a selection that is half made does not keep.
        selection = build.var(Many(shape.item, 0, shape.most, shape.copies))
        context = self._parts.contexts[pause.site].binding(self._game.meanings[clause.name], selection)
        with suppress(RulesError):
            return [self._total(number, context, selection, each) for each in self._demands.of(node, clause)]
        return []

    def _total(self, number: int, context: Context, selection: Var, demand: Demand) -> Json:
        test = self._within(context, demand.test).plain(demand.test.formula)
        found: Json = {"test": self._probe(number, test, selection)}
        for total, operator, target in self._gauges(context, selection, demand):
            if read := self._probe(number, total, selection):
                return found | {"total": read, "operator": operator, "target": self._probe(number, target)}
        return found

    def _gauges(self, context: Context, selection: Var, demand: Demand) -> Iterator[tuple[Expr, str, Expr]]:
        """The comparisons that set something worked out from the selection against something that is not."""
        for written in demand.comparisons:
            node, t = written.formula, self._within(context, written)
            assert isinstance(node, n.Binary)
            left, right = t.plain(node.left), t.plain(node.right)
            if selection in left.free and selection not in right.free:
                yield left, node.operator, right
            elif selection in right.free and selection not in left.free:
                yield right, _TURNED[node.operator], left

    def _within(self, context: Context, written: Written) -> Translator:
        t = Translator(self._parts, context)
        for call in written.calls:
            define, given = self._game.named_by(call), call.arguments if isinstance(call, n.Apply) else []
            assert define
            # No guards: a define may ask for more of its arguments than half a selection gives.
            t = t.within(
                replace(context, names=dict(zip(define.parameters, map(t.value, given), strict=True)))
            )
        return t

    def _is_worth_showing(self, table: Table) -> bool:
        """A seat is nearly always whose turn it is, which shows already."""
        is_simple = [axis.type for axis in table.axes] in ([], [PLAYER]) and table.type.plain != PLAYER
        is_declared = (
            table.use is Use.LOCAL and table.name.isidentifier() and table is not self._parts.machine.ending
        )
        return is_declared and is_simple and table.name not in self._unlisted and table.type.form != "many"

    def _is_telling(self, name: str, type: Type) -> bool:
        item = (type.inner if type.form == "many" else type).plain
        kind = self._game.kinds.get(item.name)
        if kind is None:
            return type.plain == NUMBER and len(name) > 1
        return not isinstance(kind.node, n.Pattern)

    def _local(self, name: str, type: Type) -> Json:
        is_letter, is_plain = len(name) == 1, type.plain in (NUMBER, BOOL, PLAYER)
        label = (
            noun_of(self._game, type)
            if is_letter
            else words_of(name)
            if is_plain
            else named(self._game, name, type)
        )
        return {"label": label, "type": self._kinds.type(type)}

    def _probe(self, number: int, formula: Expr, argument: Var | None = None) -> Json | None:
        if (doubts := self._insight.doubts(number, formula)) is None:
            return None
        return {
            "number": self.probes.setdefault(Probe(formula, argument), len(self.probes)),
            "doubts": doubts,
        }
