"""Lowers the moments at which play stops."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from math import prod
from typing import Literal

from rulecheck.diagnostics import Code, error
from rulecheck.lowering.comprehensions import Translating, loops
from rulecheck.lowering.expressions import Translator
from rulecheck.lowering.graph import Graph
from rulecheck.lowering.limits import require_short
from rulecheck.lowering.observing import Observer
from rulecheck.lowering.strategies import add_preferences
from rulecheck.lowering.subroutines import Subroutines
from rulecheck.machine import build
from rulecheck.machine.build import NO_ITEMS, TRUE, ZERO, const, load, make
from rulecheck.machine.expr import Expr, Loop, Var
from rulecheck.machine.program import Action, Assign, Decline, Pause
from rulecheck.machine.shapes import LARGEST, NOTHING, Scalar, Shape, join, loosest, none_of, scalar
from rulecheck.machine.storage import Table, Use
from rulecheck.meaning.game import Symbol
from rulecheck.passes import optimised_loop
from rulecheck.syntax import nodes as n
from rulecheck.value_types import NUMBER, PLAYER, UNKNOWN, Digit, Type, optional


@dataclass
class Pauses:
    graph: Graph
    observer: Observer
    subroutines: Subroutines
    arriving: list[Action] = field(default_factory=list)
    """What to do on reaching any position, and on leaving one: the claims that use `before`."""
    departing: list[Action] = field(default_factory=list)

    def choose(
        self, t: Translator, node: n.Choose | n.Roll, declined: Callable[[n.Branch], None]
    ) -> tuple[dict[Symbol, Expr], Expr | None]:
        """Returns the value of each part, and the pick's audience if that is followed."""
        clauses = node.clauses if isinstance(node, n.Choose) else [node.clause]
        graph, audiences = self.graph, self.observer.audiences
        symbols = [t.game.meanings[clause.name] for clause in clauses]
        variable, items, condition = _one_part(t, clauses[0]) if len(clauses) == 1 else _in_parts(t, clauses)
        require_short(items, clauses[0].items.span, "options")
        decline = node.decline if isinstance(node, n.Choose) else None
        if variable.type.form == "tuple":
            store = t.parts.table("", Use.FIXED, variable.type, variable.shape)
            values = build.unpacked(load(store), variable.type.digits)
            stores = [_store(t, s, value.shape, decline) for s, value in zip(symbols, values, strict=True)]
        else:
            store = _store(t, symbols[0], variable.shape, decline)
            stores, values = [store], []
        pause = self.pause(t, node, variable, items, store, ", ".join(symbol.name for symbol in symbols))
        pause.condition = condition
        if decline and (is_open := t.condition(decline.condition)) is not build.FALSE:
            pause.decline = Decline(decline.label, is_open, graph.label())
        if isinstance(node, n.Choose):
            add_preferences(t, node, pause)
        openly = self._audience(node, pause, audiences.everybody)
        onlookers = audiences.both(audiences.of_clause(t, clause, frozenset(symbols)) for clause in clauses)
        if isinstance(node, n.Roll) and (home := t.game.put_away.get(node)):
            onlookers = audiences.both([onlookers, audiences.of_home(t, home, frozenset(symbols))])
        block = self.stop(pause, audience := self._audience(node, pause, onlookers))
        for table, value in zip(stores, values, strict=False):
            graph.do(Assign(table, ZERO, value))
        picks = {symbol: load(table) for symbol, table in zip(symbols, stores, strict=True)}
        is_followed = any(map(audiences.is_followed, symbols))
        if not (decline and pause.decline):
            return picks, audiences.fixed(audience) if is_followed else None
        knowers = audiences.new_table(Use.FIXED) if is_followed else None
        if knowers:
            graph.do(Assign(knowers, ZERO, audience))
        graph.jump(onward := graph.label())
        self._go_on(pause.decline.target)
        self.observer.picked(block, pause, openly, None)
        if knowers:
            graph.do(Assign(knowers, ZERO, openly))
        declined(decline)
        for table in stores:
            graph.do(Assign(table, ZERO, _nothing(table.type)))
        graph.resume(onward)
        return picks, load(knowers) if knowers else None

    def menu(self, t: Translator, node: n.Menu) -> list[tuple[n.Branch, Expr]]:
        """Returns each branch that can ever be open, with the test for its having been picked."""
        conditions = [(branch, t.condition(branch.condition)) for branch in node.branches]
        offered = [(branch, test) for branch, test in conditions if test is not build.FALSE]
        entries = [make("if", test, const((place,)), NO_ITEMS) for place, (_, test) in enumerate(offered)]
        items = build.balanced("concat", entries, NO_ITEMS)
        store = t.parts.table("", Use.FIXED, NUMBER, Scalar(0, max(0, len(offered) - 1)))
        pause = self.pause(t, node, build.item_var(items, "", NUMBER), items, store, "")
        seen, labels = Counter[str](), {}
        for branch in node.branches:
            seen[branch.label] += 1
            labels[branch] = branch.label + (f" ({seen[branch.label]})" if seen[branch.label] > 1 else "")
        pause.labels = tuple(labels[branch] for branch, _ in offered)
        add_preferences(t, node, pause, [branch.label for branch, _ in offered])
        self.stop(pause, self._audience(node, pause, self.observer.audiences.everybody))
        return [(branch, make("eq", load(store), const(place))) for place, (branch, _) in enumerate(offered)]

    def next_effect(
        self, t: Translator, node: n.Trigger, who: Expr, items: Expr, type: Type, onlookers: Expr
    ) -> Expr:
        variable = build.item_var(items, "", type)
        store = t.parts.table("", Use.FIXED, type, variable.shape)
        pause = self.pause(t, node, variable, items, store, "next effect", who)
        self.stop(pause, self._audience(node, pause, onlookers))
        return load(store)

    def pause(
        self,
        t: Translator,
        node: n.Statement,
        variable: Var,
        items: Expr,
        store: Table,
        subject: str,
        who: Expr | None = None,
    ) -> Pause:
        kind: Literal["choice", "roll", "draw"] = "draw" if isinstance(node, n.Draw) else "roll"
        check = "shortage"
        message = f"`{subject}` has nothing left to draw" if kind == "draw" else "there is nothing to roll"
        if who := t.plain(node.who) if isinstance(node, n.Choose | n.Menu) else who:
            kind, check, message = "choice", "stuck", " must choose, but has no option"
        site = t.parts.site(check, node.span, t.context, "", message, PLAYER if who else UNKNOWN)
        t.parts.contexts[site] = t.context
        return Pause(
            kind, who, variable, items, TRUE, variable.type, store, self.graph.label(), site, subject
        )

    def stop(self, pause: Pause, audience: Expr) -> int:
        """Goes on with the pick made, and gives the block that pauses."""
        pause.is_open, pause.is_veiled = self.observer.is_open(audience), self.observer.veils > 0
        for action in self.arriving:
            self.graph.do(action)
        self.graph.resume(block := self.graph.label())
        self.graph.leave(pause, *pause.targets)
        self._go_on(pause.target)
        self.observer.picked(block, pause, audience, load(pause.store))
        return block

    def _audience(self, node: n.Statement, pause: Pause, onlookers: Expr) -> Expr:
        chooser = make("list", pause.who) if pause.who else NO_ITEMS
        is_secret = isinstance(node, n.Choose | n.Menu) and node.secretly
        return chooser if is_secret else self.observer.audiences.either(chooser, onlookers)

    def _go_on(self, label: int) -> None:
        self.graph.resume(label)
        for action in self.departing:
            self.graph.do(action)


def _nothing(type: Type) -> Expr:
    return NO_ITEMS if type.form == "many" else const(none_of(type), loosest(optional(type)))


def _store(t: Translator, symbol: Symbol, shape: Shape, decline: n.Branch | None) -> Table:
    may_be_nothing = symbol.type.form == "many" or (decline and symbol.type.form == "optional")
    room = join(shape, _nothing(symbol.type).shape) if may_be_nothing else shape
    return t.parts.table(symbol.name, Use.FIXED, symbol.type, room)


def _one_part(t: Translator, clause: n.Clause) -> tuple[Var, Expr, Expr]:
    symbol = t.game.meanings[clause.name]
    if t.game.copies_in(type := t.game.types[clause]) and type.form != "many":
        # The test is then read off the places, where no copy can have left.
        items = loops(t, "gather", [clause], lambda inner: make("list", inner.local(symbol)))
        return build.item_var(items, symbol.name, type), items, TRUE
    items = t.value(clause.items)
    variable = build.item_var(items, symbol.name, t.game.types[clause])
    condition = t.binding(symbol, variable).condition(clause.condition)
    # Listing the options is a loop like any other.
    loop = optimised_loop(build.kept(variable, items, condition), t.parts.passes)
    if not isinstance(loop, Loop) or loop.args[1] is items:
        return variable, items, condition
    body = loop.args[2]
    return loop.variable, loop.args[1], body.args[0] if body.op == "if" else TRUE


def _in_parts(t: Translator, clauses: list[n.Clause]) -> tuple[Var, Expr, Expr]:
    symbols, types = [t.game.meanings[c.name] for c in clauses], tuple(t.game.types[c] for c in clauses)
    # If some part has no items, there are no options, and any digits will do.
    digits = [_digit(t, type, NOTHING) for type in types]

    def pick(inner: Translating) -> Expr:
        values = [value for symbol in symbols if isinstance(value := inner.context.names[symbol], Expr)]
        digits[:] = (_digit(t, type, scalar(value.shape)) for type, value in zip(types, values, strict=True))
        if prod(digit.radix for digit in digits) > LARGEST:
            message = f"these parts could combine in over {LARGEST:,} ways"
            raise error(Code.TOO_LARGE, clauses[0].span, message, "split the choice into several steps")
        return make("list", build.packed(values, digits))

    items = loops(t, "gather", clauses, pick)
    return build.item_var(items, "", Type("tuple", parts=types, digits=tuple(digits))), items, TRUE


def _digit(t: Translator, type: Type, shape: Scalar) -> Digit:
    """A named value keeps its number whatever is known of the options, so picks can be compared."""
    if type.plain.form in ("named", "bool"):
        shape = t.parts.whole(type)
    none = none_of(type) if type.form == "optional" else None
    count = max(1, shape.high - shape.low + 1)
    return Digit(shape.low - (none is not None), count + (none is not None), none)
