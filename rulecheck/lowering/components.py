"""A game's types, constants and storage in one configuration. Each is worked out when first needed."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache, cached_property
from math import prod

from rulecheck.diagnostics import Code, Span, error
from rulecheck.lowering.context import Context, Routines
from rulecheck.lowering.geometry import Geometry
from rulecheck.lowering.limits import Allowance
from rulecheck.lowering.piles import Pile, entry_shape, shuffled_and_layered
from rulecheck.lowering.places import add_places, name_copies
from rulecheck.lowering.teams import Teams
from rulecheck.machine import build
from rulecheck.machine.boards import Board
from rulecheck.machine.expr import Const, Expr, fixed_items
from rulecheck.machine.grids import Grid
from rulecheck.machine.program import LOST, Machine, Settings, Site
from rulecheck.machine.runtime import Fault
from rulecheck.machine.shapes import TRUTH, Many, Scalar, Shape, Value, blank, none_of, scalar
from rulecheck.machine.storage import Axis, Seats, Supply, Table, Use, Zone, owners
from rulecheck.machine.words import Vocabulary
from rulecheck.meaning.game import Game, Role, Symbol
from rulecheck.passes import Pass
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, NUMBER, PLAYER, UNKNOWN, Type, many, optional

MOST_SLOTS = 200_000
MOST_PIECES = 10_000

Translator = Callable[["Components", n.Expr, Context], Expr]
Faces = tuple[int, ...]


class ValueNeeded(Exception):
    """A setting decides a size, a table of cards or some other constant, so it cannot be left open."""

    def __init__(self, name: str) -> None:
        self.name = name


def _name_looks(game: Game, words: Vocabulary) -> None:
    for node in game.all(n.Members):
        words.colours |= {(node.name.word, row.name.word): row.colour for row in node.rows if row.colour}
    for display in game.all(n.Display):
        for look in display.looks:
            key = (display.type.word, look.member.word)
            is_colour = not look.colour and n.COLOUR.fullmatch(look.label)
            words.labels |= {} if is_colour else {key: look.label}
            words.colours |= (
                {key: look.colour.value if look.colour else look.label} if look.colour or is_colour else {}
            )


def type_of(attribute: n.Parameter) -> n.TypeExpr:
    return n.CollectionType(attribute.type.span, attribute.type) if attribute.axes else attribute.type


class Components:
    def __init__(
        self,
        game: Game,
        settings: Settings,
        translate: Translator,
        passes: Collection[Pass],
        left_open: Collection[str],
    ) -> None:
        """A setting that is left open is read from a slot, so that one machine stands for any value."""
        self.game, self.passes, self._left_open = game, passes, left_open
        self.open: dict[Table, str] = {}
        self.switches: dict[n.For, Table] = {}
        """The loops that run backward while a slot is set, so that one machine can try both orders."""
        self.contexts: dict[int, Context] = {}
        """Where lowering stood at each pause, by its site, so that more formulas can be read there."""
        self.faces_in: dict[Table, Faces] = {}
        """For a table of a die's faces, or a zone's counts, if not all within its shape is a face."""
        cards = {node.name.word for node in game.all(n.Members) if node.are_cards}
        self.machine = Machine(game.title, settings, Vocabulary(cards=cards), passes=frozenset(passes))
        self._translate = translate
        self.allowance = Allowance(game)
        self.earlier: dict[Table, Table] = {}
        """For each table that `before` reads, its copy from the previous position."""
        for method in (
            "members",
            "attribute",
            "constant",
            "state",
            "zone",
            "_supply",
        ):
            setattr(self, method, cache(getattr(self, method)))
        self.earlier_zone = cache(self._earlier_zone)
        self.geometry = Geometry(game, self.machine.words, self)
        self.teams = Teams(game, self.machine, lambda node, context: translate(self, node, context))
        self.routines: Routines
        """Set by `lower.components`, since a routine is made of statements."""
        _name_looks(game, self.machine.words)
        players = len(self.members("Player"))
        seats = Many(Scalar(0, players - 1), 0, players, 1, ascending=True)
        self.machine.ending = self.table("ending", Use.LOCAL, NUMBER, Scalar(0, LOST))
        self.machine.winners = self.table("winners", Use.LOCAL, many(PLAYER), seats)

    def value(self, node: n.Expr, wanted: n.TypeExpr | None = None) -> Value:
        """The value of a constant expression, which must fit `wanted`."""
        found = self.evaluate(self._translate(self, node, Context()), node.span)
        if wanted is not None and not self._fits(found, wanted):
            shown = self.show(found, self.game.types[node])
            help = "change the value, or widen the type"
            raise error(
                Code.BAD_CONSTANT, node.span, f"{shown} does not fit the type `{wanted.span.text}`", help
            )
        return found

    def number(self, node: n.Expr, low: int, high: int, what: str) -> int:
        found: int = self.value(node)
        if not low <= found <= high:
            code = Code.BAD_CONSTANT if found < low else Code.TOO_LARGE
            shown = self.show(found, self.game.types[node])
            raise error(code, node.span, f"{what} cannot be {shown}", f"keep it in {low:,}..{high:,}")
        return found

    def evaluate(self, expr: Expr, span: Span) -> Value:
        if expr.reads:
            raise ValueNeeded(min(self.open[table] for table in expr.reads))
        try:
            return self.allowance.evaluate(expr, span)
        except Fault as fault:
            site = self.machine.sites[fault.site]
            message = site.message(fault.value, self.machine.words)
            raise error(Code.BAD_CONSTANT, site.span, message, "a constant must have a value") from None

    def constant(self, symbol: Symbol) -> Expr:
        """A top-level `let`, a setting, or a type or die read as a collection."""
        node = symbol.node
        if isinstance(node, n.Option | n.Ruling) and symbol.name in self._left_open:
            shape = self.bounds(node.type) if isinstance(node, n.Option) else self.whole(symbol.type)
            table = self.table(symbol.name, Use.FIXED, symbol.type, shape)
            table.lasting, self.open[table] = True, symbol.name
            return build.load(table)
        if symbol.role is Role.SETTING:
            given = self.machine.settings[symbol.name]
            self.machine.consulted.add(symbol.name)
            return build.const(
                self.members(symbol.type.name).index(given) if isinstance(given, str) else given
            )
        if isinstance(node, n.Let | n.Die):
            written = node.value if isinstance(node, n.Let) else n.Listed(node.span, node.faces)
            expr = self._translate(self, written, Context())
            is_open = isinstance(expr.shape, Scalar) and expr.reads and not expr.can_fault
            if is_open or (expr.op == "range" and fixed_items(expr) is not None):
                return expr
            return build.const(self.evaluate(expr, node.span), expr.shape)
        if isinstance(node, n.TypeAlias) and (faces := self.faces(node.type)):
            return build.const(faces)
        bounds = self.bounds(node.type) if isinstance(node, n.TypeAlias) else self.whole(symbol.type)
        return build.make("range", build.const(bounds.low), build.const(bounds.high))

    def members(self, name: str) -> list[str]:
        kind = self.game.kinds[name]
        found = kind.members[: self.machine.players] if name == "Player" else kind.members
        if isinstance(kind.node, n.Grid | n.Links | n.Pattern):
            found = self.geometry.names(kind.node)
        elif isinstance(kind.node, n.Zone):
            found = name_copies(self.machine.words, self.zone(self.game.symbols[name]))
        self.machine.words.members[name] = found
        return found

    def board(self, name: str) -> Board:
        return self.geometry.board(name)

    def grid(self, name: str) -> Grid:
        return self.geometry.grid(name)

    def attribute(self, name: str, word: str) -> tuple[Value, ...]:
        """One attribute of each of a type's values."""
        kind = self.game.kinds[name]
        if isinstance(kind.node, n.Members):
            if word not in kind.attributes:
                return self._copies(kind.node)
            if word == "ends" and len(kind.attributes) > len(kind.node.attributes):
                return self.board(self.game.board_of(name) or "").links
            place = list(kind.attributes).index(word)
            return tuple(
                self.value(row.values[place], type_of(kind.node.attributes[place])) for row in kind.node.rows
            )
        if isinstance(kind.node, n.Grid | n.Links | n.Pattern):
            return self.geometry.attribute(kind.node, word)
        return tuple(range(1, self.machine.players + 1))

    def whole(self, type: Type) -> Scalar:
        """Every value of a type that is not a number."""
        if type.plain == BOOL:
            return replace(TRUTH, none=none_of(type)) if type != BOOL else TRUTH
        zone = self.game.copies_in(type)
        count = self._copies_in(zone) if zone else len(self.members(type.plain.name))
        return Scalar(0, count - 1, none_of(type) if type.form == "optional" else None)

    def _copies_in(self, zone: n.Zone) -> int:
        """From its declaration, since the state of a copy may itself name a copy."""
        assert zone.capacity
        places = self.number(zone.capacity, 1, MOST_PIECES, "the capacity of a zone with state")
        return places * prod(self.axis(written).shape.count for written in (*zone.axes, zone.type))

    def bounds(self, written: n.TypeExpr) -> Scalar:
        type = self.game.types[written]
        if isinstance(written, n.OptionalType):
            return replace(self.bounds(written.inner), none=none_of(type))
        if isinstance(written, n.NumberType):
            low, high = (
                self.number(end, -(10**15), 10**15, "a range's end") for end in (written.low, written.high)
            )
            if low > high:
                help = "the lower number comes first"
                raise error(Code.BAD_CONSTANT, written.span, f"the range {low}..{high} is empty", help)
            return Scalar(low, high)
        if type.plain != NUMBER:
            return self.whole(type)
        assert isinstance(written, n.NamedType)
        symbol = self.game.meanings[written.name]
        if isinstance(symbol.node, n.TypeAlias):
            return self.bounds(symbol.node.type)
        faces = self.constant(symbol).shape
        assert isinstance(faces, Many)
        return scalar(faces.item)

    def faces(self, written: n.TypeExpr) -> Faces | None:
        """The values of a die's type, if they do not fill its bounds."""
        if isinstance(written, n.OptionalType):
            return self.faces(written.inner)
        symbol = self.game.meanings.get(written.name) if isinstance(written, n.NamedType) else None
        if symbol and isinstance(symbol.node, n.TypeAlias):
            return self.faces(symbol.node.type)
        if not (symbol and symbol.role is Role.DIE):
            return None
        faces = tuple(sorted(set(fixed_items(self.constant(symbol)) or ())))
        return faces if len(faces) < self.bounds(written).count else None

    def axis(self, written: n.TypeExpr) -> Axis:
        faces = self.faces(written)
        return Axis(
            self.game.types[written], Scalar(0, len(faces) - 1) if faces else self.bounds(written), faces
        )

    def table(
        self,
        name: str,
        use: Use,
        type: Type,
        shape: Shape,
        axes: tuple[Axis, ...] = (),
        node: n.Node | None = None,
    ) -> Table:
        machine = self.machine
        table = Table(name, use, type, shape, len(machine.initial), axes)
        if table.base + table.size > MOST_SLOTS:
            node = self.game.symbols[name].node if name in self.game.symbols else node
            message = f"with `{name or 'play'}`, the game's state has more than {MOST_SLOTS:,} parts"
            raise error(Code.TOO_LARGE, (node or self.game.play).span, message, "use smaller indices")
        machine.initial += [blank(shape)] * table.size
        machine.tables.append(table)
        return table

    def declare(self, node: n.State, use: Use) -> Table:
        axes = tuple(map(self.axis, node.axes))
        table = self.table(
            node.name.word, use, self.game.types[node.type], self.bounds(node.type), axes, node
        )
        table.audiences, table.lasting = self._audiences(node, axes), use is Use.STATE
        table.is_shared_with_team = self._has_changing_audience(node)
        if faces := self.faces(node.type):
            self.faces_in[table] = faces
        return table

    def state(self, symbol: Symbol) -> Table:
        assert isinstance(symbol.node, n.State)
        return self.declare(symbol.node, Use.STATE)

    def zone(self, symbol: Symbol) -> Zone:
        node = symbol.node
        assert isinstance(node, n.Zone)
        piece, axes, supply = (
            Axis(self.game.types[node.type], self.bounds(node.type)),
            tuple(map(self.axis, node.axes)),
            self._supply(symbol.type),
        )
        if piece.shape.count > MOST_PIECES:
            message = f"there are over {MOST_PIECES:,} kinds of piece"
            raise error(Code.TOO_LARGE, node.type.span, message, "use a smaller type")
        room = self.number(node.capacity, 0, MOST_PIECES, "a capacity") if node.capacity else MOST_PIECES
        room = min(room, sum(supply.copies)) if supply else room
        copies = supply.copies if supply else (room,) * piece.shape.count
        counts = self.table(
            symbol.name, Use.COUNTS, NUMBER, Scalar(0, max(copies, default=0)), (*axes, piece)
        )
        sizes = self.table(symbol.name, Use.SIZES, NUMBER, Scalar(0, room), axes)
        pile = Many(entry_shape(piece, room, is_layered := self._is_layered(symbol)), 0, room, room)
        order = (
            self.table(
                symbol.name, Use.ORDER, many(NUMBER if is_layered else optional(piece.type)), pile, axes
            )
            if node.ordered
            else None
        )
        for table in filter(None, (counts, sizes, order)):
            table.lasting, table.audiences = True, None if table is sizes else self._audiences(node, axes)
            table.is_shared_with_team = table is not sizes and self._has_changing_audience(node)
        if faces := self.faces(node.type):
            self.faces_in[counts] = faces
        zone = Zone(symbol.name, piece, counts, sizes, order, copies, supply is not None)
        self._stock(zone, node)
        if node.fields:
            add_places(self, zone, node, self._contents(node))
            self.faces_in |= {
                t: faces
                for t, f in zip(zone.fields, node.fields, strict=True)
                if (faces := self.faces(f.type))
            }
        self.machine.zones.append(zone)
        if supply:
            supply.zones.append(zone)
        return zone

    def supply_of(self, zone: Zone) -> Supply | None:
        return self._supply(many(zone.piece.type))

    def earlier_table(self, table: Table) -> Table:
        if table not in self.earlier:
            self.earlier[table] = self.table(
                f"before {table.name}", table.use, table.type, table.shape, table.axes
            )
        return self.earlier[table]

    def site(
        self, check: str, span: Span, context: Context, before: str, after: str = "", type: Type = UNKNOWN
    ) -> int:
        constants = tuple(
            (symbol.name, self.show(value.value, symbol.type))
            for symbol, value in context.names.items()
            if isinstance(value, Const) and not isinstance(value.value, tuple)
        )
        self._name_values(type)
        self.machine.sites.append(
            Site(check, span, context.rule, context.prose, before, after, type, constants)
        )
        return len(self.machine.sites) - 1

    def show(self, value: Value, type: Type) -> str:
        self._name_values(type)
        return self.machine.words.show(value, type)

    def _name_values(self, type: Type) -> None:
        while type.parts:
            type = type.inner
        if type.name in self.game.kinds:
            self.members(type.name)

    def _audiences(self, node: n.State | n.Zone, axes: tuple[Axis, ...]) -> tuple[Seats, ...] | None:
        if node.visibility is n.Visibility.PUBLIC:
            return None
        seats = range(self.machine.players)
        match node.visibility:
            case n.Visibility.HIDDEN:
                return tuple(() for _ in owners(axes))
            case n.Visibility.OTHERS:
                return tuple(tuple(seat for seat in seats if seat not in own) for own in owners(axes))
            case n.Visibility.TEAM if not self._has_changing_audience(node):
                return tuple(self.evaluate(self.teams.side_of(own), node.span) for (own,) in owners(axes))
        return tuple(owners(axes))

    def _has_changing_audience(self, node: n.State | n.Zone) -> bool:
        return node.visibility is n.Visibility.TEAM and self.teams.can_change

    @cached_property
    def _piles(self) -> tuple[set[Symbol], set[Symbol]]:
        return shuffled_and_layered(self.game)

    def may_be_shuffled(self, pile: Zone) -> bool:
        return self.game.symbols[pile.name] in self._piles[0]

    def _is_layered(self, zone: Symbol) -> bool:
        return Pass.BLANK_SHUFFLES not in self.passes or zone in self._piles[1]

    def _earlier_zone(self, zone: Zone) -> Zone:
        return replace(
            zone,
            counts=self.earlier_table(zone.counts),
            sizes=self.earlier_table(zone.sizes),
            order=None,
            cards=zone.cards and self.earlier_table(zone.cards),
            fields=tuple(map(self.earlier_table, zone.fields)),
        )

    def _fits(self, value: Value, written: n.TypeExpr) -> bool:
        if isinstance(written, n.CollectionType):
            return all(self._fits(item, written.item) for item in value)
        return self.bounds(written).holds(value)

    def _contents(self, node: n.Zone) -> tuple[int, ...]:
        if node.initial is None:
            return ()
        if not self.game.is_built_in(node.initial, "all"):
            pieces: tuple[int, ...] = self.value(node.initial, n.CollectionType(node.type.span, node.type))
            faces = self.faces(node.type)
            for piece in (piece for piece in pieces if faces and piece not in faces):
                shown, die = self.show(piece, self.game.types[node.type]), node.type.span.text
                message, help = f"{shown} is not a face of `{die}`", "leave it out, or widen the type"
                raise error(Code.BAD_CONSTANT, node.initial.span, message, help)
            return pieces
        if faces := self.faces(node.type):
            return faces
        kind = self.game.kinds.get(self.game.types[node.type].name)
        if kind is None or not isinstance(kind.node, n.Members):
            return tuple(self.bounds(node.type).values)
        if sum(copies := self._copies(kind.node)) > MOST_PIECES:
            raise error(Code.TOO_LARGE, node.span, f"this makes over {MOST_PIECES:,} cards", "use fewer")
        return tuple(card for card, count in enumerate(copies) for _ in range(count))

    def _copies(self, node: n.Members) -> tuple[int, ...]:
        return tuple(
            self.number(row.copies, 0, MOST_PIECES, "a number of copies") if row.copies else 1
            for row in node.rows
        )

    def _supply(self, type: Type) -> Supply | None:
        kind = self.game.kinds.get(type.inner.name)
        if kind is None or not kind.is_cards:
            return None
        held: Counter[int] = Counter()
        for node in self.game.all(n.Zone):
            if self.game.meanings[node.name].type == type:
                rows = Table("", Use.SIZES, NUMBER, TRUTH, 0, tuple(map(self.axis, node.axes))).size
                held.update({card: count * rows for card, count in Counter(self._contents(node)).items()})
                if held.total() > MOST_PIECES:
                    raise error(
                        Code.TOO_LARGE, node.span, f"this makes over {MOST_PIECES:,} cards", "use fewer"
                    )
        supply = Supply([], tuple(held[card] for card in range(len(kind.members))))
        self.machine.supplies.append(supply)
        return supply

    def _stock(self, zone: Zone, node: n.Zone) -> None:
        pieces, slots = self._contents(node), self.machine.initial
        if len(pieces) > zone.capacity:
            message = f"`{zone.name}` starts with {len(pieces)} pieces, but holds only {zone.capacity}"
            raise error(Code.BAD_CONSTANT, node.span, message, "raise its capacity")
        is_shuffled = node.initial is not None and self.game.is_built_in(node.initial, "all")
        counts = Counter(pieces)
        order = (
            self.evaluate(Pile(zone).shuffled(build.const(pieces)), node.span)
            if is_shuffled and zone.order
            else pieces
        )
        for row in range(zone.rows):
            slots[zone.sizes.base + row] = len(pieces)
            for piece, count in counts.items():
                slots[zone.count_slots(row)[piece - zone.kinds.start]] += count
            if zone.order:
                slots[zone.order.base + row] = order
