"""Writes the machine's expressions as Python. Only numbers reach the code; a designer's text never does."""

from rulecheck.machine.expr import Expr
from rulecheck.machine.shapes import Many, Scalar, Value, collection
from rulecheck.machine.storage import Zone

IMPORTS = "from itertools import compress"
"""What the code needs besides `machine.runtime`."""
_FORMS = {
    "add": "({} + {})",
    "sub": "({} - {})",
    "mul": "({} * {})",
    "div": "({} // {})",
    "mod": "({} % {})",
    "min": "min({}, {})",
    "max": "max({}, {})",
    "eq": "({} == {})",
    "lt": "({} < {})",
    "le": "({} <= {})",
    "not": "(not {})",
    "and": "({} and {})",
    "or": "({} or {})",
    "if": "({1} if {0} else {2})",
    "concat": "({} + {})",
    "minus": "minus({}, {})",
    "reverse": "{}[::-1]",
    "first": "{}[0]",
    "rest": "{}[1:]",
    "same": "(unordered({}) == unordered({}))",
}
# Python's own parser refuses deep brackets and more than 20 nested loops.
_DEEPEST_BRACKETS = 30
_DEEPEST_BLOCKS = 12


def indented(lines: list[str]) -> list[str]:
    return ["    " + line for line in lines]


class ExpressionWriter:
    """Expressions read the slots from a list or tuple `s`. Loops become helper functions."""

    def __init__(self) -> None:
        self.definitions: list[str] = []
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

    def constant(self, value: Value) -> str:
        if not isinstance(value, tuple):
            return str(int(value))
        if len(repr(value)) > 30 and value not in self._constants:
            self._constants[value] = self.fresh("TABLE_")
            self.definitions.append(f"{self._constants[value]} = {value!r}")
        return self._constants.get(value) or repr(value)

    def slot(self, base: int, index: Expr, stride: int = 1) -> str:
        if index.is_const:
            return str(base + index.data * stride)
        return f"{base} + {self.value(index)}" + (f" * {stride}" if stride != 1 else "")

    def value(self, expr: Expr) -> str:
        if expr.op in ("any", "sum", "gather") or (self._depth > _DEEPEST_BRACKETS and expr.args):
            return self._call(expr)
        self._depth += 1
        text = self._inline(expr)
        self._depth -= 1
        return text

    def items(self, expr: Expr) -> str:
        """Something to loop over once, which need not be a tuple."""
        if expr.op == "range":
            low, high = expr.args
            return (
                f"range({self.value(low)}, {high.data + 1 if high.is_const else self.value(high) + ' + 1'})"
            )
        if expr.op == "subsets":
            given = f"{self.items(expr.args[0])}, {self.value(expr.args[1])}, {self.value(expr.args[2])}"
            if expr.data:
                return f"light_subsets({given}, {self.constant(expr.data[0])}, {expr.data[1]})"
            return f"subsets({given})"
        return self._bag(expr.data, expr.args) if expr.op == "bag" else self.value(expr)

    def collect(self, expr: Expr, depth: int = 0) -> list[str]:
        """Statements that add a collection's items to the list `found`."""
        return self._into("gather", expr, depth)

    def _inline(self, expr: Expr) -> str:
        op, args, data = expr.op, expr.args, expr.data
        match op:
            case "const":
                return self.constant(data)
            case "var":
                return self.name(expr)
            case "load":
                return f"s[{self.slot(data.base, args[0])}]"
            case "lookup":
                return f"{self.constant(data)}[{self.value(args[0])}]"
            case "within":
                return self._within(args[0], *data)
            case "let":
                return f"(({self.name(args[0])} := {self.value(args[1])}), {self.value(args[2])})[1]"
            case "list":
                return f"({''.join(self.value(arg) + ', ' for arg in args)})"
            case "range" | "subsets" | "bag":
                return f"tuple({self.items(expr)})"
            case "size":
                is_lazy = args[0].op == "subsets"
                return (
                    f"sum(map(bool, enumerate({self.items(args[0])})))"
                    if is_lazy
                    else f"len({self.value(args[0])})"
                )
            case "has" if isinstance(args[1].shape, Many):
                return f"(unordered({self.value(args[0])}).__contains__(unordered({self.value(args[1])})))"
            case "has" if args[0].can_fault and args[1].can_fault:
                return f"{self.value(args[0])}.__contains__({self.value(args[1])})"
            case "has":
                return f"({self.value(args[1])} in {self.items(args[0])})"
            case "least" | "greatest":
                return f"{'min' if op == 'least' else 'max'}({self.value(args[0])} or fail({data}))"
            case "only":
                return f"only({self.value(args[0])}, {data})"
            case "most_groups":
                return f"most_groups({self.items(args[0])}, {self.constant(data)})"
        return _FORMS[op].format(*map(self.value, args))

    def _within(self, value: Expr, shape: Scalar, site: int) -> str:
        name = self.fresh("t")
        test = f"{shape.low} <= ({name} := {self.value(value)}) <= {shape.high}"
        test += f" or {name} == {shape.none}" if shape.none is not None else ""
        return f"({name} if {test} else fail({site}, {name}))"

    def _bag(self, zone: Zone, row: tuple[Expr, ...]) -> str:
        width, kinds = len(zone.kinds), self.constant(tuple(zone.kinds))
        if row and row[0].is_const:
            counts = "s[{0.start}:{0.stop}]".format(zone.count_slots(row[0].data))
        elif row:
            start = self.fresh("t")
            counts = f"s[({start} := {self.slot(zone.counts.base, row[0], width)}):{start} + {width}]"
        else:
            rows = ", ".join("s[{0.start}:{0.stop}]".format(zone.count_slots(r)) for r in range(zone.rows))
            counts = f"map(sum, zip({rows}))"
        all_differ = zone.shares_cards and max(zone.copies) <= 1
        return f"{'compress' if all_differ else 'copies'}({kinds}, {counts})"

    def _call(self, expr: Expr) -> str:
        if expr not in self._calls:
            depth, self._depth = self._depth, 0
            call = f"{self.fresh('value_')}({', '.join(['s', *sorted(map(self.name, expr.free))])})"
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
        if expr.is_const and not expr.data:
            return ["pass"]
        if depth < _DEEPEST_BLOCKS:
            if expr.op == op:
                return [
                    f"for {self.name(args[0])} in {self.items(args[1])}:",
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
        return [f"found += {self.items(expr)}"]
