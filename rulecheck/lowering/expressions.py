"""Lowers expressions. Every way that one can fault becomes an explicit guard."""

from collections.abc import Callable
from dataclasses import replace

from rulecheck.diagnostics import Code, error
from rulecheck.lowering import limits
from rulecheck.lowering.components import Components
from rulecheck.lowering.context import Context
from rulecheck.machine import build
from rulecheck.machine.build import FALSE, NO_ITEMS, ONE, TRUE, ZERO, const, load, lookup, make, negate
from rulecheck.machine.expr import Expr, Op
from rulecheck.machine.program import LOST, PLAYING, BagRef
from rulecheck.machine.shapes import LARGEST, Scalar, collection, loosest, none_of, scalar
from rulecheck.machine.storage import Axis, Table
from rulecheck.meaning.game import Role, Symbol
from rulecheck.syntax import nodes as n
from rulecheck.value_types import NUMBER, Type, many, optional

ANY_NUMBER = Scalar(-LARGEST, LARGEST)
COUNTING = Scalar(0, LARGEST)

_ARITHMETIC: dict[str, Op] = {"+": "add", "-": "sub", "*": "mul", "/": "div", "mod": "mod"}
_TURNS = {"right": 1, "opposite": 2, "left": 3}


def translate(parts: Components, node: n.Expr, context: Context) -> Expr:
    return Translator(parts, context).value(node)


def is_cheap(value: Expr) -> bool:
    """Whether to write the value out at each use, where the simplifier can see it, instead of naming it."""
    is_read = value.op in ("load", "range") or (value.op == "bag" and bool(value.args))
    return not value.can_fault and (
        value.op in ("const", "var") or (is_read and all(map(is_cheap, value.args)))
    )


class Translator:
    def __init__(self, parts: Components, context: Context) -> None:
        self.parts, self.game, self.context = parts, parts.game, context

    def binding(self, symbol: Symbol, value: Expr) -> "Translator":
        return Translator(self.parts, self.context.binding(symbol, value))

    def value(self, node: n.Expr) -> Expr:
        self.parts.allowance.write(node)
        expr = self._value(node)
        if expr.weight > limits.HEAVIEST:
            raise limits.too_heavy(node.span)
        if self.context.folding and expr.op not in ("range", "subsets"):
            limits.require_short(expr, node.span)
        if max(-scalar(expr.shape).low, scalar(expr.shape).high) > LARGEST:
            message = f"`{node.span.text}` could pass {LARGEST:,}"
            raise error(Code.TOO_LARGE, node.span, message, "narrow the ranges of the numbers in it")
        return limits.folded(expr, node.span) if self.context.folding else expr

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
        return self._each(items, lambda item: self.present(item, type.inner, node, subject))

    def guard(
        self, value: Expr, type: Type, shape: Scalar, node: n.Node, subject: str, limit: str = ""
    ) -> Expr:
        """`value`, with a `range` fault unless it has the shape."""
        if scalar(value.shape).fits(shape):
            return value
        if not limit:
            is_range = type.plain == NUMBER and shape != ANY_NUMBER
            limit = f"it must be in {shape.low}..{shape.high}" if is_range else "a value is needed here"
        site = self.parts.site(
            "range", node.span, self.context, f"{subject} would be ", f", but {limit}", type
        )
        return make("within", value, data=(shape, site))

    def fitted(self, value: Expr, type: Type, wanted: n.TypeExpr, node: n.Node, subject: str) -> Expr:
        if isinstance(wanted, n.CollectionType):
            inner = wanted.item
            return self._each(
                value, lambda item: self.fitted(item, type.inner, inner, node, f"an item of {subject}")
            )
        return self.guard(value, type, self.parts.bounds(wanted), node, subject)

    def count(self, node: n.Expr, subject: str) -> Expr:
        return self.guard(
            self.value(node), self.game.types[node], COUNTING, node, subject, "it cannot be below 0"
        )

    def offset(self, axes: tuple[Axis, ...], node: n.Index) -> Expr:
        total = ZERO
        for axis, index in zip(axes, node.indices, strict=True):
            subject = f"the index `{index.span.text}` of `{node.name.word}`"
            place = self.guard(self.value(index), self.game.types[index], axis.shape, index, subject)
            total = make(
                "add", make("mul", total, const(axis.shape.count)), make("sub", place, const(axis.shape.low))
            )
        return total

    def table(self, name: n.Name) -> Table:
        symbol = self.game.meanings[name]
        table = self.context.names.get(symbol) or self.parts.state(symbol)
        assert isinstance(table, Table)
        return self.parts.earlier_table(table) if self.context.looking_back else table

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
        rows, board = self.game.pictures[node], self.parts.board(table.axes[0].type.name)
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
        empty = const(shape.none or 0, shape)
        entries = [rows[-1 - y][x] if y < len(rows) and x < len(rows[0]) else None for x, y in board.points]
        return [
            self.guard(self.value(entry), self.game.types[entry], shape, entry, "this cell")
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

    def _each(self, items: Expr, change: Callable[[Expr], Expr]) -> Expr:
        item = build.item_var(items)
        changed = change(item)
        return items if changed is item else make("gather", item, items, make("list", changed))

    def _named(self, value: Expr, use: Callable[[Expr], Expr], name: str = "", type: Type = NUMBER) -> Expr:
        if is_cheap(value):
            return use(value)
        variable = build.var(value.shape, name, type)
        return make("let", variable, value, use(variable))

    def _value(self, node: n.Expr) -> Expr:
        if node in self.game.meanings:
            return self._name(node, self.game.meanings[node])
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
                if test.is_const:
                    return self.value(node.then if test.data else node.otherwise)
                return make("if", test, self.value(node.then), self.value(node.otherwise))
            case n.Listed():
                limits.require_shallow(self.game.types.get(node, NUMBER), node.span)
                items = list(map(self.value, node.items))
                limits.require_few_items(tuple(item.data for item in items if item.is_const), node.span)
                return make("list", *items)
            case n.Attribute():
                values = self.parts.attribute(self.game.types[node.owner].plain.name, node.name.word)
                return lookup(values, self.plain(node.owner), loosest(self.game.types[node]))
            case n.Index():
                if self.game.meanings[node.name].role is Role.ZONE:
                    return bag(self.place(node))
                table = self.table(node.name)
                return load(table, self.offset(table.axes, node))
            case n.Apply():
                return self._apply(node)
        assert isinstance(node, n.Comprehension)
        return self._comprehension(node)

    def _name(self, node: n.Expr, symbol: Symbol) -> Expr:
        machine = self.parts.machine
        match symbol.role:
            case Role.FIXED:
                value = self.context.names[symbol]
                assert isinstance(value, Expr)
                return value
            case Role.STATE:
                assert isinstance(node, n.Name)
                return load(self.table(node))
            case Role.ZONE:
                return bag(self.place(node))
            case Role.MEMBER:
                limit = f"there are only {machine.players} players"
                return self.guard(
                    const(symbol.index), symbol.type, self.parts.whole(symbol.type), node, "this", limit
                )
            case Role.CELL:
                cells = self.parts.members(symbol.type.name)
                if symbol.name not in cells:
                    message = f"`{symbol.name}` is off the board, which ends at {cells[-1]}"
                    raise error(Code.BAD_CONSTANT, node.span, message, "name a cell of the grid")
                return const(cells.index(symbol.name))
            case Role.DEFINE:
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
        node = define.node
        assert isinstance(node, n.Define)

        def bind(inner: Translator, done: int) -> Expr:
            if done == len(values):
                return inner.value(node.value)
            symbol = define.parameters[done]
            return self._named(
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
        if operator in ("==", "!="):
            alike = make(
                "same" if types[node.left].form == "many" else "eq",
                self.value(node.left),
                self.value(node.right),
            )
            return alike if operator == "==" else negate(alike)
        if operator == "in":
            return self._named(self.value(node.left), lambda item: self._has(self.value(node.right), item))
        left = self.plain(node.left)
        if operator in ("and", "or"):
            is_settled = left.is_const and left.data == (operator == "or")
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
            if operator == "+" and left.is_const and right.is_const:
                limits.require_few_items(left.data + right.data, node.span)
            return make("concat" if operator == "+" else "minus", left, right)
        if operator in ("/", "mod"):
            subject = f"the divisor `{node.right.span.text}`"
            right = self.guard(right, NUMBER, Scalar(1, LARGEST), node.right, subject, "it must be above 0")
        return make(_ARITHMETIC[operator], left, right)

    def _has(self, items: Expr, item: Expr) -> Expr:
        if items.op == "range" and not items.can_fault:
            is_between = make("and", make("le", items.args[0], item), make("le", item, items.args[1]))
            if (none := scalar(item.shape).none) is None:
                return is_between
            # The bounds that settle `le` leave `none` out of account.
            return make("and", negate(make("eq", item, const(none, item.shape))), is_between)
        if items.op == "bag" and items.can_fault and scalar(item.shape).fits(items.data.piece.shape):
            return self._named(
                items.args[0], lambda row: make("has", make("bag", row, data=items.data), item)
            )
        return make("has", items, item)

    def _apply(self, node: n.Apply) -> Expr:
        symbol, given = self.game.meanings[node.name], node.arguments
        if symbol.role is Role.DEFINE:
            return self.call(
                symbol, [self.argument(a, p) for a, p in zip(given, symbol.parameters, strict=True)]
            )
        if symbol.role is Role.TYPE:
            board = self.parts.board(symbol.name)
            axes = (Axis(NUMBER, Scalar(1, board.columns)), Axis(NUMBER, Scalar(1, board.rows)))
            by_column = [board.cell(x, y) for x in range(board.columns) for y in range(board.rows)]
            return lookup(by_column, self.offset(axes, n.Index(node.span, node.name, given)))
        if symbol.name == "before":
            return Translator(self.parts, replace(self.context, looking_back=True)).value(given[0])
        return self._built_in(symbol.name, node)

    def _built_in(self, name: str, node: n.Apply) -> Expr:
        given, seats = node.arguments, range(self.parts.machine.players)
        if name == "lines":
            return self._lines(node)
        first = self.plain(given[0])
        match name:
            case "next" | "previous":
                return lookup([(p + (1 if name == "next" else -1)) % len(seats) for p in seats], first)
            case "seats" | "others":
                return lookup([(*seats[p:], *seats[:p])[name == "others" :] for p in seats], first)
            case "left" | "right" | "opposite":
                return lookup([(way + _TURNS[name]) % 4 for way in range(4)], first)
            case "abs":
                return self._named(first, lambda x: make("max", make("max", x, make("sub", ZERO, x)), ZERO))
            case "min" | "max":
                return build.balanced(
                    "min" if name == "min" else "max", [first, *map(self.plain, given[1:])], ZERO
                )
            case "size":
                return make("size", first)
            case "subsets":
                if collection(first.shape).most > limits.MOST_ITEMS:
                    message = f"`subsets` takes at most {limits.MOST_ITEMS:,} items, and this could have more"
                    raise error(Code.TOO_LARGE, given[0].span, message, "select from a smaller collection")
                # A range that is surely empty simplifies to a constant, so its ends are read one by one.
                sizes = given[1]
                fewest, most = (
                    (self.plain(sizes.left), self.plain(sizes.right))
                    if isinstance(sizes, n.Binary)
                    else self.value(sizes).args
                )
                fewest = self.guard(
                    fewest, NUMBER, COUNTING, given[1], "the smallest size", "it cannot be below 0"
                )
                return make("subsets", first, fewest, most)
            case "most_groups":
                groups = self.parts.evaluate(self.value(given[1]), given[1].span)
                if () in groups:
                    raise error(
                        Code.BAD_CONSTANT, given[1].span, "one of these groups is empty", "leave it out"
                    )
                return make("most_groups", first, data=groups)
        board = self.parts.board(self.game.types[given[0]].plain.name)
        way = make("add", make("mul", first, const(4)), self.plain(given[1]))
        if name == "ray":
            limits.require_few_cells(board.cells_in_rays(), node.span, "the rays of this grid")
            return lookup(board.rays(), way)
        type = self.game.types[node]
        return lookup(
            [none_of(type) if cell is None else cell for cell in board.neighbours], way, loosest(type)
        )

    def _lines(self, node: n.Apply) -> Expr:
        grid, length = node.arguments
        board = self.parts.board(self.game.types[grid].inner.name)
        size = self.guard(
            self.plain(length), NUMBER, Scalar(1, LARGEST), length, "the length", "it must be above 0"
        )
        too_long, sizes = max(board.columns, board.rows) + 1, scalar(size.shape)
        cells = sum(board.cells_in_lines(k) for k in range(too_long) if sizes.holds(k))
        limits.require_few_cells(cells, node.span, "the lines that this could give")
        lines = [board.lines(k) if sizes.holds(k) else () for k in range(too_long + 1)]
        return lookup(lines, make("min", size, const(too_long)))

    def _comprehension(self, node: n.Comprehension) -> Expr:
        name, types = node.function.word if node.function else "list", self.game.types
        match name:
            case "any":
                return self.loops("any", node.clauses, lambda inner: inner.plain(node.body))
            case "all":
                return negate(self.loops("any", node.clauses, lambda inner: negate(inner.plain(node.body))))
            case "sum":
                return self.loops("sum", node.clauses, lambda inner: inner.plain(node.body))
            case "count":
                return self.loops(
                    "sum", node.clauses, lambda inner: build.after([inner.value(node.body)], ONE)
                )
            case "min" | "max":
                return self._extreme(name, node, node.body, lambda inner: TRUE)
            case "best":
                return self._best(node, 0, lambda inner: TRUE)
        items = self.loops("gather", node.clauses, lambda inner: make("list", inner.value(node.body)))
        if name == "list":
            return items
        if name == "first":
            site = self.parts.site("range", node.span, self.context, "`first` finds nothing")
            some = (Scalar(1, LARGEST), site)
            return self._named(
                items,
                lambda xs: build.after([make("within", make("size", xs), data=some)], make("first", xs)),
            )
        site = self.parts.site(
            "ambiguous",
            node.span,
            self.context,
            "`the` needs just one match, but finds ",
            "",
            many(types[node]),
        )
        return make("only", items, data=site)

    def _extreme(
        self, name: str, node: n.Comprehension, key: n.Expr, wanted: Callable[["Translator"], Expr]
    ) -> Expr:
        numbers = self.loops(
            "gather", node.clauses, lambda t: make("if", wanted(t), make("list", t.plain(key)), NO_ITEMS)
        )
        assert node.function
        site = self.parts.site(
            "range", node.span, self.context, f"`{node.function.word}` has nothing to compare"
        )
        return make("least" if name == "min" else "greatest", numbers, data=site)

    def _best(self, node: n.Comprehension, done: int, leading: Callable[["Translator"], Expr]) -> Expr:
        """`leading` tests whether an item is top on the first `done` keys."""
        if done == len(node.keys):
            return self.loops(
                "gather",
                node.clauses,
                lambda t: make("if", leading(t), make("list", t.value(node.body)), NO_ITEMS),
            )
        key = node.keys[done]
        return self._named(
            self._extreme("max", node, key, leading),
            lambda top: self._best(
                node, done + 1, lambda t: make("and", leading(t), make("eq", t.plain(key), top))
            ),
        )

    def loops(
        self, op: Op, clauses: list[n.Clause], body: Callable[["Translator"], Expr], laps: int = 1
    ) -> Expr:
        """`laps` is how often the earlier clauses are sure to come to these."""
        if not clauses:
            return body(self)
        clause, nothing = clauses[0], NO_ITEMS if op == "gather" else FALSE
        items, symbol = self.value(clause.items), self.game.meanings[clause.name]
        if collection(items.shape).most == 0:
            return build.after([items], nothing)
        # `any` may stop early, and a theorem is not worked out by looping.
        laps *= collection(items.shape).fewest if op != "any" and self.context.folding else 1
        limits.require_few_laps(laps, clause.span)
        variable = build.item_var(items, symbol.name, symbol.type)
        inner = self.binding(symbol, variable)
        wanted = inner.condition(clause.condition)
        result = inner.loops(op, clauses[1:], body, 1 if clause.condition else laps)
        return make(
            op,
            variable,
            items,
            make("and", wanted, result) if op == "any" else make("if", wanted, result, nothing),
        )


def bag(place: BagRef) -> Expr:
    return make("bag", *([] if place.row is None else [place.row]), data=place.zone)
