"""Writes the machine's expressions as WebAssembly. A loop is fused with the collection that it runs over."""

from collections.abc import Callable, Sequence
from typing import assert_never

from rulecheck.machine import build, runtime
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
    fixed_items,
)
from rulecheck.machine.shapes import Many, Scalar, collection, join, scalar
from rulecheck.machine.storage import Table
from rulecheck.optimiser.formulas import outline, replaced
from rulecheck.optimiser.sharing import parameters, recurring
from rulecheck.passes import Pass
from rulecheck.wasm import text as w
from rulecheck.wasm.bits import Bits, BitWriter
from rulecheck.wasm.layout import FAULTED, SHORT_NONE, SMALL_SPREAD, Layout, buffer_length, depth_of
from rulecheck.wasm.loops import Loops, is_cheap
from rulecheck.wasm.sets import Sets, is_set
from rulecheck.wasm.writer import Visit

_COMPARISONS = {"eq": "eq", "lt": "lt_s", "le": "le_s"}


class Function:
    """Writes the expressions of one function. A list is its address; any fault returns from the function."""

    def __init__(self, layout: Layout, is_called: bool = False) -> None:
        """One that an expression calls is told in `$pile` where its caller's unfinished lists end."""
        self.layout = layout
        self._whole: Expr | None = None
        """The formula that this function was made for."""
        self._shared: dict[Expr, tuple[str, str]] = {}
        self.bits, self.sets_named = BitWriter(self), dict[Expr, Bits]()
        self.sets = Sets(self)
        self.loops = Loops(self, self.sets, is_called)
        self.allocations = 0
        self._names: dict[Expr, str] = {}
        self._locals = self._labels = 0
        self._handlers: list[str] = []

    def finish(self, name: str, parameters: str, body: str) -> str:
        heading = "".join(f" (param ${parameter} i64)" for parameter in parameters.split())
        names = "".join(f" (local $v{number} i64)" for number in range(self._locals))
        return f"(func ${name}{heading} (result i64){names}\n{body} (i64.const 0))"

    def local(self) -> str:
        self._locals += 1
        return f"$v{self._locals - 1}"

    def label(self) -> str:
        self._labels += 1
        return f"$l{self._labels}"

    def bind(self, variable: Expr, value: str) -> str:
        self.sets_named.pop(variable, None)
        self._names[variable] = name = self.local()
        return w.put(name, value)

    def let(self, variable: Expr, value: Expr) -> str:
        if not (is_set(value) and self.sets.is_quick(value)) or value.op in ("const", "lookup"):
            return self.bind(variable, self.value(value))
        with self.bits.apart() as code:
            self.sets_named[variable] = self.members(value)
        return "".join(code)

    def members(self, items: Expr) -> Bits:
        return self.sets.members(items)

    def each(self, items: Expr, visit: Visit) -> str:
        return self.loops.each(items, visit)

    def sibling(self) -> "Function":
        return Function(self.layout, is_called=True)

    def free_pile(self) -> str:
        return self.loops.free_pile

    def sharing(self, roots: Sequence[Expr]) -> str:
        """Goes before code that reads these in one state, so that a costly part is read only once."""
        groups = recurring(roots) if Pass.SHARE_PARTS in self.layout.machine.passes else []
        homes = [(self.local(), self.local()) for _ in groups]
        self._shared = {part: home for group, home in zip(groups, homes, strict=True) for part in group}
        return "".join(w.put(is_known, 0) for is_known, _ in homes)

    def escape(self) -> str:
        """Leaves with the fault that is set."""
        return f"(br {self._handlers[-1]})" if self._handlers else f"(return {w.const(FAULTED)})"

    def fail(self, site: int) -> str:
        return w.set_register("fault", site) + self.escape()

    def attempt(self, write: Callable[[], str], otherwise: Callable[[], str]) -> str:
        """Statements, and others to go on with if those fault."""
        done = self.label()
        self._handlers.append(self.label())
        code = write()
        return f"(block {done} (block {self._handlers.pop()} {code} (br {done})) {otherwise()})"

    def allocating(self, name: str, *operands: str | int) -> str:
        self.allocations += 1
        return w.call(name, *operands)

    def tidily(self, write: Callable[[], str]) -> str:
        """The code from `write`, after which any lists that it made are given back."""
        before, code = self.allocations, write()
        if self.allocations == before:
            return code
        self.allocations, top = before, self.local()
        return f"{w.put(top, w.register('top'))} {code} {w.set_register('top', w.get(top))}"

    def slot(self, table: Table, index: Expr) -> tuple[int, int, str | None]:
        field = self.layout.fields[table]
        if index.op == "const":
            return field.width, field.address + field.width * index.value, None
        return field.width, field.address, w.scaled(self.value(index), field.width)

    def test(self, expr: Expr) -> str:
        op, args = expr.op, expr.args
        if expr in self._shared or (expr is not self._whole and self._parameters(expr) is not None):
            return w.op("ne", self.value(expr), 0)
        if op in _COMPARISONS:
            return w.op(_COMPARISONS[op], *map(self.value, args))
        if op == "not":
            return f"(i32.eqz {self.test(args[0])})"
        if op in ("and", "or"):
            first, second = map(self.test, args)
            if is_cheap(args[1]):
                return f"(i32.{op} {first} {second})"
            sides = (second, "(i32.const 0)") if op == "and" else ("(i32.const 1)", second)
            return "(if (result i32) {} (then {}) (else {}))".format(first, *sides)
        if op == "any" and (cases := self.loops.cases(expr)) is not None:
            if all(map(is_cheap, cases)):
                return (
                    "(block (result i32) (i32.const 0) "
                    + "".join(f"{self.test(c)} i32.or " for c in cases)
                    + ")"
                )
            return self.test(build.balanced("or", cases, build.FALSE))
        return w.op("ne", self.value(expr), 0)

    def value(self, expr: Expr) -> str:
        op, args = expr.op, expr.args
        if home := self._shared.pop(expr, None):
            reading = w.put(home[1], self.value(expr)) + w.put(home[0], 1)
            self._shared[expr] = home
            return w.then_value(w.when(w.op("eqz", w.get(home[0])), reading), w.get(home[1]))
        if expr is not self._whole and (given := self._parameters(expr)) is not None:
            return self._outlined(expr, given)
        if op in (*_COMPARISONS, "not", "and", "or") or (op == "any" and self.loops.cases(expr) is not None):
            return w.number(self.test(expr))
        if isinstance(expr.shape, Many) or not any(isinstance(arg.shape, Many) for arg in args):
            return self._value(expr)
        return f"(block (result i64) {self.tidily(lambda: self._value(expr))})"

    def _parameters(self, expr: Expr) -> tuple[Expr, ...] | None:
        return parameters(expr) if Pass.OUTLINE in self.layout.machine.passes else None

    def _outlined(self, expr: Expr, given: tuple[Expr, ...]) -> str:
        layout, key = self.layout, ("formula", outline(expr, given))
        if key not in layout.remembered:
            layout.remembered[key] = len(layout.remembered), 0
            own, names = self.sibling(), {each: build.var(each.shape) for each in given}
            own._whole = body = replaced(expr, names)
            code = "".join(
                own.bind(name, w.get(f"$given{place}")) for place, name in enumerate(names.values())
            )
            code += f"{own.sharing([body])} (return {own.value(body)})"
            heading = " ".join(["pile", *(f"given{place}" for place in range(len(given)))])
            layout.functions.append(own.finish(f"formula_{layout.remembered[key][0]}", heading, code))
        return w.call(f"formula_{layout.remembered[key][0]}", self.free_pile(), *map(self.value, given))

    def _value(self, expr: Expr) -> str:
        args = expr.args
        match expr:
            case Const():
                return w.const(self.layout.constant(expr.value))
            case Var():
                return self.loops.listed(expr) if expr in self.sets_named else w.get(self._names[expr])
            case Load():
                return self._load(expr)
            case Lookup():
                address, width = self.layout.table(expr.values)
                return w.load(width, address, w.scaled(self.value(args[0]), width))
            case Within():
                return self._within(args[0], expr.allowed, expr.site)
            case Logic(op="if"):
                test, then, otherwise = self.test(args[0]), self.value(args[1]), self.value(args[2])
                if is_cheap(args[1]) and is_cheap(args[2]):
                    return f"(select {then} {otherwise} {test})"
                return f"(if (result i64) {test} (then {then}) (else {otherwise}))"
            case Logic():
                return w.number(self.test(expr))
            case Let():
                return w.then_value(self.let(args[0], args[1]), self.value(args[2]))
            case Bag(args=()) if not (is_set(expr) and self.sets.is_quick(expr)):
                return self.loops.all_bags(expr.zone)
            case Loop(op="gather") | Range() | Bag() | Subsets():
                return self.loops.listed(expr)
            case Loop() | Select():
                return self.loops.folded(expr)
            case Reach():
                return self.loops.listed(expr) if self.sets.is_quick(expr) else self.loops.reached(expr)
            case Run():
                return self._ahead(expr)
            case Call():
                return self._operation(expr)
        assert_never(expr)

    def _load(self, expr: Load) -> str:
        stored, none = w.load(*self.slot(expr.table, expr.args[0])), self.layout.fields[expr.table].none
        if none is None:
            return stored
        held = self.local()
        return w.then_value(
            w.put(held, stored), w.select(w.op("eq", w.get(held), SHORT_NONE), none, w.get(held))
        )

    def as_byte(self, value: str) -> str:
        """For a value whose shape `fits_a_byte`."""
        held = self.local()
        return w.then_value(
            w.put(held, value), w.select(w.op("lt_s", w.get(held), SHORT_NONE), SHORT_NONE, w.get(held))
        )

    def _ahead(self, expr: Run) -> str:
        routine, layout, result = expr.routine, self.layout, self.local()
        # An argument may run the same routine, so all are read before any is stored.
        given = [self.local() for _ in routine.parameters]
        code = "".join(w.put(name, self.value(arg)) for name, arg in zip(given, expr.args, strict=False))
        for name, table in zip(given, routine.parameters, strict=True):
            code += w.store(*self.slot(table, build.ZERO), self.lasting(table, w.get(name)))
        spans = [(start, layout.scratch(size), size) for start, size in layout.spans_of(routine.writes)]
        code += "".join(w.copy(spare, start, size) for start, spare, size in spans)
        restore = "".join(w.copy(*span) for span in spans)

        def run() -> str:
            status = w.call(f"routine_{layout.place_of(routine)}", self.free_pile())
            call = w.when(w.op("ne", status, 0), self.escape()) if routine.sites else f"(drop {status})"
            shared, self._shared = self._shared, {}
            with self.bits.in_another_state():
                formula = self.value(expr.args[-1])
            self._shared = shared
            return call + w.put(result, formula)

        is_safe = not (spans and expr.can_fault)
        code += run() if is_safe else self.attempt(run, lambda: restore + self.escape())
        return w.then_value(code + restore, w.get(result))

    def lasting(self, table: Table, value: str) -> str:
        """The value as the table holds it."""
        depth = depth_of(table.shape) - 1
        if self.layout.fields[table].none is not None:
            return self.as_byte(value)
        if table in self.layout.buffers:
            return w.call("copied_to", self.layout.buffers[table], value, buffer_length(table))
        return (
            value
            if depth < 0
            else self.allocating("kept", value, depth)
            if depth
            else w.call("kept", value, 0)
        )

    def _operation(self, expr: Call) -> str:
        args = expr.args
        match expr.op:
            case "eq" | "lt" | "le" | "not":
                return w.number(self.test(expr))
            case "add" | "sub" | "mul":
                return w.op(expr.op, *map(self.value, args))
            case "div" | "mod" | "min" | "max":
                return self._arithmetic(expr.op, *args)
            case "size" | "has":
                return self.loops.folded(expr)
            case "list" | "concat":
                return self.loops.listed(expr)
            case "first" if is_set(args[0]) and self.sets.is_quick(args[0]):
                with self.bits.apart() as code:
                    lowest = self.bits.lowest(self.members(args[0]), scalar(expr.shape).low)
                return w.then_value("".join(code), lowest)
            case "first":
                return w.load(8, 8, self.value(args[0]))
            case "rest":
                items, held = self.value(args[0]), self.local()
                end = w.op("add", w.op("add", w.get(held), 8), w.scaled(w.load(8, 0, w.get(held)), 8))
                return w.then_value(
                    w.put(held, items), self.allocating("sealed", w.op("add", w.get(held), 16), end)
                )
            case "reverse":
                return self.allocating("backwards", self.value(args[0]))
            case "most_groups":
                described = map(self.layout.constant, runtime.describe_groups(fixed_items(args[1])))
                depth = depth_of(collection(args[0].shape).item)
                return self.allocating("most_groups", self.value(args[0]), *described, depth)
            case "minus" | "same":
                return self._compared(expr.op, *args)
        assert_never(expr.op)

    def _compared(self, op: str, left: Expr, right: Expr) -> str:
        items, other, item = (
            self.value(left),
            self.value(right),
            collection(join(left.shape, right.shape)).item,
        )
        if not (isinstance(item, Scalar) and item.high - item.least < SMALL_SPREAD):
            if op == "same":
                return w.call("alike", items, other, depth_of(item) + 1)
            return self.allocating("minus", items, other, depth_of(item))
        if op == "minus":
            return self.allocating("minus_small", items, other, item.least)
        a, b = self.local(), self.local()
        rest = w.load(8, 0, self.allocating("minus_small", w.get(a), w.get(b), item.least))
        sizes = w.op("xor", w.load(8, 0, w.get(a)), w.load(8, 0, w.get(b)))
        return w.then_value(w.put(a, items) + w.put(b, other), w.number(w.op("eqz", w.op("or", sizes, rest))))

    def _within(self, value: Expr, shape: Scalar, site: int) -> str:
        held = self.local()
        is_out = w.op("gt_u", w.op("sub", w.get(held), shape.low), shape.high - shape.low)
        is_out = is_out if shape.low <= shape.high else "(i32.const 1)"
        if shape.none is not None:
            is_out = f"(i32.and {is_out} {w.op('ne', w.get(held), shape.none)})"
        return w.then_value(w.put(held, self.value(value)) + w.when(is_out, self.fail(site)), w.get(held))

    def _arithmetic(self, op: str, left: Expr, right: Expr) -> str:
        if (
            op in ("div", "mod")
            and scalar(left.shape).fits(Scalar(0, 2**15))
            and right.op == "const"
            and right.value & right.value - 1
        ):
            # For numbers this small, multiplying by the inverse is exact, and far quicker than dividing.
            held = self.local()
            quotient = w.op("shr_u", w.op("mul", w.get(held), 2**40 // right.value + 1), 40)
            rest = w.op("sub", w.get(held), w.op("mul", quotient, right.value))
            return w.then_value(w.put(held, self.value(left)), quotient if op == "div" else rest)
        if op in ("div", "mod") and scalar(left.shape).low >= 0:
            return w.op("div_u" if op == "div" else "rem_u", self.value(left), self.value(right))
        first, second = self.local(), self.local()
        start, a, b = (
            w.put(first, self.value(left)) + w.put(second, self.value(right)),
            w.get(first),
            w.get(second),
        )
        if op in ("min", "max"):
            return w.then_value(start, f"(select {a} {b} {w.op('lt_s' if op == 'min' else 'gt_s', a, b)})")
        quotient = w.call("floor_divided", a, b)
        return w.then_value(start, quotient if op == "div" else w.op("sub", a, w.op("mul", quotient, b)))
