"""A game in one configuration: its settings, its constants and the values of its types."""

from functools import cache, partial

from rulecheck.meaning.game import COMPASS_POINTS, DIRECTIONS
from rulecheck.syntax import nodes

from .boards import Grid, Map
from .copies import Copy, every_copy
from .expressions import Reader
from .patterns import placements
from .storage import entries
from .values import Fault, in_order, members, real

_COMPASS = "compass point"


class Components:
    def __init__(self, game, settings=None):
        self.game, self._given = game, settings or {}
        self.members, self.constant, self.domain = map(cache, (self._members, self._constant, self._domain))
        self.entries = cache(partial(entries, self))
        self.players = self.members("Player")

    def value(self, expr):
        return Reader(self).value(expr, {})

    def member(self, kind, name):
        return next(member for member in self.members(kind) if member.name == name)

    def board(self, kind):
        return self.members(kind)[0].board

    def attribute(self, kind, member, word):
        if word in member.attributes:
            return member.attributes[word]
        if isinstance(member, Copy):
            cards = self.game.symbols[kind].type.inner.name
            if word in self.game.kinds[cards].attributes:
                return self.attribute(cards, member.card, word)
            return {"card": member.card, "owner": member.zone.owner}[word]
        if (kind, word) == ("Player", "seat"):
            return member.index + 1
        declaration = self.game.kinds[kind].node
        if word == "ends" and word not in (a.name.word for a in getattr(declaration, "attributes", [])):
            return self.board(self.game.board_of(kind)).links[member]
        row, words = declaration.rows[member.index], [a.name.word for a in declaration.attributes]
        written = row.values[words.index(word)] if word in words else row.copies
        member.attributes[word] = self.value(written) if written else 1
        return member.attributes[word]

    def every_piece(self, type):
        """What `= all` puts in a zone."""
        kinds = self.domain(type)
        name = self.game.meanings[type.name].type.name if type_has_a_name(self.game, type) else None
        if name in self.game.kinds and self.game.kinds[name].is_cards:
            return tuple(card for card in kinds for _ in range(self.attribute(name, card, "copies")))
        return tuple(kinds)

    def fit(self, value, type):
        """The value, if the type has room for it."""
        if isinstance(type, nodes.OptionalType):
            return None if value is None else self.fit(value, type.inner)
        if isinstance(type, nodes.CollectionType):
            return tuple(self.fit(item, type.item) for item in value)
        if real(value) not in self.domain(type):
            raise Fault("range")
        return value

    def _members(self, kind):
        if kind == "Player":
            return members(f"P{n + 1}" for n in range(self.constant(self.game.symbols["players"])))
        if kind == _COMPASS:
            return members(COMPASS_POINTS)
        if kind == "Direction":
            return self.members(_COMPASS)[: len(DIRECTIONS)]
        match node := self.game.kinds[kind].node:
            case nodes.Grid():
                sides = self.value(node.columns), node.rows and self.value(node.rows)
                return Grid(node, *sides, self.members(_COMPASS)).places
            case nodes.Members() if node.linked_by:
                return Map(self, node).places
            case nodes.Links():
                return list(self.board(node.grid.word).links)
            case nodes.Pattern():
                return placements(node, self.board(node.grid.word))
            case nodes.Zone():
                return every_copy(self, node)
        return members(self.game.kinds[kind].members)

    def _constant(self, symbol):
        """The value of a setting, of a top-level `let`, or of the name of a type or die."""
        node, given = symbol.node, self._given.get(symbol.name)
        match node:
            case None if symbol.name == "players":
                return given or self.game.player_counts[0]
            case nodes.Option() | nodes.Ruling() if given is not None:
                return self.member(symbol.type.name, given) if isinstance(given, str) else given
            case nodes.Option():
                return self.value(node.default)
            case nodes.Ruling():
                return self.members(symbol.type.name)[0]
            case nodes.Let():
                return self.value(node.value)
            case nodes.Die():
                return tuple(map(self.value, node.faces))
            case nodes.TypeAlias():
                return tuple(self.domain(node.type))
        return (False, True) if symbol.name == "bool" else tuple(self.members(symbol.type.name))

    def _domain(self, type):
        """Each value of a written type once, in order."""
        if isinstance(type, nodes.NumberType):
            return range(self.value(type.low), self.value(type.high) + 1)
        if isinstance(type, nodes.OptionalType):
            return (None, *self.domain(type.inner))
        if not type_has_a_name(self.game, type):
            return (False, True)
        symbol = self.game.meanings[type.name]
        if isinstance(symbol.node, nodes.TypeAlias):
            return self.domain(symbol.node.type)
        if isinstance(symbol.node, nodes.Ruling):
            return self.members(symbol.type.name)
        if isinstance(symbol.node, nodes.Zone):
            return self.members(symbol.name)
        return in_order(set(self.constant(symbol)))


def type_has_a_name(game, type):
    return isinstance(type, nodes.NamedType) and type.name in game.meanings
