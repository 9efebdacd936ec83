"""The order of a pile: a list from the top down, beside the zone's counts.

A piece whose place is known is listed as itself. A shuffled one is listed as itself plus its batch's number
times the number of kinds. Where only one batch can ever lie, it is listed as `none` instead, and the counts
say what the batch holds: then piles that differ only in their shuffled pieces share one list, which makes
positions far smaller.
"""

from collections import defaultdict
from dataclasses import replace
from functools import lru_cache

from rulecheck.machine import build
from rulecheck.machine.build import ONE, ZERO, const, make, negate
from rulecheck.machine.expr import Expr
from rulecheck.machine.shapes import Scalar, collection, none_of, scalar
from rulecheck.machine.storage import Axis, Zone
from rulecheck.meaning.game import Game, Role, Symbol
from rulecheck.syntax import nodes as n


def entry_shape(piece: Axis, room: int, is_layered: bool) -> Scalar:
    if is_layered:
        return replace(piece.shape, high=piece.shape.high + room * piece.shape.count)
    return replace(piece.shape, none=none_of(piece.type))


@lru_cache(maxsize=4)
def shuffled_and_layered(game: Game) -> tuple[set[Symbol], set[Symbol]]:
    """The piles that may hold a shuffled batch, and those that one may leave or enter as a whole."""
    nodes = [node for declaration in game.declarations for node in declaration.walk()]
    passed: dict[Symbol, list[n.Expr]] = defaultdict(list)
    for node in nodes:
        if isinstance(node, n.Apply) and (callee := game.named_by(node)):
            for parameter, argument in zip(callee.parameters, node.arguments, strict=False):
                passed[parameter].append(argument)

    def piles(zone: n.Expr | None, through: frozenset[Symbol] = frozenset()) -> set[Symbol]:
        symbol = game.named_by(zone) if zone else None
        # A rule that nests may pass its own parameter on to itself.
        if symbol is None or symbol.role is not Role.ZONE or symbol in through:
            return set()
        if isinstance(symbol.node, n.Zone):
            return {symbol} if symbol.node.ordered else set()
        return {pile for argument in passed[symbol] for pile in piles(argument, through | {symbol})}

    shuffled = {pile for node in nodes if isinstance(node, n.Shuffle) for pile in piles(node.pile)}
    shuffled |= {
        game.meanings[z.name] for z in game.all(n.Zone) if z.initial and game.is_built_in(z.initial, "all")
    }
    moves = [node for node in nodes if isinstance(node, n.Move) and game.is_built_in(node.pieces, "all")]
    routes = {
        (origin, target) for move in moves for origin in piles(move.origin) for target in piles(move.target)
    }
    layered: set[Symbol] = set()
    while fresh := {pile for route in routes if route[0] in shuffled | layered for pile in route} - layered:
        layered |= fresh
    return shuffled | layered, layered


class Pile:
    """Formulas for one zone's order. `order` is always the list as it stands."""

    def __init__(self, zone: Zone) -> None:
        self._low, self._kinds, self._room = (
            const(zone.kinds.start),
            const(max(1, len(zone.kinds))),
            zone.capacity,
        )
        entries = scalar(collection(zone.order.shape).item) if zone.order else zone.piece.shape
        self._blank = None if entries.none is None else const(entries.none, entries)

    @property
    def is_layered(self) -> bool:
        return self._blank is None

    def shuffled(self, pieces: Expr) -> Expr:
        return build.mapped(pieces, lambda piece: self._blank or self._entry(piece, ONE))

    def top(self, order: Expr, contents: Expr) -> Expr:
        """What the top piece can be: the one known to lie there, or any of its batch."""
        top = make("first", order)
        if self._blank:
            known, elsewhere = top, order
        else:
            known = self._piece(top)
            others = build.filtered(
                order, lambda entry: negate(make("eq", self._batch(entry), self._batch(top)))
            )
            elsewhere = build.mapped(others, self._piece)
        is_known = make("and", build.is_filled(order), self.is_known(top))
        return make("if", is_known, make("list", known), make("minus", contents, elsewhere))

    def is_known(self, entry: Expr) -> Expr:
        return negate(make("eq", entry, self._blank)) if self._blank else make("eq", self._batch(entry), ZERO)

    def known_piece(self, entry: Expr) -> Expr:
        return make("max", entry, self._low) if self._blank and self._low is ZERO else self._piece(entry)

    def without_top(self, order: Expr, piece: Expr) -> Expr:
        if self._blank:
            return make("rest", order)
        return make("minus", order, make("list", self._entry(piece, self._batch(make("first", order)))))

    def without(self, order: Expr, pieces: Expr) -> Expr:
        """The highest known copy goes, or else one from the highest batch. If layered, give one piece."""
        if self._blank:
            return make("minus", make("minus", order, pieces), self.shuffled(make("minus", pieces, order)))
        piece = make("first", pieces)
        copies = build.filtered(order, lambda entry: make("eq", self._piece(entry), piece))
        return make(
            "minus", order, make("if", make("has", order, piece), pieces, make("list", make("first", copies)))
        )

    def laid(self, order: Expr, entries: Expr, under: bool) -> Expr:
        return make("concat", *((order, entries) if under else (make("reverse", entries), order)))

    def stacked(self, order: Expr, other: "Pile", lifted: Expr, under: bool) -> Expr:
        """With another layered pile on or under this one. Its batches get numbers that are free here."""

        def moved(entry: Expr) -> Expr:
            batch = other._batch(entry)
            return self._entry(
                other._piece(entry),
                make("if", make("lt", ZERO, batch), make("add", batch, const(self._room)), ZERO),
            )

        return build.named(self.laid(order, build.mapped(lifted, moved), under), self._renumbered)

    def _renumbered(self, order: Expr) -> Expr:
        """A batch is numbered by how many pieces lie in those up to it, so never past the capacity."""

        def renumbered(entry: Expr) -> Expr:
            other = build.item_var(order)
            batch = self._batch(other)
            is_counted = make("and", make("lt", ZERO, batch), make("le", batch, self._batch(entry)))
            return self._entry(self._piece(entry), make("sum", other, order, is_counted))

        return build.mapped(order, renumbered)

    def _entry(self, piece: Expr, batch: Expr) -> Expr:
        return make("add", piece, make("mul", batch, self._kinds))

    def _piece(self, entry: Expr) -> Expr:
        return make("add", make("mod", make("sub", entry, self._low), self._kinds), self._low)

    def _batch(self, entry: Expr) -> Expr:
        return make("div", make("sub", entry, self._low), self._kinds)
