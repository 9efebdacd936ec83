"""The copies in a zone whose pieces have state.

A copy is one number: its place among all the zone's places, times the number of kinds, plus its card. The
rules read such a zone only by its places, so a proof needs nothing that ties those to the zone's counts.
"""

from rulecheck.machine import build
from rulecheck.machine.build import NO_ITEMS, ZERO, const, load, make, negate
from rulecheck.machine.expr import Call, Const, Expr, Load, Loop, Var, only_item
from rulecheck.machine.shapes import Scalar, scalar
from rulecheck.machine.storage import Table, Zone


class Copies:
    def __init__(self, zone: Zone) -> None:
        assert zone.cards
        self.zone, self.cards, self.room = zone, zone.cards, zone.cards.axes[-1].shape.count
        self.none = const(-1, zone.cards.shape)
        self._kinds = const(len(zone.kinds))

    def field(self, name: str) -> Table:
        return next(table for table in self.zone.fields if table.name.endswith(f".{name}"))

    def packed(self, place: Expr, card: Expr) -> Expr:
        return make("add", make("mul", place, self._kinds), card)

    def place(self, copy: Expr) -> Expr:
        return digits[0] if (digits := self._digits(copy)) else make("div", copy, self._kinds)

    def card(self, copy: Expr) -> Expr:
        return digits[1] if (digits := self._digits(copy)) else make("mod", copy, self._kinds)

    def row(self, copy: Expr) -> Expr:
        return make("div", self.place(copy), const(self.room))

    def place_in(self, row: Expr, number: Expr) -> Expr:
        return make("add", make("mul", row, const(self.room)), number)

    def is_filled(self, place: Expr) -> Expr:
        return negate(make("eq", load(self.cards, place), self.none))

    def at(self, place: Expr) -> Expr:
        """Only for a place that is known to be filled, for as long as the expression is used."""
        return self.packed(place, self._card_at(place))

    def is_there(self, copy: Expr) -> Expr:
        place, card = self.place(copy), self.card(copy)
        return build.TRUE if card is self._card_at(place) else make("eq", load(self.cards, place), card)

    def numbers(self, row: Expr | None) -> Expr:
        """Those of the places in a bag, or in all of them."""
        return make("range", ZERO, const((self.room if row else self.cards.size) - 1))

    def in_bag(self, row: Expr | None) -> Expr:
        def listed(held: Expr | None) -> Expr:
            number = build.item_var(numbers := self.numbers(held))
            place = self.place_in(held or ZERO, number)
            return make(
                "gather",
                number,
                numbers,
                make("if", self.is_filled(place), make("list", self.at(place)), NO_ITEMS),
            )

        return build.named(row, listed) if row else listed(None)

    def _card_at(self, place: Expr) -> Expr:
        # The maximum changes no card, but has bounds without `none`.
        return make("max", load(self.cards, place), ZERO)

    def _digits(self, copy: Expr) -> tuple[Expr, Expr] | None:
        """Its place and its card, if its form shows them."""
        place, card = ZERO, copy
        match copy:
            case Call(op="add", args=(Call(op="mul", args=(high, kinds)), low)) if kinds is self._kinds:
                place, card = high, low
            case Call(op="add", args=(Const(value=start), low)) if start % self._kinds.value == 0:
                place, card = const(start // self._kinds.value), low
        fits = scalar(card.shape).fits(self.zone.piece.shape) and scalar(place.shape).fits(
            Scalar(0, self.cards.size - 1)
        )
        return (place, card) if fits and not copy.can_fault else None


def is_read_off_a_place(value: Expr) -> bool:
    """Whether it has the form that `Copies.at` gives, which is lost if the value is named or stored."""
    match value:
        case (
            Call(op="add", args=(_, Call(op="max", args=(Load(), Const()))))
            | Call(op="max", args=(Load(), Const()))
        ):
            return not value.can_fault
    return False


def opened(copies: Expr) -> tuple[Var, Expr, Expr, Expr] | None:
    """If they are those of some places: a variable, what it runs over, the test, and the copy."""
    if not (isinstance(copies, Loop) and copies.op == "gather") or copies.can_fault:
        return None
    body = copies.args[2]
    copy = only_item(body.args[1]) if body.op == "if" and body.args[2] is NO_ITEMS else None
    return (
        (copies.variable, copies.args[1], body.args[0], copy) if copy and is_read_off_a_place(copy) else None
    )


def size_of(copies: Expr) -> Expr:
    if places := opened(copies):
        return make("sum", *places[:3])
    return make("size", copies)
