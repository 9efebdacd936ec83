"""Lowers the reading of one item by its position: of a list, of an attribute's entries, or of a pile."""

from dataclasses import replace
from typing import Protocol

from rulecheck.diagnostics import Code, error
from rulecheck.lowering.comprehensions import Translating
from rulecheck.lowering.piles import Pile
from rulecheck.machine import build
from rulecheck.machine.build import ONE, ZERO, const, load, lookup, make
from rulecheck.machine.expr import Expr, fixed_items
from rulecheck.machine.program import BagRef
from rulecheck.machine.shapes import LARGEST, Scalar, collection, column, scalar
from rulecheck.syntax import nodes as n
from rulecheck.value_types import NUMBER

_FURTHEST = 250
"""A list that depends on the play is walked to the item, so the position must be low."""


class Reading(Translating, Protocol):
    def place(self, node: n.Expr) -> BagRef: ...

    def count(self, node: n.Expr, subject: str) -> Expr: ...


def item(t: Reading, written: n.Expr, position: n.Expr) -> Expr:
    def at(items: Expr, given: Expr) -> Expr:
        if t.parts.game.types[position].plain != NUMBER:
            return _nth(items, given, position)
        shape, subject = collection(items.shape), f"the position `{position.span.text}`"
        given = t.guard(given, NUMBER, Scalar(1, max(1, shape.most)), position, subject)

        def found(number: Expr) -> Expr:
            site = t.parts.site(
                "range", position.span, t.context, f"`{written.span.text}` has no item ", "", NUMBER
            )
            is_there = make("le", number, make("size", items))
            return build.after(
                [fault_unless(is_there, number, site)], _nth(items, make("sub", number, ONE), position)
            )

        return build.named(given, found)

    items, given = t.value(written), t.plain(position)
    if items.op == "lookup":
        return build.named(items.args[0], lambda row: at(build.rebuilt(items, [row]), given))
    return build.named(items, lambda held: at(held, given))


def top(t: Reading, call: n.Apply) -> Expr:
    (written, *count), place = call.arguments, t.place(call.arguments[0])
    zone = t.parts.zone(t.parts.game.symbols[place.zone.name])
    assert zone.order and place.row
    table = t.parts.earlier_table(zone.order) if t.context.looking_back else zone.order
    pile, name = Pile(replace(place.zone, order=table)), f"`{written.span.text}`"

    def piece(row: Expr, entry: Expr) -> Expr:
        bag, known = build.bag(place.zone, row), pile.known_piece(entry)
        # The test always holds, but tells a proof that the piece lies in the zone.
        found = make("if", make("has", bag, known), known, make("first", bag))
        if not t.parts.may_be_shuffled(zone):
            return found
        message = f"the top of {name} is shuffled, so only a draw can tell what lies there"
        return build.after(
            [
                fault_unless(
                    pile.is_known(entry), ZERO, t.parts.site("ambiguous", call.span, t.context, message)
                )
            ],
            found,
        )

    def read(row: Expr) -> Expr:
        order, size = load(table, row), load(place.zone.sizes, row)
        if not count:
            site = t.parts.site("shortage", call.span, t.context, f"{name} is empty, so it has no top")
            return build.after(
                [build.within(size, Scalar(1, LARGEST), site)], piece(row, _nth(order, ZERO, call))
            )
        places = make(
            "range", ZERO, make("sub", make("min", t.count(count[0], "the number of pieces"), size), ONE)
        )
        return build.mapped(
            places, lambda at: build.named(_nth(order, at, count[0]), lambda entry: piece(row, entry))
        )

    return build.named(place.row, read)


def fault_unless(condition: Expr, shown: Expr, site: int) -> Expr:
    """A fault unless the condition holds. The value that is shown is not below 0."""
    return make("if", condition, ZERO, build.within(shown, Scalar(-1, -1), site))


def _nth(items: Expr, place: Expr, node: n.Node) -> Expr:
    """Counting from 0. The items are cheap to read, and there is such an item."""
    shape = collection(items.shape)
    if not shape.most or not scalar(place.shape).count:
        return build.after([place], make("first", items))
    if (fixed := fixed_items(items)) is not None and items.op == "const":
        return lookup(fixed, place, shape.item)
    if items.op == "range":
        return make("add", items.args[0], place)
    if items.op == "lookup":
        columns = [column(items.values, each) for each in range(shape.most)]
        flat = [value for row in zip(*columns, strict=True) for value in row]
        return lookup(flat, make("add", make("mul", items.args[0], const(shape.most)), place), shape.item)
    last = min(shape.most - 1, scalar(place.shape).high)
    if last >= _FURTHEST:
        message = f"this could be past item {_FURTHEST} of a collection that depends on the play"
        raise error(Code.TOO_LARGE, node.span, message, "keep it lower with `min`, or use a table")

    def walked(rest: Expr, at: Expr, passed: int) -> Expr:
        if passed == last:
            return make("first", rest)
        onward = build.named(make("rest", rest), lambda further: walked(further, at, passed + 1))
        return make("if", make("le", at, const(passed)), make("first", rest), onward)

    return build.named(place, lambda at: walked(items, at, 0))
