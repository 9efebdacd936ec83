"""Lowers the drawing, moving and shuffling of pieces."""

from collections.abc import Callable
from dataclasses import replace

from rulecheck.lowering.copies import Copies, size_of
from rulecheck.lowering.copy_values import is_in
from rulecheck.lowering.expressions import Translator
from rulecheck.lowering.pauses import Pauses
from rulecheck.lowering.piles import Pile
from rulecheck.machine import build
from rulecheck.machine.build import NO_ITEMS, ONE, ZERO, const, load, make
from rulecheck.machine.expr import Expr, only_item
from rulecheck.machine.program import Assign, BagRef, Transfer
from rulecheck.machine.storage import Table, Use, Zone
from rulecheck.syntax import nodes as n
from rulecheck.value_types import NUMBER, many


class Pieces:
    def __init__(self, pauses: Pauses) -> None:
        self._pauses, self._graph, self._observer = pauses, pauses.graph, pauses.observer

    def draw(self, t: Translator, node: n.Draw) -> tuple[Expr, Expr]:
        """Returns the last card drawn, and who saw it."""
        times = self._graph.keep(t.count(node.count, "the number of cards")) if node.count else ONE
        origin, target = self.fixed_place(t, node.origin), self.fixed_place(t, node.target)
        if node.up_to:
            times = self._graph.keep(make("min", times, make("size", build.bag(origin.zone, origin.row))))
        piece, pile, audiences = origin.zone.piece, Pile(origin.zone), self._observer.audiences
        store = t.parts.table(node.name.word if node.name else "", Use.FIXED, piece.type, piece.shape)
        card, contents = make("list", load(store)), build.bag(origin.zone, origin.row)
        audience = audiences.either(audiences.of_bag(origin), audiences.of_bag(target))

        arrived = [load(store)]

        def once() -> None:
            items = pile.top(_order(origin), contents) if origin.zone.order else contents
            variable = build.var(piece.shape, "", piece.type)
            pause = self._pauses.pause(t, node, variable, items, store, node.origin.span.text)
            pause.route, pause.any_order = (origin, target), contents if origin.zone.order else None
            self._pauses.stop(pause, audience)
            self._observer.drawn(card, origin, target)
            self._require_places(
                t, node, transfer := self._transfer(t, node, card, origin, target, certain=True)
            )
            self._graph.do(transfer)
            if origin.zone.order:
                self._reorder(origin, pile.without_top(_order(origin), load(store)))
            self._lay(card, target, node.under)
            if target.zone.cards:
                arrived[0] = self._arrive(t, load(store), target, node.name)

        self._graph.count_down(times, once)
        return arrived[0], audience

    def move(self, t: Translator, node: n.Move) -> tuple[Expr, Expr] | None:
        """If a single piece becomes a copy, returns that and who sees either zone."""
        graph, everything = self._graph, t.game.is_built_in(node.pieces, "all")
        if node.origin and t.game.copies_in(t.game.types[node.origin]):
            return self._move_copies(t, node, node.origin)
        pieces = NO_ITEMS if everything else t.plain_items(node.pieces)
        zones = [t.place(zone) for zone in (node.origin, node.target) if zone]
        for place in zones if not everything else []:
            pieces = _fitted(t, pieces, place.zone, node.pieces)
        if any(
            place.zone.order or place.zone.cards or (place.row and place.row.can_fault) for place in zones
        ):
            single = only_item(pieces) if any(place.zone.cards for place in zones) else None
            pieces = make("list", graph.keep(single)) if single else graph.keep(pieces)
        origin = self.fixed_place(t, node.origin) if node.origin else None
        target = self.fixed_place(t, node.target) if node.target else None
        if everything and origin:
            pieces = build.bag(origin.zone, origin.row)
            pieces = graph.keep(pieces) if target and (target.zone.order or target.zone.cards) else pieces
        return self._shift(t, node, pieces, origin, target, everything)

    def _shift(
        self,
        t: Translator,
        node: n.Move,
        pieces: Expr,
        origin: BagRef | None,
        target: BagRef | None,
        certain: bool,
        leaving: Expr | None = None,
    ) -> tuple[Expr, Expr] | None:
        """`leaving` is the place of the piece, if it is a copy."""
        graph, everything = self._graph, certain and not leaving
        if origin and not target and (supply := t.parts.supply_of(origin.zone)):
            supply.shrinks = True
        transfer = self._transfer(t, node, pieces, origin, target, certain)
        self._require_places(t, node, transfer, bool(leaving))
        transfer.is_open = self._observer.moved(pieces, origin, target)
        graph.do(transfer)
        if origin and leaving:
            self._vacate(t, origin.zone, leaving)
        if origin and origin.zone.order and everything:
            self._move_pile(t, origin, target, node.under)
        else:
            if origin and origin.zone.order:
                self._take_out(origin, pieces)
            if target:
                self._lay(pieces, target, node.under)
        if not (target and target.zone.cards):
            return None
        audiences = self._observer.audiences
        if piece := only_item(pieces) or (graph.keep(make("first", pieces)) if node.name else None):
            copy = self._arrive(t, piece, target, node.name)
            return copy, audiences.either(audiences.of_bag(origin), audiences.of_bag(target))
        graph.for_each(
            pieces, "", target.zone.piece.type, 1, lambda piece: self._arrive(t, piece, target, None)
        )
        return None

    def _move_copies(self, t: Translator, node: n.Move, written: n.Expr) -> tuple[Expr, Expr] | None:
        graph, everything, type = (
            self._graph,
            t.game.is_built_in(node.pieces, "all"),
            t.game.types[written].inner,
        )
        is_single = not everything and t.game.types[node.pieces].form != "many"
        leaving = NO_ITEMS if everything or is_single else t.plain_items(node.pieces)
        single = t.plain(node.pieces) if is_single else only_item(leaving)
        leaving = graph.keep(single or leaving, "", type if single else many(type))
        origin = self.fixed_place(t, written)
        target, copies = self.fixed_place(t, node.target) if node.target else None, Copies(origin.zone)
        site = (
            -1
            if everything
            else t.parts.site("shortage", node.span, t.context, f"`{written.span.text}` lacks ", "", type)
        )

        def leave(copy: Expr) -> tuple[Expr, Expr] | None:
            if not everything:
                graph.require(is_in(copies, copy, origin.row), site, copy)
            bag, card = (
                BagRef(origin.zone, origin.row or graph.keep(copies.row(copy))),
                graph.keep(copies.card(copy)),
            )
            return self._shift(t, node, make("list", card), bag, target, True, copies.place(copy))

        if single:
            return leave(leaving)
        graph.for_each(
            copies.in_bag(origin.row) if everything else leaving, "", type, 1, lambda copy: leave(copy)
        )
        return None

    def for_each_copy(
        self, t: Translator, zone: n.Expr, most_unrolled: int, body: Callable[[Expr], None]
    ) -> None:
        """For a body that moves no copy, so that each can be read off its place."""
        graph, bag = self._graph, self.fixed_place(t, zone)
        copies = Copies(bag.zone)

        def visit(number: Expr) -> None:
            place, skipped = copies.place_in(bag.row or ZERO, number), graph.label()
            graph.unless(copies.is_filled(place), skipped)
            body(copies.at(place))
            graph.resume(skipped)

        graph.for_each(copies.numbers(bag.row), "", NUMBER, most_unrolled, visit)

    def _require_places(
        self, t: Translator, node: n.Draw | n.Move, move: Transfer, is_copy: bool = False
    ) -> None:
        """Before the move, since proofs take it that no zone is ever over its capacity."""
        origin, target = move.origin, move.target
        if not (target and target.row and target.zone.cards and node.target):
            return
        copies = Copies(target.zone)
        total = make("add", size_of(copies.in_bag(target.row)), make("size", move.pieces))
        if origin and origin.row and origin.zone is target.zone and is_copy:
            total = make("sub", total, make("eq", origin.row, target.row))
        is_fine = make("le", total, const(copies.room))
        if origin and move.missing is not None:
            # A shortage comes first.
            is_fine = make(
                "or", is_fine, build.is_filled(make("minus", move.pieces, build.bag(origin.zone, origin.row)))
            )
        before, after = f"`{node.target.span.text}` would hold ", f" pieces, but has room for {copies.room}"
        self._graph.require(
            is_fine, t.parts.site("range", node.span, t.context, before, after, NUMBER), total
        )

    def _arrive(self, t: Translator, card: Expr, target: BagRef, name: n.Name | None) -> Expr:
        assert target.row
        copies, row = Copies(target.zone), target.row
        number: Expr = const(copies.room - 1)
        for lower in map(const, reversed(range(copies.room - 1))):
            number = make("if", copies.is_filled(copies.place_in(row, lower)), number, lower)
        place = self._graph.keep(copies.place_in(row, number))
        self._set(copies.cards, place, card)
        return (
            self._graph.keep(copies.packed(place, card), name.word, t.game.meanings[name].type)
            if name
            else card
        )

    def _vacate(self, t: Translator, zone: Zone, place: Expr) -> None:
        self._set(Copies(zone).cards, place, Copies(zone).none)
        for table in zone.fields:
            self._set(table, place, const(t.parts.machine.initial[table.base], table.shape))

    def _set(self, table: Table, place: Expr, value: Expr) -> None:
        self._observer.assigned(table, place, value)
        self._graph.do(Assign(table, place, value))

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
            and not target.zone.cards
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
