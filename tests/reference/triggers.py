"""Events, and the order in which effects answer them."""

from rulecheck.syntax import nodes

from .abilities import holders, scope_of
from .copies import Copy, as_card
from .pauses import Pause
from .storage import Local


class _Cancel(Exception):
    pass


class Triggers:
    """A part of `Runner`."""

    def _trigger(self, trigger, names):
        event = self.game.meanings[trigger.call.name]
        arguments = list(self.passed(event.node, trigger.call, names).values())
        card = trigger.card and self.reader.real(trigger.card, names)
        chooser = trigger.chooser and self.reader.real(trigger.chooser, names)
        present = [h for ability in self.game.abilities.get(event, ()) for h in holders(self.reader, ability)]
        if card:
            waiting = [holder for holder in present if _is_of(holder, card)]
        else:
            waiting = self._in_order([holder for holder in present if holder.zone], event, arguments)
        try:
            with self.under_way(event.node):
                while waiting:
                    holder = (
                        (yield from self._next(chooser, event, waiting, arguments)) if chooser else waiting[0]
                    )
                    if not holder:
                        break
                    waiting.remove(holder)
                    yield from self._effect(holder, arguments)
        except _Cancel:
            block = trigger.if_cancelled
        else:
            block = trigger.unless_cancelled
        if block:
            yield from self._block(block, names)

    def _cancel(self, statement, names):
        raise _Cancel

    def _effect(self, holder, arguments):
        if (scope := scope_of(self.reader, holder, arguments, self.names)) is not None:
            audience = self.audiences.seers(holder.zone) if holder.zone else self.audiences.everybody
            scope[holder.ability.this] = Local(holder.this, audience)
            yield from self._rule(holder.ability.node, scope)

    def _in_order(self, listeners, event, arguments):
        """They come as written, which settles the last ties."""
        players, declared = self.components.players, self.game.all(nodes.Zone)
        given = zip(event.parameters, arguments, strict=True)
        first = next(
            (a.value for p, a in given if (p.type.form, p.type.name) == ("named", "Player")), players[0]
        )
        owners = [*players[first.index :], *players[: first.index], None]

        def key(listener):
            zone, table = listener.zone, list(self.components.entries(listener.zone.declaration).values())
            where = owners.index(zone.owner), declared.index(zone.declaration), table.index(zone)
            return *where, listener.this.index, listener.which

        return sorted(listeners, key=key)

    def _next(self, chooser, event, waiting, arguments):
        abilities, ready = self.game.abilities[event], {}
        for listener in waiting:
            if scope_of(self.reader, listener, arguments, self.names) is not None:
                ready.setdefault(_name(listener, abilities), listener)
        if len(ready) < 2:
            return next(iter(ready.values()), None)
        self.is_paused = True
        name = yield Pause(chooser, "next effect", tuple(ready))
        zones = [z for a in abilities if a.zone for z in self.components.entries(a.zone).values()]
        self._picked(chooser, name, self.audiences.of_entries(zones))
        return ready[name]


def _is_of(holder, card):
    """Whether it is an own effect of the card, or a listener of the copy."""
    return holder.this is card and isinstance(card, Copy) if holder.zone else holder.this is as_card(card)


def _name(listener, abilities):
    ability, this = listener.ability, listener.this
    alike = [
        other for other in abilities if other.zone is ability.zone and other.card.name == ability.card.name
    ]
    name = this.name if isinstance(this, Copy) else f"{this.name} in {listener.zone.name}"
    return name if ability is alike[0] else f"{name} #{alike.index(ability) + 1}"
