"""Finds the copies of cards that listen to an event, in their order."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from functools import partial

from rulecheck.lowering.abilities import Holder, is_once, zone_of
from rulecheck.lowering.components import Components
from rulecheck.lowering.copies import Copies
from rulecheck.lowering.graph import Graph
from rulecheck.lowering.places import indices_in_words
from rulecheck.machine import build
from rulecheck.machine.build import NO_ITEMS, ONE, TRUE, ZERO, const, load, lookup, make
from rulecheck.machine.expr import Expr, only_item
from rulecheck.machine.storage import Zone, owners
from rulecheck.meaning.game import CardAbility, Symbol
from rulecheck.syntax import nodes as n
from rulecheck.value_types import NUMBER, PLAYER, Type, named


@dataclass
class _Group:
    """The listeners in one zone. From `first` on, there is one for a place or bag, a card and a turn."""

    zone: Zone
    first: int
    by_card: list[list[CardAbility]]

    @property
    def most(self) -> int:
        return max(map(len, self.by_card))

    @property
    def spots(self) -> int:
        return (self.zone.cards or self.zone.sizes).size

    @property
    def is_owned(self) -> bool:
        return any(axis.type == PLAYER for axis in self.zone.sizes.axes)

    @property
    def stride(self) -> int:
        return len(self.by_card) * self.most


class Listeners:
    """Those of one event."""

    def __init__(self, parts: Components, event: Symbol, looking_back: bool) -> None:
        self._parts, self._event = parts, event
        self.abilities = [ability for ability in parts.game.abilities.get(event, ()) if ability.zone]
        self._groups: dict[n.Zone | None, _Group] = {}
        first = 0
        for node in parts.game.all(n.Zone):
            if own := [ability for ability in self.abilities if ability.zone is node]:
                group = self._groups[node] = _Group(
                    zone := zone_of(parts, own[0], looking_back), first, [[] for _ in zone.kinds]
                )
                for ability in own:
                    group.by_card[ability.card.index].append(ability)
                first += group.spots * group.stride

    @property
    def zones(self) -> list[Zone]:
        return [group.zone for group in self._groups.values()]

    def present(self, starter: Expr) -> Expr:
        """All that listen now, in their order."""
        seat, groups = build.item_var(circle := self._circle(starter)), self._groups.values()
        owned = [self._in_bags(group, self._rows(group, seat)) for group in groups if group.is_owned]
        others = [self._in_bags(group, self._rows(group, None)) for group in groups if not group.is_owned]
        by_seat = make("gather", seat, circle, build.balanced("concat", owned, NO_ITEMS))
        return build.balanced("concat", [by_seat, *others], NO_ITEMS)

    def can_be_met_in_passing(
        self, leaving: Container[n.Node | None], entering: Container[n.Node | None]
    ) -> bool:
        """Whether those that `visit` meets are those that were present at the start and are still there."""
        return not any(
            ability.zone in entering
            or (
                ability.zone in leaving
                and not (ability.zone and ability.zone.fields)
                and not is_once(ability)
            )
            for ability in self.abilities
        )

    def visit(
        self, graph: Graph, starter: Expr, only_row: Expr | None, run: Callable[[CardAbility, Holder], None]
    ) -> None:
        """Goes through the zones themselves, in the order of `present`. Perhaps only one bag can matter."""
        if only_row:
            self._visit_bag(graph, next(iter(self._groups.values())), graph.keep(only_row), run)
            return

        def in_bags(group: _Group, rows: Expr) -> None:
            graph.for_each(
                rows, "", NUMBER, 1, lambda row: self._visit_bag(graph, group, graph.keep(row), run)
            )

        def of_seat(seat: Expr) -> None:
            for group in owned:
                rows = self._rows(group, seat)
                if row := only_item(rows):
                    self._visit_bag(graph, group, row, run)
                else:
                    in_bags(group, rows)

        if owned := [group for group in self._groups.values() if group.is_owned]:
            graph.for_each(self._circle(starter), "", PLAYER, 1, of_seat)
        for group in (group for group in self._groups.values() if not group.is_owned):
            in_bags(group, self._rows(group, None))

    def _visit_bag(
        self, graph: Graph, group: _Group, row: Expr, run: Callable[[CardAbility, Holder], None]
    ) -> None:
        zone, listening = group.zone, {card: own for card, own in enumerate(group.by_card) if own}

        def run_all(abilities: list[CardAbility], holder: Holder) -> None:
            for ability in abilities:
                run(ability, holder)

        def in_place(number: Expr) -> None:
            copies = Copies(zone)
            place = graph.keep(copies.place_in(row, number))
            cases = {
                card: partial(run_all, own, Holder(zone, row, copies.packed(place, const(card))))
                for card, own in listening.items()
            }
            graph.switch(graph.keep(load(copies.cards, place)), cases)

        def of_card(card: int) -> None:
            own, holder = listening[card], Holder(zone, row, const(card))
            count = build.count_in(zone, row, const(card))

            def of_copy(number: Expr) -> None:
                for ability in own:
                    graph.unless(
                        make("eq", number, ONE) if is_once(ability) else TRUE, skipped := graph.label()
                    )
                    run(ability, holder)
                    graph.resume(skipped)

            graph.for_each(
                const((1,)) if all(map(is_once, own)) else make("range", ONE, count), "", NUMBER, 1, of_copy
            )

        if zone.cards:
            graph.for_each(Copies(zone).numbers(row), "", NUMBER, 1, in_place)
        for card in () if zone.cards else listening:
            of_card(card)

    def _circle(self, starter: Expr) -> Expr:
        seats = range(self._parts.machine.players)
        return lookup([(*seats[first:], *seats[:first]) for first in seats], starter)

    def _rows(self, group: _Group, seat: Expr | None) -> Expr:
        rows, seats = list(enumerate(owners(group.zone.sizes.axes))), range(self._parts.machine.players)
        if not seat:
            return make("range", ZERO, const(len(rows) - 1))
        by_seat = [tuple(row for row, own in rows if each in own) for each in seats]
        return make("list", seat) if len(rows) == len(seats) else lookup(by_seat, seat)

    def ability_number(self, listener: Expr) -> Expr:
        """Its place in `abilities`."""
        numbers, found = {ability: number for number, ability in enumerate(self.abilities)}, list[int]()
        for group in self._groups.values():
            turns = range(group.most)
            found += group.spots * [
                numbers[own[turn]] if turn < len(own) else 0 for own in group.by_card for turn in turns
            ]
        return lookup(found, listener)

    def holder(
        self, ability: CardAbility, listener: Expr, keep: Callable[[Expr], Expr] = lambda spot: spot
    ) -> Holder:
        group, card = self._groups[ability.zone], const(ability.card.index)
        spot = make("div", make("sub", listener, const(group.first)), const(group.stride))
        spot = keep(build.clamped(spot, 0, group.spots - 1))
        if not group.zone.cards:
            return Holder(group.zone, spot, card)
        copies = Copies(group.zone)
        return Holder(group.zone, make("div", spot, const(copies.room)), copies.packed(spot, card))

    def named(self) -> Type:
        """Their type, for a choice among them. No designer's name has a space."""
        type, words, names = named(f"listener to {self._event.name}"), self._parts.machine.words, list[str]()
        for group in self._groups.values():
            zone, cards = group.zone, self._parts.members(group.zone.piece.type.name)
            bags = (indices_in_words(words, zone.sizes.axes, index) for index in zone.sizes.indices)
            plain = (f"{card} in {zone.name}{f'[{bag}]' * bool(bag)}" for bag in bags for card in cards)
            holders = self._parts.members(zone.name) if zone.cards else plain
            names += (
                holder + f" #{turn + 1}" * bool(turn) for holder in holders for turn in range(group.most)
            )
        words.members[type.name] = names
        return type

    def _in_bags(self, group: _Group, rows: Expr) -> Expr:
        if row := only_item(rows):
            return self._in_bag(group, row)
        return make("gather", row := build.item_var(rows), rows, self._in_bag(group, row))

    def _in_bag(self, group: _Group, row: Expr) -> Expr:
        def listeners(spot: Expr, card: Expr, is_first_copy: bool = True) -> Expr:
            turns = [
                tuple(
                    kind * group.most + turn for turn, a in enumerate(own) if is_first_copy or not is_once(a)
                )
                for kind, own in enumerate(group.by_card)
            ]
            start = make("add", make("mul", spot, const(group.stride)), const(group.first))
            return build.mapped(lookup(turns, card), lambda turn: make("add", start, turn))

        if group.zone.cards:
            copies = Copies(group.zone)
            place = copies.place_in(row, number := build.item_var(numbers := copies.numbers(row)))
            found = listeners(place, make("max", load(copies.cards, place), ZERO))
            return make("gather", number, numbers, make("if", copies.is_filled(place), found, NO_ITEMS))
        card = build.item_var(cards := const(tuple(kind for kind, own in enumerate(group.by_card) if own)))
        count = build.count_in(group.zone, row, card)
        further = make("range", const(2), count)
        again = make("gather", build.item_var(further), further, listeners(row, card, is_first_copy=False))
        return make(
            "gather",
            card,
            cards,
            make("if", make("le", ONE, count), make("concat", listeners(row, card), again), NO_ITEMS),
        )
