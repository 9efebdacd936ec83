"""Who knows of a value, as a list of seats: the manual's table "Where options come from"."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce

from rulecheck.lowering import provenance
from rulecheck.lowering.components import Components
from rulecheck.lowering.expressions import Translator
from rulecheck.lowering.graph import Graph, is_steady
from rulecheck.machine import build
from rulecheck.machine.build import NO_ITEMS, ZERO, const, load, lookup, make
from rulecheck.machine.evaluate import Evaluator
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Assign, BagRef
from rulecheck.machine.shapes import Many, Scalar
from rulecheck.machine.storage import Seats, Table, Use
from rulecheck.machine.totality import is_sound
from rulecheck.meaning.game import Role, Symbol
from rulecheck.syntax import nodes as n
from rulecheck.value_types import PLAYER, many

Looped = frozenset[Symbol]
"""The names that stand for a variable of a comprehension, or for something worked out from one."""


class Audiences:
    def __init__(self, parts: Components, graph: Graph) -> None:
        self._parts, self._game, self._graph = parts, parts.game, graph
        seats = parts.machine.players
        self.everybody: Expr = const(tuple(range(seats)))
        self._shape = Many(Scalar(0, seats - 1), 0, seats, 1, ascending=True)
        self._followed = provenance.followed(parts.game)
        self._shadows: dict[Table, Table] = {}
        """For a local `state` or a rule's result that is followed, the audience of each entry."""
        self.results: dict[n.Expr, Table] = {}
        """Where the latest writing-out of each call left its result."""

    def of_entry(self, table: Table, row: Expr | None) -> Expr:
        """With no row, those who see every entry."""
        if not table.audiences:
            return self.everybody
        if table.is_shared_with_team:
            return self._with_teammates(table.audiences, row)
        if row is None or len(set(table.audiences)) == 1:
            return const(tuple(sorted(set(table.audiences[0]).intersection(*table.audiences))))
        return lookup(table.audiences, row)

    def _with_teammates(self, owners: tuple[Seats, ...], row: Expr | None) -> Expr:
        sides = [self._parts.teams.side_of(seat) for seat in range(self._parts.machine.players)]
        if row is None:
            return self.both(sides)
        return build.named(lookup([own for (own,) in owners], row), lambda owner: build.nth_of(sides, owner))

    def of_bag(self, place: BagRef | None) -> Expr:
        return self.of_entry(place.zone.counts, place.row) if place else NO_ITEMS

    def of_clause(self, t: Translator, clause: n.Clause, looped: Looped) -> Expr:
        return self.both(
            self._of_source(t, source, looped) for source in provenance.sources(self._game, clause)
        )

    def of_home(self, t: Translator, home: n.Expr, looped: Looped) -> Expr:
        """Those who will see what is put in a zone or in state, whoever knew what it held before."""
        return self._of_stored(t, home, looped, by_mark_alone=True)

    def either(self, one: Expr, other: Expr) -> Expr:
        if self.everybody in (one, other) or NO_ITEMS in (one, other) or one is other:
            return other if other is self.everybody or one is NO_ITEMS else one
        return self._among(self.everybody, make("concat", one, other))

    def both(self, audiences: Iterable[Expr]) -> Expr:
        narrow = [audience for audience in dict.fromkeys(audiences) if audience is not self.everybody]
        return reduce(self._among, narrow) if narrow else self.everybody

    def all_but(self, audience: Expr) -> Expr:
        return make("minus", self.everybody, audience)

    # What follows keeps an audience for as long as a local lasts.

    def is_followed(self, symbol: Symbol) -> bool:
        return symbol in self._followed

    def kept(self, symbol: Symbol, t: Translator, value: n.Expr | n.Clause) -> Expr | None:
        """For a name that is being given this value."""
        if not self.is_followed(symbol):
            return None
        if isinstance(value, n.Clause):
            return self.fixed(self.of_clause(t, value, frozenset([symbol])))
        return self.fixed(self._of(t, value, frozenset()))

    def fixed(self, audience: Expr) -> Expr:
        if not audience.can_fault and all(is_steady(load(table)) for table in audience.reads):
            return audience
        self._graph.do(Assign(table := self.new_table(Use.FIXED), ZERO, audience))
        return load(table)

    def passed(self, audience: Expr | None) -> tuple[Expr, Many]:
        return audience or self.everybody, self._shape

    def new_table(self, use: Use, like: Table | None = None) -> Table:
        return self._parts.table("", use, many(PLAYER), self._shape, like.axes if like else ())

    def follow(self, symbol: Symbol, table: Table) -> list[Table]:
        """Gives the table of its audiences, if it needs one."""
        if not self.is_followed(symbol):
            return []
        self._shadows[table] = self.new_table(Use.LOCAL, table)
        return [self._shadows[table]]

    def note(self, t: Translator, table: Table, index: Expr | None, value: n.Expr) -> None:
        """Before `value` is stored."""
        if table in self._shadows:
            self._graph.do(Assign(self._shadows[table], index, self._of(t, value, frozenset())))

    def _among(self, seats: Expr, others: Expr) -> Expr:
        found = build.filtered(seats, lambda seat: make("has", others, seat))
        return found if found.reads or found.can_fault else const(Evaluator().value(found))

    def _of(self, t: Translator, node: n.Expr, looped: Looped) -> Expr:
        symbol = self._game.named_by(node)
        if isinstance(node, n.Comprehension) and provenance.handed_on(self._game, node):
            for clause in node.clauses:
                t, looped = self._in_clause(t, clause, looped)
        match symbol.role if symbol and not self._game.list_and_position(node) else None:
            case Role.STATE | Role.ZONE:
                return self._of_stored(t, node, looped)
            case Role.FIXED if symbol:
                return t.context.audiences.get(symbol, self.everybody)
            case Role.RULE if node in self.results and (shadow := self._shadows.get(self.results[node])):
                return load(shadow)
            case Role.DEFINE if symbol and self.is_followed(symbol):
                assert isinstance(symbol.node, n.Define)
                t, looped = self._in_define(t, node, looped)
                return self._of(t, symbol.node.value, looped)
        return self.both(self._of(t, part, looped) for part in provenance.handed_on(self._game, node))

    def _of_source(self, t: Translator, source: provenance.Source, looped: Looped) -> Expr:
        for step in source.path:
            t, looped = (
                self._in_clause(t, step, looped)
                if isinstance(step, n.Clause)
                else self._in_define(t, step, looped)
            )
        return self._of(t, source.value, looped)

    def _in_clause(self, t: Translator, clause: n.Clause, looped: Looped) -> tuple[Translator, Looped]:
        looped |= {variable := self._game.meanings[clause.name]}
        return Translator(
            self._parts, t.context.known_to(variable, self.of_clause(t, clause, looped))
        ), looped

    def _in_define(self, t: Translator, use: n.Expr, looped: Looped) -> tuple[Translator, Looped]:
        define, arguments = self._game.named_by(use), use.arguments if isinstance(use, n.Apply) else []
        assert define
        inner = replace(t.context, names={}, audiences={})
        for parameter, argument in zip(define.parameters, arguments, strict=True):
            inner = inner.known_to(parameter, self._of(t, argument, looped))
            if self._mentions(argument, looped):
                looped |= {parameter}
            else:
                inner = inner.binding(parameter, t.argument(argument, parameter))
        return Translator(self._parts, inner), looped

    def _of_stored(self, t: Translator, node: n.Expr, looped: Looped, by_mark_alone: bool = False) -> Expr:
        name = node.name if isinstance(node, n.Index) else node
        assert isinstance(name, n.Name)
        is_vague, row = self._mentions(node, looped), None
        if self._game.meanings[name].role is Role.ZONE:
            table = t.place(name).zone.counts
            row = t.place(node).row if table.audiences and not is_vague else None
        else:
            table = t.table(name)
            if (table.audiences or (table in self._shadows and not by_mark_alone)) and not is_vague:
                row = (
                    t.offset(table.axes, node) if isinstance(node, n.Index) else None if table.axes else ZERO
                )
        of_slot = self.of_entry if by_mark_alone else self._of_slot
        every_entry = of_slot(table, None)
        if row and any(part.op == "run" for part in row.walk()):
            return every_entry
        return make("if", is_sound(row), of_slot(table, row), every_entry) if row else every_entry

    def _of_slot(self, table: Table, row: Expr | None) -> Expr:
        marked, shadow = self.of_entry(table, row), self._shadows.get(table)
        if shadow is None or row:
            return self.both([marked, *([load(shadow, row)] if shadow and row else [])])
        slots = make("range", ZERO, const(table.size - 1))
        slot = build.item_var(slots)
        return build.filtered(
            marked,
            lambda seat: build.negate(
                make("any", slot, slots, build.negate(make("has", load(shadow, slot), seat)))
            ),
        )

    def _mentions(self, node: n.Expr, looped: Looped) -> bool:
        return any(self._game.meanings.get(part) in looped for part in node.walk())
