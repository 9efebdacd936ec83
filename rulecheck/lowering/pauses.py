"""Lowers the moments at which play stops, and the moving of pieces."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from rulecheck.lowering.expressions import Translator, bag
from rulecheck.lowering.graph import Graph
from rulecheck.lowering.limits import require_short
from rulecheck.machine import build
from rulecheck.machine.build import NO_ITEMS, ONE, TRUE, ZERO, const, load, make
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Action, Assign, BagRef, Decline, Pause, Transfer
from rulecheck.machine.shapes import Scalar, collection, join, loosest, none_of, scalar
from rulecheck.machine.storage import Table, Use
from rulecheck.syntax import nodes as n
from rulecheck.value_types import NUMBER, PLAYER, UNKNOWN, Type, many, optional


@dataclass
class Pauses:
    graph: Graph
    arriving: list[Action]
    """What to do on reaching any position, and on leaving one: the claims that use `before`."""
    departing: list[Action]

    def choose(self, t: Translator, node: n.Choose | n.Roll, declined: Callable[[n.Branch], None]) -> Expr:
        """Returns the pick."""
        clause, graph = node.clause, self.graph
        symbol, type = t.game.meanings[clause.name], t.game.types[clause]
        items = t.value(clause.items)
        variable = build.item_var(items, symbol.name, type)
        condition = t.binding(symbol, variable).condition(clause.condition)
        items = build.without_heavy(variable, items, condition)
        require_short(items, clause.items.span, "options")
        decline = node.decline if isinstance(node, n.Choose) else None
        nothing = NO_ITEMS if type.form == "many" else const(none_of(type), loosest(optional(type)))
        may_be_nothing = type.form == "many" or (decline and symbol.type.form == "optional")
        shape = join(variable.shape, nothing.shape) if may_be_nothing else variable.shape
        store = t.parts.table(symbol.name, Use.FIXED, symbol.type, shape)
        pause = self._pause(t, node, variable, items, store, symbol.name)
        pause.condition = condition
        pause.seen_in = tuple(
            BagRef(e.data, e.args[0] if e.args and not e.args[0].free else None)
            for e in items.walk()
            if e.op == "bag" and e.data.piece.type in (type, type.inner)
        )
        if decline and not ((is_open := t.condition(decline.condition)).is_const and not is_open.data):
            pause.decline = Decline(decline.label, is_open, graph.label())
        self._stop(pause)
        if decline and pause.decline:
            onward = graph.label()
            graph.jump(onward)
            self._go_on(pause.decline.target)
            declined(decline)
            graph.do(Assign(store, ZERO, nothing))
            graph.resume(onward)
        return load(store)

    def menu(self, t: Translator, node: n.Menu) -> list[tuple[n.Branch, Expr]]:
        """Returns each branch that can ever be open, with the test for its having been picked."""
        conditions = [(branch, t.condition(branch.condition)) for branch in node.branches]
        offered = [(branch, test) for branch, test in conditions if not test.is_const or test.data]
        entries = [make("if", test, const((place,)), NO_ITEMS) for place, (_, test) in enumerate(offered)]
        items = build.balanced("concat", entries, NO_ITEMS)
        store = t.parts.table("", Use.FIXED, NUMBER, Scalar(0, max(0, len(offered) - 1)))
        pause = self._pause(t, node, build.item_var(items, "", NUMBER), items, store, "")
        seen, labels = Counter[str](), {}
        for branch in node.branches:
            seen[branch.label] += 1
            labels[branch] = branch.label + (f" ({seen[branch.label]})" if seen[branch.label] > 1 else "")
        pause.labels = tuple(labels[branch] for branch, _ in offered)
        self._stop(pause)
        return [(branch, make("eq", load(store), const(place))) for place, (branch, _) in enumerate(offered)]

    def draw(self, t: Translator, node: n.Draw) -> Expr:
        """Returns the last card drawn."""
        times = self.graph.keep(t.count(node.count, "the number of cards")) if node.count else ONE
        origin, target = self.fixed_place(t, node.origin), self.fixed_place(t, node.target)
        piece, pile = origin.zone.piece, origin.zone.order
        store = t.parts.table(node.name.word if node.name else "", Use.FIXED, piece.type, piece.shape)
        card = make("list", load(store))

        def once() -> None:
            items = _top_card(origin) if pile else bag(origin)
            pause = self._pause(
                t, node, build.var(piece.shape, "", piece.type), items, store, node.origin.span.text
            )
            pause.seen_in, pause.any_order = (origin, target), bag(origin) if pile else None
            self._stop(pause)
            self._transfer(t, node, card, origin, target, certain=True)
            if pile:
                self.graph.do(Assign(pile, origin.row, make("rest", _order(origin))))
            self._lay(card, target, node.under)

        self.graph.count_down(times, once)
        return load(store)

    def move(self, t: Translator, node: n.Move) -> None:
        graph, everything = self.graph, t.game.is_built_in(node.pieces, "all")
        pieces = NO_ITEMS if everything else t.plain_items(node.pieces)
        zones = [t.place(zone) for zone in (node.origin, node.target) if zone]
        for place in zones if not everything else []:
            item = build.item_var(pieces)
            fitted = t.guard(item, place.zone.piece.type, place.zone.piece.shape, node.pieces, "this piece")
            pieces = pieces if fitted is item else make("gather", item, pieces, make("list", fitted))
        if any(place.zone.order or (place.row and place.row.can_fault) for place in zones):
            pieces = graph.keep(pieces)
        origin = self.fixed_place(t, node.origin) if node.origin else None
        target = self.fixed_place(t, node.target) if node.target else None
        if everything and origin:
            pieces = graph.keep(bag(origin)) if target and target.zone.order else bag(origin)
        if origin and not target and (supply := t.parts.supply_of(origin.zone)):
            supply.shrinks = True
        self._transfer(t, node, pieces, origin, target, certain=everything)
        if origin and origin.zone.order:
            if everything and origin.row and target and target.zone.order:
                pieces = self._lifted(t, origin)
            self._close_gaps(origin, None if everything else pieces)
        if target:
            self._lay(pieces, target, node.under)

    def shuffle(self, t: Translator, node: n.Shuffle) -> None:
        place = self.fixed_place(t, node.pile)
        if place.zone.order:
            self.graph.do(Assign(place.zone.order, place.row, _shuffled(place, bag(place))))

    def fixed_place(self, t: Translator, node: n.Expr) -> BagRef:
        place = t.place(node)
        return replace(place, row=self.graph.keep(place.row)) if place.row else place

    def _pause(
        self, t: Translator, node: n.Statement, variable: Expr, items: Expr, store: Table, subject: str
    ) -> Pause:
        kind: Literal["choice", "roll", "draw"] = "draw" if isinstance(node, n.Draw) else "roll"
        who, secret, check = None, False, "shortage"
        message = f"`{subject}` has nothing left to draw" if kind == "draw" else "there is nothing to roll"
        if isinstance(node, n.Choose | n.Menu):
            kind, who, secret, check = "choice", t.plain(node.who), node.secretly, "stuck"
            message = " must choose, but has no option"
        site = t.parts.site(check, node.span, t.context, "", message, PLAYER if who else UNKNOWN)
        type: Type = variable.data[1]
        return Pause(
            kind, who, variable, items, TRUE, type, store, self.graph.label(), site, subject, secret=secret
        )

    def _stop(self, pause: Pause) -> None:
        for action in self.arriving:
            self.graph.do(action)
        self.graph.resume(self.graph.label())
        self.graph.leave(pause, pause.target, *([pause.decline.target] if pause.decline else []))
        self._go_on(pause.target)

    def _go_on(self, label: int) -> None:
        self.graph.resume(label)
        for action in self.departing:
            self.graph.do(action)

    def _transfer(
        self,
        t: Translator,
        node: n.Draw | n.Move,
        pieces: Expr,
        origin: BagRef | None,
        target: BagRef | None,
        certain: bool,
    ) -> None:
        missing = unclear = full = None
        if origin and node.origin and not certain:
            name, type = f"`{node.origin.span.text}`", many(origin.zone.piece.type)
            missing = t.parts.site("shortage", node.span, t.context, f"{name} lacks ", "", type)
            if origin.row is None:
                unclear = t.parts.site(
                    "ambiguous", node.span, t.context, f"more than one {name} holds ", "", type
                )
        if (
            target
            and node.target
            and not (target.zone.shares_cards and target.zone.capacity >= sum(target.zone.copies))
        ):
            before, after = (
                f"`{node.target.span.text}` would hold ",
                f" pieces, but has room for {target.zone.capacity}",
            )
            full = t.parts.site("range", node.span, t.context, before, after, NUMBER)
        if target and not scalar(collection(pieces.shape).item).fits(target.zone.piece.shape):
            item, piece = build.item_var(pieces), target.zone.piece
            pieces = make(
                "gather",
                item,
                pieces,
                make("list", t.guard(item, piece.type, piece.shape, node, "this piece")),
            )
        self.graph.do(Transfer(pieces, origin, target, missing, unclear, full))

    def _lifted(self, t: Translator, origin: BagRef) -> Expr:
        """A whole pile from the top down, kept apart so that proofs can ignore it like any order."""
        assert origin.zone.order
        table = t.parts.table("", Use.ORDER, origin.zone.order.type, origin.zone.order.shape)
        self.graph.do(Assign(table, ZERO, _order(origin)))
        return load(table)

    def _close_gaps(self, origin: BagRef, taken: Expr | None) -> None:
        """Take pieces out of a pile's order: the topmost known copy of each, or else a shuffled card."""
        pile = origin.zone.order
        assert pile
        if taken is None:
            self.graph.do(Assign(pile, origin.row, NO_ITEMS))
            return
        assert origin.row
        unknown = _shuffled(origin, make("minus", taken, _order(origin)))
        self.graph.do(Assign(pile, origin.row, make("minus", make("minus", _order(origin), taken), unknown)))

    def _lay(self, pieces: Expr, target: BagRef, under: bool) -> None:
        if target.zone.order:
            ends = (_order(target), pieces) if under else (make("reverse", pieces), _order(target))
            self.graph.do(Assign(target.zone.order, target.row, make("concat", *ends)))


def _order(place: BagRef) -> Expr:
    assert place.zone.order and place.row
    return load(place.zone.order, place.row)


def _unknown(place: BagRef) -> Expr:
    type = optional(place.zone.piece.type)
    return const(none_of(type), loosest(type))


def _shuffled(place: BagRef, pieces: Expr) -> Expr:
    return make("gather", build.item_var(pieces), pieces, make("list", _unknown(place)))


def _top_card(place: BagRef) -> Expr:
    """What the top card of a pile can be: the one known to lie there, or any of the shuffled ones."""
    order = _order(place)
    top = make("first", order)
    is_known = make("and", build.is_filled(order), build.negate(make("eq", top, _unknown(place))))
    return make("if", is_known, make("list", top), make("minus", bag(place), order))
