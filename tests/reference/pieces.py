"""The statements that move pieces."""

from rulecheck.syntax import nodes

from . import zones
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

    def _draw(self, draw, names):
        count = self.count(draw.count, names) if draw.count else 1
        (origin,), (target,) = (self.reader.entries(end, names) for end in (draw.origin, draw.target))
        for _ in range(count):
            self.is_paused = True
            if not (tops := zones.possible_tops(self.held[origin])):
                raise Fault("shortage")
            piece = yield Pause(None, None, tops)
            self.held[origin] = zones.without_top(self.held[origin], piece)
            self._fill(target, zones.laid(self.held[target], [piece], draw.under))
            audience = origin.seers | target.seers
            for observer in self.observers:
                seen = spelled(named(piece)) if observer.player in audience else HIDDEN
                observer.notice(Event(("draw", origin.name, target.name, seen), draw.under))
                observer.hide_again(origin)
                observer.hide_again(target)
                observer.moved(origin, leaving=(piece,))
                observer.moved(target, coming=(piece,))
            if draw.name:
                names[self.game.meanings[draw.name]] = Local(piece, audience)

    def _move(self, move, names):
        is_all = self.game.is_built_in(move.pieces, "all")
        wanted = None if is_all else self.several(move.pieces, names)
        origins = self.reader.entries(move.origin, names) if move.origin else []
        (target,) = self.reader.entries(move.target, names) if move.target else [None]
        if is_all:
            layers, taken = self._take_all(origins)
        else:
            layers, taken = wanted, self._take(origins, wanted) if move.origin else {}
        if target:
            self._fill(target, zones.laid(self.held[target], layers, move.under))
        for observer in self.observers:
            self._show_move(observer, move, taken, target, layers)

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

    def _show_move(self, observer, move, taken, target, layers):
        ends, pieces = [*taken, *([target] if target else [])], zones.pieces(layers)
        origin = next(iter(taken), None)
        is_whichever = origin and isinstance(move.origin, nodes.Name) and self.game.meanings[move.origin].axes
        if target and observer.sees(target):
            seen = pieces
        else:
            seen = tuple(piece for end, left in taken.items() if observer.sees(end) for piece in left)
        if seen and any(end.declaration.visibility is not nodes.Visibility.PUBLIC for end in ends):
            source = origin and (origin.declaration.name.word if is_whichever else origin.name)
            observer.notice(Event(("move", source, target and target.name, spelled(named(seen))), move.under))
        for end in ends:
            observer.hide_again(end)
        if origin and not is_whichever:
            observer.moved(origin, leaving=pieces)
        if target:
            observer.moved(target, coming=pieces)

    def _shuffle(self, shuffle, names):
        for pile in self.reader.entries(shuffle.pile, names):
            self.held[pile] = zones.batch(zones.pieces(self.held[pile]))
            for observer in self.observers:
                observer.shuffled(pile)

    def several(self, expr, names):
        """One value or a collection of them, as a collection."""
        value = self.reader.value(expr, names)
        return tuple(map(real, value if isinstance(value, tuple) else [value]))
