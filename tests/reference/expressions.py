"""The value of an expression.

`names` maps each symbol in scope to a `Local`, or for state and zones to their entries by index.
"""

import operator
from contextlib import contextmanager
from functools import partial

from rulecheck.meaning.game import Role
from rulecheck.syntax import nodes

from . import zones
from .abilities import bonus
from .built_ins import AGGREGATES, FUNCTIONS
from .copies import as_card, copies_in
from .storage import Local
from .values import Fault, Member, TooSlow, in_order, rank, real, without

_ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "mod": operator.mod,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_LONGEST_RANGE = 100_000


class Reader:
    def __init__(self, components, world=None, patience=10**7, rehearse=None):
        """`rehearse` runs a rule in another reader's world, and gives its result."""
        self.components, self.game, self.world = components, components.game, world
        self.earlier, self.patience, self._rehearse = None, patience, rehearse

    def value(self, expr, names):
        self.patience -= 1
        if self.patience < 0:
            raise TooSlow
        return self.as_wanted(expr, getattr(self, f"_{type(expr).__name__.lower()}")(expr, names))

    def as_wanted(self, expr, value):
        return as_card(value) if expr in self.game.as_cards else value

    def count(self, expr, names):
        if (count := self.real(expr, names)) < 0:
            raise Fault("range")
        return count

    def real(self, expr, names):
        return real(self.value(expr, names))

    def entries(self, expr, names):
        """The entries that the expression names: one, or without an index all of its table. Else None."""
        if self.game.field_of(expr):
            if not (copy := self.real(expr.owner, names)).is_there(self.world):
                raise Fault("range")
            return [copy.place[expr.name.word]]
        table = names.get(self.game.meanings.get(expr.name if isinstance(expr, nodes.Index) else expr))
        if not isinstance(table, dict):
            return None
        if not isinstance(expr, nodes.Index):
            return list(table.values())
        if (index := tuple(self.value(part, names) for part in expr.indices)) not in table:
            raise Fault("range")
        return [table[index]]

    def pictured(self, picture, board, names):
        """A value for each cell of the board. A small picture lies at `a1`, and the rest is dots."""
        symbol, rows = self.game.meanings[board], self.game.pictures[picture][::-1]
        words = self.components.board(symbol.axes[0].name).drawn(rows)
        dot = {"number": 0, "bool": False}.get(symbol.type.form)
        return [self.value(words[cell], names) if cell in words else dot for (cell,) in names[symbol]]

    def matches(self, clause, names, items=None):
        """Each item that passes the `where`, with the names that then hold."""
        for item in self.value(clause.items, names) if items is None else items:
            inner = names | {self.game.meanings[clause.name]: Local(item)}
            if clause.condition is None or self.real(clause.condition, inner):
                yield item, inner

    def defined(self, define, arguments, names):
        given = zip(define.parameters, arguments, strict=True)
        fitted = {self.game.meanings[p.name]: self._passed(p, value) for p, value in given}
        return self.value(define.value, names | fitted)

    def team(self, player, names):
        return self.defined(self.game.team.node, [player], names)

    def _passed(self, parameter, argument):
        return argument if parameter.is_zone else Local(self.components.fit(argument, parameter.type))

    def _literal(self, expr, names):
        return expr.value

    def _name(self, expr, names):
        symbol = self.game.meanings[expr]
        if isinstance(names.get(symbol), Local):
            return names[symbol].value
        match symbol.role:
            case Role.STATE | Role.ZONE:
                return self._index(expr, names)
            case Role.MEMBER | Role.CELL:
                return self.components.member(symbol.type.name, symbol.name)
            case Role.DEFINE:
                return self.defined(symbol.node, [], names)
            case Role.BONUS:
                return bonus(self, symbol, [], names)
            case Role.BUILT_IN if symbol.name != "bool":
                ending, winners = self.world.ending, self.world.winners
                return {"winners": winners, "ended": bool(ending), "lost": ending == "lose"}[symbol.name]
        return self.components.constant(symbol)

    _text = _name

    def _index(self, expr, names):
        if self.game.list_and_position(expr):
            return self._item(expr, names)
        entries, symbol = self.entries(expr, names), self.game.named_by(expr)
        if isinstance(symbol.node, nodes.Zone) and symbol.node.fields:
            return copies_in(entries, self.components, self.world)
        held = [self.world.contents[entry] for entry in entries]
        if symbol.role is Role.ZONE:
            return in_order(piece for layers in held for piece in zones.pieces(layers))
        return tuple(held) if symbol.axes and not isinstance(expr, nodes.Index) else held[0]

    def _item(self, expr, names):
        items, position = (self.real(part, names) for part in self.game.list_and_position(expr))
        if isinstance(position, Member):
            return items[position.index]
        if not 1 <= position <= len(items):
            raise Fault("range")
        return items[position - 1]

    def _attribute(self, expr, names):
        if self.game.field_of(expr):
            return self.world.contents[self.entries(expr, names)[0]]
        if expr in self.game.meanings:
            return self._name(expr, names)
        kind = self.game.types[expr.owner].plain.name
        return self.components.attribute(kind, self.real(expr.owner, names), expr.name.word)

    def _listed(self, expr, names):
        return tuple(self.value(item, names) for item in expr.items)

    def _conditional(self, expr, names):
        return self.value(expr.then if self.real(expr.condition, names) else expr.otherwise, names)

    def _unary(self, expr, names):
        operand = self.real(expr.operand, names)
        return not operand if expr.operator == "not" else -operand

    def _binary(self, expr, names):
        sign = expr.operator
        if sign == "and":
            return self.real(expr.left, names) and self.real(expr.right, names)
        if sign == "or":
            return self.real(expr.left, names) or self.real(expr.right, names)
        if team := self.game.team_tests.get(expr):
            return self._has_won(self.real(team, names), names) == (sign == "==")
        for board, picture in ((expr.left, expr.right), (expr.right, expr.left)):
            if picture in self.game.pictures:
                return (list(self.value(board, names)) == self.pictured(picture, board, names)) == (
                    sign == "=="
                )
        left, right = self.value(expr.left, names), self.value(expr.right, names)
        if sign in ("==", "!="):
            return (rank(left) == rank(right)) == (sign == "==")
        if sign == "in":
            return rank(left) in map(rank, right)
        if sign == "has":
            is_piece = _depth(self.game.types[expr.right]) < _depth(self.game.types[expr.left])
            return not without([right] if is_piece else right, left)
        if sign == "*" and isinstance(right, tuple | Member):
            if real(left) < 0:
                raise Fault("range")
            if left > _LONGEST_RANGE:
                raise TooSlow
            return left * (right if isinstance(right, tuple) else (right,))
        if isinstance(left, tuple):
            return left + right if sign == "+" else without(left, right)
        left, right = real(left), real(right)
        if sign == "..":
            if right - left > _LONGEST_RANGE:
                raise TooSlow
            return tuple(range(left, right + 1))
        if sign in ("/", "mod") and right < 1:
            raise Fault("range")
        return _ARITHMETIC[sign](left, right)

    _amount = _binary

    def _has_won(self, side, names):
        if not self.world.winners:
            return False
        players = tuple(player for player in self.components.players if self.team(player, names) == side)
        return bool(players) and players == self.world.winners

    def _top(self, names, pile, count=None):
        layers = self.world.contents[self.entries(pile, names)[0]]
        if count:
            return zones.top(layers, self.count(count, names))
        if not layers:
            raise Fault("shortage")
        return zones.top(layers, 1)[0]

    def _apply(self, expr, names):
        symbol = self.game.meanings[expr.name]
        if self.game.is_built_in(expr, "before"):
            with self._in(self.earlier) as reader:
                return reader.value(expr.arguments[0], names)
        if self.game.is_built_in(expr, "after"):
            with self._in(self.world.copy()) as reader:
                self._rehearse(reader, expr.arguments[0], names)
                return reader.value(expr.arguments[1], names)
        if self.game.is_built_in(expr, "top"):
            return self._top(names, *expr.arguments)
        if symbol.role is Role.BONUS:
            given = zip(symbol.node.parameters, expr.arguments, strict=True)
            return bonus(self, symbol, [self._passed(p, self.value(e, names)) for p, e in given], names)
        if symbol.role is Role.RULE:
            with self._in(self.world.copy()) as reader:
                return self._rehearse(reader, expr, names)
        if symbol.role is Role.DEFINE:
            given = zip(symbol.node.parameters, expr.arguments, strict=True)
            return self.defined(symbol.node, [self.argument(p, e, names) for p, e in given], names)
        arguments = [self.real(argument, names) for argument in expr.arguments]
        if symbol.role is Role.TYPE:
            return real(self.components.board(symbol.type.name).at.get(tuple(arguments)))
        return FUNCTIONS[symbol.name](*arguments)

    def aside(self):
        """A reader of the same world, whose work does not count as this one's."""
        return Reader(self.components, self.world, self.patience, self._rehearse)

    @contextmanager
    def _in(self, world):
        """A reader of another world, whose work counts as this one's."""
        reader = Reader(self.components, world, self.patience, self._rehearse)
        reader.earlier = self.earlier
        try:
            yield reader
        finally:
            self.patience = reader.patience

    def argument(self, parameter, expr, names):
        return dict(enumerate(self.entries(expr, names))) if parameter.is_zone else self.value(expr, names)

    def _comprehension(self, expr, names):
        if expr.function and expr.function.word == "reach":
            starts = self.value(expr.clauses[0].items, names)
            return AGGREGATES["reach"](starts, partial(self._found_from, expr, names))
        scopes = self.scopes(expr.clauses, names)
        if expr.keys:
            item, *keys = (partial(self.value, part) for part in (expr.body, *expr.keys))
            return AGGREGATES[expr.function.word](scopes, item, keys)
        items = (self.value(expr.body, scope) for scope in scopes)
        return AGGREGATES[expr.function.word](items) if expr.function else tuple(items)

    def _found_from(self, reach, names, start):
        for _, inner in self.matches(reach.clauses[0], names, [start]):
            yield from (self.value(reach.body, scope) for scope in self.scopes(reach.clauses[1:], inner))

    def scopes(self, clauses, names):
        if not clauses:
            yield names
            return
        for _, inner in self.matches(clauses[0], names):
            yield from self.scopes(clauses[1:], inner)


def _depth(type):
    """How many collections lie one inside another."""
    return 1 + _depth(type.inner) if type.form == "many" else 0
