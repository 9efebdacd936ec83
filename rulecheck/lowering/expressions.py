"""Lowers expressions. Every way that one can fault becomes an explicit guard."""

from collections.abc import Sequence
from dataclasses import replace
from string import ascii_lowercase
from typing import Self

from rulecheck.built_ins import FUNCTIONS
from rulecheck.diagnostics import Code, error, listing
from rulecheck.lowering import copy_values, limits, positions
from rulecheck.lowering.abilities import bonus
from rulecheck.lowering.components import Components, Faces
from rulecheck.lowering.comprehensions import comprehension
from rulecheck.lowering.context import Context
from rulecheck.lowering.copies import Copies, is_read_off_a_place, size_of
from rulecheck.lowering.expansion import CallExpansion
from rulecheck.lowering.look_ahead import run_rule
from rulecheck.machine import build
from rulecheck.machine.build import NO_ITEMS, TRUE, ZERO, const, load, lookup, make, negate
from rulecheck.machine.expr import Const, Expr, Lookup
from rulecheck.machine.grids import Grid
from rulecheck.machine.limits import is_metered
from rulecheck.machine.operations import Operator
from rulecheck.machine.program import LOST, PLAYING, BagRef
from rulecheck.machine.shapes import LARGEST, Many, Scalar, loosest, none_of, scalar
from rulecheck.machine.storage import Axis, Table
from rulecheck.meaning.game import Role, Symbol
from rulecheck.passes import Pass
from rulecheck.syntax import nodes as n
from rulecheck.value_types import COMPASS, DIRECTION, NUMBER, Type, optional

ANY_NUMBER = Scalar(-LARGEST, LARGEST)
COUNTING = Scalar(0, LARGEST)
_FEW_KINDS = 12

_ARITHMETIC: dict[str, Operator] = {"+": "add", "-": "sub", "*": "mul", "/": "div", "mod": "mod"}


def translate(parts: Components, node: n.Expr, context: Context) -> Expr:
    return Translator(parts, context).value(node)


class Translator:
    def __init__(self, parts: Components, context: Context) -> None:
        self.parts, self.game, self.context = parts, parts.game, context

    def binding(self, symbol: Symbol, value: Expr) -> Self:
        return type(self)(self.parts, self.context.binding(symbol, value))

    def within(self, context: Context) -> Self:
        return type(self)(self.parts, context)

    def local(self, symbol: Symbol) -> Expr:
        value = self.context.names[symbol]
        assert isinstance(value, Expr)
        return value

    def value(self, node: n.Expr) -> Expr:
        self.parts.allowance.write(node)
        expr = self._value(node)
        if node in self.game.as_cards:
            expr = copy_values.as_cards(self, expr, self.game.types[node])
        if expr.weight > limits.HEAVIEST:
            raise limits.too_heavy(node.span)
        if self.context.folding and expr.op not in ("range", "subsets"):
            limits.require_short(expr, node.span)
        if max(-scalar(expr.shape).low, scalar(expr.shape).high) > LARGEST:
            message = f"`{node.span.text}` could pass {LARGEST:,}"
            raise error(Code.TOO_LARGE, node.span, message, "narrow the ranges of the numbers in it")
        if is_metered(expr):
            self.parts.machine.spans.setdefault(expr, node.span)
        is_folded = self.context.folding and Pass.FOLD_CONSTANTS in self.parts.passes
        return limits.folded(expr, node.span) if is_folded else expr

    def plain(self, node: n.Expr) -> Expr:
        """A value that may not be `none`."""
        value, type = self.value(node), self.game.types[node]
        return self.present(value, type, node, f"`{node.span.text}`") if type.form == "optional" else value

    def plain_items(self, node: n.Expr) -> Expr:
        """One value or a collection, as a collection with no `none` in it."""
        type = self.game.types[node]
        if type.form != "many":
            return make("list", self.plain(node))
        subject, items = f"an item of `{node.span.text}`", self.value(node)
        limits.require_short(items, node.span)
        return build.mapped(items, lambda item: self.present(item, type.inner, node, subject))

    def guard(
        self,
        value: Expr,
        type: Type,
        shape: Scalar,
        node: n.Node,
        subject: str,
        limit: str = "",
        faces: Faces | None = None,
    ) -> Expr:
        """`value`, with a `range` fault unless it has the shape, and is one of the faces if there are any."""
        if faces:
            return self._face(value, type, shape, node, subject, faces)
        if scalar(value.shape).fits(shape):
            return value
        if not limit:
            is_range = type.plain == NUMBER and shape != ANY_NUMBER
            limit = f"it must be in {shape.low}..{shape.high}" if is_range else "a value is needed here"
            limit = "it must be north, east, south or west" if type == COMPASS else limit
        site = self.parts.site(
            "range", node.span, self.context, f"{subject} would be ", f", but {limit}", type
        )
        return build.within(value, shape, site)

    def stored(self, value: Expr, type: Type, table: Table, node: n.Node, subject: str) -> Expr:
        return self.guard(
            value, type, scalar(table.shape), node, subject, faces=self.parts.faces_in.get(table)
        )

    def fitted(self, value: Expr, type: Type, wanted: n.TypeExpr, node: n.Node, subject: str) -> Expr:
        if isinstance(wanted, n.CollectionType):
            inner = wanted.item
            return build.mapped(
                value, lambda item: self.fitted(item, type.inner, inner, node, f"an item of {subject}")
            )
        return self.guard(
            value, type, self.parts.bounds(wanted), node, subject, faces=self.parts.faces(wanted)
        )

    def count(self, node: n.Expr, subject: str) -> Expr:
        return self.guard(
            self.value(node), self.game.types[node], COUNTING, node, subject, "it cannot be below 0"
        )

    def offset(self, axes: tuple[Axis, ...], node: n.Index) -> Expr:
        total = ZERO
        for axis, index in zip(axes, node.indices, strict=True):
            subject = f"the index `{index.span.text}` of `{node.name.word}`"
            value, type = self.value(index), self.game.types[index]
            if axis.members:
                span = Scalar(axis.members[0], axis.members[-1])
                place = _place_among(
                    axis.members, self.guard(value, type, span, index, subject, faces=axis.members)
                )
            else:
                place = make(
                    "sub", self.guard(value, type, axis.shape, index, subject), const(axis.shape.low)
                )
            total = make("add", make("mul", total, const(axis.shape.count)), place)
        return total

    def table(self, name: n.Name) -> Table:
        symbol = self.game.meanings[name]
        table = self.context.names.get(symbol) or self.parts.state(symbol)
        assert isinstance(table, Table)
        return self.parts.earlier_table(table) if self.context.looking_back and table.lasting else table

    def place(self, node: n.Expr) -> BagRef:
        symbol = self.game.meanings[node.name if isinstance(node, n.Index) else node]
        if isinstance(given := self.context.names.get(symbol), BagRef):
            return given
        zone = self.parts.zone(symbol)
        row = (
            self.offset(zone.sizes.axes, node) if isinstance(node, n.Index) else None if symbol.axes else ZERO
        )
        return BagRef(self.parts.earlier_zone(zone) if self.context.looking_back else zone, row)

    def picture(self, node: n.Expr, table: Table) -> list[Expr]:
        """A value for each cell. A picture smaller than its board stands at `a1`, with empty cells beyond."""
        rows, board = self.game.pictures[node], self.parts.grid(table.axes[0].type.name)
        if board.is_hexagon:
            widths = [sum(y == row for _, y in board.points) for row in range(board.rows)]
            if list(map(len, rows)) != widths:
                help = f"draw rows of {listing(widths)} cells"
                raise error(Code.BAD_PICTURE, node.span, "this picture is not the shape of the hexagon", help)
            return self._cells([entry for row in reversed(rows) for entry in row], table)
        if len(rows) > board.rows or len(rows[0]) > board.columns:
            drawn = f"{len(rows[0])} by {len(rows)}"
            message = f"this picture is {drawn}, but the board is {board.columns} by {board.rows}"
            raise error(Code.BAD_PICTURE, node.span, message, "draw it no larger than the board")
        shape = scalar(table.shape)
        is_whole = (len(rows), len(rows[0])) == (board.rows, board.columns)
        if not is_whole and shape.none is None and (table.type.form == "named" or not shape.holds(0)):
            raise error(
                Code.BAD_PICTURE, node.span, f"`{table.name}` has no empty cells", "draw the whole board"
            )
        entries = [rows[-1 - y][x] if y < len(rows) and x < len(rows[0]) else None for x, y in board.points]
        return self._cells(entries, table)

    def _cells(self, entries: Sequence[n.Expr | None], table: Table) -> list[Expr]:
        empty = const(scalar(table.shape).none or 0, table.shape)
        return [
            self.stored(self.value(entry), self.game.types[entry], table, entry, "this cell")
            if entry
            else empty
            for entry in entries
        ]

    def condition(self, node: n.Expr | None) -> Expr:
        return TRUE if node is None else self.plain(node)

    def present(self, value: Expr, type: Type, node: n.Node, subject: str) -> Expr:
        if type.form != "optional":
            return value
        if scalar(value.shape).low > scalar(value.shape).high:
            # It is certain to be `none`, so no number ever comes of it.
            return self.guard(value, type, Scalar(0, 0), node, subject, "a value is needed here")
        is_number = type.plain == NUMBER or not type.is_settled
        shape = self.parts.whole(type.plain) if not is_number else ANY_NUMBER if type.is_settled else COUNTING
        return self.guard(value, type, shape, node, subject)

    def _value(self, node: n.Expr) -> Expr:
        if node in self.game.meanings:
            return self._name(node, self.game.meanings[node])
        if found := self.game.list_and_position(node):
            return positions.item(self, *found)
        match node:
            case n.Literal(value=None):
                type = optional(self.game.types[node])
                return const(none_of(type), loosest(type))
            case n.Literal():
                return const(node.value)
            case n.Unary():
                operand = self.plain(node.operand)
                return negate(operand) if node.operator == "not" else make("sub", ZERO, operand)
            case n.Binary():
                return self._binary(node)
            case n.Conditional():
                test = self.plain(node.condition)
                if test.op == "const":
                    return self.value(node.then if test.value else node.otherwise)
                return make("if", test, self.value(node.then), self.value(node.otherwise))
            case n.Listed():
                limits.require_shallow(self.game.types.get(node, NUMBER), node.span)
                listed = list(map(self.value, node.items))
                limits.require_few_items(
                    tuple(item.value for item in listed if item.op == "const"), node.span
                )
                return make("list", *listed)
            case n.Attribute() if self.game.copies_in(self.game.types[node.owner]):
                return copy_values.attribute(self, node)
            case n.Attribute():
                values = self.parts.attribute(self.game.types[node.owner].plain.name, node.name.word)
                return lookup(values, self.plain(node.owner), loosest(self.game.types[node]))
            case n.Index():
                if self.game.meanings[node.name].role is Role.ZONE:
                    return self._bag(node)
                table = self.table(node.name)
                return load(table, self.offset(table.axes, node))
            case n.Apply():
                return self._apply(node)
        assert isinstance(node, n.Comprehension)
        return comprehension(self, node)

    def _bag(self, node: n.Expr) -> Expr:
        place = self.place(node)
        return Copies(place.zone).in_bag(place.row) if place.zone.cards else build.bag(place.zone, place.row)

    def _name(self, node: n.Expr, symbol: Symbol) -> Expr:
        machine = self.parts.machine
        match symbol.role:
            case Role.FIXED:
                return self.local(symbol)
            case Role.STATE:
                assert isinstance(node, n.Name)
                return load(self.table(node))
            case Role.ZONE:
                return self._bag(node)
            case Role.MEMBER:
                limit = f"there are only {machine.players} players"
                return self.guard(
                    const(symbol.index), symbol.type, self.parts.whole(symbol.type), node, "this", limit
                )
            case Role.CELL:
                cells = self.parts.members(symbol.type.name)
                if symbol.name not in cells:
                    row = symbol.name.lstrip(ascii_lowercase)
                    beside = [cell for cell in cells if cell.lstrip(ascii_lowercase) == row]
                    is_short = beside and self.parts.grid(symbol.type.name).is_hexagon
                    extent = (
                        f"whose row {row} runs from {beside[0]} to {beside[-1]}"
                        if is_short
                        else f"which ends at {cells[-1]}"
                    )
                    message = f"`{symbol.name}` is off the board, {extent}"
                    raise error(Code.BAD_CONSTANT, node.span, message, "name a cell of the grid")
                return const(cells.index(symbol.name))
            case Role.DEFINE | Role.BONUS:
                return self.call(symbol, [])
            case Role.BUILT_IN if symbol.name == "winners":
                return NO_ITEMS if self.context.looking_back else load(machine.winners)
            case Role.BUILT_IN:
                ending = const(PLAYING) if self.context.looking_back else load(machine.ending)
                return (
                    make("eq", ending, const(LOST))
                    if symbol.name == "lost"
                    else make("lt", const(PLAYING), ending)
                )
        return self.parts.constant(symbol)

    def call(self, define: Symbol, values: list[Expr]) -> Expr:
        """Of a define or a bonus."""
        node = define.node
        assert isinstance(node, n.Define | n.Bonus)

        def bind(inner: Translator, done: int) -> Expr:
            if done == len(values) and isinstance(node, n.Define):
                return inner.value(node.value)
            if done == len(values):
                return bonus(inner, define, list(map(inner.local, define.parameters)))
            symbol = define.parameters[done]
            if self.game.copies_in(symbol.type) and is_read_off_a_place(values[done]):
                return bind(inner.binding(symbol, values[done]), done + 1)
            return build.named(
                values[done], lambda v: bind(inner.binding(symbol, v), done + 1), symbol.name, symbol.type
            )

        return bind(Translator(self.parts, replace(self.context, names={}).citing(node.prose)), 0)

    def argument(self, node: n.Expr, parameter: Symbol) -> Expr:
        assert isinstance(parameter.node, n.Parameter)
        return self.fitted(
            self.value(node), self.game.types[node], parameter.node.type, node, f"`{parameter.name}`"
        )

    def _binary(self, node: n.Binary) -> Expr:
        operator, types = node.operator, self.game.types
        if node.right in self.game.pictures:
            assert isinstance(node.left, n.Name)
            table = self.table(node.left)
            cells = [
                make("eq", load(table, const(i)), cell)
                for i, cell in enumerate(self.picture(node.right, table))
            ]
            alike = build.balanced("and", cells, TRUE)
            return alike if operator == "==" else negate(alike)
        if node in self.game.team_tests:
            has_won = self._has_won(self.game.team_tests[node])
            return has_won if operator == "==" else negate(has_won)
        if operator in ("==", "!="):
            alike = make(
                "same" if types[node.left].form == "many" else "eq",
                self.value(node.left),
                self.value(node.right),
            )
            return alike if operator == "==" else negate(alike)
        if operator == "in" and (is_there := copy_values.membership(self, node.left, node.right)):
            return is_there
        if operator == "has":
            is_several = types[node.right].depth >= types[node.left].depth
            return self._contains(self.value(node.left), self.value(node.right), is_several)
        if operator == "*" and types[node].form == "many":
            return self._repeated(node)
        if operator == "in":
            return build.named(self.value(node.left), lambda item: self._has(self.value(node.right), item))
        left = self.plain(node.left)
        if operator in ("and", "or"):
            is_settled = left.op == "const" and left.value == (operator == "or")
            return (
                left
                if is_settled
                else make("and" if operator == "and" else "or", left, self.plain(node.right))
            )
        right = self.plain(node.right)
        if operator == "..":
            return make("range", left, right)
        if operator in ("<", "<="):
            return make("lt" if operator == "<" else "le", left, right)
        if operator in (">", ">="):
            return negate(make("le" if operator == ">" else "lt", left, right))
        if types[node].form == "many":
            if operator == "+" and left.op == "const" and right.op == "const":
                limits.require_few_items(left.value + right.value, node.span)
            return make("concat" if operator == "+" else "minus", left, right)
        if operator in ("/", "mod"):
            subject = f"the divisor `{node.right.span.text}`"
            right = self.guard(right, NUMBER, Scalar(1, LARGEST), node.right, subject, "it must be above 0")
        return make(_ARITHMETIC[operator], left, right)

    def members_of(self, side: Expr) -> Expr:
        """The players of a team, which is cheap to read."""
        team, seats = self.game.team, const(tuple(range(self.parts.machine.players)))
        assert team
        return build.filtered(seats, lambda seat: make("eq", self.call(team, [seat]), side))

    def _has_won(self, team: n.Expr) -> Expr:
        winners = load(self.parts.machine.winners)
        return build.named(
            self.plain(team),
            lambda side: make("and", build.is_filled(winners), make("same", winners, self.members_of(side))),
        )

    def _contains(self, items: Expr, wanted: Expr, is_several: bool) -> Expr:
        def test(held: Expr) -> Expr:
            if is_several and (enough := _counts_suffice(held, wanted)):
                return enough
            if is_several:
                return negate(build.is_filled(make("minus", wanted, held)))
            return build.named(wanted, lambda item: self._has(held, item))

        return build.named(items, test) if items.can_fault else test(items)

    def _repeated(self, node: n.Binary) -> Expr:
        times = self.count(node.left, "the number of pieces")
        pieces = (
            self.value(node.right)
            if self.game.types[node.right].form == "many"
            else self.plain_items(node.right)
        )

        def joined(count: Expr, each: Expr) -> Expr:
            return make("gather", build.item_var(laps := make("range", build.ONE, count)), laps, each)

        if not pieces.can_fault:
            return joined(times, pieces)
        return build.named(times, lambda count: build.named(pieces, lambda each: joined(count, each)))

    def _has(self, items: Expr, item: Expr) -> Expr:
        if items.op == "range" and items.can_fault:
            low, high = items.args
            return build.named(
                low, lambda a: build.named(high, lambda b: self._has(make("range", a, b), item))
            )
        if items.op == "range":
            is_between = make("and", make("le", items.args[0], item), make("le", item, items.args[1]))
            if (none := scalar(item.shape).none) is None:
                return is_between
            # The bounds that settle `le` leave `none` out of account.
            return make("and", negate(make("eq", item, const(none, item.shape))), is_between)
        if items.op == "bag" and items.can_fault and scalar(item.shape).fits(items.zone.piece.shape):
            return build.named(items.args[0], lambda row: make("has", build.bag(items.zone, row), item))
        return make("has", items, item)

    def _face(self, value: Expr, type: Type, shape: Scalar, node: n.Node, subject: str, faces: Faces) -> Expr:
        named = COMPASS if type.plain == DIRECTION and COMPASS.name in self.game.kinds else type.plain
        limit = f"it must be {listing((self.parts.show(face, named) for face in faces), 'or')}"
        allowed = const(faces if shape.none is None else (shape.none, *faces), Many(shape, 0, 0, 0))

        def tested(held: Expr) -> Expr:
            # What is not a face is not the first face either, so this guard always faults.
            fault = self.guard(held, type, Scalar(faces[0], faces[0]), node, subject, limit)
            return make("if", make("has", allowed, held), held, fault)

        return build.named(self.guard(value, type, shape, node, subject, limit), tested)

    def _apply(self, node: n.Apply) -> Expr:
        symbol, given = self.game.meanings[node.name], node.arguments
        if symbol.role in (Role.DEFINE, Role.BONUS):
            return self.call(
                symbol, [self.argument(a, p) for a, p in zip(given, symbol.parameters, strict=True)]
            )
        if symbol.role is Role.TYPE:
            return self._cell(node, self.parts.grid(symbol.name))
        if symbol.role is Role.RULE:
            return run_rule(self, node, None)
        if symbol.name == "after":
            assert isinstance(given[0], n.Apply)
            return run_rule(self, given[0], given[1])
        if symbol.name == "size" and self.game.copies_in(self.game.types[given[0]]):
            return size_of(self.value(given[0]))
        if symbol.name == "top":
            return positions.top(self, node)
        if symbol.name == "before":
            return Translator(self.parts, replace(self.context, looking_back=True)).value(given[0])
        return FUNCTIONS[symbol.name].expand(CallExpansion(self, node))

    def _cell(self, node: n.Apply, grid: Grid) -> Expr:
        axes = (Axis(NUMBER, Scalar(1, grid.columns)), Axis(NUMBER, Scalar(1, grid.rows)))
        type = optional(self.game.types[node])
        by_column = (grid.cell(x, y) for x in range(grid.columns) for y in range(grid.rows))
        index = self.offset(axes, n.Index(node.span, node.name, node.arguments))
        cell = lookup([none_of(type) if cell is None else cell for cell in by_column], index, loosest(type))
        return self.guard(
            cell, type, Scalar(0, grid.size - 1), node, "this cell", "it must lie on the hexagon"
        )


def _counts_suffice(held: Expr, wanted: Expr) -> Expr | None:
    """For one bag and a cost from a constant table, which need no lists."""
    if held.op != "bag" or not held.args or wanted.can_fault or not isinstance(wanted, Const | Lookup):
        return None
    costs, place = ((wanted.value,), ZERO) if wanted.op == "const" else (wanted.values, wanted.args[0])
    kinds = sorted({piece for cost in costs for piece in cost})
    if len(kinds) > _FEW_KINDS or not all(map(held.zone.piece.shape.holds, kinds)):
        return None

    def tests(row: Expr) -> Expr:
        needs = ((kind, lookup([cost.count(kind) for cost in costs], row)) for kind in kinds)
        return build.balanced(
            "and",
            [make("le", need, build.count_in(held.zone, held.args[0], const(kind))) for kind, need in needs],
            TRUE,
        )

    return build.named(place, tests)


def _place_among(faces: Faces, face: Expr) -> Expr:
    """Not a table by value, since faces such as 1 and 1,000,000 would make it a long one."""
    return build.named(
        face, lambda held: build.balanced("add", [make("le", const(f), held) for f in faces[1:]], ZERO)
    )
