"""The statements that move pieces."""

from rulecheck.syntax import nodes

from . import zones
from .copies import copies_in
from .observers import HIDDEN, Event
from .pauses import Pause
from .storage import Local
from .values import Fault, named, real, spelled


class Pieces:
    """A part of `Runner`."""

    def start_zone(self, zone, entry):
        if zone.initial is None:
            layers = ()
        elif self.game.is_built_in(zone.initial, "all"):
            layers = zones.batch(self.components.every_piece(zone.type))
        else:
            layers = self.components.value(zone.initial)
        self._fill(entry, layers)
        for place in entry.places:
            self._clear(place)
        self._arrive(entry, layers)

    def _draw(self, draw, names):
        count = self.reader.count(draw.count, names) if draw.count else 1
        (origin,), (target,) = (self.reader.entries(end, names) for end in (draw.origin, draw.target))
        if draw.up_to:
            count = min(count, len(zones.pieces(self.held[origin])))
        for _ in range(count):
            self.is_paused = True
            if not (tops := zones.possible_tops(self.held[origin])):
                raise Fault("shortage")
            piece = yield Pause(None, None, tops)
            seers = self._seers([origin], target)
            audience = seers[origin] | seers[target]
            self.held[origin] = zones.without_top(self.held[origin], piece)
            self._fill(target, zones.laid(self.held[target], [piece], draw.under))
            for observer in self.observers:
                seen = spelled(named(piece)) if observer.player in audience else HIDDEN
                observer.notice(Event(("draw", origin.name, target.name, seen), draw.under))
                for entry in (*origin.with_places, *target.with_places):
                    observer.hide_again(entry)
                observer.moved(origin, observer.player in seers[origin], leaving=(piece,))
                observer.moved(target, observer.player in seers[target], coming=(piece,))
            copy = self._arrive(target, [piece])
            if draw.name:
                names[self.game.meanings[draw.name]] = Local(copy or piece, audience)

    def _move(self, move, names):
        is_all = self.game.is_built_in(move.pieces, "all")
        wanted = None if is_all else self.several(move.pieces, names)
        origins = self.reader.entries(move.origin, names) if move.origin else []
        (target,) = self.reader.entries(move.target, names) if move.target else [None]
        seers = self._seers(origins, target)
        if origins and not origins[0].declaration.fields:
            for piece in wanted or ():
                self.components.fit(piece, origins[0].declaration.type)
                if target:
                    self.components.fit(piece, target.declaration.type)
        if origins and origins[0].declaration.fields:
            copies = copies_in(origins, self.components, self.world) if is_all else wanted
            copy = self._move_copies(move, copies, origins, target)
            origins = [leaving.zone for leaving in copies]
        elif is_all:
            layers, taken = self._take_all(origins)
            self._deliver(move, taken, target, layers, seers)
            copy = self._arrive(target, zones.pieces(layers))
        else:
            self._deliver(move, self._take(origins, wanted) if move.origin else {}, target, wanted, seers)
            copy = self._arrive(target, wanted)
        if move.name:
            audience = seers[target] | (
                frozenset.intersection(*map(seers.get, origins)) if origins else set()
            )
            names[self.game.meanings[move.name]] = Local(copy, audience)

    def _seers(self, origins, target):
        """A move may change the teams, so who sees it is settled first."""
        return {end: self.audiences.seers(end) for end in (*origins, target) if end}

    def _move_copies(self, move, copies, origins, target):
        """Gives the copy that the last one becomes, if any."""
        arrived = None
        for copy in copies:
            if copy.zone not in origins or not copy.is_there(self.world):
                raise Fault("shortage")
            seers = self._seers([copy.zone], target)
            self._deliver(move, self._take([copy.zone], (copy.card,)), target, (copy.card,), seers)
            self._clear(copy.place)
            arrived = self._arrive(target, [copy.card])
        return arrived

    def _clear(self, place):
        for word, entry in place.items():
            self.store(entry, None if word == "card" else self.components.value(entry.declaration.initial))

    def _arrive(self, zone, layers):
        """In a zone with state, finds each piece a place, and gives the copy that the last one becomes."""
        copy = None
        for card in zones.walked(layers) if zone and zone.places else ():
            place = next(place for place in zone.places if self.held[place["card"]] is None)
            self.store(place["card"], card)
            copy = next(c for c in copies_in([zone], self.components, self.world) if c.place is place)
        return copy

    def _deliver(self, move, taken, target, layers, seers):
        if target:
            self._fill(target, zones.laid(self.held[target], layers, move.under))
        for observer in self.observers:
            self._show_move(observer, move, taken, target, layers, seers)

    def _take_all(self, origins):
        taken = {origin: zones.pieces(self.held[origin]) for origin in origins}
        if len(origins) == 1 and origins[0].is_pile:
            layers = self.held[origins[0]]
        else:
            layers = zones.pieces([piece for pieces in taken.values() for piece in pieces])
        self.held.update(dict.fromkeys(origins, ()))
        return layers, taken

    def _take(self, origins, wanted):
        """Gives the pieces that leave each zone."""
        taken = dict.fromkeys(origins, ())
        copies = {p: [o for o in origins for c in zones.pieces(self.held[o]) if c == p] for p in wanted}
        if any(len(holders) < wanted.count(piece) for piece, holders in copies.items()):
            raise Fault("shortage")
        for piece, holders in copies.items():
            if len(holders) > wanted.count(piece) and len(set(holders)) > 1:
                raise Fault("ambiguous")
            for origin in holders[: wanted.count(piece)]:
                self.held[origin] = zones.without_named(self.held[origin], piece)
                taken[origin] += (piece,)
        return taken

    def _fill(self, entry, layers):
        zone, pieces = entry.declaration, zones.pieces(layers)
        for piece in pieces:
            self.components.fit(piece, zone.type)
        if zone.capacity and len(pieces) > self.components.value(zone.capacity):
            raise Fault("range")
        self.held[entry] = layers if entry.is_pile else zones.batch(pieces)

    def _show_move(self, observer, move, taken, target, layers, seers):
        ends, pieces = [*taken, *([target] if target else [])], zones.pieces(layers)
        origin = next(iter(taken), None)
        lacks_index = origin and isinstance(move.origin, nodes.Name) and self.game.meanings[move.origin].axes
        is_whichever = lacks_index and not origin.declaration.fields
        if target and observer.player in seers[target]:
            seen = pieces
        else:
            seen = tuple(
                piece for end, left in taken.items() if observer.player in seers[end] for piece in left
            )
        if seen and any(end.mark is not nodes.Visibility.PUBLIC for end in ends):
            source = origin and (origin.declaration.name.word if is_whichever else origin.name)
            observer.notice(Event(("move", source, target and target.name, spelled(named(seen))), move.under))
        for entry in (entry for end in ends for entry in end.with_places):
            observer.hide_again(entry)
        if origin and not is_whichever:
            observer.moved(origin, observer.player in seers[origin], leaving=pieces)
        if target:
            observer.moved(target, observer.player in seers[target], coming=pieces)

    def _shuffle(self, shuffle, names):
        for pile in self.reader.entries(shuffle.pile, names):
            self.held[pile] = zones.batch(zones.pieces(self.held[pile]))
            for observer in self.observers:
                observer.shuffled(pile)

    def several(self, expr, names):
        """One value or a collection of them, as a collection."""
        value = self.reader.value(expr, names)
        return tuple(map(real, value if isinstance(value, tuple) else [value]))
