"""Turns the kernel's Python into WebAssembly text.

It takes functions over whole numbers, with `if`, `while` and `for` over a rising `range`. `//`, `%` and `>>`
are for numbers that are not negative, and sums and products wrap at 64 bits. A tuple assignment reads all of
its values first. A name in capitals is a number that some file of the kernel sets at its top level, and an
`if` on a flag in `at` is settled here. `kernel/memory.py` lists what else may be used.
"""

import ast
from collections import Counter
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TypeVar

_Named = TypeVar("_Named")
_KERNEL = Path(__file__).with_name("kernel")
_OPERATORS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.FloorDiv: "div_u",
    ast.Mod: "rem_u",
    ast.LShift: "shl",
    ast.RShift: "shr_u",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
}
_COMPARISONS = {
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt_s",
    ast.LtE: "le_s",
    ast.Gt: "gt_s",
    ast.GtE: "ge_s",
}
_ACCESS = {
    "u8": ("load8_u", "store8"),
    "u16": ("load16_u", "store16"),
    "u32": ("load32_u", "store32"),
    "i32": ("load32_s", "store32"),
    "i64": ("load", "store"),
}
_INTRINSICS = {
    "copy": "(memory.copy (i32.wrap_i64 {}) (i32.wrap_i64 {}) (i32.wrap_i64 {})) (i64.const 0)",
    "fill": "(memory.fill (i32.wrap_i64 {}) (i32.wrap_i64 {}) (i32.wrap_i64 {})) (i64.const 0)",
    "root": "(i64.trunc_sat_f64_s (f64.sqrt (f64.convert_i64_s {})))",
    "quotient": "(i64.div_s {} {})",
    "leading_zeros": "(i64.clz {})",
    "trailing_zeros": "(i64.ctz {})",
    "ones": "(i64.popcnt {})",
    "give_up": "(unreachable)",
}
_INLINED: tuple[str, ...] = ("mixed", "block", "hashed", "add_scaled", "below", "room", "set_bit")
_INLINED += (
    "option",
    "feature",
    "logit",
    "appeal",
    "nudge",
    "pause_at",
    "edge_of",
    "step_of",
    "seat_sight",
    "stamp_of",
    "with_times",
    "timed",
    "times_at",
    "line_start",
)
"""Small functions on hot paths. Each has its one `return` at its end."""


@cache
def _statements() -> list[ast.stmt]:
    files = (ast.parse(file.read_text(encoding="utf-8")) for file in sorted(_KERNEL.glob("*.py")))
    return [node for file in files for node in file.body]


@cache
def _functions() -> dict[str, ast.FunctionDef]:
    return _by_name([(node.name, node) for node in _statements() if isinstance(node, ast.FunctionDef)])


@cache
def _numbers() -> dict[str, int]:
    found: list[tuple[str, int]] = []
    for node in (node for node in _statements() if isinstance(node, ast.Assign)):
        names, values = (getattr(side, "elts", [side]) for side in (node.targets[0], node.value))
        found += zip(map(ast.unparse, names), map(ast.literal_eval, values), strict=True)
    return _by_name(found)


def _by_name(pairs: list[tuple[str, _Named]]) -> dict[str, _Named]:
    """The kernel's files share one set of names."""
    repeated = [name for name, count in Counter(name for name, _ in pairs).items() if count > 1]
    assert not repeated, repeated
    return dict(pairs)


@cache
def registers() -> dict[str, int]:
    """The address of each `g.name`."""
    nodes = (node for function in _functions().values() for node in ast.walk(function))
    names = {n.attr for n in nodes if isinstance(n, ast.Attribute) and getattr(n.value, "id", "") == "g"}
    return {
        name: 8 * place
        for place, name in enumerate(sorted(names | {"laps", "spins", "metered", "metered_at"}), 1)
    }


def assemble(needed: list[str], constants: Mapping[str, int]) -> dict[str, str]:
    """These functions, and those that they call. Names that are not the kernel's are passed over."""
    done: dict[str, str] = {}
    pending = list(needed)
    for name in pending:
        if name in _functions() and name not in done:
            writer = _FunctionWriter(constants)
            done[name] = writer.write(_functions()[name])
            pending += writer.called
    return done


class _FunctionWriter:
    def __init__(self, constants: Mapping[str, int]) -> None:
        self._constants = constants
        self.called: list[str] = []
        self._locals: dict[str, None] = {}
        self._loops: list[int] = []
        self._count, self._scope = 0, ""

    def write(self, function: ast.FunctionDef) -> str:
        body, given = self._block(function.body), [argument.arg for argument in function.args.args]
        heading = "".join(f" (param ${name} i64)" for name in given) + " (result i64)"
        heading += "".join(f" (local ${name} i64)" for name in self._locals if name not in given)
        return f"(func ${function.name}{heading}\n{body} (i64.const 0))"

    def _local(self, name: str = "") -> str:
        self._count += not name
        self._locals[name := f"{self._scope}{name}" if name else f"_{self._count}"] = None
        return f"${name}"

    def _block(self, statements: list[ast.stmt]) -> str:
        return "\n".join(map(self._statement, statements))

    def _statement(self, node: ast.stmt) -> str:
        match node:
            case ast.Expr(value=ast.Constant()):
                return ""
            case ast.Expr():
                return f"{self._value(node.value)} (drop)"
            case ast.Return():
                return f"(return {self._value(node.value or ast.Constant(0))})"
            case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
                held = [self._local() for _ in values]
                reads = [f"(local.set {name} {self._value(v)})" for name, v in zip(held, values, strict=True)]
                writes = [
                    self._store(t, f"(local.get {name})") for name, t in zip(held, targets, strict=True)
                ]
                return " ".join(reads + writes)
            case ast.Assign(targets=[target]):
                return self._store(target, self._value(node.value))
            case ast.AugAssign():
                return self._store(node.target, self._value(ast.BinOp(node.target, node.op, node.value)))
            case ast.If(test=ast.Attribute(value=ast.Name(id="at"), attr=flag)):
                return self._block(node.body if self._constants[flag] else node.orelse)
            case ast.If():
                sides = f"(then {self._block(node.body)}) (else {self._block(node.orelse)})"
                return f"(if {self._test(node.test)} {sides})"
            case ast.While():
                return self._loop(self._test(node.test), node.body, "")
            case ast.For(target=ast.Name(id=name), iter=ast.Call(args=bounds)):
                low, high, step = ([ast.Constant(0)] * (len(bounds) == 1) + bounds + [ast.Constant(1)])[:3]
                counter, end = self._local(name), self._local()
                start = f"(local.set {counter} {self._value(low)}) (local.set {end} {self._value(high)})"
                onward = f"(local.set {counter} (i64.add (local.get {counter}) {self._value(step)}))"
                return start + self._loop(
                    f"(i64.lt_s (local.get {counter}) (local.get {end}))", node.body, onward
                )
            case ast.Break() | ast.Continue():
                return f"(br ${'out' if isinstance(node, ast.Break) else 'on'}{self._loops[-1]})"
        raise NotImplementedError(ast.dump(node))

    def _loop(self, test: str, body: list[ast.stmt], onward: str) -> str:
        self._count += 1
        self._loops.append(number := self._count)
        inside = f"(block $on{number} {self._block(body)}) {onward} (br_if $round{self._loops.pop()} {test})"
        return f"(block $out{number} (if {test} (then (loop $round{number} {inside}))))"

    def _store(self, target: ast.expr, value: str) -> str:
        match target:
            case ast.Name():
                return f"(local.set {self._local(target.id)} {value})"
            case ast.Attribute():
                return f"(i64.store (i32.const {registers()[target.attr]}) {value})"
        assert isinstance(target, ast.Subscript) and isinstance(target.value, ast.Name)
        return f"(i64.{_ACCESS[target.value.id][1]} (i32.wrap_i64 {self._value(target.slice)}) {value})"

    def _test(self, node: ast.expr) -> str:
        match node:
            case ast.Compare(ops=[operator], comparators=[right]):
                return f"(i64.{_COMPARISONS[type(operator)]} {self._value(node.left)} {self._value(right)})"
            case ast.UnaryOp(op=ast.Not()):
                return f"(i32.eqz {self._test(node.operand)})"
            case ast.BoolOp(values=[first, *others]):
                rest = self._test(ast.BoolOp(node.op, others) if len(others) > 1 else others[0])
                sides = (rest, "(i32.const 0)") if isinstance(node.op, ast.And) else ("(i32.const 1)", rest)
                return "(if (result i32) {} (then {}) (else {}))".format(self._test(first), *sides)
        return f"(i64.ne {self._value(node)} (i64.const 0))"

    def _value(self, node: ast.expr) -> str:
        match node:
            case ast.Constant(value=int(number)):
                return f"(i64.const {int(number)})"
            case ast.Name(id=name) | ast.Attribute(attr=name) if name.isupper():
                return f"(i64.const {_numbers()[name]})"
            case ast.Name():
                return f"(local.get {self._local(node.id)})"
            case ast.NamedExpr():
                return f"(local.tee {self._local(node.target.id)} {self._value(node.value)})"
            case ast.Attribute(value=ast.Name(id="at")):
                return f"(i64.const {int(self._constants[node.attr])})"
            case ast.Attribute():
                return f"(i64.load (i32.const {registers()[node.attr]}))"
            case ast.Subscript(value=ast.Name(id=width)):
                return f"(i64.{_ACCESS[width][0]} (i32.wrap_i64 {self._value(node.slice)}))"
            case ast.BinOp():
                return f"(i64.{_OPERATORS[type(node.op)]} {self._value(node.left)} {self._value(node.right)})"
            case ast.UnaryOp(op=ast.USub()):
                return f"(i64.sub (i64.const 0) {self._value(node.operand)})"
            case ast.IfExp():
                sides = f"(then {self._value(node.body)}) (else {self._value(node.orelse)})"
                return f"(if (result i64) {self._test(node.test)} {sides})"
            case ast.Call():
                return self._call(node.func, [self._value(argument) for argument in node.args])
            case ast.Compare(ops=[_]) | ast.BoolOp() | ast.UnaryOp(op=ast.Not()):
                return f"(i64.extend_i32_u {self._test(node)})"
        raise NotImplementedError(ast.dump(node))

    def _call(self, function: ast.expr, given: list[str]) -> str:
        if isinstance(function, ast.Attribute):
            if getattr(function.value, "id", "") == "cpu":
                return f"(block (result i64) {_INTRINSICS[function.attr].format(*given)})"
            return f"(call ${function.attr} {' '.join(given)})"
        assert isinstance(function, ast.Name)
        if function.id in ("min", "max"):
            a, b = self._local(), self._local()
            order = f"(i64.{'lt_s' if function.id == 'min' else 'gt_s'} (local.get {a}) (local.get {b}))"
            return f"(select (local.tee {a} {given[0]}) (local.tee {b} {given[1]}) {order})"
        if function.id in _INLINED:
            return self._inlined(_functions()[function.id], given)
        self.called.append(function.id)
        return f"(call ${function.id} {' '.join(given)})"

    def _inlined(self, function: ast.FunctionDef, given: list[str]) -> str:
        self._count += 1
        outer, self._scope = self._scope, f"_{self._count}_"
        names = [self._local(argument.arg) for argument in function.args.args]
        lines = [f"(local.set {name} {value})" for name, value in zip(names, given, strict=True)]
        *body, last = function.body
        gives = isinstance(last, ast.Return) and last.value
        lines += [self._block(body if gives else function.body), self._value(gives or ast.Constant(0))]
        self._scope = outer
        return f"(block (result i64) {' '.join(lines)})"
