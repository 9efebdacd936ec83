"""Lowers what an expression reads of a copy: its card, its owner, its state and whether it is still there."""

from collections.abc import Callable

from rulecheck.lowering.copies import Copies, is_read_off_a_place
from rulecheck.lowering.positions import Reading, fault_unless
from rulecheck.machine import build
from rulecheck.machine.build import const, load, lookup, make
from rulecheck.machine.expr import Expr
from rulecheck.machine.shapes import loosest
from rulecheck.machine.storage import owners
from rulecheck.meaning.game import Role
from rulecheck.syntax import nodes as n
from rulecheck.value_types import Type


def copies_of(t: Reading, type: Type) -> Copies:
    node = t.parts.game.copies_in(type)
    assert node
    zone = t.parts.zone(t.parts.game.meanings[node.name])
    return Copies(t.parts.earlier_zone(zone) if t.context.looking_back else zone)


def as_cards(t: Reading, value: Expr, type: Type) -> Expr:
    if type.form == "many":
        return build.mapped(value, lambda item: as_cards(t, item, type.inner))
    copies = copies_of(t, type)
    if type.form != "optional":
        return copies.card(value)
    return build.named(
        value, lambda copy: make("if", make("eq", copy, copies.none), copies.none, copies.card(copy))
    )


def attribute(t: Reading, node: n.Attribute) -> Expr:
    game, word = t.parts.game, node.name.word
    copies, copy = copies_of(t, game.types[node.owner]), t.plain(node.owner)
    if game.field_of(node):
        return load(copies.field(word), present_place(t, copy, node.owner))
    kind = copies.zone.piece.type.name
    if word in game.kinds[kind].attributes or word not in ("card", "owner"):
        return lookup(t.parts.attribute(kind, word), copies.card(copy), loosest(game.types[node]))
    if word == "card":
        return copies.card(copy)
    seats = [seat for (seat,) in owners(copies.zone.sizes.axes)]
    return copies.row(copy) if seats == list(range(len(seats))) else lookup(seats, copies.row(copy))


def present_place(t: Reading, copy: Expr, node: n.Expr) -> Expr:
    """With a fault if the copy has left it."""
    copies = copies_of(t, type := t.parts.game.types[node].plain)

    def place(held: Expr) -> Expr:
        if (is_there := copies.is_there(held)) is build.TRUE:
            return copies.place(held)
        before, after = f"`{node.span.text}` is ", f", which has left `{copies.zone.name}`"
        site = t.parts.site("range", node.span, t.context, before, after, type)
        return build.after([fault_unless(is_there, held, site)], copies.place(held))

    return _named(copy, place)


def membership(t: Reading, item: n.Expr, zone: n.Expr) -> Expr | None:
    """For `u in field[p]`, which needs no loop."""
    game, symbol = t.parts.game, t.parts.game.named_by(zone)
    is_copy = game.types[item].form == "named" and game.copies_in(game.types[item])
    if not (is_copy and symbol and symbol.role is Role.ZONE) or game.as_cards & {item, zone}:
        return None
    copies, copy, row = copies_of(t, game.types[item]), t.value(item), t.place(zone).row
    return _named(copy, lambda held: is_in(copies, held, row))


def is_in(copies: Copies, copy: Expr, row: Expr | None) -> Expr:
    return make("and", make("eq", copies.row(copy), row) if row else const(True), copies.is_there(copy))


def _named(copy: Expr, use: Callable[[Expr], Expr]) -> Expr:
    is_light = is_read_off_a_place(copy) or (copy.weight < 12 and not copy.can_fault)
    return use(copy) if is_light else build.named(copy, use)
