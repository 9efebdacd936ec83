"""Writes the machine's expressions as Python. Only numbers reach the code; a designer's text never does."""

from typing import assert_never

from rulecheck.machine import build
from rulecheck.machine.expr import (
    Bag,
    Call,
    Const,
    Expr,
    Let,
    Load,
    Logic,
    Lookup,
    Loop,
    Range,
    Reach,
    Run,
    Select,
    Subsets,
    Var,
    Within,
)
from rulecheck.machine.limits import LISTING_COST, SUBSET_COST, is_metered
from rulecheck.machine.program import Forecast, Routine
from rulecheck.machine.shapes import Many, Scalar, Value, collection
from rulecheck.machine.storage import Zone

IMPORTS = "from itertools import compress"
"""What the code needs besides `machine.runtime`."""
_SIGNS = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "div": "//",
    "mod": "%",
    "eq": "==",
    "lt": "<",
    "le": "<=",
    "concat": "+",
}
_SLICES = {"reverse": "[::-1]", "first": "[0]", "rest": "[1:]"}
_EXTREMES = {"least": "min", "greatest": "max"}
_CONNECTIVES = {"and": "({} and {})", "or": "({} or {})", "if": "({1} if {0} else {2})"}
# Python's own parser refuses deep brackets and more than 20 nested loops.
_DEEPEST_BRACKETS = 30
_DEEPEST_BLOCKS = 12


def indented(lines: list[str]) -> list[str]:
    return ["    " + line for line in lines]


class ExpressionWriter:
    """Expressions read the slots from a list or tuple `s`. Loops become helper functions."""

    def __init__(self) -> None:
        self._routines: dict[Routine, str] = {}
        self.undefined: list[Routine] = []
        """Those that the code calls, until `blocks.define_routines` has written them."""
        self.definitions: list[str] = []
        self.metered: list[Expr | Forecast] = []
        """The loops that the code counts with `METER`, by place."""
        self._constants: dict[Value, str] = {}
        self._names: dict[Expr, str] = {}
        self._calls: dict[Expr, str] = {}
        self._count = 0
        self._depth = 0

    def fresh(self, prefix: str) -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    def name(self, variable: Expr) -> str:
        if variable not in self._names:
            self._names[variable] = self.fresh("v")
        return self._names[variable]

    def arguments(self, expr: Expr) -> list[str]:
        """What a function for it needs besides the slots."""
        return sorted(map(self.name, expr.free))

    def routine(self, routine: Routine) -> str:
        """It takes the slots and its arguments, and gives the new slots."""
        if routine not in self._routines:
            self._routines[routine] = f"routine_{len(self._routines)}"
            self.undefined.append(routine)
        return self._routines[routine]

    def constant(self, value: Value) -> str:
        if not isinstance(value, tuple):
            return str(int(value))
        if len(repr(value)) > 30 and value not in self._constants:
            self._constants[value] = self.fresh("TABLE_")
            self.definitions.append(f"{self._constants[value]} = {value!r}")
        return self._constants.get(value) or repr(value)

    def slot(self, base: int, index: Expr, stride: int = 1) -> str:
        if index.op == "const":
            return str(base + index.value * stride)
        return f"{base} + {self.value(index)}" + (f" * {stride}" if stride != 1 else "")

    def value(self, expr: Expr) -> str:
        if self._depth > _DEEPEST_BRACKETS and expr.args:
            return self._call(expr)
        self._depth += 1
        text = self._inline(expr)
        self._depth -= 1
        return text

    def place(self, loop: Expr | Forecast) -> int:
        if loop not in self.metered:
            self.metered.append(loop)
        return self.metered.index(loop)

    def items(self, expr: Expr, cost: int = 1, may_stop: bool = False) -> str:
        """Something to loop over once, which need not be a tuple."""
        if expr.op == "range":
            text = self.span(expr)
        elif expr.op == "subsets":
            text, cost, may_stop = self._subsets(expr), SUBSET_COST, True
        else:
            return self._bag(expr.zone, expr.args) if expr.op == "bag" else self.value(expr)
        if not is_metered(expr):
            return text
        return f"METER.{'paced' if may_stop else 'whole'}({text}, {cost}, {self.place(expr)})"

    def span(self, expr: Range) -> str:
        low, high = expr.args
        return (
            f"range({self.value(low)}, {high.value + 1 if high.op == 'const' else self.value(high) + ' + 1'})"
        )

    def collect(self, expr: Expr, depth: int = 0) -> list[str]:
        """Statements that add a collection's items to the list `found`."""
        return self._into("gather", expr, depth)

    def _inline(self, expr: Expr) -> str:
        args = expr.args
        match expr:
            case Const():
                return self.constant(expr.value)
            case Var():
                return self.name(expr)
            case Load():
                return f"s[{self.slot(expr.table.base, args[0])}]"
            case Lookup():
                return f"{self.constant(expr.values)}[{self.value(args[0])}]"
            case Within():
                return self._within(args[0], expr.allowed, expr.site)
            case Select(op="only"):
                return f"only({self.value(args[0])}, {expr.site})"
            case Select():
                return f"{_EXTREMES[expr.op]}({self.value(args[0])} or fail({expr.site}))"
            case Logic():
                return _CONNECTIVES[expr.op].format(*map(self.value, args))
            case Let():
                return f"(({self.name(args[0])} := {self.value(args[1])}), {self.value(args[2])})[1]"
            case Loop():
                return self._call(expr)
            case Reach():
                return f"reach({self.items(args[1])}, lambda {self.name(args[0])}: {self._call(args[2])})"
            case Run():
                state = f"{self.routine(expr.routine)}({', '.join(['s', *map(self.value, args[:-1])])})"
                return self._call(args[-1]).replace("(s", f"({state}", 1)
            case Range() | Subsets() | Bag():
                return f"tuple({self.items(expr, LISTING_COST)})"
            case Call():
                return self._operation(expr)
        assert_never(expr)

    def _operation(self, expr: Call) -> str:
        args = expr.args
        match expr.op:
            case "add" | "sub" | "mul" | "div" | "mod" | "eq" | "lt" | "le" | "concat":
                return f"({self.value(args[0])} {_SIGNS[expr.op]} {self.value(args[1])})"
            case "min" | "max" | "minus":
                return f"{expr.op}({self.value(args[0])}, {self.value(args[1])})"
            case "not":
                return f"(not {self.value(args[0])})"
            case "reverse" | "first" | "rest":
                return self.value(args[0]) + _SLICES[expr.op]
            case "same":
                return f"(unordered({self.value(args[0])}) == unordered({self.value(args[1])}))"
            case "list":
                return f"({''.join(self.value(arg) + ', ' for arg in args)})"
            case "size":
                is_lazy = args[0].op == "subsets"
                return (
                    f"sum(map(bool, enumerate({self.items(args[0])})))"
                    if is_lazy
                    else f"len({self.value(args[0])})"
                )
            case "has":
                return self._has(*args)
            case "most_groups":
                return f"most_groups({self.items(args[0])}, {self.value(args[1])})"
        assert_never(expr.op)

    def _has(self, items: Expr, item: Expr) -> str:
        if isinstance(item.shape, Many):
            return f"(unordered({self.value(items)}).__contains__(unordered({self.value(item)})))"
        if items.can_fault and item.can_fault:
            return f"{self.value(items)}.__contains__({self.value(item)})"
        return f"({self.value(item)} in {self.items(items)})"

    def _subsets(self, expr: Subsets) -> str:
        given = f"{self.items(expr.args[0])}, {self.value(expr.args[1])}, {self.value(expr.args[2])}"
        if expr.limit:
            return f"light_subsets({given}, {self.constant(expr.limit.weights)}, {expr.limit.most})"
        return f"subsets({given})"

    def _within(self, value: Expr, shape: Scalar, site: int) -> str:
        name = self.fresh("t")
        test = f"{shape.low} <= ({name} := {self.value(value)}) <= {shape.high}"
        test += f" or {name} == {shape.none}" if shape.none is not None else ""
        return f"({name} if {test} else fail({site}, {name}))"

    def _bag(self, zone: Zone, row: tuple[Expr, ...]) -> str:
        width, kinds = len(zone.kinds), self.constant(tuple(zone.kinds))
        if row and row[0].op == "const":
            counts = "s[{0.start}:{0.stop}]".format(zone.count_slots(row[0].value))
        elif row:
            start = self.fresh("t")
            counts = f"s[({start} := {self.slot(zone.counts.base, row[0], width)}):{start} + {width}]"
        else:
            rows = ", ".join("s[{0.start}:{0.stop}]".format(zone.count_slots(r)) for r in range(zone.rows))
            counts = f"map(sum, zip({rows}))"
        all_differ = zone.shares_cards and max(zone.copies, default=0) <= 1
        return f"{'compress' if all_differ else 'copies'}({kinds}, {counts})"

    def _call(self, expr: Expr) -> str:
        if expr not in self._calls:
            depth, self._depth = self._depth, 0
            call = f"{self.fresh('value_')}({', '.join(['s', *self.arguments(expr)])})"
            if expr.op == "any":
                body = [*self._into("any", expr, 0), "return False"]
            elif expr.op == "sum":
                body = ["total = 0", *self._into("sum", expr, 0), "return total"]
            elif expr.op == "gather":
                body = ["found = []", *self._into("gather", expr, 0), "return tuple(found)"]
            else:
                body = [f"return {self.value(expr)}"]
            self.definitions.append("\n".join([f"def {call}:", *indented(body)]))
            self._calls[expr], self._depth = call, depth
        return self._calls[expr]

    def _into(self, op: str, expr: Expr, depth: int) -> list[str]:
        """Statements that add `expr` to the result of an `any`, `sum` or `gather`."""
        args = expr.args
        if expr in (build.ZERO, build.NO_ITEMS):
            return ["pass"]
        if depth < _DEEPEST_BLOCKS:
            if expr.op == op:
                items = self.items(args[1], LISTING_COST if op == "gather" else 1, may_stop=op == "any")
                return [
                    f"for {self.name(args[0])} in {items}:",
                    *indented(self._into(op, args[2], depth + 1)),
                ]
            if expr.op == "let":
                return [f"{self.name(args[0])} = {self.value(args[1])}", *self._into(op, args[2], depth)]
            if expr.op == "if" or (expr.op == "and" and op == "any"):
                lines = [f"if {self.value(args[0])}:", *indented(self._into(op, args[1], depth + 1))]
                otherwise = self._into(op, args[2], depth + 1) if expr.op == "if" else ["pass"]
                return lines if otherwise == ["pass"] else [*lines, "else:", *indented(otherwise)]
            if expr.op == "concat":
                return [*self._into(op, args[0], depth), *self._into(op, args[1], depth)]
        if op == "any":
            return [f"if {self.value(expr)}:", "    return True"]
        if op == "sum":
            return [f"total += {self.value(expr)}"]
        if expr.op == "list" and collection(expr.shape).most == 1:
            return [f"found.append({self.value(args[0])})"]
        return [f"found += {self.items(expr, LISTING_COST)}"]
