"""Keeps the places of a zone with state in step with its contents, while an imagined position is redealt."""

import random
from collections.abc import Iterator, Sequence
from typing import Any

from rulecheck.knowledge.card_counting import Bag
from rulecheck.machine.program import Machine
from rulecheck.machine.shapes import Value, none_of
from rulecheck.value_types import Type


def named_copies(machine: Machine, slots: Sequence[Any], bag: Bag) -> dict[int, int]:
    """By place, the cards of those in the bag that some state or local names. Another card would not do."""
    if not (cards := bag.zone.cards):
        return {}
    live, places = machine.blocks[slots[0]].live, _places(bag)
    found = (
        divmod(copy, len(bag.zone.kinds))
        for table in machine.tables
        if _item(table.type).name == bag.zone.name and (table.lasting or table in live)
        for slot in table.slots
        for copy in _flat(slots[slot])
    )
    return {place: card for place, card in found if place in places and slots[cards.base + place] == card}


def match_places(machine: Machine, slots: list[Any], bag: Bag, chance: random.Random) -> None:
    """Changes as few places as it can. A card that stands in for another takes over its state."""
    if not (cards := bag.zone.cards):
        return
    nothing, wanted, named = (
        none_of(cards.type),
        bag.pieces(slots[bag.slots]),
        named_copies(machine, slots, bag),
    )
    empty = [place for place in _places(bag) if slots[cards.base + place] == nothing]
    filled, wrong = [place for place in _places(bag) if place not in empty], []
    for place in sorted(chance.sample(filled, len(filled)), key=lambda place: place not in named):
        if wanted[card := slots[cards.base + place]]:
            wanted[card] -= 1
        else:
            wrong.append(place)
    missing = chance.sample(list(wanted.elements()), wanted.total())
    for place in [*wrong, *empty]:
        slots[cards.base + place] = card = missing.pop() if missing else nothing
        for table in bag.zone.fields if card == nothing else ():
            slots[table.base + place] = machine.initial[table.base + place]


def _places(bag: Bag) -> range:
    assert bag.zone.cards
    room = bag.zone.cards.size // bag.zone.rows
    return range(bag.row * room, (bag.row + 1) * room)


def _item(type: Type) -> Type:
    return _item(type.inner) if type.form in ("many", "optional") else type


def _flat(value: Value) -> Iterator[int]:
    if isinstance(value, int):
        yield value
    else:
        yield from (number for item in value for number in _flat(item))
