"""Lowers the drawing, moving and shuffling of pieces."""

from dataclasses import replace

from rulecheck.lowering.expressions import Translator
from rulecheck.lowering.pauses import Pauses
from rulecheck.lowering.piles import Pile
from rulecheck.machine import build
from rulecheck.machine.build import NO_ITEMS, ONE, ZERO, load, make
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Assign, BagRef, Transfer
from rulecheck.machine.storage import Use, Zone
from rulecheck.syntax import nodes as n
from rulecheck.value_types import NUMBER, many


class Pieces:
    def __init__(self, pauses: Pauses) -> None:
        self._pauses, self._graph, self._observer = pauses, pauses.graph, pauses.observer

    def draw(self, t: Translator, node: n.Draw) -> tuple[Expr, Expr]:
        """Returns the last card drawn, and who saw it."""
        times = self._graph.keep(t.count(node.count, "the number of cards")) if node.count else ONE
        origin, target = self.fixed_place(t, node.origin), self.fixed_place(t, node.target)
        piece, pile, audiences = origin.zone.piece, Pile(origin.zone), self._observer.audiences
        store = t.parts.table(node.name.word if node.name else "", Use.FIXED, piece.type, piece.shape)
        card, contents = make("list", load(store)), build.bag(origin.zone, origin.row)
        audience = audiences.either(audiences.of_bag(origin), audiences.of_bag(target))

        def once() -> None:
            items = pile.top(_order(origin), contents) if origin.zone.order else contents
            variable = build.var(piece.shape, "", piece.type)
            pause = self._pauses.pause(t, node, variable, items, store, node.origin.span.text)
            pause.route, pause.any_order = (origin, target), contents if origin.zone.order else None
            self._pauses.stop(pause, audience)
            self._observer.drawn(card, origin, target)
            self._graph.do(self._transfer(t, node, card, origin, target, certain=True))
            if origin.zone.order:
                self._reorder(origin, pile.without_top(_order(origin), load(store)))
            self._lay(card, target, node.under)

        self._graph.count_down(times, once)
        return load(store), audience

    def move(self, t: Translator, node: n.Move) -> None:
        graph, everything = self._graph, t.game.is_built_in(node.pieces, "all")
        pieces = NO_ITEMS if everything else t.plain_items(node.pieces)
        zones = [t.place(zone) for zone in (node.origin, node.target) if zone]
        for place in zones if not everything else []:
            pieces = _fitted(t, pieces, place.zone, node.pieces)
        if any(place.zone.order or (place.row and place.row.can_fault) for place in zones):
            pieces = graph.keep(pieces)
        origin = self.fixed_place(t, node.origin) if node.origin else None
        target = self.fixed_place(t, node.target) if node.target else None
        if everything and origin:
            pieces = build.bag(origin.zone, origin.row)
            pieces = graph.keep(pieces) if target and target.zone.order else pieces
        if origin and not target and (supply := t.parts.supply_of(origin.zone)):
            supply.shrinks = True
        transfer = self._transfer(t, node, pieces, origin, target, certain=everything)
        transfer.is_open = self._observer.moved(pieces, origin, target)
        graph.do(transfer)
        if origin and origin.zone.order and everything:
            self._move_pile(t, origin, target, node.under)
            return
        if origin and origin.zone.order:
            self._take_out(origin, pieces)
        if target:
            self._lay(pieces, target, node.under)

    def shuffle(self, t: Translator, node: n.Shuffle) -> None:
        place = self.fixed_place(t, node.pile)
        if place.zone.order:
            self._observer.shuffled(place)
            self._reorder(place, Pile(place.zone).shuffled(build.bag(place.zone, place.row)))

    def fixed_place(self, t: Translator, node: n.Expr) -> BagRef:
        place = t.place(node)
        return replace(place, row=self._graph.keep(place.row)) if place.row else place

    def _transfer(
        self,
        t: Translator,
        node: n.Draw | n.Move,
        pieces: Expr,
        origin: BagRef | None,
        target: BagRef | None,
        certain: bool,
    ) -> Transfer:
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
        pieces = _fitted(t, pieces, target.zone, node) if target and certain else pieces
        return Transfer(pieces, origin, target, missing, unclear, full)

    def _move_pile(self, t: Translator, origin: BagRef, target: BagRef | None, under: bool) -> None:
        assert origin.zone.order
        if not (target and target.zone.order):
            self._reorder(origin, NO_ITEMS)
            return
        # It is kept as an order, so that proofs ignore it like any other.
        lifted = t.parts.table("", Use.ORDER, origin.zone.order.type, origin.zone.order.shape)
        self._graph.do(Assign(lifted, ZERO, _order(origin)))
        self._reorder(origin, NO_ITEMS)
        pile, onto = Pile(origin.zone), Pile(target.zone)
        if pile.is_layered:
            self._reorder(target, onto.stacked(_order(target), pile, load(lifted), under))
        else:
            self._lay(load(lifted), target, under)

    def _take_out(self, origin: BagRef, pieces: Expr) -> None:
        pile = Pile(origin.zone)

        def take(some: Expr) -> None:
            self._reorder(origin, pile.without(_order(origin), some))

        if pile.is_layered:
            self._graph.for_each(
                pieces, "", origin.zone.piece.type, 1, lambda piece: take(make("list", piece))
            )
        else:
            take(pieces)

    def _lay(self, pieces: Expr, target: BagRef, under: bool) -> None:
        if target.zone.order:
            self._reorder(target, Pile(target.zone).laid(_order(target), pieces, under))

    def _reorder(self, place: BagRef, order: Expr) -> None:
        assert place.zone.order
        self._graph.do(Assign(place.zone.order, place.row, order))


def _fitted(t: Translator, pieces: Expr, zone: Zone, node: n.Node) -> Expr:
    piece, faces = zone.piece, t.parts.faces_in.get(zone.counts)
    return build.mapped(
        pieces, lambda item: t.guard(item, piece.type, piece.shape, node, "this piece", faces=faces)
    )


def _order(place: BagRef) -> Expr:
    assert place.zone.order and place.row
    return load(place.zone.order, place.row)
