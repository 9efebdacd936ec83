"""Who has each line of a `card` block just now, and whether the line applies."""

from typing import NamedTuple

from rulecheck.meaning.game import CardAbility
from rulecheck.syntax import nodes

from . import zones
from .copies import Copy, copies_in
from .storage import Entry, Local
from .values import rank


class Holder(NamedTuple):
    """A card or a copy, with one of its lines."""

    ability: CardAbility
    this: object
    zone: Entry | None = None
    """None for the card's own line."""
    which: int = 0
    """Counts the copies of a card in a zone with no state."""


def holders(reader, ability):
    """By index and place."""
    components, held = reader.components, reader.world.contents
    card = components.member(ability.card.type.name, ability.card.name)
    if not ability.zone:
        return [Holder(ability, card)]
    table = list(components.entries(ability.zone).values())
    if ability.zone.fields:
        copies = copies_in(table, components, reader.world)
        return [Holder(ability, copy, copy.zone) for copy in copies if copy.card is card]
    found = [Holder(ability, card, z, n) for z in table for n in range(zones.pieces(held[z]).count(card))]
    return [holder for holder in found if holder.which == 0 or not ability.node.presence.once]


def scope_of(reader, holder, arguments, names):
    """The names that the line is read with, or None if it does not apply now. The arguments are `Local`."""
    line, meanings, everybody = (
        holder.ability.node,
        reader.game.meanings,
        frozenset(reader.components.players),
    )
    if holder.zone and not _is_there(holder, reader.world):
        return None
    names = names | {meanings[name]: given for name, given in zip(line.parameters, arguments, strict=True)}
    names[holder.ability.this] = Local(holder.this)
    if holder.zone and isinstance(line.presence.zone, nodes.Index):
        indices = list(zip(line.presence.zone.indices, holder.zone.index, strict=True))
        for written, value in indices:
            if written in meanings and meanings[written].node is written:
                names[meanings[written]] = Local(value, everybody)
        if any(rank(reader.value(written, names)) != rank(value) for written, value in indices):
            return None
    return names if not line.condition or reader.real(line.condition, names) else None


def _is_there(holder, world):
    if isinstance(holder.this, Copy):
        return holder.this.is_there(world)
    return holder.this in zones.pieces(world.contents[holder.zone])


def bonus(reader, symbol, arguments, names):
    total = 0
    for ability in reader.game.abilities.get(symbol, ()):
        for holder in holders(reader, ability):
            if (scope := scope_of(reader, holder, arguments, names)) is not None:
                total += reader.real(ability.node.amount, scope)
    return total
