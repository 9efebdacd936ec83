"""What one player sees and notices: the manual's "Who sees what"."""

from typing import NamedTuple

from . import zones
from .values import in_order, named, without

HIDDEN = "?"


class Event(NamedTuple):
    gist: tuple
    """What the manual says is noticed."""
    detail: object = None
    """What it neither promises nor rules out, such as the order of a collection."""


class Look(NamedTuple):
    state: tuple
    """Each top-level entry's value, or its pieces, with `HIDDEN` for what is not in view."""
    piles: tuple


class Turn(NamedTuple):
    """Who is asked, and for that player the question and its options. At the end, nobody is."""

    mover: str | None
    question: str | None = None
    options: frozenset = frozenset()


def shown(entry, held, is_seen=True):
    if entry.is_zone:
        return tuple(piece if is_seen else HIDDEN for piece in zones.pieces(held))
    return held if is_seen else HIDDEN


def by_name(pairs):
    return {entry.name: named(value) for entry, value in pairs}


class Observer:
    def __init__(self, player, entries, world, components, seers):
        self.player, self.entries, self.world, self.components = player, entries, world, components
        self._seers = seers
        self.history = []
        self._revealed = set()
        self._state = self._piles = self._untold = None
        """Inside `together`: the table as this player has it, and the events that have to wait."""
        self._followed = set()
        """Inside `together`: the entries that this player saw when it began."""
        self.is_waiting = False
        """Whether another player's part of a `together` is running."""

    def table(self):
        if self._state is not None:
            return Look(tuple(self._state.items()), tuple(self._piles.items()))
        held, seen = self.world.contents, [entry for entry in self.entries if self.sees(entry)]
        in_view = {*seen, *self._revealed}
        return Look(
            tuple((entry, shown(entry, held[entry], entry in in_view)) for entry in self.entries),
            tuple((entry, zones.places(held[entry], HIDDEN)) for entry in seen if entry.is_pile),
        )

    @property
    def is_together(self):
        return self._state is not None

    def sees(self, entry):
        return self.player in self._seers(entry)

    def pause(self, turn):
        if turn.mover == self.player.name:
            self.history += [self.table(), turn]
        elif not self.is_waiting:
            self.history += [self.table(), Turn(turn.mover)]

    def notice(self, event):
        (self._untold if self.is_waiting else self.history).append(event)

    def notice_pick(self, chooser, event, audience):
        """A roll is a pick with no chooser."""
        if chooser is self.player:
            self.history.append(event)
        elif self.player in audience:
            self.notice(event)
        elif not self.is_waiting:
            self.notice(Event((*event.gist[:-1], HIDDEN)))

    def begin_together(self):
        self._state, self._piles = map(dict, self.table())
        self._untold, self._followed = [], set(filter(self.sees, self.entries))

    def end_together(self):
        self.history += self._untold
        self._state = self._piles = self._untold = None
        self.is_waiting = False
        self.history.append(self.table())

    def reveal(self, entry):
        self._revealed.add(entry)
        if self._is_own_doing(entry):
            self._state[entry] = shown(entry, self.world.contents[entry])

    def hide_again(self, entry):
        self._revealed.discard(entry)
        if self._is_own_doing(entry) and entry not in self._followed:
            self._state[entry] = (HIDDEN,) * len(self._state[entry]) if entry.is_zone else HIDDEN

    def assigned(self, entry, value):
        self.hide_again(entry)
        if self._is_own_doing(entry) and self.sees(entry) and entry.owner is self.player:
            self._state[entry] = value

    def added(self, entry, amount, is_seen):
        self.hide_again(entry)
        if self._is_own_doing(entry) and is_seen and self._state[entry] not in (HIDDEN, None):
            numbers = [n for n in self.components.domain(entry.declaration.type) if n is not None]
            self._state[entry] = max(numbers[0], min(self._state[entry] + amount, numbers[-1]))

    def moved(self, entry, is_seen, leaving=(), coming=()):
        if not self._is_own_doing(entry):
            return
        if is_seen:
            self._piles.pop(entry, None)
        if entry in self._followed:
            if is_seen:
                self._state[entry] = in_order(without(self._state[entry], leaving) + coming)
        else:
            room = entry.declaration.capacity and self.components.value(entry.declaration.capacity)
            self._state[entry] = (self._state[entry][len(leaving) :] + (HIDDEN,) * len(coming))[:room]

    def shuffled(self, entry):
        if self._is_own_doing(entry):
            self._piles.pop(entry, None)

    def _is_own_doing(self, entry):
        return self._state is not None and not self.is_waiting and entry in self._state
