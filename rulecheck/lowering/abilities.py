"""What a line of a `card` block means for one copy of its card, and the sum that a bonus is."""

from collections.abc import Sequence
from typing import NamedTuple

from rulecheck.lowering.components import Components
from rulecheck.lowering.comprehensions import Translating
from rulecheck.lowering.context import Binding, Context
from rulecheck.lowering.copies import Copies
from rulecheck.machine import build
from rulecheck.machine.build import ONE, TRUE, ZERO, const, load, lookup, make
from rulecheck.machine.expr import Expr
from rulecheck.machine.shapes import scalar
from rulecheck.machine.storage import Zone
from rulecheck.meaning.game import CardAbility, Game, Symbol
from rulecheck.syntax import nodes as n


class Holder(NamedTuple):
    """Where a card lies. `this` is its copy, or in a zone with no state the card."""

    zone: Zone
    row: Expr
    this: Expr

    @property
    def is_there(self) -> Expr:
        if self.zone.cards:
            return Copies(self.zone).is_there(self.this)
        return make("lt", ZERO, build.count_in(self.zone, self.row, self.this))


def zone_of(parts: Components, ability: CardAbility, looking_back: bool) -> Zone:
    assert ability.zone
    zone = parts.zone(parts.game.meanings[ability.zone.name])
    return parts.earlier_zone(zone) if looking_back else zone


def _with_arguments(t: Translating, ability: CardAbility, arguments: Sequence[Expr]) -> Translating:
    game, node, outer, name = t.parts.game, ability.node, t.context, ability.card.name
    names: dict[Symbol, Binding] = {
        game.meanings[p]: value for p, value in zip(node.parameters, arguments, strict=True)
    }
    prose = node.prose or game.prose_of(node)
    return t.within(
        Context(names, name, prose, outer.looking_back, outer.folding, cards=(*outer.cards, name))
    )


def _indices(game: Game, ability: CardAbility) -> list[tuple[n.Expr, Symbol | None]]:
    """Those of its zone, each with the name that it declares, if it stands for any."""
    written = ability.node.presence.zone if ability.node.presence else None
    meanings = (
        ((index, game.meanings.get(index)) for index in written.indices)
        if isinstance(written, n.Index)
        else ()
    )
    return [(index, symbol if symbol and symbol.node is index else None) for index, symbol in meanings]


def named_row(t: Translating, ability: CardAbility, arguments: Sequence[Expr]) -> Expr | None:
    """The one bag whose indices fit, if the arguments alone settle that."""
    indices, inner, row = _indices(t.parts.game, ability), _with_arguments(t, ability, arguments), ZERO
    if not indices or any(symbol for _, symbol in indices):
        return None
    for (index, _), axis in zip(indices, zone_of(t.parts, ability, False).sizes.axes, strict=True):
        value = inner.value(index)
        is_settled = value.reads <= {
            table for given in arguments for table in given.reads if not table.lasting
        }
        if value.can_fault or not is_settled or axis.members or not scalar(value.shape).fits(axis.shape):
            return None
        row = make(
            "add", make("mul", row, const(axis.shape.count)), make("sub", value, const(axis.shape.low))
        )
    return row


def entered(
    t: Translating,
    ability: CardAbility,
    arguments: Sequence[Expr],
    holder: Holder | None,
    is_named: bool = False,
) -> tuple[Context, Expr]:
    """The context of its line, and whether its indices fit and its `where` holds."""
    inner, given = _with_arguments(t, ability, arguments), []
    for place, (index, symbol) in enumerate(_indices(t.parts.game, ability) if not is_named else ()):
        assert holder
        values = [each[place] for each in holder.zone.sizes.indices]
        value = holder.row if values == list(range(len(values))) else lookup(values, holder.row)
        if symbol:
            inner = inner.binding(symbol, value)
        else:
            given.append((index, value))
    inner = inner.binding(ability.this, holder.this if holder else const(ability.card.index))
    tests = [make("eq", inner.value(index), value) for index, value in given]
    return inner.context, build.balanced("and", [*tests, inner.condition(ability.node.condition)], TRUE)


def is_once(ability: CardAbility) -> bool:
    return bool(ability.node.presence and ability.node.presence.once)


def bonus(t: Translating, symbol: Symbol, arguments: Sequence[Expr]) -> Expr:
    """The arguments are cheap to read."""
    terms = [_added(t, ability, arguments) for ability in t.parts.game.abilities.get(symbol, ())]
    return build.balanced("add", terms, ZERO)


def _added(t: Translating, ability: CardAbility, arguments: Sequence[Expr]) -> Expr:
    row = named_row(t, ability, arguments)

    def amount(holder: Holder | None) -> Expr:
        assert isinstance(ability.node, n.Addition)
        context, applies = entered(t, ability, arguments, holder, is_named=row is not None)
        return make("if", applies, t.within(context).plain(ability.node.amount), ZERO)

    if not ability.zone:
        return amount(None)
    zone, card = zone_of(t.parts, ability, t.context.looking_back), const(ability.card.index)

    def in_bag(bag: Expr) -> Expr:
        holder = Holder(zone, bag, card)
        each = make("mul", amount(holder), ONE if is_once(ability) else build.count_in(zone, bag, card))
        return make("if", holder.is_there, each, ZERO)

    def in_places(bag: Expr | None) -> Expr:
        copies = Copies(zone)
        place = copies.place_in(bag or ZERO, number := build.item_var(numbers := copies.numbers(bag)))
        each = amount(Holder(zone, bag or make("div", place, const(copies.room)), copies.at(place)))
        return make(
            "sum", number, numbers, make("if", make("eq", load(copies.cards, place), card), each, ZERO)
        )

    if row:
        return build.named(row, in_places if zone.cards else in_bag)
    if zone.cards:
        return in_places(None)
    each_row = build.item_var(rows := make("range", ZERO, const(zone.rows - 1)))
    return make("sum", each_row, rows, in_bag(each_row))
